"""Hidden words stay hidden in names, quotes and copies, and what a rule keeps out is news."""

import json
import tarfile
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.api.owner import privacy
from memcal_tui.archive.full_text import search
from memcal_tui.clock import DAY
from memcal_tui.memory.items.reviewing import review, review_holes
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Message
from memcal_tui.sources.whatsapp import whatsapp_export
from memcal_tui.store.driver import sqlite3
from tests.store.make_home import HOMES
from tests.support.integrity import assert_whole
from tests.support.life import Life
from tests.support.mailing import files_with, mail, poker_by_mail

SECRET = "The key is under the zanzibar flower pot by the back door"
QUOTE = (
    "On Thu, 4 Mar 2027 at 12:00, Sam <sam@example.org> wrote:\n"
    "> The key is under the\n> zanzibar\n> flower pot by the back door"
)


def seen(life):
    calls = life.call("brief", query="poker"), life.call("activity"), life.call("search")
    found = life.call("search", query="zanzibar")["messages"]
    return json.dumps([calls, found]).lower() + "zanzibar" * len(found)


def purge(life, target):
    privacy.purge(life.home, privacy.messages_of(life.home.db, target))


def holes(life):
    return life.home.db.column("SELECT cause FROM holes WHERE active")


def with_sams_mail(life, began):
    if began:
        first = mail(life, "Sam", "Zanzibar affair", SECRET, "sam")
        return [first, mail(life, "Kit", "Re: Zanzibar affair", f"Noted\n\n{QUOTE}", after=["sam"])]
    poker_by_mail(life)
    first = mail(life, "Sam", "Re: Zanzibar affair", SECRET, "sam", ["root"])
    reply = f"Noted\n\n{QUOTE}\n>> Poker Saturday at 8 pm"
    return [first, mail(life, "Kit", "Re: Zanzibar affair", reply, after=["root", "sam"])]


@pytest.mark.parametrize("began", [True, False])
@pytest.mark.parametrize("muted_after", [0, 1, 2])
def test_a_muted_senders_subject_and_quoted_words_are_withheld_until_unmuted(
    life, began, muted_after
):
    mails = with_sams_mail(life, began)
    life.deliver(*mails[:muted_after])
    privacy.set_rule(life.home, "sam@example.org", "mute")
    life.deliver(*mails[muted_after:])
    assert ("zanzibar" in seen(life), "noted" in seen(life)) == (False, True)
    assert life.deliver(*mails).known == 2
    assert_whole(life.home)
    privacy.set_rule(life.home, "sam@example.org", "unmute")
    reply = life.call("search", query="noted")["messages"][0]
    assert (reply["thread_name"], "> zanzibar" in reply["text"]) == ("Zanzibar affair", True)
    assert_whole(life.home)


@pytest.mark.parametrize("began", [True, False])
@pytest.mark.parametrize("muted", [True, False])
@pytest.mark.parametrize("purged_after", [1, 2])
def test_a_purged_subject_and_its_quotes_are_in_no_file(life, began, muted, purged_after):
    mails = with_sams_mail(life, began)
    if muted:
        privacy.set_rule(life.home, "sam@example.org", "mute")
    life.deliver(*mails[:purged_after])
    life.call("prefetch", session="s", turn="1", text="poker?")
    purge(life, "sam@example.org")
    life.deliver(*mails[purged_after:])
    assert life.deliver(*mails).known == 2
    life.deliver(mail(life, "Kit", "RE: Zanzibar affair", ""))
    assert files_with("zanzibar", life.home.path) == []
    text = life.call("search", query="noted")["messages"][0]["text"]
    assert ("Poker Saturday" in text) == (not began)
    assert_whole(life.home)


def test_an_excluded_senders_words_are_withheld_from_replies(life):
    privacy.set_rule(life.home, "sam@example.org", "exclude")
    life.deliver(mail(life, "Sam", "Keys", SECRET, "sam"))
    life.deliver(mail(life, "Kit", "Re: Keys", f"Noted\n\n{QUOTE}", after=["sam"]))
    assert ("zanzibar" in seen(life), "noted" in seen(life)) == (False, True)


def test_a_purge_reaches_forwards_other_threads_and_turns_but_not_other_quotes(life):
    forward = f"Look\n\n---- Forwarded message ----\nFrom: Sam <sam@example.org>\n\n{SECRET}"
    life.deliver(
        mail(life, "Sam", "Keys", SECRET),
        mail(life, "Kit", "Fwd: Keys", forward),
        mail(life, "Ada", "Re: Other", f"Heard this\n\n{QUOTE}\n\n> The door is red"),
    )
    life.call("turn", session="s", turn="1", role="assistant", text=f"Hello.\nSam says: {SECRET}.")
    purge(life, "M1")
    assert files_with("zanzibar", life.home.path) == []
    assert [word for word in ("look", "heard this", "door is red") if word not in seen(life)] == []
    assert_whole(life.home)


@pytest.mark.parametrize("muted_first", [True, False])
@pytest.mark.parametrize("others_name", ["poker group", ""])
def test_a_chat_takes_no_name_from_a_muted_sender(life, muted_first, others_name):
    life.plan()
    if muted_first:
        privacy.set_rule(life.home, "Sam", "mute")
    life.deliver(Message("a", "poker group", "Kit", None, "hm", others_name))
    life.deliver(Message("b", "poker group", "Sam", None, "hm", "zanzibar"))
    life.deliver(Message("c", "poker group", "Kit", None, "so", ""))
    privacy.set_rule(life.home, "Sam", "mute")
    assert '"poker group"' in life.brief(query="poker")
    purge(life, "Sam")
    assert files_with("zanzibar", life.home.path) == []


def test_a_chat_that_a_muted_sender_began_keeps_the_name_that_others_use(life):
    privacy.set_rule(life.home, "Sam", "mute")
    life.say("first", "climbing", sender="Sam")
    life.say("second", "climbing", sender="Kit")
    assert life.call("search")["messages"][0]["thread_name"] == "climbing"


def test_a_proposals_reason_goes_with_its_message(life):
    life.plan()
    message = life.say("Poker is now at 5 Zanzibar Road", sender="Sam")
    assert life.correct("E1", message, location="7 Elm Street")["outcome"] == "proposed"
    life.home.db.run("UPDATE changes SET reason = 'it gives Zanzibar Road' WHERE state = 'open'")
    purge(life, message)
    assert files_with("zanzibar", life.home.path) == []


def import_chat(life, tmp_path, name, lines, source="whatsapp"):
    path = tmp_path / f"WhatsApp Chat with {name}.txt"
    path.write_text("".join(f"2/{20 + n}/27, 10:00 - {name}: {line}\n" for n, line in lines))
    batches = whatsapp_export.read(path, ReadOptions(zone=life.clock.zone, now=life.clock.now()))
    return life.deliver(*(m for batch in batches for m in batch.messages), source=source)


@pytest.mark.parametrize("source", ["whatsapp", "other"])
@pytest.mark.parametrize("acts", ["exclude", "purge", "exclude purge", "purge exclude", "mute"])
def test_a_renamed_chat_keeps_its_rule_and_its_purge(life, tmp_path, acts, source):
    lines = list(enumerate(["zanzibar one", "zanzibar two"]))
    import_chat(life, tmp_path, "Zanzibar", lines)
    for act in acts.split():
        purge(life, "T1") if act == "purge" else privacy.set_rule(life.home, "T1", act)
    for _ in range(2):
        import_chat(life, tmp_path, "Sam", [*lines, (5, "later")], source)
    assert ("zanzibar" in seen(life), "later" in seen(life)) == (False, acts == "purge")
    assert bool(search(life.home.db, "later", for_owner=True).messages) == ("exclude" not in acts)
    assert "purge" not in acts or files_with("zanzibar", life.home.path) == []


def test_a_rule_or_purge_covers_the_chat_under_a_name_that_came_earlier(life, tmp_path):
    lines = list(enumerate(["zanzibar one", "zanzibar two", "zanzibar three"]))
    import_chat(life, tmp_path, "Sam", lines)
    import_chat(life, tmp_path, "Sammy", [*lines, (5, "zanzibar four")])
    privacy.set_rule(life.home, "T1", "exclude")
    assert "zanzibar" not in seen(life)
    purge(life, "T1")
    assert files_with("zanzibar", life.home.path) == []


def test_one_message_sent_to_two_chats_does_not_make_them_one(life, tmp_path):
    import_chat(life, tmp_path, "Sam", list(enumerate(["a", "happy new year", "b"])))
    privacy.set_rule(life.home, "T1", "exclude")
    assert (
        import_chat(life, tmp_path, "Kit", list(enumerate(["c", "happy new year", "d"]))).new == 3
    )


@pytest.mark.parametrize(
    ("target", "thread", "text"),
    [
        ("T1", "poker group", "Cancelled, sorry"),
        ("Jordan", "poker group", "Cancelled, sorry"),
        ("Jordan", "dm", "Cancelled, sorry"),
        ("T2", "gossip", "Poker is off"),
    ],
)
def test_an_excluded_message_leaves_a_warning_that_only_a_review_ends(life, target, thread, text):
    life.plan()
    life.say("hello", "gossip", sender="Kit")
    privacy.set_rule(life.home, target, "exclude")
    news = Message("x", thread, "Jordan", life.clock.now(), text, thread)
    life.deliver(news)
    privacy.set_rule(life.home, target, "unmute")
    life.clock.advance(10 * DAY)
    assert "may have changed" in life.brief(query="poker")
    review_holes(life.home, 1)
    privacy.set_rule(life.home, target, "exclude")
    life.deliver(news)
    assert holes(life) == []


def test_an_exclusion_that_keeps_out_nothing_of_an_event_opens_no_hole(life):
    life.plan()
    life.say("hello", "gossip", sender="Kit")
    privacy.set_rule(life.home, "T2", "exclude")
    privacy.set_rule(life.home, "Jordan", "exclude")
    life.deliver(
        Message("x", "gossip", "Kit", None, "Cancelled, sorry"),
        Message(
            "m1", "poker group", "Jordan", None, "Poker Saturday at 8 pm, my place, 14 Alder St"
        ),
    )
    assert holes(life) == []


@pytest.mark.parametrize("state", ["open", "muted", "reviewed"])
def test_purging_what_was_never_reviewed_leaves_a_warning(life, state):
    life.plan()
    message = life.say("Cancelled, sorry", sender="Sam")
    if state == "muted":
        privacy.set_rule(life.home, "Sam", "mute")
    if state == "reviewed":
        review(life.home, "owner", [int(message[1:])], None)
    life.clock.advance(10 * DAY)
    purge(life, message)
    assert holes(life) == ([] if state == "reviewed" else ["purged"])


@pytest.mark.parametrize("target", ["T1", "Sam"])
def test_what_came_while_muted_flags_once_unmuted_even_after_the_old_date(life, target):
    life.plan()
    privacy.set_rule(life.home, target, "mute")
    life.say("Postponed to the 20th", sender="Sam")
    life.clock.advance(10 * DAY)
    life.brief(query="poker")
    privacy.set_rule(life.home, target, "unmute")
    assert "may have changed" in life.brief(query="poker")


@given(st.lists(st.sampled_from(["sam", "kit", "again", "mute", "unmute", "purge"]), max_size=9))
def test_in_any_order_hidden_words_stay_hidden_and_redelivery_is_no_news(tmp_path_factory, steps):
    life = Life(tmp_path_factory.mktemp("home"))
    sent, muted, purged = [mail(life, "Sam", "Zanzibar affair", SECRET, "sam")], False, False
    life.deliver(*sent)
    for step in steps:
        if step == "kit" or (step == "sam" and not purged):
            body = f"Noted\n\n{QUOTE}" if step == "kit" else SECRET
            sent.append(mail(life, step.title(), "Re: Zanzibar affair", body, after=["sam"]))
            life.deliver(sent[-1])
        elif step == "again":
            assert life.deliver(*sent).known == len(sent)
        elif step == "purge":
            purge(life, "sam@example.org")
            purged = True
        elif step == ("unmute" if muted else "mute"):
            privacy.set_rule(life.home, "sam@example.org", step)
            muted = not muted
        assert ("zanzibar" in seen(life)) == (not muted and not purged)
    assert not purged or files_with("zanzibar", life.home.path) == []
    assert_whole(life.home)
    life.home.close()


def test_a_chat_reply_that_quotes_a_muted_sender_loses_the_quote_however_late_it_comes(life):
    privacy.set_rule(life.home, "Sam", "mute")
    life.say(SECRET, sender="Sam", at="2027-03-01T10:00")
    life.deliver(*(Message(f"x{n}", "poker group", "Kit", None, "hm") for n in range(400)))
    reply = life.say(f"> {SECRET}\nNoted", sender="Kit", at="2027-03-01T10:01")
    assert life.call("message", message=reply)["text"] == "> […]\nNoted"


@pytest.mark.parametrize("hidden", [1, 2])
def test_a_format_1_home_loses_the_name_that_a_hidden_mail_gave(tmp_path, hidden):
    with tarfile.open(HOMES / "format-1.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "memcal-tui.db")) as old, old:
        old.execute("INSERT INTO threads (id, source_id, name) VALUES (99, 1, 'Zanzibar')")
        old.executemany(
            """INSERT INTO messages (source_id, thread_id, sent_at, arrived_at, kind, hidden,
                history, from_me, bulk, deleted, external_id, sender, address, subject, text)
            VALUES (1, 99, ?1, ?1, 'message', ?2, 0, 0, 0, 0, ?1, '', 'a@b.org', ?3, ?4)""",
            [(1, 0, "", "Subject: Hike\n\nSunday?"), (2, hidden, "Zanzibar" * (2 - hidden), "")],
        )
    assert Life(tmp_path).home.db.value("SELECT name FROM threads WHERE id = 99") == "Hike"


@pytest.mark.parametrize("hide", [purge, lambda life, to: privacy.set_rule(life.home, to, "mute")])
@pytest.mark.parametrize(
    "header",
    [
        "Från: Sam <sam@example.org>\nKopia: Dr Zanzibar\nÄmne: Zanzibar affair",
        "*Von:* Sam\n*An:* Kit; Dr Zanzibar\n*Betreff:* AW: Zanzibar affair",
        "发件人\uff1aSam\n主题\uff1a回复\uff1aZanzibar affair",
        "De : Sam <sam@example.org>\nCc : Dr Zanzibar\nObjet : Poker",
    ],
)
def test_the_quoted_header_block_of_a_hidden_mail_goes_with_it(life, hide, header):
    poker_by_mail(life)
    quoted = "".join(f"\n> {line}" for line in f"{header}\n\n{SECRET}".split("\n"))
    life.deliver(
        mail(life, "Sam", "Re: Zanzibar affair", SECRET, "sam", ["root"]),
        mail(life, "Kit", "Re: Zanzibar affair", f"Noted: yes\n{quoted}", after=["root", "sam"]),
    )
    hide(life, "sam@example.org")
    assert ("zanzibar" in seen(life), "noted: yes" in seen(life)) == (False, True)
    assert_whole(life.home)
