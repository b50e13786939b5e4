"""Replies and forwards in the shapes that mail programs give them. OLD is history; NEW is not."""

import pytest

from memcal_tui.text import own_words
from tests.support.imap import mail

OUTLOOK = "From: OLD Vale <r@x.org>\nSent: Monday, March 1, 2027 9:00 AM\nTo: Jo\nSubject: Poker\n"
OUTLOOK_HTML = (
    "<b>From:</b> OLD Vale &lt;r@x.org&gt;<br><b>Sent:</b> Monday, March 1, 2027 9:00 AM<br>"
    "<b>To:</b> Jo<br><b>Subject:</b> Poker"
)
WROTE = "On Mon, Mar 1, 2027 at 9:00 AM OLD Vale <r@x.org> wrote:"
WROTE_HTML = WROTE.replace("<", "&lt;")
BAR = "---------- Forwarded message ---------"

REPLIES = {
    "gmail": f"NEW\n\n{WROTE}\n\n> OLD\n>\n",
    "wrapped": "NEW\n\nOn Mon, Mar 1, 2027 at 9:00 AM OLD Vale of the Long Name <\nr@x.org> wrote:\n\n> OLD",
    "answer touching the attribution": f"On 3 March 2027 NEW\n{WROTE}\n> OLD",
    "inline": f"{WROTE}\n> OLD\nNEW\n\n> OLD\n>> OLD\n\nNEW",
    "apple": f"NEW\n\n> {WROTE}\n> \n> OLD",
    "yahoo": "NEW\n    On Monday, March 1, 2027 at 09:00:00 AM EST, OLD <r@x.org> wrote:  \n \n OLD",
    "german": "NEW\n\nAm 01.03.27 um 09:00 schrieb OLD Vale:\n> OLD",
    "french": "NEW\n\nLe lun. 1 mars 2027 à 09:00, OLD <r@x.org> a écrit :\n> OLD",
    "japanese": "NEW\n\n2027年3月1日(月) 9:00 OLD <r@x.org>:\n> OLD",
    "mutt": "OLD Vale <r@x.org> writes:\n\n> OLD\n\nNEW",
    "outlook": f"NEW\n\n________________________________\n{OUTLOOK}\nOLD\n\n{OUTLOOK}\nOLD",
    "outlook in gmail": "NEW\n\n*From:* OLD\n*Sent:* Monday\n*To:* Jo\n*Subject:* Poker\n\nOLD",
    "outlook in german": "NEW\n\nVon: OLD\nGesendet: Montag\nAn: Jo\nBetreff: Poker\n\nOLD",
    "outlook for mac": "NEW\n\nFrom: OLD\nDate: Monday\nTo: Jo\nSubject: Poker\n\nOLD",
    "original message": f"NEW\n\n-----Original Message-----\n{OUTLOOK}\nOLD",
    "original message inline": f"-----Original Message-----\n{OUTLOOK}\n> OLD\n\nNEW",
    "samsung": "NEW\n-------- Original message --------From: OLD <r@x.org> Date: 3/1/27 To: Jo OLD",
    "to a forward": f"NEW\n\n{WROTE}\n> {BAR}\n> From: OLD\n>\n> OLD",
    "a journey": "NEW\n\nFrom: NEW York\nTo: Boston\nDate: 3 March\n\nNEW",
    "reported speech": "On Monday the school wrote:\n\nNEW",
    "reported with an hour": "Um 10:15 schrieb die Halle:\n\nNEW\n\nNEW",
    "reported in full": 'On 28 December 2026 at 10:15, NEW <v@x.org> wrote:\n\n"NEW."\n\nNEW',
    "reported with a date": "On 28 December 2026 at 10:15 the venue wrote:\n\nNEW\n\nNEW",
    "a name alone": "NEW\n\nOn 1 Mar 2027, at 9:00 am, OLD Vale wrote:\n\nOLD",
    "yahoo on a phone": f"NEW\n\n  {WROTE}   OLD\nOLD",
    "samsung in czech": "NEW\n-------- Původní zpráva --------Od: OLD Datum: 1.3.27 09:00 Komu: OLD",
    "reported in french": "Le 28/12/2026 à 10:15, NEW a écrit :\n« NEW »\nNEW",
    "a sentence before a quote": "We meet on NEW instead, because the venue wrote:\n> OLD\nNEW",
    "a booking": "NEW\nEvent: Poker\nDate: 6 March 2027 20:00\nContact: jo@x.org\nPlace: NEW\nNEW",
    "a flight": "From: NEW\nTo: Rome\nDeparts: 6 March 2027 09:40\nSeat: 4A\n\nNEW",
    "a request": "Write to the desk by 3 March 2027, 10:00, at desk@x.org with this NEW:\n\nNEW",
    "arrows": ">>> NEW <<<\nNEW",
    "a heading": "NEW\n\n----- Details -----\nWhen: 6 March 2027 20:00\nWhere: NEW\n\nNEW",
    "forwarded in passing": "I forwarded this:\n\n> OLD\n\nNEW",
    "yahoo in greek": "NEW\n   Στις Δευτέρα 1 Μαρτίου 2027 στις 09:00:00 π.μ. EET, ο χρήστης OLD "
    "<r@x.org> έγραψε:  \n \n OLD",
    "yahoo in lithuanian": "NEW\n\n2027 m. kovo 1 d. 09:00:00 EET, OLD <r@x.org> rašė:\n\nOLD",
    "outlook in latvian": "NEW\n\nNo: OLD <r@x.org>\nNosūtīts: 2027. gada 1. marts 09:00\n"
    "Kam: Jo <j@x.org>\nTēma: Poker\n\nOLD",
    "outlook in hebrew": "NEW\n________________\nמאת: OLD\nנשלח: 01 מרץ 2027 09:00\nאל: Jo\n"
    "נושא: Poker\n\nOLD",
    "outlook in arabic": "NEW\n\n\u200f\u200fمن: OLD <r@x.org>\n\u200f\u200fتم الإرسال: ٠١ مارس، ٢٠٢٧ ٠٩:٠٠\n"
    "إلى: Jo <j@x.org>\n\u200f\u200fالموضوع: Poker\n\nOLD",
    "samsung in polish": "NEW-------- Pierwotny list --------Od: OLD <r@x.org> Data: 01.03.2027  "
    "09:00 Do: Jo Temat: Poker " + "OLD, " * 100,
    "samsung without an address": "NEW\n-------- Original message --------From: Al " + "OLD " * 200,
    "on the answer's line": f"NEW. {WROTE}\n> OLD",
    "outlook for mac, inline": 'On 01/03/2027, 09:00, "OLD" <r@x.org> wrote:\n\n    OLD\n\nNEW\n\n    OLD',
    "a forward in a reply": "NEW\n\n---------- Pārsūtīts ziņojums ---------\nNo: NEW <s@x.org>\n\nNEW",
}
HTML_REPLIES = {
    "gmail": f'<div>NEW</div><br><div class="gmail_quote"><div class="gmail_attr">{WROTE_HTML}<br>'
    '</div><blockquote class="gmail_quote">OLD</blockquote><div>NEW</div>'
    '<blockquote class="gmail_quote"><p>OLD</p><blockquote>OLD</blockquote></blockquote></div>',
    "gmail without a bar": '<div>NEW</div><div class="gmail_quote">OLD<br>OLD</div>NEW',
    "apple": f'NEW<div><blockquote type="cite">{WROTE_HTML}<br></blockquote></div>'
    '<blockquote type="cite"><div>OLD</div></blockquote>NEW',
    "thunderbird": f'<div class="moz-cite-prefix">{WROTE_HTML}<br></div><blockquote type="cite">'
    "<pre>OLD\nOLD</pre></blockquote><p>NEW</p>",
    "outlook web": f'<div>NEW</div><hr><div id="divRplyFwdMsg">{OUTLOOK_HTML}</div><div>OLD</div>',
    "outlook": f"<p>NEW<o:p></o:p></p><p>&nbsp;</p><div><p>{OUTLOOK_HTML}</p></div><p>OLD</p>",
    "yahoo": f'<div>NEW</div><div class="yahoo_quoted"><div>{WROTE_HTML}</div><div>OLD</div></div>',
    "a forward in a reply": f'NEW<div class="gmail_quote"><div>{BAR}<br>From: NEW</div>NEW</div>',
    "outlook in welsh": 'NEW<hr><div id="divRplyFwdMsg">Oddi wrth: OLD<br>Anfonwyd: 01 Mawrth 2027 '
    "09:00<br>At: Jo<br>Pwnc: Poker</div><div>OLD</div>",
    "an indent": '<blockquote style="margin:0 0 0 40px;border:none">NEW</blockquote>',
    "very long": '<p>NEW</p><blockquote type="cite">' + "<p>OLD</p>" * 9000 + "</blockquote>NEW",
}
FORWARDED = "From: NEW <s@x.org>\nDate: Mon, 1 Mar 2027\nSubject: Trip\nTo: Jo\n"
FORWARDS = {
    "gmail": f"NEW\n\n{BAR}\n{FORWARDED}\n\nNEW\n\n{WROTE}\n> OLD",
    "twice": f"NEW\n\n{BAR}\n{FORWARDED}\n\n{BAR}\n{FORWARDED}\nNEW",
    "iphone": "NEW\n\nBegin forwarded message:\n\n> From: NEW\n> Subject: Trip\n> \n> NEW\n>> OLD",
    "mac": "NEW\n\n> Begin forwarded message:\n> \n> From: NEW\n> Subject: Trip\n> \n> NEW",
    "outlook": f"NEW\n\n{OUTLOOK.replace('OLD', 'NEW')}\nNEW\n\n{OUTLOOK}\nOLD",
    "original message": f"-----Original Message-----\n{FORWARDED}\nNEW\n\n{OUTLOOK}\nOLD",
    "apple in any language": "NEW\n\n> Mula mesej yang dimajukan:\n>\n> Daripada: NEW <s@x.org>\n"
    "> Subjek: Poker\n> Tarikh: 1 Mac 2027 09:00\n> Kepada: j@x.org\n>\n> NEW\n>> OLD",
    "under an attribution": f"NEW\n\n{WROTE.replace('OLD', 'NEW')}\n> NEW\n> {WROTE}\n>> OLD",
    "as a bare quote": "NEW\n\n> NEW\n> NEW",
    "samsung": "NEW-------- Original message --------From: NEW <s@x.org> Date: 3/1/27 NEW"
    "-------- Original message --------From: OLD <r@x.org> Date: 2/1/27 OLD",
    "outlook, twice": OUTLOOK.replace("OLD", "NEW").replace("Poker", "FW: Poker")
    + f"\nNEW\n\n{OUTLOOK.replace('OLD', 'NEW')}\nNEW",
    "with wrapped fields": f"{BAR}\n{FORWARDED}   Al <a@x.org>\n\nNEW\n\n{OUTLOOK}\nOLD",
}
HTML_FORWARDS = {
    "gmail": f'NEW<div class="gmail_quote"><div class="gmail_attr">{BAR}<br>From: NEW</div>NEW</div>',
    "mac": 'NEW<blockquote type="cite"><div>Begin forwarded message:</div><br><div><b>From: </b>NEW'
    "</div><br><div>NEW</div></blockquote>",
    "thunderbird": f"<p>NEW</p>{BAR}<table><tr><th>Subject:</th><td>Trip</td></tr><tr><th>From:</th>"
    "<td>NEW</td></tr><tr><th>Date:</th><td>Mon</td></tr><tr><th>To:</th><td>Jo</td></tr></table>"
    "<br>NEW",
}


@pytest.mark.parametrize(
    ("subject", "kind", "body"),
    [
        pytest.param(subject, kind, body, id=f"{subject} {kind} {name}")
        for subject, kind, cases in [
            ("Re:", "plain", REPLIES),
            ("Re:", "html", HTML_REPLIES),
            ("Fwd:", "plain", FORWARDS),
            ("FW:", "html", HTML_FORWARDS),
        ]
        for name, body in cases.items()
    ],
)
def test_history_is_marked_and_nothing_else(parse, subject, kind, body):
    text = parse(f"From: a@x\nSubject: {subject} Poker\nContent-Type: text/{kind}\n\n{body}").text
    assert text.count("OLD") == body.count("OLD")
    assert "OLD" not in own_words(text)
    assert own_words(text).count("NEW") == body.count("NEW")


def test_a_forward_whose_subject_was_rewritten_is_still_own_text(parse):
    body = f"{BAR}\n{FORWARDED}\nNEW"
    assert own_words(parse(mail(body, subject="Look", references=["a@x"])).text).count("NEW") == 2


@pytest.mark.parametrize(
    ("prefix", "author", "recipient", "is_news"),
    [
        ("VS:", "Fra", "jo", True),
        ("VS:", "Lähettäjä", "jo", False),
        ("VS:", "From", "jo", True),
        ("VS:", "From", "al", False),
        ("Pārs.:", "No", "jo", True),
        ("Atb.:", "No", "jo", False),
        ("Ateb:", "Oddi wrth", "al", False),
    ],
)
def test_an_unclear_prefix_is_settled_by_the_mail_beneath(
    parse, prefix, author, recipient, is_news
):
    head = f"From: a@x.org\nTo: {recipient}@x.org\nSubject: {prefix} Poker\nIn-Reply-To: <1@x>\n\n"
    fields = f"{author}: Al <al@x.org>\nX: 1.3.2027 09:00\nY: a@x.org\nZ: Poker\n"
    assert ("Sunday" in own_words(parse(f"{head}Hi\n\n{fields}\nSunday").text)) == is_news


def test_the_html_form_shows_where_unmarked_history_starts(parse):
    head = "From: a@x\nSubject: Re: Poker\nContent-Type: multipart/alternative; boundary=b\n\n"
    plain = "Thanks\n\nAl, Monday\n\nPoker is\non Saturday"
    html = 'Thanks<div class="yahoo_quoted">Al, Monday<br>Poker is on Saturday</div>'
    text = parse(f"{head}--b\n\n{plain}\n--b\nContent-Type: text/html\n\n{html}\n--b--").text
    assert (own_words(text).split(), text.count("Saturday")) == (["Thanks"], 1)


def test_flowed_text_is_joined_within_each_depth(parse):
    head = "From: a@x\nContent-Type: text/plain; format=flowed; DelSp=Yes\n\n"
    body = "> Satur \n> day? \nSun \nday.\n >9 people\n-- \nJo"
    assert parse(head + body).text == "> Saturday?\nSunday.\n\\>9 people\n--\nJo"
