import pytest

from memcal_tui.api.views.plan_news import since_instant
from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.memory.items import decisions
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY


def listed(life, **given):
    return [(one["item"], one["what"]) for one in life.call("changes", **given)["changes"]]


def test_a_move_is_listed_with_both_values_and_its_writer(life):
    life.plan()
    life.clock.advance(DAY + 1)
    message = life.say(NEW_PLAN)
    life.correct("E1", message, location="Nowhere Lane")
    life.correct("E1", message, start=SUNDAY)
    (change,) = life.call("changes")["changes"]
    assert (change["item"], change["writer"], change["evidence"]) == ("E1", "assistant", [message])
    assert [(field["old"], field["new"]) for field in change["fields"]] == [(SATURDAY, SUNDAY)]
    assert listed(life, since="2027-03-01") == [("E1", "added"), ("E1", "moved")]


def test_taking_back_is_news_only_of_an_older_change(life):
    life.plan()
    change = life.correct("E1", life.say(NEW_PLAN), start=SUNDAY)["change"]
    life.clock.advance(DAY + 1)
    decisions.reject(life.home, int(change[1:]))
    (back,) = life.call("changes")["changes"]
    assert (back["what"], back["writer"]) == ("changed back", "owner")
    assert back["fields"][0]["new"] == SATURDAY
    assert listed(life, since="3d") == [("E1", "added")]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("yesterday", "2027-03-03T00:00"),
        ("Friday", "2027-02-26T00:00"),
        ("this week", "2027-03-01T00:00"),
        ("last week", "2027-02-22T00:00"),
        ("2 hours ago", "2027-03-04T10:00"),
        ("20 December", "2026-12-20T00:00"),
        ("2027-03-04T09:00:00Z", "2027-03-04T04:00"),
    ],
)
def test_since_counts_backwards(life, text, meant):
    assert since_instant(life.clock, text) == life.at(meant)


@pytest.mark.parametrize("text", ["tomorrow", "whenever", "31 February"])
def test_any_other_since_is_refused(life, text):
    with pytest.raises(Refusal, match="not a time in the past"):
        life.call("changes", since=text)
