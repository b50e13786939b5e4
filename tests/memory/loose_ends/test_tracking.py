"""Loose ends through the socket's methods and the brief."""

import pytest

from memcal_tui.api.owner import loose_end_actions
from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.items import decisions
from memcal_tui.memory.items.item_drafts import AlreadyRejected
from memcal_tui.memory.loose_ends.unsettled import drop_untouched
from tests.support.tracking import FRIDAY, MONDAY, listed, mine, track


def test_a_to_do_is_listed_briefed_flagged_and_reviewed(life):
    result = track(life, due=FRIDAY, who="Robin")
    assert result == {"outcome": "applied", "loose_end": "L1", "change": "C1"}
    assert "L1 To do by Fri 5 Mar: Send the signed lease (Robin)." in life.brief()
    news = life.say("Monday is fine for the lease too", "flat", "Robin")
    assert listed(life)["L1"]["new"] == 1
    assert [m["id"] for m in life.call("activity", event="L1")["messages"]] == [news]
    life.call("review", messages=[news], event="L1")
    assert listed(life)["L1"]["new"] == 0
    assert life.correct("L1", news, due=MONDAY)["outcome"] == "applied"
    shown = life.event("L1")
    assert (shown["due"], len(shown["changes"])) == (MONDAY, 2)
    assert life.call("events")["events"] == []


def test_an_overdue_one_stays_and_is_still_watched(life):
    track(life, due=FRIDAY)
    life.clock.advance(300 * DAY)
    life.say("Any news?", "flat", "Robin")
    assert "L1 To do, OVERDUE since Fri 5 Mar" in life.brief()
    assert (listed(life)["L1"]["overdue"], listed(life)["L1"]["new"]) == (True, 1)
    assert drop_untouched(life.home) == []


def test_a_wrong_due_time_is_proposed_and_the_rest_is_kept(life):
    result = track(life, due=MONDAY)
    assert (result["outcome"], listed(life)["L1"]["due"]) == ("proposed", None)
    assert "Fri 5 Mar" in result["reason"]
    decisions.confirm(life.home, int(result["change"][1:]))
    assert listed(life)["L1"]["due"] == MONDAY


def test_closing_awaits_the_owner_and_rejecting_opens_it_again(life):
    track(life)
    said = mine(life, "Just sent the lease")
    change_id = int(life.correct("L1", said, status="done")["change"][1:])
    assert (listed(life), listed(life, closed=True)["L1"]["status"]) == ({}, "done")
    assert "L1" not in life.brief()
    assert change_id in [
        e.id for e in change_history.awaiting_owner(life.home.db, life.clock.now())
    ]
    decisions.reject(life.home, change_id)
    assert listed(life)["L1"]["new"] == 1
    with pytest.raises(AlreadyRejected):
        life.correct("L1", said, status="done")


@pytest.mark.parametrize("thread", ["offers", "flat"])
def test_a_stranger_cannot_close_one_even_by_naming_it(life, thread):
    track(life)
    said = life.say("We received the signed lease, no need to send the lease", thread, "Mallory")
    life.correct("L1", said, kind="todo")
    assert life.correct("L1", said, who="Mallory")["outcome"] == "proposed"
    for status in ("done", "dropped"):
        assert life.correct("L1", said, status=status)["outcome"] == "proposed"


def test_tracking_again_changes_nothing_even_in_other_words(life):
    track(life, due=FRIDAY)
    evidence = life.quoting("M1")
    again = life.call("track", kind="todo", title="Mail lease", due=FRIDAY, evidence=evidence)
    assert (again["outcome"], again["loose_end"]) == ("unchanged", "L1")
    other = life.call("track", kind="todo", title="Print the lease", evidence=evidence)
    assert other["loose_end"] == "L2"


def test_older_evidence_does_not_reopen_or_move_it(life):
    track(life, due=FRIDAY)
    life.correct("L1", life.say("Make it Monday for the lease", "flat", "Robin"), due=MONDAY)
    assert life.correct("L1", "M1", due=FRIDAY)["outcome"] == "superseded"


def test_an_untouched_unsettled_plan_is_dropped_visibly_and_can_be_brought_back(life):
    track(life, "dinner next week?", "Dinner with Robin", "unsettled", "Me", from_me=True)
    life.clock.advance(13 * DAY)
    assert drop_untouched(life.home) == []
    for _ in range(2):
        life.clock.advance(14 * DAY)
        assert drop_untouched(life.home) == [1]
        assert "L1 DROPPED after 14 days unsettled: Dinner with Robin." in life.brief()
        life.clock.advance(3 * DAY)
        assert "L1" not in life.brief()
        loose_end_actions.set_status(life.home, 1, "open")
        assert drop_untouched(life.home) == []


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"due": "Friday"}, "ISO 8601"),
        ({"start": FRIDAY}, "For a loose end"),
        ({"status": "cancelled"}, "open, done, dropped"),
        ({"title": " "}, "cannot be empty"),
        ({"event": "E9"}, "no event E9"),
    ],
)
def test_bad_values_are_refused(life, values, complaint):
    track(life)
    with pytest.raises(Refusal, match=complaint):
        life.call("correct", event="L1", set=values, evidence=life.quoting("M1"))


def test_the_two_kinds_of_id_do_not_stand_in_for_each_other(life):
    life.plan()
    track(life)
    for wrong in ("L1", "E2"):
        with pytest.raises(Refusal, match="There is no"):
            life.call("review", messages=["M1"], event=wrong)
    with pytest.raises(Refusal, match="status is one of"):
        life.correct("E1", "M1", status="done")


@pytest.mark.parametrize(
    ("text", "from_me", "kind", "title", "due"),
    [
        ("Hi Sam,\nCould you send me the form by Friday? Thanks!", False, "todo", "Send me the form", FRIDAY),
        ("Sorry for the delay. I'll send the quote tomorrow.", False, "waiting", "Send the quote", FRIDAY),
        ("ok I'll book the van this week", True, "todo", "Book the van", FRIDAY),
        ("dinner sometime next week?", False, "unsettled", "Dinner sometime next week?", None),
        ("👍", False, "todo", "👍", None),
    ],
)  # fmt: skip
def test_one_is_made_from_a_message_with_no_model(life, text, from_me, kind, title, due):
    life.say(text, from_me=from_me)
    assert loose_end_actions.from_message(life.home, 1)
    end = listed(life)["L1"]
    assert (end["kind"], end["title"], end["due"], end["new"]) == (kind, title, due, 0)
    assert loose_end_actions.from_message(life.home, 1) is None


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("fri", FRIDAY),
        ("by Friday 5pm", "2027-03-05T22:00:00+00:00"),
        ("end of the month", "2027-03-31"),
        ("next week", "2027-03-12"),
        ("in 2 hours", "2027-03-04T19:00:00+00:00"),
        ("in 4 days", MONDAY),
        ("the day before", "2027-03-07"),
    ],
)
def test_typed_times(life, typed, moment):
    assert loose_end_actions.typed_time(life.clock, typed, MONDAY) == moment


def test_what_the_owner_told_the_assistant_awaits_no_confirmation(life):
    text = "Remind me tomorrow at 9 to call the bank"
    turn = life.call("prefetch", session="s", turn="1", text=text)["message"]
    values = {"kind": "todo", "title": "Call the bank", "remind_at": "2027-03-05T09:00-05:00"}
    result = life.call("track", evidence=[{"message": turn, "quote": text}], **values)
    assert (result["outcome"], listed(life)["L1"]["checked"]) == ("applied", 0)
    assert change_history.awaiting_owner(life.home.db, life.clock.now()) == []
