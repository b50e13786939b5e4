import pytest

from memcal_tui.api.owner.importing import import_files
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events.calendar import entry_copying
from memcal_tui.memory.items import decisions
from tests.support.caldav import vcalendar, vevent
from tests.support.folders import DATA
from tests.support.life import SATURDAY, SUNDAY

FILES = DATA / "files"
MOVED = "DTSTART;TZID=America/New_York:20270307T200000"


def load(life, *lines, modified=None, source=None, name="c.ics", **entry):
    stamp = [f"LAST-MODIFIED:202703{modified}00Z"] if modified else []
    path = life.home.path / name
    path.write_text(vcalendar(vevent("u1", *lines, *stamp, **entry)))
    life.clock.advance(60)
    (result,) = import_files(life.home, [path], source)
    assert not result.error


def invite(life, *lines, key="i1", method="REQUEST", **entry):
    guest = "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:robin@example.org"
    ics = vcalendar(f"METHOD:{method}", vevent("u1", guest, *lines, **entry))
    path = life.home.path / "i.eml"
    path.write_text(
        f"From: jo@example.org\nTo: robin@example.org\nMessage-ID: <{key}@x>\nSubject: Poker {key}\n"
        f"Date: {life.clock.local(life.clock.now()):%a, %d %b %Y %H:%M:%S %z}\n"
        f"Content-Type: text/calendar; method={method}\n\n{ics}"
    )
    import_files(life.home, [path], me=["robin@example.org"])
    life.clock.advance(60)


def listed(life):
    return [(each["start"], each["status"], each["new"]) for each in life.call("events")["events"]]


def proposals(life):
    return [
        {(each.scope, each.field): each.new for each in entry.differences}
        for entry in change_history.awaiting_owner(life.home.db, life.clock.now())
    ]


def test_a_new_entry_becomes_an_event_with_nothing_to_review(life):
    load(life)
    load(life)
    assert listed(life) == [(SATURDAY, "confirmed", 0)]
    assert life.call("brief")["unreviewed"] == 0
    assert "not watched: ics was a one-off import" in life.brief()


def test_a_moved_entry_flags_with_an_exact_proposal(life):
    load(life)
    load(life, start=MOVED)
    assert listed(life) == [(SATURDAY, "confirmed", 1)]
    assert proposals(life) == [{("", "start"): "2027-03-08T01:00:00+00:00"}]
    assert life.call("activity", event="E1")["messages"][0]["kind"] == "calendar"
    assert [result.outcome for result in entry_copying.apply_proposals(life.home)] == ["applied"]
    assert (listed(life), proposals(life)) == ([(SUNDAY, "confirmed", 0)], [])


def test_two_changes_make_one_proposal(life):
    load(life)
    load(life, start=MOVED)
    load(life, "LOCATION:9 Birch Road", start=MOVED)
    (waiting,) = change_history.awaiting_owner(life.home.db, life.clock.now())
    decisions.confirm(life.home, waiting.id)
    assert listed(life) == [(SUNDAY, "confirmed", 0)]
    assert life.event("E1")["location"] == "9 Birch Road"


def test_an_entry_changed_back_counts_once_and_withdraws_its_proposal(life):
    load(life)
    load(life, start=MOVED)
    load(life)
    load(life)
    assert (listed(life), proposals(life)) == ([(SATURDAY, "confirmed", 2)], [])


def test_an_older_export_imported_again_changes_nothing(life):
    load(life, modified="01T1000")
    load(life, modified="02T1000", start=MOVED)
    entry_copying.apply_proposals(life.home)
    load(life, modified="01T1000")
    assert (listed(life), proposals(life)) == ([(SUNDAY, "confirmed", 0)], [])


def test_a_calendar_change_leaves_other_corrected_fields_alone(life):
    load(life, "LOCATION:14 Alder St")
    life.correct("E1", life.say("now at 9 Birch Road"), location="9 Birch Road")
    load(life, "LOCATION:14 Alder St", start=MOVED)
    entry_copying.apply_proposals(life.home)
    assert (life.event("E1")["start"], life.event("E1")["location"]) == (SUNDAY, "9 Birch Road")


def test_a_changed_description_flags_without_a_proposal(life):
    load(life)
    load(life, "DESCRIPTION:Use the side door")
    assert (listed(life), proposals(life)) == ([(SATURDAY, "confirmed", 1)], [])


def test_an_occurrence_cancelled_then_restored(life):
    rule = "RRULE:FREQ=WEEKLY;COUNT=2"
    load(life, rule)
    for lines, status in (([rule, "EXDATE:20270314T010000Z"], "cancelled"), ([rule], "confirmed")):
        load(life, *lines)
        entry_copying.apply_proposals(life.home)
        assert [each[1:] for each in listed(life)] == [("confirmed", 0), (status, 0)]


@pytest.mark.parametrize("invitation_first", [True, False])
def test_an_invitation_and_its_calendar_copy_are_one_event(life, invitation_first):
    steps = [invite, load] if invitation_first else [load, invite]
    steps[0](life)
    assert listed(life) == [(SATURDAY, "tentative" if invitation_first else "confirmed", 0)]
    steps[1](life)
    entry_copying.apply_proposals(life.home)
    assert listed(life) == [(SATURDAY, "confirmed", 0)]


def test_a_cancellation_by_mail_in_a_new_thread_flags_and_proposes(life):
    invite(life)
    invite(life, key="i2", method="CANCEL")
    assert listed(life) == [(SATURDAY, "tentative", 1)]
    assert proposals(life) == [{("", "status"): "cancelled"}]


def test_an_entry_in_utc_that_is_made_to_repeat_keeps_the_owners_wall_clock(life):
    load(life, start="DTSTART:20270307T010000Z")
    life.correct("E1", life.say("weekly from now on, 3 times"), recurrence="FREQ=WEEKLY;COUNT=3")
    assert [start[11:16] for start, *_ in listed(life)] == ["20:00"] * 3


def test_one_calendars_move_survives_another_calendars_other_change(life):
    for source in "ab":
        load(life, source=source)
    load(life, source="a", start=MOVED)
    load(life, "LOCATION:9 Birch Road", source="b")
    entry_copying.apply_proposals(life.home)
    assert (listed(life), life.event("E1")["location"]) == (
        [(SUNDAY, "confirmed", 0)],
        "9 Birch Road",
    )


def test_a_past_entry_that_moves_into_the_future_flags(life):
    load(life, start="DTSTART:20270201T010000Z")
    load(life, start=MOVED)
    assert "E1 Poker" in life.brief() and "New activity" in life.brief()
    assert len(proposals(life)) == 1


def test_the_brief_warns_of_a_moved_entry_that_the_assistant_waved_through(life):
    load(life)
    load(life, start=MOVED)
    life.call("review", messages=["M2"], event="E1")
    assert "calendar entry now says otherwise" in life.brief()
    entry_copying.apply_proposals(life.home)
    assert "says otherwise" not in life.brief()


def test_the_time_of_an_export_does_not_outrank_earlier_news(life):
    path = life.home.path / "export.ics"
    path.write_text(
        vcalendar(vevent("u1", "CREATED:20270201T100000Z")).replace("20270101T12", "20270304T17")
    )
    import_files(life.home, [path])
    assert (
        life.correct("E1", life.say("Sunday instead", at="2027-03-04T09:00"), start=SUNDAY)[
            "outcome"
        ]
        == "applied"
    )
