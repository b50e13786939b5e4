import pytest

from memcal_tui import limits
from memcal_tui.archive import passes
from memcal_tui.archive.ingest import save
from memcal_tui.clock import DAY, HOUR
from memcal_tui.sources.records import Batch, Contact, Message
from tests.support.life import NEW_PLAN


def archive(life):
    return life.call("search", limit=200)["messages"]


def mail(life, key, *references, text="hello"):
    root = references[0] if references else key
    aliases = (key, *references[1:])
    return Message(key, root, "Ada", life.clock.now(), text, "Hike", thread_aliases=aliases)


def test_redelivery_changes_nothing(life):
    life.say("first", id="a")
    before = archive(life)
    life.clock.advance(HOUR)
    life.say("first", id="a", at="2027-03-04T12:00")
    assert archive(life) == before


def test_an_edit_is_a_revision_dated_by_its_arrival_and_counts_once(life):
    original = life.say("at 8", id="a", at="2027-03-03T09:00")
    life.clock.advance(HOUR)
    for text in ("at 9", "at 9", "at 8"):
        life.say(text, id="a", at="2027-03-03T09:00")
    _, edit = archive(life)
    assert (edit["text"], edit["revises"]) == ("at 9", original)
    assert edit["sent_at"] == "2027-03-04T13:00:00-05:00"


def test_an_edit_back_to_the_first_text_counts_when_it_says_when(life):
    for text, edited in (
        ("at 8", None),
        ("at 9", "2027-03-04T10:00"),
        ("at 8", "2027-03-04T11:00"),
    ):
        life.say(text, id="a", at="2027-03-04T09:00", edited_at=edited and life.at(edited))
    assert [each["sent_at"][11:16] for each in archive(life)] == ["09:00", "10:00", "11:00"]


def test_a_message_and_its_edit_in_one_batch_match_separate_batches(life):
    forms = [Message("a", "t", "Ada", life.clock.now(), text) for text in ("one", "two", "one")]
    tally = life.deliver(*forms)
    assert (tally.new, tally.revised, tally.known) == (1, 1, 1)
    assert life.deliver(*forms).known == 3


def test_a_deletion_flags_the_event_once(life):
    event = life.plan()
    gone = Message("m1", "", "", None, "", deleted=True)
    life.deliver(gone, gone, Message("never seen", "", "", None, "", deleted=True))
    (deletion,) = life.call("activity", event=event)["messages"]
    assert (deletion["deleted"], deletion["revises"], deletion["sender"]) == (True, "M1", "Jordan")


def test_only_a_first_collection_files_history(life):
    old = life.clock.now() - 31 * DAY
    life.deliver(
        Message("a", "t", "Ada", old, "old"),
        Message("b", "t", "Ada", old + 2 * DAY, "recent"),
        first=True,
    )
    assert life.call("brief")["unreviewed"] == 1
    assert "chat before Tue 2 Feb" in life.brief()
    life.deliver(Message("c", "t", "Ada", old, "delayed"))
    assert [each["text"] for each in life.call("activity")["messages"]] == ["recent", "delayed"]
    assert life.call("search", query="old")["messages"][0]["history"]
    life.clock.advance(31 * DAY)
    assert "History" not in life.brief()


def test_the_owner_moves_the_cut_off_both_ways(life):
    now = life.clock.now()
    life.deliver(
        *(Message(str(n), "t", "Ada", now - n * DAY, "x") for n in (1, 20, 50)), first=True
    )
    source = passes.source_id(life.home, "chat", "live")
    for before, unreviewed in ((now, 0), (now - 60 * DAY, 3), (now - 10 * DAY, 1)):
        passes.move_cutoff(life.home, source, before)
        assert life.call("brief")["unreviewed"] == unreviewed


def test_messages_and_cursor_are_saved_together_or_not_at_all(life, monkeypatch):
    life.deliver(cursor={"at": 1})
    monkeypatch.setattr(save, "_note_progress", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        life.deliver(Message("a", "t", "Ada", None, "lost?"), cursor={"at": 2})
    assert archive(life) == []
    assert life.home.db.value("SELECT cursor FROM sources") == '{"at":1}'


def test_threads_that_share_a_reference_are_joined_with_their_links(life):
    life.deliver(mail(life, "a", text="Hike on Saturday at 9"))
    evidence = life.quoting("M1")
    event = life.call("add", title="Hike", start="2027-03-06T09:00:00-05:00", evidence=evidence)[
        "event"
    ]
    life.deliver(mail(life, "c", "b"))
    assert life.event(event)["new"] == 0
    life.deliver(mail(life, "b", "a"))
    assert life.event(event)["new"] == 2
    assert len(life.call("activity", thread="T2")["messages"]) == 2
    assert "2 messages in 1 thread" in life.brief()


def test_a_bad_message_is_set_aside_and_the_rest_arrive(life):
    huge = Message("a", "t", "Ada", None, "x" * (limits.MESSAGE_CHARS + 1))
    ancient = Message("b", "t", "Ada", -1e12, "when?")
    tally = life.deliver(huge, ancient, Message("c\ud800", "t\x00", "A\nda", None, "fine \ud83d"))
    assert (tally.new, tally.set_aside) == (1, 2)
    assert "2 unreadable items set aside" in life.brief()


def test_the_owners_aliases_mark_their_messages_but_a_borrowed_name_does_not(life):
    life.configure('[owner]\naliases = ["Robin", "+1 (202) 555-0100"]\n')
    life.say("a", sender="Robin")
    life.say("b", sender="Me", address="+12025550100")
    life.say("c", sender="Robin", address="stranger@example.org")
    assert [each["from_me"] for each in archive(life)] == [True, True, False]


def test_a_card_names_its_addresses_unless_two_people_share_one(life):
    life.say(NEW_PLAN, sender="+1 202-555-0142")
    life.say("hello", sender="+1 202-555-0199")
    cards = [
        Contact("Jordan Lee", ("tel:+12025550142", "+12025550199")),
        Contact("Sam Lee", ("+12025550199",)),
    ]
    save.save(life.home, 1, Batch(contacts=cards))
    assert [each["sender"] for each in archive(life)] == ["Jordan Lee", "+1 202-555-0199"]
