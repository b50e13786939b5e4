from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.errors import SourceError
from memcal_tui.limits import MESSAGE_CHARS
from memcal_tui.sources.batches import BATCH_MESSAGES
from memcal_tui.sources.chat_messages import UNSHOWN

NAME = "WhatsApp Chat with Poker.txt"
NOTICE = "[13/12/2026, 09:00:00] {}: \u200eMessages and calls are end-to-end encrypted.\n"
IPHONE = "[13/12/2026, 10:00:00] Jo: Saturday?\n[13/12/2026, 10:01:00] Kit: ok\n"


def times(messages):
    return [f"{datetime.fromtimestamp(each.sent_at, UTC):%Y-%m-%d %H:%M}" for each in messages]


def ids(messages):
    return [message.id for message in messages]


def on_days(*days):
    return "".join(f"{day}, 10:00 - Jo: hi\n" for day in days)


@pytest.mark.parametrize(
    "stamp",
    [
        "12/13/26, 7:05\u202fPM - ",
        "13/12/2026, 7:05 pm - ",
        "13/12/26 7:05\u00a0p.\u00a0m. - ",
        "13/12/2026 19:05 - ",
        "13/12/2026 à 19:05 - ",
        "13/12/2026 7:05 da noite - ",
        "13.12.26, 7:05 abends - ",
        "13.12.26, 7:05 nachm. - ",
        "13.12.26 um 19:05 - ",
        "13-12-2026 19:05 - ",
        "13.12.2026 klo 19.05 - ",
        "13.12.2026 ÖS 7:05 - ",
        "13.12.26 г., 19:05 ч. - ",
        "13/12/26 19.05 - ",
        "13/12/26, 7:05 μ.μ. - ",
        "13.12.2026, 7:05 אחה״צ - ",
        "13/12/69 19:05 - ",
        "13/12/2569 BE, 19:05 - ",
        "2026-12-13, 7:05 p.m. - ",
        "2026-12-13 19 h 05 - ",
        "2026. 12. 13. 19:05 - ",
        "2026. 12. 13. 오후 7:05 - ",
        "2026/12/13 晚上7:05 - ",
        "2026/12/13 午後7:05 - ",
        "19:05 13/12/2026 - ",
        "\u200f١٣\u200f/١٢\u200f/٢٠٢٦، ٧:٠٥ م - ",
        "13/12/2026, 19:05:09: ",
        "[12/13/26, 7:05:09\u202fPM] ",
        "[13.12.2026 klo 19.05.09] ",
        "[2026/12/13 下午7:05:09] ",
        "[19:05, 13/12/2026] ",
    ],
)
def test_each_locale_gives_the_same_message(read, stamp):
    messages = read(NAME, f"{stamp}Jo: At 8: my place\nsecond line\n")
    assert times(messages) == ["2026-12-13 19:05"]
    assert (messages[0].sender, messages[0].text) == ("Jo", "At 8: my place\nsecond line")
    assert ids(messages) == ids(read(NAME, "13/12/26, 19:05 - Jo: At 8: my place\nsecond line"))


@pytest.mark.parametrize(
    ("clock_time", "hour"),
    [("12:10 AM", "00"), ("12:10 PM", "12"), ("1:10 nachts", "01"), ("中午12:10", "12")],
)
def test_hours_around_noon_and_midnight(read, clock_time, hour):
    assert times(read(NAME, f"13/12/26, {clock_time} - Jo: hi")) == [f"2026-12-13 {hour}:10"]


@pytest.mark.parametrize(
    ("days", "option", "first"),
    [
        (["5/6/26", "6/6/26"], "dmy", "2026-06-05"),
        (["5/6/26", "6/6/26"], "mdy", "2026-05-06"),
        (["5/6/26", "13/6/26"], "mdy", "2026-06-05"),
        (["11/6/26", "2/7/26"], None, "2026-06-11"),
        (["11/6/26", "2/7/26"], "mdy", "2026-11-06"),
        (["12/12/26", "1/2/27"], None, "2026-12-12"),
        (["6/6/26"], None, "2026-06-06"),
        (["26/12/30", "27/01/01"], None, "2026-12-30"),
    ],
)
def test_one_date_order_holds_for_the_file(read, days, option, first):
    assert times(read(NAME, on_days(*days), date_order=option))[0] == f"{first} 10:00"


@pytest.mark.parametrize("days", [["5/6/26"], ["05.06.26", "06.07.26"], ["13/6/26", "6/14/26"]])
def test_an_unsettled_order_is_refused_before_any_message(read, days):
    with pytest.raises(SourceError, match=r"line 1: .*day/month.*--date-order"):
        read(NAME, on_days(*days))
    assert not read.batches


def test_bad_entries_are_set_aside_and_the_rest_arrive(read):
    long = f"13/12/26, 10:00 - Jo: {'a' * MESSAGE_CHARS}\n"
    unknown_period = "13/12/26, 7:00 xyz - Jo: hi\n"
    messages = read(
        NAME, on_days("13/12/26", "45/45/26") + long + unknown_period + on_days("14/12/26")
    )
    assert len(messages) == 2
    assert [why.split(":")[0][-6:] for why in read.set_aside] == ["line 2", "line 3", "line 4"]


def test_dates_typed_or_pasted_in_a_message_stay_in_it(read):
    text = "Plan:\n[12/12/2026, 10:00:00] Kit: pasted\n05.03.27 19:00 - Quiz"
    text += "\n03/20/27, 19:00 - Meal\n01/11/26, 19:00 - Paid"
    messages = read(NAME, f"13/12/26, 10:00 - Jo: {text}\n14/12/26, 10:01 - Kit: ok\n")
    assert [message.text for message in messages] == [text, "ok"]


@pytest.mark.parametrize(
    "notice",
    [
        'Jo changed the subject from "Cards" to "Cards: Sundays"',
        "Jo hat die Gruppe „Karten: Samstag“ erstellt.",
        "Jo a créé le groupe « Cartes : samedi »",
        "Jo changed the group description\nRules: none",
        "Jo: This message was deleted",
        "Jo: This message was deleted by admin Kit",
        "Jo: Hai eliminato questo messaggio",
        "Jo: Bu mesaj silindi",
        "Jo: Missed voice call",
        "Jo: \u200eVoice call, \u200e1:05",
        "Jo: \u200eMissed voice call, \u200eTap to call back",
        "Karten: \u200eJo hat dich hinzugefügt",
    ],
)
def test_a_notice_is_no_message(read, notice):
    messages = read(NAME, f'13/12/26, 10:00 - Jo "JP" Park: hi\n13/12/26, 10:01 - {notice}\n')
    assert [(each.sender, each.text) for each in messages] == [('Jo "JP" Park', "hi")]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<Media omitted>", "[attachment]"),
        ("IMG-20261213-WA0001.jpg (file attached)\nthe door", "the door [attachment]"),
        ("\u200eimage omitted", "[attachment]"),
        ("the door \u200eBild weggelassen", "the door [attachment]"),
        ("\u200e<Anhang: 00000005-PHOTO-2026-12-13.jpg>", "[attachment]"),
        ("\u200eLocation: https://example.org/?q=1,2", "Location: https://example.org/?q=1,2"),
        ("\u200ePOLL:\nWhen?\n\u200eOPTION: Sunday", "POLL:\nWhen?\nOPTION: Sunday"),
        ("\u200e投票：\n哪天?\n\u200e选项：周日", "投票：\n哪天?\n选项：周日"),
        (
            "\u200eCUỘC THĂM DÒ:\nKhi nào?\n\u200eLỰA CHỌN: CN",
            "CUỘC THĂM DÒ:\nKhi nào?\nLỰA CHỌN: CN",
        ),
        ("POLL:\nWhen?\nOPTION: Sunday (2 votes)", "POLL:\nWhen?\nOPTION: Sunday (2 votes)"),
        ("\u200eMoved to Sunday at 8 pm", "Moved to Sunday at 8 pm"),
        ("null", UNSHOWN),
        ("", UNSHOWN),
        ("Waiting for this message", UNSHOWN),
        ("\u200e14 Alder Street", "14 Alder Street"),
        ("At 8 <This message was edited>", "At 8"),
        ("At 8 <ההודעה נערכה>", "At 8"),
        ("<המדיה לא נכללה>", "[attachment]"),
        ("the door \u200egörüntü dahil edilmedi", "the door [attachment]"),
        ("I <3 this (really)", "I <3 this (really)"),
    ],
)
def test_what_whatsapp_adds_to_a_message(read, written, text):
    assert [each.text for each in read(NAME, f"13/12/26, 10:00 - Jo: {written}\n")] == [text]


def test_a_programs_log_is_not_taken_for_a_chat(read):
    with pytest.raises(SourceError, match="no known format"):
        read("app.txt", "2026-12-13 10:00:00 - INFO: started\n")


def test_senders(read):
    names = ["Robin", "\u202a+1 (202) 555\u20110142\u202c", "~\u202fKit"]
    chat = "".join(f"[13/12/2026, 10:00:00] {name}: hi\n" for name in names)
    found = [(m.sender, m.address, m.from_me) for m in read(NAME, chat, me=frozenset({"robin"}))]
    assert found == [
        ("Robin", "", True),
        ("+1 (202) 555-0142", "+12025550142", False),
        ("Kit", "", False),
    ]


def test_the_repeated_hour_when_clocks_go_back(read):
    chat = "25/10/26, 01:50 - Jo: one\n25/10/26, 01:10 - Jo: two\n25/10/26, 01:50 - Jo: one\n"
    messages = read(NAME, chat, zone="Europe/London")
    assert [time[-5:] for time in times(messages)] == ["00:50", "01:10", "01:50"]
    assert len(set(ids(messages))) == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_again_by_an_editor(read, encoding):
    chat = "15.12.26, 19:02 - Jürgen: Kommst du am 5. März? Schöne Grüße\nbis dann\n"
    assert read(NAME, chat.replace("\n", "\r\n").encode(encoding)) == read(NAME, chat)


def test_other_kinds_of_space_change_nothing(read):
    chat = "13/12/26, 10:00 - Jo Park: at 8\nor 9\n13/12/26, 10:01 - Kit: ok\n"
    assert read(NAME, chat.replace(" ", "\u00a0").replace("\n", " \n")) == read(NAME, chat)


def test_a_chat_is_the_same_however_its_file_is_named(read, zipped):
    chat = NOTICE.format("Cards: Sat") + IPHONE
    first = read("_chat.txt", chat)
    assert first[0].thread_name == "Cards: Sat"
    sent_file = {"00000001-notes.txt": on_days("13/12/26"), "__MACOSX/._chat.txt": "\0"}
    for name, content in {
        "_chat 2.txt": chat,
        "renamed.txt": chat,
        "WhatsApp Chat - Cards_ Sat (1).zip": zipped(sent_file | {"_chat.txt": IPHONE}),
        "WhatsApp Chat - Cards_ Sat/_chat.txt": IPHONE,
        "WhatsApp Chat with Cards_ Sat (2).txt": IPHONE,
        "download.zip": zipped({"WhatsApp-Chat mit Cards_ Sat.txt": IPHONE}),
    }.items():
        again = read(name, content)
        assert (ids(again), again[0].thread) == (ids(first), first[0].thread), name
    assert ids(read("WhatsApp Chat - Cards_ Sat")) == ids(first)


def test_different_chats_never_share_an_id(read):
    chats = [
        read("WhatsApp Chat with Family ❤.txt", IPHONE),
        read("WhatsApp Chat with Family 🎉.txt", IPHONE),
        read("_chat.txt", NOTICE.format("Poker") + IPHONE),
        read("_chat.txt", NOTICE.format("Climbing") + IPHONE),
        read("_chat.txt", IPHONE),
        read("_chat.txt", IPHONE.replace("Jo: Saturday?", "Una: Sunday?")),
    ]
    assert len({message.id for chat in chats for message in chat}) == 2 * len(chats)
    assert len({chat[0].thread for chat in chats}) == len(chats)


LINES = st.lists(
    st.tuples(
        st.integers(0, 2),
        st.sampled_from(["Jo", "Kit"]),
        st.sampled_from(["ok", "yes", "at 8: here\nor there"]),
    ),
    min_size=1,
    max_size=12,
)


@given(lines=LINES, cuts=st.tuples(st.integers(0, 12), st.integers(0, 12)))
def test_any_stretch_of_a_chat_adds_nothing_to_the_whole(read, lines, cuts):
    when, written = datetime(2026, 12, 13, 23, 55, tzinfo=UTC), []
    for minutes, sender, text in lines:
        when += timedelta(minutes=minutes)
        written.append(f"{when:%d/%m/%Y, %H:%M} - {sender}: {text}\n")
    whole = read(NAME, "".join(written))
    assert [(each.sender, each.text) for each in whole] == [line[1:] for line in lines]
    assert len(set(ids(whole))) == len(lines)
    if stretch := written[min(cuts) : max(cuts)]:
        part = read(NAME, "".join(stretch))
        assert {(each.id, each.text) for each in part} <= {(each.id, each.text) for each in whole}


def test_a_long_chat_comes_in_batches_with_progress(read):
    size = BATCH_MESSAGES * 5 // 2
    assert len(read(NAME, on_days(*["13/12/26"] * size))) == size
    done = [batch.progress[0] / batch.progress[1] for batch in read.batches]
    assert len(done) == 3 and done == sorted(done) and done[0] < done[-1] == 1


def test_a_message_that_opens_with_a_line_break_survives_trimming(read):
    assert [each.text for each in read(NAME, "13/12/26, 10:00 - Jo:\nSunday\n")] == ["Sunday"]


@pytest.mark.parametrize(
    "said",
    [
        "[12/18/26, 9:00:00 AM] Cara: Saturday?\n[12/18/26, 9:01:00 AM] Ana: Sunday\nso Sunday",
        "From the club\n[12/20/26, 9:40:00 AM] Cara: Saturday?\n[12/20/26, 9:41:00 AM] Dan: Sunday",
        "You said:\n[12/20/26, 8:00:00 AM] Ana: Sunday",
        "Remember\n[12/1/26, 8:00:00 AM] Ana: Sunday",
    ],
)
def test_pasted_messages_stay_in_the_one_that_holds_them(read, said):
    chat = f"[12/20/26, 10:00:00 AM] Ana: News?\n[12/20/26, 10:06:00 AM] Ben: {said}\n"
    for ending in ("", "[12/20/26, 10:08:00 AM] Ana: Fine\n"):
        messages = read("Club.txt", chat + ending)
        assert (messages[1].text, len(messages)) == (said, 2 + bool(ending))


def test_a_message_that_was_delivered_late_is_no_paste(read):
    chat = (
        "[20/12/2026, 08:00:00] Ana: News?\n[20/12/2026, 10:06:00] Ben: None\n"
        "[20/12/2026, 08:30:00] Ana: Hello?\n[20/12/2026, 10:05:50] Cy: Hi\n"
    )
    assert [message.sender for message in read("Club.txt", chat)] == ["Ana", "Ben", "Ana", "Cy"]


@pytest.mark.parametrize("stamp", ["20/12/2026, 10:0{} - ", "[20/12/2026, 10:0{}:00] "])
def test_a_persons_words_may_open_with_the_mark_of_a_notice(read, stamp):
    said = ["Ana: Samstag?", "Ben: \u200eLieber Sonntag", "Cy: \u200eAna hat Cy hinzugefügt"]
    chat = "".join(f"{stamp.format(minute)}{line}\n" for minute, line in enumerate(said))
    assert [message.text for message in read("Club.txt", chat)] == ["Samstag?", "Lieber Sonntag"]


def test_no_line_is_dropped_unreported(read):
    chat = "A title\n20/12/2026, 10:00 - Ana: Plan\n20/12/2026, 10:00 - meet\nthen eat\n"
    [message] = read("Club.txt", chat)
    assert message.text == "Plan\n20/12/2026, 10:00 - meet\nthen eat"
    assert read.set_aside == ["Club.txt, line 1: 1 line before the first date and time"]
