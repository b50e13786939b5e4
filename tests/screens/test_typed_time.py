"""What the form reads and offers."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.clock import FixedClock
from memcal_tui.errors import Refusal
from memcal_tui.plans.model import to_iso, to_moment
from memcal_tui.plans.typed.offers import offered_names, offered_places, offered_times
from memcal_tui.plans.typed.when import read_when
from memcal_tui.screens.show.times import span

ZONE = ZoneInfo("America/New_York")
THURSDAY = date(2027, 3, 4)
SATURDAY_AT_EIGHT = "2027-03-07T01:00:00+00:00"


def read(text, current=SATURDAY_AT_EIGHT):
    found = read_when(text, THURSDAY, current, ZONE)
    return " ".join(to_iso(moment, ZONE)[:16] for moment in found.values())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sun 8pm", "2027-03-07T20:00"),
        ("Sunday", "2027-03-07T20:00"),
        ("9:30", "2027-03-06T21:30"),
        ("930am", "2027-03-06T09:30"),
        ("tomorrow at noon", "2027-03-05T12:00"),
        ("next sat", "2027-03-13T20:00"),
        ("12 mar 9-10:30am", "2027-03-12T09:00 2027-03-12T10:30"),
        ("mar 12, 19:00", "2027-03-12T19:00"),
        ("Fri 12 Mar 11-1pm", "2027-03-12T11:00 2027-03-12T13:00"),
        ("10pm to 1am", "2027-03-06T22:00 2027-03-07T01:00"),
        ("3/25 7pm", "2027-03-25T19:00"),
        ("2027-04-01 08:15", "2027-04-01T08:15"),
        ("the 2nd", "2027-04-02T20:00"),
        ("5 jan", "2028-01-05T20:00"),
        ("in 2 weeks", "2027-03-18T20:00"),
        ("Sonntag 20 Uhr", "2027-03-07T20:00"),
        ("all day", "2027-03-06"),
        ("fri to sun", "2027-03-05 2027-03-08"),
    ],
)
def test_typed_times(typed, meant):
    assert read(typed) == meant


def test_a_new_plan_with_no_time_is_all_day():
    assert read("sun", None) == "2027-03-07"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3/7", "could be Sun 7 Mar or Sat 3 Jul"),
        ("mon 7 mar", "is Sun 7 Mar"),
        ("31 feb", "no such date"),
        ("25:00", "no such time"),
        ("sun mon", "two days"),
        ("12 mar to 10 mar", "before the start"),
        ("whenever", "'whenever'"),
        ("", "Give a day"),
    ],
)
def test_what_is_unclear_is_refused_with_the_reason(typed, cause):
    with pytest.raises(Refusal, match=cause):
        read(typed)


@given(st.integers(0, 900 * 96), st.sampled_from([None, 15, 90, 600, 3000]))
def test_the_form_reads_back_what_it_shows(quarters, minutes):
    start = datetime(2027, 3, 4, tzinfo=UTC) + timedelta(minutes=15 * quarters)
    moments = [start, *([start + timedelta(minutes=minutes)] if minutes else [])]
    stored = [to_moment(each) for each in moments]
    shown = span(FixedClock("2027-03-04T12:00", "UTC"), *[*stored, None][:2])
    assert list(read_when(shown, THURSDAY, None, ZoneInfo("UTC")).values()) == stored


@given(st.lists(st.sampled_from([*"0129:/-., ", "mar", "sun", "pm", "to", "th", "31", "at", " "])))
def test_any_text_is_read_or_refused_and_every_offer_can_be_read(parts):
    text = "".join(parts)
    for offer in offered_times(text, THURSDAY, SATURDAY_AT_EIGHT, ZONE):
        assert read(offer)
    try:
        assert read(text)
    except Refusal as refusal:
        assert str(refusal)


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("Moving poker to Sunday 8 pm, at 9 Birch Road", ["Sun 7 Mar, 8 pm"]),
        ("can we do 8:30 instead", ["Sat 6 Mar, 8:30 pm"]),
        ("Tuesday, March 9 at 4:30 PM", ["Tue 9 Mar, 4:30 pm"]),
        ("Saturday is out. Sunday?", ["Sun 7 Mar, 8 pm"]),
        ("bring 2 bags, it is $20\n> Friday at 6 pm", []),
    ],
)
def test_offered_times(text, offers):
    assert offered_times(text, THURSDAY, SATURDAY_AT_EIGHT, ZONE) == offers


def test_a_weekday_said_of_a_distant_plan_offers_both_readings():
    offers = offered_times("Sunday instead?", THURSDAY, "2027-03-21T00:00:00+00:00", ZONE)
    assert offers == ["Sun 7 Mar, 8 pm", "Sun 21 Mar, 8 pm"]


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("Sunday 8 pm at 9 Birch Road", ["9 Birch Road"]),
        ("moved to Sunday, at the Blue Door", ["Blue Door"]),
        ("now in room 12b", ["room 12b"]),
        ("at my place", ["Jordan's place"]),
        ("still 14 Alder St", []),
    ],
)
def test_offered_places(text, offers):
    assert offered_places(text, "Jordan Lee", "14 Alder St") == offers


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("Nella is shut, lets do Cafe Lune tomorrow 8pm", ["Cafe Lune"]),
        ("Blue Door Sunday?", ["Blue Door"]),
        ("Try Spoke & Wheel, I think", ["Spoke & Wheel"]),
        ("Luigi's instead? Jordan knows it", ["Luigi's"]),
        ("how about Riverside park", ["Riverside park"]),
        ("Sorry. See you Sunday at 8 PM, Jordan", []),
    ],
)
def test_offered_names(text, offers):
    assert offered_names(text, ["Jordan Lee"]) == offers
