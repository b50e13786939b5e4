"""What the form reads and offers."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.api.views.time_labels import span
from memcal_tui.clock import FixedClock
from memcal_tui.errors import Refusal
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.typed import read_when
from memcal_tui.plans.model import to_iso, to_moment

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
        ("3-4pm fri", "2027-03-05T15:00 2027-03-05T16:00"),
        ("12-14 march", "2027-03-12 2027-03-15"),
        ("march 12-14", "2027-03-12 2027-03-15"),
        ("30 mar - 2 apr", "2027-03-30 2027-04-03"),
        ("Thursday morning at 7:00 AM", "2027-03-04T07:00"),
        ("sun morning at 9", "2027-03-07T09:00"),
        ("fri 6pm to sun 2pm", "2027-03-05T18:00 2027-03-07T14:00"),
        ("fri 7 for 90 min", "2027-03-05T19:00 2027-03-05T20:30"),
        ("12-14 mar 9am-5pm", "2027-03-12T09:00 2027-03-14T17:00"),
        ("until 11", "2027-03-06T20:00 2027-03-06T23:00"),
        ("half an hour later", "2027-03-06T20:30"),
        ("sun 3pm London time", "2027-03-07T10:00"),
        ("12.3. halb acht", "2027-03-12T19:30"),
        ("1 mar 2027", "2027-03-01T20:00"),
        ("yesterday", "2027-03-03T20:00"),
        ("1-6 march", "2027-03-01 2027-03-07"),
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
        ("1 mar", "Mon 1 Mar has passed. Add the year: 2027 for that day, or 2028"),
        ("sun morning", "what time in the morning"),
        ("7 8", "two times"),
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
        ("the minutes of 1 March, 6 pm", []),
        ("Sunday 8 March at 6", ["Mon 8 Mar, 6 pm"]),
        ("an hour later", ["Sat 6 Mar, 9 pm"]),
        ("Saturday is out. Sunday?", ["Sun 7 Mar, 8 pm"]),
        ("bring 2 bags, it is $20\n> Friday at 6 pm", []),
    ],
)
def test_offered_times(text, offers):
    assert offered_times(text, THURSDAY, SATURDAY_AT_EIGHT, ZONE) == offers


def test_a_weekday_said_of_a_distant_plan_offers_both_readings():
    offers = offered_times("Sunday instead?", THURSDAY, "2027-03-21T00:00:00+00:00", ZONE)
    assert offers == ["Sun 21 Mar, 8 pm", "Sun 7 Mar, 8 pm"]


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        (
            "Harbor Inn Denver Downtown, 934 16th St\nCheck-in: Wednesday, January 20, 2027 3:00 PM"
            "\nCheck-out: Friday, January 22, 2027 11:00 AM",
            "Wed 20 Jan, 3 pm",
        ),
        (
            "Zoe's 7th birthday party! Sunday January 17, 2:00 PM - 4:00 PM at Jump Loft, "
            "50 Route 10. RSVP by January 12.",
            "Sun 17 Jan, 2 pm",
        ),
        ("Sunday dinner at mine on the 17th, 5:30. Everyone is coming", "Sun 17 Jan, 5:30 pm"),
    ],
)
def test_a_new_plan_is_offered_its_own_date_only(text, offer):
    assert offered_times(text, date(2027, 1, 5), None, ZONE) == [offer]


def test_a_day_that_has_passed_since_the_message_is_not_offered():
    assert offered_times("Friday or Sunday", THURSDAY, None, ZONE, date(2027, 3, 6)) == [
        "Sun 7 Mar"
    ]
