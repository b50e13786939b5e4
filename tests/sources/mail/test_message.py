import base64
from datetime import datetime

import pytest

from memcal_tui.limits import MESSAGE_CHARS, MIME_DEPTH
from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.mail.mime import PART_BYTES
from memcal_tui.sources.records import Batch
from memcal_tui.text import own_words
from tests.support.folders import DATA
from tests.support.imap import mail

FILES = DATA / "files"
NOON = datetime.fromisoformat("2027-03-04T12:00+00:00").timestamp()
RECEIVED = "Received: from a by b; Thu, 4 Mar 2027 12:00:00 +0000 (UTC)\n"


def multipart(kind, *parts, boundary="b"):
    body = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={boundary}\n\n{body}--{boundary}--\n"


def test_an_id_follows_the_mail_and_not_its_route(parse):
    raw = mail("Sunday.", message_id="a@x", sent_at="2027-03-04T12:00Z")
    assert parse(RECEIVED.encode() + raw.replace(b"\r\n", b"\n"), stored_at=5e9) == parse(raw)
    assert parse(raw).id.startswith("a@x#")
    assert parse(raw.replace(b"Sunday", b"Monday")).id != parse(raw).id
    reminder = "From: a@x\n\nBins tonight."
    assert parse(reminder, stored_at=NOON).id != parse(reminder, stored_at=NOON + 86400).id


@pytest.mark.parametrize(
    ("fields", "thread", "aliases"),
    [
        ("", "c@x", ()),
        ("In-Reply-To: <b@x> (Jo's mail)\n", "b@x", ("c@x",)),
        ("references: <a@x>,\n <b@\n x>\nIn-Reply-To: <b@x>\n", "a@x", ("b@x", "c@x")),
        ("References: a@x b@x\n", "a@x", ("b@x", "c@x")),
    ],
)
def test_threads_follow_references(parse, fields, thread, aliases):
    message = parse(f"Message-Id:\n <c@x>\n{fields}\nHi")
    assert (message.thread, message.thread_aliases) == (thread, aliases)


@pytest.mark.parametrize(
    ("subject", "name"),
    [
        ("RE: Fwd: AW: Re[2]: Poker", "Poker"),
        ("[club] Re: [club] Poker", "[club] Poker"),
        ("回复：聚餐", "聚餐"),
        ("Rehearsal: Friday", "Rehearsal: Friday"),
        ("=?utf-8?b?w6k?= =?iso-8859-1?q?t=E9_?=chez =?utf-8?q?Zo=C3=A9?=", "été chez Zoé"),
        ("=?utf-8?q?a=0Ab=1B[2J?=", "a b"),
        ("", "(no subject)"),
    ],
)
def test_thread_names(parse, subject, name):
    assert parse(f"Subject: {subject}\n\nHi").thread_name == name


def test_a_new_subject_is_part_of_the_text(parse):
    assert parse(mail("", subject="Poker is off")).text == "Subject: Poker is off"
    assert parse(mail("Fine.", subject="Re: Poker is off")).text == "Fine."


@pytest.mark.parametrize(
    ("field", "sender"),
    [
        ("JO@x.org", "jo@x.org"),
        ("jo@x.org (Jo Lee)", "Jo Lee"),
        ("Lee, Jo <jo@x.org>", "Lee, Jo"),
        ('"Jo \\"J\\" Lee" <jo@x.org>, Al <al@x.org>', 'Jo "J" Lee'),
        ("=?utf-8?q?Lee=2C_Zo=C3=A9?= <jo@x.org>", "Lee, Zoé"),
        ('"<robin@example.org>" <jo@x.org>', "<robin@example.org>"),
        ('"robin@example.org" <jo@x.org>', "robin@example.org"),
    ],
)
def test_senders(parse, field, sender):
    message = parse(f"From: {field}\n\nHi")
    assert (message.sender, message.address, message.from_me) == (sender, "jo@x.org", False)


@pytest.mark.parametrize(
    "fields",
    [
        "Date: Thu, 4 Mar 27 07:00 EST\n",
        "Date: 4 Mar 2027 12:00:00 -0000\n",
        "Date: Thu, 04 Mar 2027 13:00:00 +01:00\n",
        "Date: Thu Mar 04 2027 13:00:00 GMT+0100 (CET)\n",
        "Date: Thu, 4 Mar 2027 13:00:00 CET\n",
        "Date: 2027-03-04T13:00:00+01:00\n",
        "Date: Thursday, March 4, 2027 1:00 PM +0100\n",
        "Date: Thu, 4 Mar 2027 07:00:00\n",
        f"{RECEIVED}Date: soon\n",
        f"{RECEIVED}Date: Thu, 1 Jan 1970 00:00:00 +0000\n",
        f"{RECEIVED}Date: Thu, 4 Mar 2037 12:00:00 +0000\n",
    ],
)
def test_dates(parse, fields):
    assert parse(f"From: a@x\n{fields}\nHi").sent_at == NOON


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "It’s €5"),
        ("gb2312", "gb18030", "周六聚餐 朱镕基"),
        ("Shift_JIS", "cp932", "①土曜日"),
        ("iso-2022-jp", "iso2022_jp", "土曜日です"),
        ("koi8-r", "koi8-r", "В субботу"),
        ("windows-874", "cp874", "วันเสาร์"),
        ("us-ascii", "utf-8", "Café"),
        ("cp850", "cp850", "Café"),
        ("x-unknown", "cp1252", "Café"),
        ("", "cp1251", "Встреча переносится на субботу, в семь часов вечера"),
    ],
)
def test_charsets(parse, label, codec, text):
    raw = f"Subject: Re: {text}\nContent-Type: text/plain; charset={label}\n\n{text}"
    message = parse(raw.encode(codec))
    assert (message.thread_name, message.text) == (text, text)


@pytest.mark.parametrize(
    "rest",
    [
        "Content-Transfer-Encoding: quoted-printable\n\nCafé at =38",
        "Content-Transfer-Encoding: base64\n\nQ2Fmw6kgYXQgOA",
        "Content-Transfer-Encoding: base64  \n\nQ2Fmw6k=  \nIGF0IDg=",
        "Content-Transfer-Encoding: Quoted-Printable \n\nCaf=C3=A9 a=  \nt 8",
        "Content-Transfer-Encoding: base64\n\nQ2Fmw6kgYXQgOCAgI",
        "Content-Transfer-Encoding: base64\n\nQ2Fmw6kgYXQgOA==\n\n--\nThe list's footer",
        "Content-Type: multipart/mixed; boundary=lost\n\nCafé at 8",
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nCafé at 8",
        "Content-Type: text/html\n\n<meta charset=utf-8><p>Caf&eacute;\n at&nbsp;<b>8",
        multipart("alternative", "\n ", "Content-Type: text/html\n\nCafé at 8"),
        multipart("alternative", "\nCafé at 8", "Content-Type: text/html\n\n<p>Café at 8</p>"),
        multipart("mixed", " \nCafé at 8"),
        multipart("mixed", "Content-Type: multipart/related;\n boundary=lost\n\nCafé at 8"),
        multipart("mixed", "Content-Type: text/plain\n\rCafé at 8"),
        multipart("mixed", "X-Route: a\nlost its colon\n and goes on\n\nCafé at 8"),
        multipart("signed", "\nCafé at 8", "Content-Type: application/pgp-signature\n\nxx"),
    ],
)
def test_odd_and_damaged_bodies_are_read(parse, rest):
    assert parse(f"From: a@x\n{rest}").text == "Café at 8"


def test_a_plain_stand_in_does_not_hide_the_html(parse):
    stub = "View this mail in your browser. " + "Our address and legal notice. " * 20
    assert "Moved to 8 pm" in parse(mail(stub, html="<p>Moved to 8 pm</p>")).text


def test_html_layout(parse):
    html = (
        '<p style="DISPLAY: none">peek</p><h1>Class</h1><ul><li>Mat</li><li><p>Towel</p></li>'
        "</ul><table><tr><td></td><td>At</td><td><s>7</s> 8</td></tr></table><!-- note -->"
        '<a href="https://x.org/j/1">Join</a> or '
        '<a href="https://x.org">x.org</a><style>a{}</style>'
    )
    assert parse(f"From: a@x\nContent-Type: text/html\n\n{html}").text == (
        "Class\n- Mat\n- Towel\n\nAt | ~~7~~ 8\nJoin (https://x.org/j/1) or x.org"
    )


def test_attachments_are_named_even_when_cut_off(parse):
    raw = mail("See map.", files={"Straße.png": b"secret" * 99, "b.txt": b"secret" * 99})
    expected = "Subject: Poker\n\nSee map.\n\n[Attachment: Straße.png]\n[Attachment: b.txt]"
    assert parse(raw).text == parse(raw[:-103]).text == expected


def test_a_bounce_quotes_what_it_returns(parse):
    returned = "Content-Type: message/rfc822\n\nFrom: me@x\n\nSaturday."
    message = parse("From: daemon@x\n" + multipart("report", "\nUndelivered.", returned))
    assert (own_words(message.text).strip(), message.bulk) == ("Undelivered.", True)


@pytest.mark.parametrize(
    ("fields", "bulk"),
    [
        ({"List-Unsubscribe": "<mailto:u@x>"}, True),
        ({"Precedence": "Bulk"}, True),
        ({"Auto-Submitted": "auto-replied"}, True),
        ({"Precedence": "list", "List-Id": "<club.x>", "List-Post": "<mailto:club@x>"}, False),
        ({}, False),
    ],
)
def test_bulk(parse, fields, bulk):
    assert parse(mail(headers=fields)).bulk is bulk


def test_an_invitation_sent_twice_in_one_mail_is_one_entry(parse):
    sample = (FILES / "mail-invitation.eml").read_text()
    calendar = base64.b64decode(sample.split("base64\n")[1].split("--")[0]).decode()
    parts = [f"Content-Type: {kind}\n\n{calendar}" for kind in ("text/calendar", "application/ics")]
    message = parse("From: a@x\nPrecedence: bulk\n" + multipart("mixed", *parts))
    assert [entry.uid for entry in message.entries] == ["lease@example.org"]
    assert (message.text.count("Suite 410"), message.calendar, message.bulk) == (1, False, False)


def test_a_broken_invitation_is_reported_and_its_mail_arrives(options):
    batch = Batch()
    add_mail(batch, mail("Come!", files={"a.ics": b"nonsense"}), "it", options)
    assert "Come!" in batch.messages[0].text
    assert batch.set_aside[0].startswith("it: its invitation")


@pytest.mark.parametrize("depth", [MIME_DEPTH, MIME_DEPTH + 1, 3000])
@pytest.mark.parametrize("enclosed", [False, True])
def test_nesting_is_limited(options, depth, enclosed):
    body = "\nDeep."
    for level in range(depth):
        wrapped = multipart("mixed", body, boundary=f"b{level}x")
        body = f"Content-Type: message/rfc822\n\n{body}" if enclosed else wrapped
    batch = Batch()
    add_mail(batch, f"From: a@x\n{body}".encode(), "it", options)
    too_deep = [f"it: its parts are nested more than {MIME_DEPTH} deep"]
    reasons = [reason.partition(",")[0] for reason in batch.set_aside]
    assert reasons == (too_deep if depth > MIME_DEPTH else [])
    assert len(batch.messages) == (depth <= MIME_DEPTH)


def test_overlong_text_is_cut_and_says_so(parse):
    text = parse("From: a@x\n\n" + "word\n" * MESSAGE_CHARS).text
    assert len(text) == MESSAGE_CHARS
    assert text.endswith("too long to keep.]")


def test_a_mail_of_countless_parts_is_refused(options):
    batch = Batch()
    add_mail(
        batch, ("From: a@x\n" + multipart("mixed", *["\nword"] * 60_000)).encode(), "it", options
    )
    assert batch.set_aside == ["it: it has more than 50,000 parts and encoded words"]


def test_extreme_html_is_read_within_bounds(parse):
    head = "From: a@x\nContent-Type: text/html\n\n"
    unclosed = "".join(f"<p><b id={number}>x" for number in range(4000))
    assert parse(head + unclosed).text.count("x") == 4000
    assert parse(head + f'<img src="data:image/png;base64,{"A" * 5_000_000}">After').text == "After"
    assert parse(head + "x<br>" * 70_000).text.endswith("too long to read.]")


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("gb2312", "谢谢"),
        ("euc-kr", "치킨"),
        ("windows-1251", "Ні"),
        ("big5", "簽"),
        ("iso-2022-kr", "토요일"),
    ],
)
def test_the_label_wins_over_bytes_that_pass_for_utf_8(parse, label, text):
    data = base64.b64encode(text.encode(label)).decode()
    message = parse(
        f"Subject: Re: =?{label}?b?{data}?=\nContent-Type: text/plain; charset={label}\n"
        f"Content-Transfer-Encoding: base64\n\n{data}"
    )
    assert (message.thread_name, message.text) == (text, text)


def test_japanese_encoded_words_join_without_a_mark(parse):
    pieces = (base64.b64encode(text.encode("iso2022_jp")).decode() for text in ("土曜", "日"))
    subject = " ".join(f"=?iso-2022-jp?b?{piece}?=" for piece in pieces)
    assert parse(f"Subject: {subject}\n\nHi").thread_name == "土曜日"


def test_only_empty_quote_lines_are_dropped_from_the_end(parse):
    assert parse("From: a@x\n\nAsk <jo@x>\n>\n>>\n").text == "Ask <jo@x>"


def test_a_last_bracket_leaves_the_id_as_released(parse):
    assert parse("From: a@x\nMessage-ID: <a@x>\n\nAsk <jo@x>\n").id == "a@x#03823c97de24569e"


def test_many_parts_and_many_dashed_lines_are_read(parse):
    parts = ["Content-Type: text/plain\n\n" + "word " * 9] * 2000
    assert parse("From: a@x\n" + multipart("mixed", *parts)).text.count("word") == 18_000
    dashed = "".join(f"-- comment {line}\n" for line in range(9000))
    assert parse(f"From: a@x\n\n{dashed}").text.endswith("-- comment 8999")


@pytest.mark.parametrize(
    ("subject", "fields", "own"),
    [
        ("RE: Poker", ("Od", "Odesláno", "Komu", "Předmět"), False),
        ("Ynt: Poker", ("Gönderen", "Gönderildi", "Kime", "Konu"), False),
        ("R: Poker", ("Da", "Inviato", "A", "Oggetto"), False),
        ("I: Poker", ("Da", "Inviato", "A", "Oggetto"), True),
        ("VB: Poker", ("Från", "Skickat", "Till", "Ämne"), True),
        ("EXT: FW: Poker", ("From", "Sent", "To", "Subject"), True),
    ],
)
def test_outlooks_replies_and_forwards_abroad(parse, subject, fields, own):
    block = "".join(f"{name}: x\n" for name in fields)
    message = parse(f"Subject: {subject}\nIn-Reply-To: <a@x>\n\nSee.\n\n{block}\nSaturday")
    assert ("Saturday" in own_words(message.text)) == own
    assert message.thread_name.removeprefix("EXT: ") == "Poker"


@pytest.mark.parametrize(
    ("rest", "text"),
    [
        (
            'Content-Type: text/html\n\n<span style="text-decoration:line-through">7</span> 8',
            "~~7~~ 8",
        ),
        ("Content-Disposition: attachment\n\nSunday", "Sunday"),
        (multipart("alternative", "\nSunday", "Content-Type: text/x-amp-html\n\nSunday"), "Sunday"),
    ],
)
def test_bodies_as_other_programs_write_them(parse, rest, text):
    assert parse(f"From: a@x\n{rest}").text == text


def test_a_discussion_list_that_calls_itself_bulk_is_not(parse):
    assert not parse("From: a@x\nPrecedence: Bulk\nList-Post: <mailto:club@x>\n\nHi").bulk


@pytest.mark.parametrize("encode", [base64.encodebytes, base64.b64encode])
def test_an_overlong_part_keeps_its_start_and_end_and_says_so(parse, encode):
    html = b'Before<img src="data:image/png;base64,' + b"A" * PART_BYTES + b'"> after'
    head = b"From: a@x\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\n"
    assert (
        parse(head + encode(html)).text
        == "Before after\n\n[Some of this mail was too long to read.]"
    )


def test_only_the_start_of_a_huge_damaged_mail_is_repaired(parse):
    damaged = "Content-Transfer-Encoding: quoted-printable\n\nCafé"
    file = "Content-Type: application/pdf\n\n" + "a b\n" * (PART_BYTES // 6)
    text = parse("From: a@x\n" + multipart("mixed", damaged, file, file, "\nLast")).text
    assert text.startswith("Café\n\n[Some of this mail was too long to read.]")


def test_a_large_file_in_a_forwarded_mail_cuts_no_text(parse):
    file = "Content-Type: video/mp4; name=a.mp4\n\n" + "AAAA\n" * (PART_BYTES // 4)
    inner = "From: b@x\n" + multipart("mixed", file, "\nSunday", boundary="c")
    outer = multipart("mixed", f"Content-Type: message/rfc822\n\n{inner}")
    assert parse(f"From: a@x\n{outer}").text.endswith("Sunday\n\n[Attachment: a.mp4]")


@pytest.mark.parametrize(
    "written", ["*=''a%62", "*=ab", "*=x-unknown'en'ab", "*0*=''a;\n boundary*1=b"]
)
def test_a_boundary_in_rfc_2231_form_is_followed(parse, written):
    head = f"From: a@x\nContent-Type: multipart/mixed; boundary{written}\n\n"
    assert parse(f"{head}--ab\nContent-Type: text/plain\n\nSunday\n--ab--\n").text == "Sunday"


def test_recipients_and_the_parent_are_read(parse):
    message = parse(
        'From: a@x\nTo: "Vale, Robin" <R@x>, jo@x\nCc: team: =?utf-8?q?Zo=C3=AB?= <z@x>;\n'
        "References: <1@x> <2@x>\n\nHi"
    )
    assert message.recipients == ("Vale, Robin <r@x>", "jo@x", "Zoë <z@x>")
    assert message.replies_to == "2@x"


@pytest.mark.parametrize(
    ("fields", "author"),
    [
        ("From: Ana via Choir <choir@x>\nReply-To: Ana <ana@x>", ("Ana", "ana@x")),
        (
            "From: Ana via Choir <choir@x>\nReply-To: choir@x\nCc: b@x, Ana <ana@x>",
            ("Ana", "ana@x"),
        ),
        ("From: Ana (Chor) <choir@x>\nX-MailFrom: ana@x", ("ana@x", "ana@x")),
        ("From: Ana <ana=x@dmarc.x>\nX-Original-From: Ana <ana@x>", ("Ana", "ana@x")),
        ("From: Ana via Choir <choir@x>\nX-Original-Sender: ana@x", ("Ana", "ana@x")),
        ("From: Ana <ana@x>\nReply-To: choir@x", ("Ana", "ana@x")),
        ("From: Choir <choir@x>\nCc: Ben <b@x>", ("Choir", "choir@x")),
    ],
)
def test_list_mail_keeps_its_author(parse, fields, author):
    message = parse(f"{fields}\nList-Post: <mailto:choir@x>\n\nHi")
    assert (message.sender, message.address) == author
