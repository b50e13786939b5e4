"""No warning ends because time passed, and past plans do not fill the brief."""

import re
import sqlite3
import tarfile
from contextlib import closing

import pytest

from memcal_tui.api.steps import after_ingest
from memcal_tui.archive.ingest.save import save
from memcal_tui.clock import DAY
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events import merging
from memcal_tui.memory.items.reviewing import review
from memcal_tui.sources.records import Batch, Message
from tests.store.make_home import HOMES
from tests.support.integrity import assert_whole
from tests.support.life import SUNDAY, Life

POSTPONED = "Poker at Alder St is postponed to the 20th"


def time_passes(life, days):
    life.clock.advance(days * DAY)
    after_ingest(life.home)


def asked(life):
    """The lines that stand with poker when the owner asks for it."""
    text = life.brief(query="When is poker?")
    return "\n".join(re.findall(r"^(?:E1 Poker.*(?:\n  .*)*|Possibly related: E1 .*)", text, re.M))


@pytest.mark.parametrize("asleep", [False, True])
@pytest.mark.parametrize(
    ("thread", "warning", "link"),
    [("poker group", "may have changed", "strong"), ("dm", "Possibly related: E1", "possible")],
)
def test_a_postponement_warns_until_it_is_reviewed(life, thread, warning, link, asleep):
    event = life.plan()
    life.clock.set("2027-03-12T09:00" if asleep else "2027-03-05T10:00")
    message = life.say(POSTPONED, thread, at="2027-03-05T10:00")
    for days in (7, 1, 300):
        time_passes(life, days)
        life.plan(f"Other {days}", "2028-09-04", "4 September 2028", f"t{days}", at=None)
        assert warning in asked(life)
        assert "may have changed: E1 Poker (" in life.brief()
    assert [m["id"] for m in life.call("activity", event=event, link=link)["messages"]] == [message]
    assert life.call("events", flagged=True)["events"][0]["id"] == event
    assert_whole(life.home)
    review(life.home, "owner", [int(message[1:])], 1)
    assert "\n" not in asked(life) and "E1" not in life.brief()


def test_a_late_postponement_can_still_be_applied(life):
    event = life.plan()
    message = life.say(POSTPONED)
    time_passes(life, 10)
    life.correct(event, message, start="2027-03-20T20:00:00-04:00")
    assert "Sat 20 Mar" in life.brief() and "may have changed" not in life.brief()
    assert_whole(life.home)


def test_a_past_plan_is_named_beside_a_coming_one_with_its_word(life):
    life.plan()
    life.plan("Poker tournament", "2027-04-03", "Tournament on 3 April", "club")
    life.say("Postponed to the 20th")
    time_passes(life, 10)
    assert "may have changed" in asked(life)


def test_what_only_the_assistant_cleared_still_says_so(life):
    event = life.plan()
    life.call("review", messages=[life.say(POSTPONED)], event=event)
    time_passes(life, 30)
    assert "not yet confirmed" in asked(life) and "E1" not in life.brief()


def test_an_open_proposal_outlives_its_event(life):
    event = life.plan()
    message = life.say("hmm")
    assert life.correct(event, message, start=SUNDAY)["outcome"] == "proposed"
    review(life.home, "owner", [int(message[1:])], 1)
    time_passes(life, 30)
    assert "Proposed, not confirmed" in life.brief() and "may have changed" in life.brief()
    assert len(change_history.awaiting_owner(life.home.db, life.clock.now())) == 1


def test_an_undated_edit_found_after_sleeping_through_the_event_is_a_hole(life):
    life.plan()
    life.clock.advance(10 * DAY)
    save(life.home, 1, Batch([Message("m1", "poker group", "Jordan", None, POSTPONED)]))
    assert "edited or deleted while nothing was collected" in asked(life)


def test_old_mail_flags_no_plan_that_was_over_before_it_was_collected(life):
    said = "Poker on 6 March 2020 at 8 pm"
    old = [
        Message(text, "t", "Ada", life.at(f"2020-03-0{day}T09:00"), text)
        for day, text in ((1, said), (2, "see you"))
    ]
    life.deliver(*old, first=True)
    start = "2020-03-06T20:00:00-05:00"
    assert life.call("add", title="Poker", start=start, evidence=life.quoting("M1"))["event"]
    assert life.call("events", flagged=True)["events"] == []


def test_past_plans_on_a_busy_chat_take_one_line_and_gather_no_more(life):
    for hour in range(1, 12):
        life.plan(f"Game {hour}", f"2027-03-06T{hour + 12}:00:00-05:00", f"Game Saturday {hour} pm")
    life.say("lol")
    time_passes(life, 30)
    counts = [one["new"] for one in life.call("events", flagged=True)["events"]]
    life.say("more chatter")
    assert [one["new"] for one in life.call("events", flagged=True)["events"]] == counts
    (line,) = [line for line in life.brief().splitlines() if "Game" in line]
    assert "E11 Game 11, E10 Game 10, E9 Game 9 and 8 more" in line
    assert "Not shown" not in life.brief()
    assert " and 7 more" in life.brief(query="E11") and "Not shown" not in life.brief(query="E11")
    assert "Not shown: 11 flagged events" in life.brief(max_chars=300)


def test_the_upgrade_brings_back_flags_that_the_first_format_dropped(tmp_path):
    with tarfile.open(HOMES / "format-1.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "memcal-tui.db")) as old, old:
        assert old.execute("DELETE FROM flags WHERE link != 'possible'").rowcount
    life = Life(tmp_path, "2027-06-01T12:00")
    assert life.event("E1")["new"]
    assert_whole(life.home)


def test_past_events_that_are_merged_keep_their_flags(life):
    life.plan()
    life.plan("Poker night", thread="dm")
    life.say("Postponed to the 20th", "dm")
    time_passes(life, 30)
    merging.merge(life.home, "owner", 1, 2)
    assert "may have changed" in asked(life)
    assert_whole(life.home)
