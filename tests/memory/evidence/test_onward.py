import pytest

from memcal_tui.memory.items import decisions

THURSDAY = "2027-04-22T19:00:00-04:00"
BEFORE = ["04-06T18", "04-13T18", "04-20T18"]


def choir(life, text="Choir every Tuesday at 6 pm from 9 March, at St Mark Hall", rule=""):
    values = {"recurrence": f"FREQ=WEEKLY;BYDAY=TU{rule}", "location": "St Mark Hall"}
    return life.plan("Choir", "2027-03-09T18:00:00-05:00", text, **values)


def listed(life, field=None):
    events = life.call("events", **{"from": "2027-04-01", "to": "2027-05-10"})["events"]
    return [event[field] if field else event["start"][5:13] for event in events]


def onward(life, event, message, **values):
    return life.call(
        "correct", event=event, set=values, evidence=life.quoting(message), onward=True
    )


@pytest.mark.parametrize("named", ["E1@2027-04-27", "E1@2027-04-22", "E1"])
def test_earlier_dates_stay(life, named):
    choir(life)
    said = life.say("from April 22 on, Thursdays at 7")
    result = onward(life, named, said, start=THURSDAY)
    assert (result["outcome"], result["event"]) == ("applied", "E1")
    assert listed(life) == [*BEFORE, "04-22T19", "04-29T19", "05-06T19"]
    assert onward(life, named, said, start=THURSDAY)["outcome"] == "unchanged"
    decisions.reject(life.home, int(result["change"][1:]))
    assert listed(life) == [*BEFORE, "04-27T18", "05-04T18"]


def test_exceptions_before_it_and_the_count_are_kept(life):
    choir(life, "Choir every Tuesday at 6 pm from 9 March, 9 sessions, at St Mark Hall", ";COUNT=9")
    off = life.say("no choir on April 13")
    assert life.correct("E1@2027-04-13", off, status="cancelled")["outcome"] == "applied"
    onward(life, "E1@2027-04-27", life.say("from April 22 on, Thursdays at 7"), start=THURSDAY)
    assert listed(life) == [*BEFORE, "04-22T19", "04-29T19"]
    assert listed(life, "status")[:3] == ["confirmed", "cancelled", "confirmed"]


def test_a_place_changes_from_then_on(life):
    choir(life)
    onward(
        life,
        "E1@2027-04-20",
        life.say("From April 20 we meet at 9 Birch Road"),
        location="9 Birch Road",
    )
    assert listed(life, "location") == ["St Mark Hall"] * 2 + ["9 Birch Road"] * 3


def test_a_series_can_end(life):
    choir(life)
    onward(
        life, "E1@2027-04-20", life.say("Choir is cancelled from April 20 on"), status="cancelled"
    )
    assert listed(life, "status") == ["confirmed", "confirmed", "cancelled"]


def test_a_proposal_runs_onward_once_confirmed(life):
    choir(life)
    result = onward(life, "E1@2027-04-27", life.say("new schedule attached"), start=THURSDAY)
    decisions.confirm(life.home, int(result["change"][1:]))
    assert listed(life) == [*BEFORE, "04-22T19", "04-29T19", "05-06T19"]


def test_a_second_change_can_begin_before_the_first(life):
    choir(life)
    onward(life, "E1@2027-04-27", life.say("from April 22 on, Thursdays at 7"), start=THURSDAY)
    life.clock.advance(60)
    sooner = life.say("actually from April 15 on, Thursdays at 7")
    onward(life, "E1@2027-04-13", sooner, start="2027-04-15T19:00:00-04:00")
    assert listed(life) == ["04-06T18", "04-15T19", "04-22T19", "04-29T19", "05-06T19"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("no choir next week", {"status": "cancelled"}),
        ("Choir on March 16 is cancelled", {"status": "cancelled"}),
        ("Just this once we meet at 9 Birch Road", {"location": "9 Birch Road"}),
    ],
)
def test_news_of_one_date_does_not_change_the_series(life, text, values):
    result = life.correct(choir(life), life.say(text), **values)
    assert (result["outcome"], "one date" in result["reason"]) == ("proposed", True)


def test_undated_words_mean_the_next_occurrence(life):
    choir(life)
    said = life.say("choir is cancelled")
    assert life.correct("E1@2027-04-13", said, status="cancelled")["outcome"] == "proposed"
    assert life.correct("E1@2027-03-09", said, status="cancelled")["outcome"] == "applied"
