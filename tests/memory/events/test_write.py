import pytest

from memcal_tui.clock import HOUR
from memcal_tui.errors import Refusal
from tests.support.life import NEW_PLAN, OLD_PLAN, SATURDAY, SUNDAY

MONDAY = "2027-03-08T20:00:00-05:00"


def test_a_correction_applies_once_with_the_messages_own_time(life):
    event = life.plan(end="2027-03-06T23:00:00-05:00")
    message = life.say(NEW_PLAN, at="2027-03-04T11:00")
    first = life.correct(event, message, start=SUNDAY, location="9 Birch Road")
    state = life.event(event)
    assert first["outcome"] == "applied"
    assert (state["start"], state["end"]) == (SUNDAY, "2027-03-07T23:00:00-05:00")
    assert state["evidence_at"]["location"] == "2027-03-04T11:00:00-05:00"
    assert state["evidence_at"]["title"] == "2027-03-01T18:00:00-05:00"
    life.clock.advance(HOUR)
    assert (
        life.correct(event, message, start=SUNDAY, location="9 Birch Road")["outcome"]
        == "unchanged"
    )
    assert life.event(event) == state


def test_evidence_time_is_never_later_than_arrival(life):
    event = life.plan()
    life.correct(event, life.say(NEW_PLAN, at="2027-03-06T00:00"), start=SUNDAY)
    assert life.event(event)["evidence_at"]["start"] == "2027-03-04T12:00:00-05:00"


def test_older_evidence_goes_into_the_history(life):
    event = life.plan()
    life.correct(event, life.say(NEW_PLAN, at="2027-03-04T11:00"), start=SUNDAY)
    delayed = life.say("Poker on Monday 8 pm?", at="2027-03-03T11:00")
    assert life.event(event)["new"] == 1
    for _ in range(2):
        assert life.correct(event, delayed, start=MONDAY)["outcome"] == "superseded"
    state = life.event(event)
    assert (state["start"], state["new"]) == (SUNDAY, 0)
    assert [change["outcome"] for change in state["changes"]] == [
        "applied",
        "applied",
        "superseded",
    ]


def test_at_equal_times_the_later_arrival_is_the_newer(life):
    event = life.plan()
    first, second = life.say("Sunday then"), life.say("No, Monday")
    assert life.correct(event, second, start=MONDAY)["outcome"] == "applied"
    assert life.correct(event, first, start=SUNDAY)["outcome"] == "superseded"


def test_todays_ok_does_not_make_an_old_address_newer(life):
    event = life.plan()
    life.correct(event, life.say(NEW_PLAN, at="2027-03-03T11:00"), location="9 Birch Road")
    result = life.correct(event, "M1", life.say("ok"), location="14 Alder St")
    assert (result["outcome"], life.event(event)["location"]) == ("superseded", "9 Birch Road")


def test_each_field_takes_the_time_of_the_message_that_carries_it(life):
    event = life.plan()
    day = life.say("Let's do Sunday", at="2027-03-04T09:00")
    place = life.say("We're at 9 Birch Road now", at="2027-03-04T10:00")
    life.correct(event, day, place, start=SUNDAY, location="9 Birch Rd")
    times = life.event(event)["evidence_at"]
    assert (times["start"][11:16], times["location"][11:16]) == ("09:00", "10:00")


def test_a_newer_message_that_repeats_a_value_renews_it(life):
    event = life.plan()
    assert life.correct(event, life.say(OLD_PLAN), location="14 Alder St")["outcome"] == "unchanged"
    delayed = life.say(NEW_PLAN, at="2027-03-03T11:00")
    assert life.correct(event, delayed, location="9 Birch Road")["outcome"] == "superseded"


def test_quoted_mail_lends_no_new_time(life):
    event = life.plan()
    life.correct(event, life.say(NEW_PLAN, at="2027-03-03T11:00"), location="9 Birch Road")
    reply = life.say(f"Thanks!\n\n> {OLD_PLAN}")
    values = {"location": "14 Alder St"}
    for quote, outcome in (("14 Alder St", "superseded"), ("Thanks!", "proposed")):
        evidence = [{"message": reply, "quote": quote}]
        assert (
            life.call("correct", event=event, set=values, evidence=evidence)["outcome"] == outcome
        )
    assert life.event(event)["location"] == "9 Birch Road"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("I'll bring chips", {"start": SUNDAY}),
        ("The address is 8 Birch Road", {"start": SUNDAY}),
        (NEW_PLAN, {"location": "19 Birch Road"}),
        (NEW_PLAN, {"location": "8 Birch Road"}),
        (NEW_PLAN, {"location": "9 Cedar Road"}),
        (NEW_PLAN, {"start": MONDAY, "location": "The Ritz"}),
    ],
)
def test_a_value_that_no_message_carries_is_only_proposed(life, text, values):
    event = life.plan()
    message = life.say(text)
    result = life.correct(event, message, **values)
    state = life.event(event)
    assert result["outcome"] == "proposed"
    assert (state["start"], state["location"], state["new"]) == (SATURDAY, "14 Alder St", 1)
    assert life.correct(event, message, **values) == result


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("make it 9", {"start": "2027-03-06T21:00:00-05:00"}),
        ("an hour later please", {"start": "2027-03-06T21:00:00-05:00"}),
        ("Wir spielen erst am Sonntag", {"start": SUNDAY}),
        ("3월 7일로 옮겼어요", {"start": SUNDAY}),
        ("my place instead", {"location": "Jordan's place"}),
        ("at CAFE MULLER this time", {"location": "Café Müller"}),
        ("back room this time", {"location": "14 Alder St, back room"}),
        ("장소는 커피숖 2층입니다", {"location": "커피숖 2층"}),
    ],
)
def test_values_as_people_say_them_are_applied(life, text, values):
    event = life.plan()
    assert life.correct(event, life.say(text), **values)["outcome"] == "applied"


def test_one_bad_citation_refuses_the_whole_write(life):
    event = life.plan()
    good = life.quoting(life.say(NEW_PLAN))
    bad = [("M99", "x", "no message M99"), ("M2", "Tuesday", "not in M2"), ("M2", " ", "not in M2")]
    for message, quote, why in bad:
        with pytest.raises(Refusal, match=why):
            evidence = [*good, {"message": message, "quote": quote}]
            life.call("correct", event=event, set={"start": SUNDAY}, evidence=evidence)
    with pytest.raises(Refusal, match="Give evidence"):
        life.call("correct", event=event, set={"start": SUNDAY}, evidence=[])
    assert (life.event(event)["start"], life.event(event)["new"]) == (SATURDAY, 1)


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ({}, "at least one"),
        ({"start": "2027-03-07T20:00"}, "offset"),
        ({"start": "0001-01-01"}, "1900"),
        ({"title": " "}, "empty"),
        ({"end": "2027-03-01T00:00:00Z"}, "before the start"),
        ({"end": "2027-03-09"}, "both as times"),
        ({"recurrence": "FREQ=SECONDLY"}, "FREQ must be"),
        ({"place": "x"}, "unknown field"),
    ],
)
def test_bad_values_are_refused_with_their_cause(life, values, why):
    event = life.plan()
    with pytest.raises(Refusal, match=why):
        life.correct(event, life.say(NEW_PLAN), **values)


def test_an_outdated_version_is_refused_with_the_current_state(life):
    event = life.plan()
    life.correct(event, life.say(NEW_PLAN), start=SUNDAY)
    evidence = life.quoting(life.say("Monday"))
    with pytest.raises(Refusal, match=f"version 2.*{SUNDAY}"):
        life.call("correct", event=event, set={"start": MONDAY}, evidence=evidence, version=1)


def test_adding_twice_makes_one_event_even_after_it_moved(life):
    evidence = life.quoting(life.say(OLD_PLAN, at="2027-03-01T10:00"))
    first = life.call("add", title="Poker", start=SATURDAY, evidence=evidence)
    assert (
        life.call("add", title="poker", start=SATURDAY, evidence=evidence)["event"]
        == first["event"]
    )
    life.correct(first["event"], life.say(NEW_PLAN), start=SUNDAY)
    life.call("add", title="Poker", start=SATURDAY, evidence=evidence)
    assert [each["start"] for each in life.call("events")["events"]] == [SUNDAY]
    assert {change["outcome"] for change in life.event("E1")["changes"]} == {"applied"}


def test_an_ungrounded_add_makes_no_event(life):
    result = life.call("add", title="Gig", start=SUNDAY, evidence=life.quoting(life.say("hello")))
    assert (result["outcome"], result["event"], life.call("events")["events"]) == (
        "proposed",
        None,
        [],
    )
    assert life.call("brief")["unreviewed"] == 1


def test_a_correction_names_one_occurrence_or_the_series(life):
    event = life.plan(recurrence="FREQ=WEEKLY;BYDAY=SA;COUNT=3")
    life.correct(f"{event}@2027-03-13", life.say("The 13th is off"), status="cancelled")
    life.correct(f"{event}@2027-03-06", life.say(NEW_PLAN), start=SUNDAY)
    life.correct(event, life.say("From now on at 3 Oak Lane"), location="3 Oak Lane")
    assert [
        (e["id"], e["start"], e["status"], e["location"]) for e in life.call("events")["events"]
    ] == [
        ("E1@2027-03-06", SUNDAY, "confirmed", "3 Oak Lane"),
        ("E1@2027-03-13", "2027-03-13T20:00:00-05:00", "cancelled", "3 Oak Lane"),
        ("E1@2027-03-20", "2027-03-20T20:00:00-04:00", "confirmed", "3 Oak Lane"),
    ]
    assert (
        life.correct(f"{event}@2027-03-20", "M1", location="14 Alder St")["outcome"] == "superseded"
    )
    with pytest.raises(Refusal, match="no occurrence"):
        life.correct(f"{event}@2027-03-10", "M2", status="cancelled")


def test_moving_a_weekly_series_moves_its_rule(life):
    event = life.plan(recurrence="FREQ=WEEKLY;BYDAY=SA;COUNT=2")
    life.correct(event, life.say("Sundays from now on"), start=SUNDAY)
    assert [each["start"][:10] for each in life.call("events")["events"]] == [
        "2027-03-07",
        "2027-03-14",
    ]


def test_an_end_given_with_a_new_start_stays_where_it_is(life):
    end = "2027-03-06T23:00:00-05:00"
    event = life.plan(end=end)
    life.correct(event, life.say("7 pm to 11 pm"), start="2027-03-06T19:00:00-05:00", end=end)
    assert life.event(event)["end"] == end


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("ok, good morning", {"start": SUNDAY}),
        ("Morning all!", {"start": SUNDAY}),
        ("I owe you 12.50", {"start": SUNDAY}),
        ("Sunday instead?", {"start": "2027-03-09T15:00:00-05:00"}),
        ("9pm instead", {"start": "2027-03-06T09:00:00-05:00"}),
        ("at Luigi's Pizza", {"location": "Mario's Pizza"}),
        ("ok", {"location": None}),
    ],
)
def test_words_that_mean_something_else_ground_nothing(life, text, values):
    event = life.plan()
    assert life.correct(event, life.say(text), **values)["outcome"] == "proposed"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("830 instead", {"start": "2027-03-06T20:30:00-05:00"}),
        ("lieber halb neun", {"start": "2027-03-06T20:30:00-05:00"}),
        ("改到九点", {"start": "2027-03-06T21:00:00-05:00"}),
        ("the day after instead", {"start": SUNDAY}),
        ("Saturday is out, push it a week", {"start": "2027-03-13T20:00:00-05:00"}),
        ("Sonntagabend", {"start": SUNDAY}),
        ("le 7 plutôt", {"start": SUNDAY}),
        ("रविवार को", {"start": SUNDAY}),
        ("2 pm Paris time", {"start": "2027-03-06T08:00:00-05:00"}),
        ("Hauptstr. 5", {"location": "Hauptstraße 5"}),
        ("будем в Москве", {"location": "Москва"}),
    ],
)
def test_harder_phrasings_are_applied(life, text, values):
    event = life.plan()
    assert life.correct(event, life.say(text), **values)["outcome"] == "applied"


@pytest.mark.parametrize(
    ("second", "outcome"), [("Move it to Sunday", "applied"), ("Sunday, 8 pm", "proposed")]
)
def test_the_missed_half_of_a_change_can_be_added_unless_it_was_overruled(life, second, outcome):
    event = life.plan()
    hour, day = (
        life.say("make it 9pm", at="2027-03-04T09:00"),
        life.say(second, at="2027-03-04T10:00"),
    )
    life.correct(event, day, start=SUNDAY)
    assert life.correct(event, hour, day, start="2027-03-07T21:00:00-05:00")["outcome"] == outcome


def test_a_later_pleasantry_does_not_date_a_cancellation(life):
    event = life.plan()
    off = life.say("No hay póker, lo siento", at="2027-03-03T09:00")
    life.correct(event, "M1", off, life.say("ok sounds good thanks"), status="cancelled")
    assert life.event(event)["evidence_at"]["status"] == "2027-03-03T09:00:00-05:00"


def test_cancelling_a_series_cancels_its_exceptions(life):
    event = life.plan(recurrence="FREQ=WEEKLY;COUNT=2", status="tentative")
    said = life.say("the 13th is confirmed")
    assert life.correct(f"{event}@2027-03-13", said, status="confirmed")["outcome"] == "applied"
    life.correct(event, life.say("cancelled for good"), status="cancelled")
    assert [each["status"] for each in life.call("events")["events"]] == ["cancelled"] * 2


def test_a_moved_occurrence_goes_when_its_series_drops_that_date(life):
    event = life.plan(recurrence="FREQ=WEEKLY;COUNT=3")
    life.correct(
        f"{event}@2027-03-20", life.say("the 20th at 7 pm"), start="2027-03-20T19:00:00-04:00"
    )
    life.correct(event, life.say("only two more weeks"), recurrence="FREQ=WEEKLY;COUNT=2")
    assert [each["start"][:10] for each in life.call("events")["events"]] == [
        "2027-03-06",
        "2027-03-13",
    ]


def test_a_weekly_rule_given_in_another_zone_keeps_its_weekday(life):
    life.plan(
        start="2027-03-07T10:00:00+13:00",
        text="Sundays 10 am in Auckland",
        recurrence="FREQ=WEEKLY;BYDAY=SU;COUNT=2",
    )
    assert [each["start"][:10] for each in life.call("events")["events"]] == [
        "2027-03-06",
        "2027-03-13",
    ]
