from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.api.owner import publishing
from memcal_tui.errors import MemcalError
from memcal_tui.plans.model import Plan, to_moment
from memcal_tui.plans.recurrence import occurrences
from memcal_tui.publish import vevents
from memcal_tui.sources.calendar.calendar_reader import CalendarReader, read_invitations
from memcal_tui.sources.read_options import ReadOptions
from tests.support.life import ZONE
from tests.support.wire import memcal


@pytest.fixture
def path(life):
    life.configure('[publish]\nkind = "file"\npath = "out/memcal.ics"\n')
    return life.home.path / "out" / "memcal.ics"


def test_the_file_is_written_only_when_it_would_differ(life, path):
    life.plan("Poker; «chips», \\ dip")
    assert [publishing.publish(life.home).written for _ in range(2)] == [1, 0]
    (entry,) = icalendar.Calendar.from_ical(path.read_bytes()).walk("VEVENT")
    assert (entry["SUMMARY"], entry["LOCATION"]) == ("Poker; «chips», \\ dip", "14 Alder St")
    assert path.stat().st_mode & 0o777 == 0o600
    path.unlink()
    assert publishing.publish(life.home).written == 1


def test_a_file_of_the_owners_is_never_replaced(life, path):
    path.parent.mkdir()
    path.write_text("BEGIN:VCALENDAR\nEND:VCALENDAR\n")
    with pytest.raises(MemcalError, match="memcal did not write it"):
        publishing.publish(life.home)
    assert path.read_text() == "BEGIN:VCALENDAR\nEND:VCALENDAR\n"


def test_no_reader_takes_our_entries_for_news(life, path):
    life.plan()
    publishing.publish(life.home)
    options, text = ReadOptions(life.clock.zone, life.clock.now(), frozenset()), path.read_text()
    assert read_invitations([text], options, "me@example.org", passes_on=True).entries == ()
    assert list(CalendarReader(text, options, "A feed").messages()) == []
    assert len(list(CalendarReader(text, options, "A feed", own_too=True).messages())) == 1


def test_the_command(today, tmp_path):
    home, path = today.home.path, tmp_path / "memcal.ics"
    assert "Publishing is off" in memcal(home, "publish").stderr
    assert "1 plan in" in memcal(home, "publish", "--file", path).stdout
    assert "SUMMARY:Poker" in path.read_text()


@given(
    zone=st.sampled_from([ZONE, "Europe/Berlin", "UTC"]),
    all_day=st.booleans(),
    rule=st.sampled_from([None, "FREQ=DAILY;COUNT=30", "FREQ=WEEKLY;UNTIL=20270403", "FREQ=DAILY;UNTIL=20270401T120000Z"]),
    exceptions=st.dictionaries(st.integers(7, 29), st.sampled_from([None, 0, 2]), max_size=4),
)  # fmt: skip
def test_another_library_expands_an_entry_as_we_do(zone, all_day, rule, exceptions):
    def moment(day):
        local = datetime(2027, 3, 6, 20, tzinfo=ZoneInfo(zone)) + timedelta(days=day - 6)
        return to_moment(local.date() if all_day else local)

    overrides = {
        f"2027-03-{day:02}": {"status": "cancelled"} if by is None else {"start": moment(day + by)}
        for day, by in exceptions.items()
    }
    plan = Plan("Poker", moment(6), zone, recurrence=rule, overrides=overrides)
    span = datetime(2027, 3, 1, tzinfo=UTC), datetime(2027, 5, 1, tzinfo=UTC)
    text = vevents.calendar_text(vevents.components("x.ics", plan, span[0].timestamp()))
    theirs = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(*span)
    ours = occurrences(plan, *(edge.timestamp() for edge in span), ZoneInfo(zone))
    assert sorted(to_moment(one.start) for one in theirs) == sorted(
        one.start for one in ours if one.status != "cancelled"
    )
