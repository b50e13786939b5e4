from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events
from dateutil.rrule import rrulestr
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from memcal_tui import limits
from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.plans.model import SERIES, Plan, to_instant, to_moment
from memcal_tui.plans.recurrence import (
    FOREVER,
    checked_rule,
    extent,
    nearest,
    occurrence,
    occurrence_key,
    occurrences,
)
from tests.support.caldav import vcalendar, vevent

NEW_YORK = ZoneInfo("America/New_York")
WEEKDAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]


def at(wall):
    return to_instant(wall, NEW_YORK)


def moment(wall):
    return to_moment(datetime.fromtimestamp(at(wall), UTC))


def poker(rule, start="2027-03-06T20:00", **fields):
    start = moment(start) if "T" in start else start
    rule = rule and checked_rule(rule, start, NEW_YORK.key)
    return Plan("Poker", start, NEW_YORK.key, recurrence=rule, **fields)


def keys(plan, first, last):
    return [each.key for each in occurrences(plan, at(first), at(last), NEW_YORK)]


def listed(name, values):
    chosen = st.lists(values, min_size=1, max_size=3, unique=True)
    return chosen.map(lambda some: f";{name}={','.join(map(str, some))}")


days = listed("BYDAY", st.sampled_from(WEEKDAYS))
nth_days = listed("BYDAY", st.sampled_from(["1MO", "2SA", "4TH", "5FR", "-1SU", "-2WE"]))
month_days = listed("BYMONTHDAY", st.sampled_from([1, 13, 29, 30, 31, -1]))
months = listed("BYMONTH", st.integers(1, 12))
nothing = st.just("")
last_workday = st.just(";BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1")
SHAPES = {
    "DAILY": nothing | days | months | listed("BYHOUR", st.integers(5, 23)),
    "WEEKLY": nothing | days | days.map(lambda part: f"{part};WKST=SU"),
    "MONTHLY": nothing | nth_days | month_days | last_workday,
    "YEARLY": nothing | months | st.tuples(months, nth_days).map("".join),
}


@st.composite
def series(draw):
    """A rule, a start that it produces, and a zone."""
    frequency = draw(st.sampled_from(list(SHAPES)))
    rule = f"FREQ={frequency};INTERVAL={draw(st.integers(1, 4))}{draw(SHAPES[frequency])}"
    seed = datetime.fromisoformat("2015-01-01T05:30") + timedelta(
        days=draw(st.integers(0, 4500)), hours=draw(st.integers(0, 18))
    )
    first = next(iter(rrulestr(rule, dtstart=seed)), None)
    assume(first and first.year < 2040)
    until = first + timedelta(days=draw(st.integers(1, 5000)), minutes=7)
    ending = ["", f";COUNT={draw(st.integers(1, 400))}", f";UNTIL={until:%Y%m%dT%H%M%SZ}"]
    zone = draw(st.sampled_from(["America/New_York", "Europe/Berlin", "Pacific/Auckland", "UTC"]))
    return rule + draw(st.sampled_from(ending)), first.replace(tzinfo=ZoneInfo(zone)), zone


def as_plan(rule, first, zone):
    start, end = to_moment(first), to_moment(first.astimezone(UTC) + timedelta(minutes=20))
    return Plan("Poker", start, zone, end, recurrence=checked_rule(rule, start, zone))


@settings(max_examples=150)
@given(series(), st.integers(-30, 4000), st.integers(1, 500))
def test_occurrences_agree_with_an_independent_library(drawn, after, length):
    rule, first, zone = drawn
    begin = first.astimezone(UTC) + timedelta(days=after, minutes=3)
    finish = begin + timedelta(days=length)
    start = f"DTSTART;TZID={zone}:{first:%Y%m%dT%H%M%S}"
    text = vcalendar(vevent("a", f"RRULE:{rule}", "DURATION:PT20M", start=start))
    oracle = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(begin, finish)
    found = occurrences(as_plan(*drawn), begin.timestamp(), finish.timestamp(), NEW_YORK)
    assert [each.start for each in found] == sorted(to_moment(each.start) for each in oracle)


@given(series())
def test_extent_is_exact_and_each_key_finds_its_occurrence(drawn):
    plan = as_plan(*drawn)
    first, last = extent(plan)
    assert first == drawn[1].timestamp()
    assert (last == FOREVER) == ("COUNT" not in drawn[0] and "UNTIL" not in drawn[0])
    edge = first if last == FOREVER else last - 60
    found = occurrences(plan, edge, edge + 3000 * DAY, NEW_YORK)
    assert last == FOREVER or [to_instant(each.end, UTC) for each in found] == [last]
    assert all(occurrence(plan, each.key) == each for each in found[:5])


@given(
    st.sampled_from(["HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY", "SECONDLY", ""]),
    st.dictionaries(
        st.sampled_from(
            ["BYDAY", "BYMONTH", "BYMONTHDAY", "BYHOUR", "BYSETPOS", "BYWEEKNO", "COUNT", "UNTIL"]
        ),
        st.sampled_from(["0", "1", "2", "-1", "31", "99", "SA", "6SA", "53MO", "99991231", ","]),
        max_size=3,
    ),
)
def test_a_rule_is_refused_or_can_always_be_expanded(frequency, parts):
    try:
        plan = poker(f"FREQ={frequency}" + "".join(f";{k}={v}" for k, v in parts.items()))
    except Refusal as refusal:
        assert "FREQ=WEEKLY;BYDAY=SA" in str(refusal)
    else:
        assert keys(plan, "2027-01-01", "2029-01-01")[0].startswith("2027-03-06")
        assert extent(plan)[0] == at("2027-03-06T20:00")


@pytest.mark.parametrize(
    "rule",
    [
        "every week",
        "FREQ=SECONDLY",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=MONTHLY;BYMONTHDAY=0",
        "FREQ=MONTHLY;BYDAY=1MO,9MO",
        "FREQ=DAILY;INTERVAL=0",
        f"FREQ=DAILY;COUNT={limits.OCCURRENCES + 1}",
        "FREQ=HOURLY;BYMINUTE=0,10,20,30,40",
        "FREQ=DAILY;UNTIL=soon",
    ],
)
def test_unusable_rules_are_refused(rule):
    with pytest.raises(Refusal):
        poker(rule)


def test_a_rule_may_be_written_loosely():
    assert poker("rrule:freq=weekly;byday=mo, sa;").recurrence == "FREQ=WEEKLY;BYDAY=MO,SA"


def test_the_start_counts_even_when_the_rule_would_not_produce_it():
    plan = poker("FREQ=WEEKLY;BYDAY=MO;COUNT=2")
    assert keys(plan, "2027-03-01", "2027-04-01") == ["2027-03-06", "2027-03-08"]


def test_a_moved_occurrence_keeps_its_key_and_length():
    moved = {"2027-03-13": {"start": moment("2027-05-02T19:00")}}
    plan = poker("FREQ=WEEKLY;COUNT=2", end=moment("2027-03-06T23:00"), overrides=moved)
    assert keys(plan, "2027-03-07T12:00", "2027-04-01") == []
    assert keys(plan, "2027-05-01", "2027-05-04") == ["2027-03-13"]
    assert extent(plan)[1] == at("2027-05-02T22:00")


def test_an_all_day_plan_falls_on_the_viewers_day():
    plan = Plan("Birthday", "1604-03-09", "UTC", recurrence="FREQ=YEARLY")
    assert keys(plan, "2027-03-09T23:00", "2027-03-10") == ["2027-03-09"]
    assert keys(plan, "2027-03-08", "2027-03-09") == []


def test_a_leap_day_recurs_in_leap_years_only():
    assert keys(poker("FREQ=YEARLY", "1996-02-29"), "2101-01-01", "2109-01-01") == [
        "2104-02-29",
        "2108-02-29",
    ]


@pytest.mark.parametrize(
    ("rule", "last"),
    [
        ("FREQ=YEARLY;INTERVAL=4;UNTIL=20380101", "2035-03-06T20:00"),
        ("FREQ=HOURLY;BYMINUTE=0,15,30,45;UNTIL=20290101", "2029-01-01T23:45"),
        ("FREQ=DAILY;UNTIL=20200101", "2027-03-06T20:00"),
    ],
)
def test_extent_finds_the_last_of_a_sparse_dense_or_empty_series(rule, last):
    assert extent(poker(rule))[1] == at(last)


def test_expansion_is_bounded():
    assert len(occurrences(poker("FREQ=HOURLY"), 0, FOREVER, NEW_YORK)) == limits.OCCURRENCES
    # A listing that falls short of the limit is taken for complete.
    assert len(occurrences(poker("FREQ=HOURLY"), 1.9e9, FOREVER, NEW_YORK)) == limits.OCCURRENCES
    rare = poker("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO;COUNT=20000")
    assert extent(rare)[1] < at("2428-01-01")


def test_keys_carry_a_time_only_when_a_day_can_hold_several():
    slot = moment("2027-03-06T20:00")
    assert occurrence_key("FREQ=DAILY;BYHOUR=20", slot, NEW_YORK.key) == "2027-03-06"
    assert occurrence_key("FREQ=DAILY;BYHOUR=8,20", slot, NEW_YORK.key) == "2027-03-06T20:00"


@pytest.mark.parametrize("key", ["2027-03-07", "2027-02-30", "soon", "0001-01-01", "9999-12-31"])
def test_a_key_that_names_nothing_finds_nothing(key):
    assert occurrence(poker("FREQ=WEEKLY"), key) is None


def test_nearest_is_the_next_or_else_the_last():
    plan = poker("FREQ=MONTHLY;COUNT=3")
    assert nearest(plan, at("2027-03-07"), NEW_YORK).key == "2027-04-06"
    assert nearest(plan, at("2030-01-01"), NEW_YORK).key == "2027-05-06"
    assert nearest(poker(None), at("2030-01-01"), NEW_YORK).key == SERIES
