import pytest

from memcal_tui import limits
from memcal_tui.api.owner import source_admin
from memcal_tui.clock import DAY
from memcal_tui.flags import counts, holes
from memcal_tui.memory.events import merging
from memcal_tui.memory.items import decisions
from memcal_tui.memory.items.reviewing import review_holes
from memcal_tui.plans.model import Plan
from memcal_tui.sources.records import Entry, Message
from tests.support.integrity import assert_whole


def open_hole(life, event_id, cause="excluded"):
    with life.home.db.writing():
        holes.open_for_items(life.home.db, life.clock.now(), [event_id], cause)


def causes(life, event_id=1):
    found = counts.by_item(life.home.db, life.clock.now()).get(event_id)
    return found.holes if found else []


def flagged_ids(life):
    return [event["id"] for event in life.call("events", flagged=True)["events"]]


def entry(life, uid="dentist@clinic", start="2027-03-10T14:00:00+00:00"):
    plan = Plan("Dentist", start, "America/New_York")
    sent = life.clock.now()
    return Message(uid, uid, "", sent, "Dentist", calendar=True, entries=(Entry(uid, plan),))


@pytest.mark.parametrize("cause", holes.IN_WORDS)
def test_a_hole_is_a_flag_that_gives_its_cause(life, cause):
    life.plan()
    assert "may have changed" not in life.brief()
    open_hole(life, 1, cause)
    assert (
        f"14 Alder St.\n  Unread: {holes.IN_WORDS[cause]}.\n  This plan may have changed."
    ) in life.brief()
    assert flagged_ids(life) == ["E1"]


def test_only_the_owner_closes_a_hole_and_can_undo_that(life):
    event = life.plan()
    open_hole(life, 1)
    life.call("review", messages=[life.say("lol")], event=event)
    life.correct(event, life.say("Poker is at 9 Birch Road now"), location="9 Birch Road")
    assert "may have changed" in life.brief()
    change = review_holes(life.home, 1)
    assert "may have changed" not in life.brief()
    assert review_holes(life.home, 1) is None
    decisions.undo(life.home, change)
    assert life.event(event)["holes"] == [holes.IN_WORDS["excluded"]]
    assert_whole(life.home)


def test_a_review_closes_only_the_holes_that_were_shown(life):
    life.plan()
    open_hole(life, 1)
    open_hole(life, 1, "purged")
    review_holes(life.home, 1, ["excluded"])
    assert causes(life) == ["purged"]


def test_a_hole_follows_its_event_through_merges(life):
    for thread in "abc":
        life.plan(f"Poker {thread}", thread=thread)
    open_hole(life, 3)
    merging.merge(life.home, "owner", 2, 3)
    merge = merging.merge(life.home, "owner", 1, 2)
    assert flagged_ids(life) == ["E1"]
    decisions.undo(life.home, merge)
    assert (causes(life, 1), causes(life, 2)) == ([], ["excluded"])
    review_holes(life.home, 3)
    assert causes(life, 2) == []


def test_a_hole_outlives_its_event_and_is_never_trimmed_in_silence(life):
    life.plan()
    open_hole(life, 1)
    life.clock.advance(400 * DAY)
    life.deliver()
    assert "E1 Poker" in life.brief() and "were excluded" in life.brief()
    assert flagged_ids(life) == ["E1"]
    for size in range(220, 420, 10):
        text = life.brief(max_chars=size)
        assert "may have changed" in text or "Not shown: 1 flagged event" in text


def test_an_event_that_is_over_and_settled_gets_no_hole(life):
    life.plan()
    life.clock.advance(10 * DAY)
    open_hole(life, 1)
    assert flagged_ids(life) == []


def test_an_unreadable_entry_warns_of_its_own_event_only(life):
    life.deliver(entry(life), entry(life, "other"), source="calendar")
    life.deliver(unreadable=["dentist@clinic", "unknown"], source="mail")
    life.clock.advance(4 * DAY)
    assert (flagged_ids(life), causes(life)) == (["E1"], ["unreadable"])


def test_a_message_that_ingest_sets_aside_warns_of_its_threads_events(life):
    life.plan()
    life.deliver(Message("big", "poker group", "Jordan", None, "x" * (limits.MESSAGE_CHARS + 1)))
    assert causes(life) == ["unreadable"]


def test_rereading_an_old_bad_line_does_not_reopen_its_hole(life):
    life.plan()
    for problem, expected in (
        ("line 3", ["unreadable"]),
        ("line 3", []),
        ("line 9", ["unreadable"]),
    ):
        life.deliver(set_aside=[problem], unreadable=["poker group"])
        assert causes(life) == expected
        review_holes(life.home, 1)


def test_an_unreadable_item_of_no_known_thread_is_named_until_it_is_reviewed(life):
    life.deliver(set_aside=["before any plan"])
    life.plan()
    life.deliver(set_aside=["line 3 is not JSON"])
    life.clock.advance(40 * DAY)
    life.deliver()
    assert "Not covered: chat had 1 unreadable item set aside" in life.brief()
    source_admin.set_untraced(life.home, "chat", 0)
    assert "Not covered" not in life.brief()


def test_a_fresh_folder_does_not_hide_a_plans_old_file(life):
    life.plan(start="2027-03-27T20:00:00-04:00", text="Poker on 27 March at 8 pm")
    life.deliver(threads_written_at={"poker group": life.clock.now()})
    life.clock.advance(2 * DAY)
    life.deliver(written_at=life.clock.now())
    assert "Its file was last written Thu 4 Mar, 2 days ago." in life.brief()
    assert causes(life) == []
    life.clock.advance(6 * DAY)
    life.deliver(written_at=life.clock.now())
    assert causes(life) == ["stale file"]
    review_holes(life.home, 1)
    life.deliver()
    assert causes(life) == [] and "8 days ago" in life.brief()
    life.deliver(threads_written_at={"poker group": life.clock.now()})
    assert "Its file" not in life.brief()


def test_a_file_that_is_gone_warns_once_each_time(life):
    life.plan()
    for _ in range(2):
        life.clock.advance(60)
        life.deliver(threads_written_at={"poker group": None})
        assert causes(life) == ["stale file"]
        review_holes(life.home, 1)
        life.deliver(threads_written_at={"poker group": None})
        assert causes(life) == [] and "not watched: its file is gone" in life.brief()
        life.deliver(threads_written_at={"poker group": life.clock.now()})


def test_a_moved_cut_off_leaves_a_hole_for_each_link_that_it_drops(life):
    life.clock.set("2027-01-10T12:00")
    life.deliver()
    life.clock.set("2027-03-04T12:00")
    life.plan()
    life.plan("Dentist", "2027-03-08T09:30:00-05:00", "Dentist Monday 9:30 am", "clinic")
    life.say("Poker at Alder St is moving to Sunday", "dm")
    assert "Possibly related: E1" in life.brief()
    life.clock.advance(60)
    source_admin.review_from(life.home, "chat", life.clock.now())
    assert (flagged_ids(life), causes(life)) == (["E1"], ["cut-off"])
    assert "History, searchable but not reviewed: chat before Thu 4 Mar." in life.brief()
