from contextlib import closing, suppress
from datetime import date

import pytest

from memcal_tui.api.collector import Collector, vault_of
from memcal_tui.api.owner import source_admin
from memcal_tui.archive.coverage import coverage
from memcal_tui.clock import DAY
from memcal_tui.config import SourceConfig
from memcal_tui.errors import SourceError
from memcal_tui.flags import holes
from memcal_tui.memory.events.calendar.entry_copying import apply_proposals
from memcal_tui.sources.outlook.graph_events import icalendar_identity
from tests.support.graph import (
    OWNER,
    Refusal,
    check,
    global_id,
    guest,
    microsoft_graph,
    span,
    typings,
)
from tests.support.invitations import GUEST, ORGANIZER, Routes, copy, moved
from tests.support.mailing import files_with

SATURDAY = "2027-03-06T20:00"
INVITED = {
    "isOrganizer": False,
    "organizer": {"emailAddress": {"name": ORGANIZER, "address": ORGANIZER}},
    "attendees": [guest(GUEST), guest(OWNER["address"])],
    "responseStatus": {"response": "accepted"},
    "originalStartTimeZone": "UTC",
}


def repeats(kind="weekly", limit=None, **pattern):
    usual = {"interval": 1, "month": 0, "dayOfMonth": 0, "firstDayOfWeek": "sunday"}
    unset = {"type": "noEnd", "endDate": "0000-01-01", "numberOfOccurrences": 0}
    return {"pattern": {"type": kind} | usual | pattern, "range": unset | (limit or {})}


SATURDAYS = repeats(daysOfWeek=["saturday"])


@pytest.fixture
def graph(life):
    with microsoft_graph() as graph:
        graph.now = life.clock.now
        yield graph


@pytest.fixture
def routes(life):
    return Routes(life)


@pytest.fixture
def collect(life, graph, routes):
    source_admin.add(life.home, SourceConfig("work", "graph", False, None, graph.settings))
    graph.sign_in(vault_of(life.home, "work"))

    def one_pass():
        life.clock.advance(60)
        graph.requests.clear()
        with closing(Collector(life.home, life.home.config.sources["work"])) as collector:
            tally = collector.collect()
        life.clock.advance(60)
        return tally.new, tally.revised, tally.known

    return one_pass


def listed(life, *fields, to="2027-04-05"):
    found = life.call("events", **{"from": "2027-03-01", "to": to})["events"]
    return [tuple(event[field] for field in fields) for event in found]


def starts(life, **more):
    return [
        start[:16]
        for start, status in listed(life, "start", "status", **more)
        if status != "cancelled"
    ]


def work(life):
    return next(source for source in coverage(life.home) if source.name == "work")


def test_the_stand_in_is_held_to_microsofts_typings():
    if not typings():
        pytest.skip("npm is not installed, so Microsoft's typings are not fetched")
    check("Event", {"id": "1", "attendees": [guest("a@b")], "recurrence": SATURDAYS})
    for wrong in {"uid": "u"}, {"showAs": "away"}, {"isAllDay": 1}, {"start": {"zone": "UTC"}}:
        with pytest.raises(AssertionError):
            check("Event", wrong)


def test_an_event_arrives_with_all_that_it_says(life, graph, collect):
    guests = [
        guest("jo@example.org", "accepted", 'Jo "JJ" Park; PhD'),
        guest("kit@example.org", "declined", "Kit"),
        guest("room@example.org", "accepted", "Room 4", "resource"),
    ]
    notes = {"contentType": "html", "content": "<p>Bring <b>chips</b></p><p>END:VEVENT</p>"}
    place = {"displayName": "14 Alder St, back\\door\r\nSTATUS:CANCELLED"}
    graph.add("Poker \ud83c; night", SATURDAY, 3, attendees=guests, body=notes, location=place)
    graph.add(
        "Trip", "2027-03-08T00:00", 48, isAllDay=True, originalStartTimeZone="Tokyo Standard Time"
    )
    graph.add("Call", "2027-03-11T09:00", originalStartTimeZone="W. Europe Standard Time")
    graph.add(None, "2027-03-12T09:00", originalStartTimeZone="tzone://Microsoft/Custom")
    assert collect() == (4, 0, 0)
    assert listed(life, "title", "start", "end", "zone") == [
        (
            "Poker ; night",
            "2027-03-06T15:00:00-05:00",
            "2027-03-06T18:00:00-05:00",
            "America/New_York",
        ),
        ("Trip", "2027-03-08", "2027-03-10", "UTC"),
        ("Call", "2027-03-11T04:00:00-05:00", "2027-03-11T05:00:00-05:00", "Europe/Berlin"),
        ("Untitled", "2027-03-12T04:00:00-05:00", "2027-03-12T05:00:00-05:00", "UTC"),
    ]
    assert listed(life, "location", "people", "status")[0] == (
        "14 Alder St, back\\door, STATUS:CANCELLED",
        ['Jo "JJ" Park; PhD'],
        "confirmed",
    )
    (text,) = (message["text"] for message in life.call("search", query="chips")["messages"])
    assert "Declined: Kit" in text and "Bring chips" in text
    assert (collect(), len(graph.requests)) == ((0, 0, 0), 2)


def test_the_owners_answer_and_free_time(life, graph, collect):
    for hour, answer in enumerate(["accepted", "notResponded", "tentativelyAccepted", "declined"]):
        graph.add(
            answer, f"2027-03-06T1{hour}:00", **INVITED | {"responseStatus": {"response": answer}}
        )
    graph.add("Canceled: Lunch", "2027-03-06T15:00", isCancelled=True, **INVITED)
    graph.add("Maybe", "2027-03-06T16:00", showAs="tentative")
    graph.add("Busy", SATURDAY)
    graph.add("Reminder", SATURDAY, showAs="free")
    collect()
    found = dict(listed(life, "title", "status"))
    assert [found[title] for title in ("accepted", "notResponded", "tentativelyAccepted")] == [
        "confirmed",
        "tentative",
        "tentative",
    ]
    assert (found["declined"], found["Lunch"], found["Maybe"]) == (
        "declined",
        "cancelled",
        "tentative",
    )
    assert listed(life, "people")[0] == ([ORGANIZER, GUEST],)
    assert not any(clashes for (clashes,) in listed(life, "clashes"))


def test_a_series_keeps_its_clock_and_its_exceptions(life, graph, collect):
    series = graph.add(
        "Poker", SATURDAY, recurrence=SATURDAYS, starts=[f"2027-03-{day}T19:00" for day in (20, 27)]
    )
    collect()
    assert starts(life) == [
        f"2027-{day}T15:00" for day in ("03-06", "03-13", "03-20", "03-27", "04-03")
    ]
    assert [parts[1] for parts in graph.requests].count("events") == 2
    graph.change_occurrence(series, "2027-03-20T19:00", **span("2027-03-21T22:00"), subject="Final")
    graph.cancel_occurrence(series, "2027-03-13")
    assert collect() == (0, 1, 0) and life.event("E1")["new"] == 1
    graph.cancel_occurrence(series, "2027-04-03", tell_series=False)
    assert collect() == (0, 1, 0)
    apply_proposals(life.home)
    assert starts(life) == ["2027-03-06T15:00", "2027-03-21T18:00", "2027-03-27T15:00"]
    assert ("Final",) in listed(life, "title")


@pytest.mark.parametrize("original", ["2027-03-13T08:00", "2027-03-12T15:00"])
def test_an_all_day_exception_is_found_whatever_the_mailboxs_zone(life, graph, collect, original):
    rule = repeats(limit={"type": "endDate", "endDate": "2027-03-20"}, daysOfWeek=["saturday"])
    series = graph.add("Market", "2027-03-06T00:00", 24, isAllDay=True, recurrence=rule)
    graph.change_occurrence(series, original, **span("2027-03-14T00:00", 24))
    collect()
    assert starts(life) == ["2027-03-06", "2027-03-14", "2027-03-20"]


THREE = {"type": "numbered", "numberOfOccurrences": 3}
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday"]


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        (
            repeats("daily", {"type": "endDate", "endDate": "2027-03-09"}, interval=2),
            "2027-03-05 2027-03-07 2027-03-09",
        ),
        (
            repeats("weekly", THREE, interval=2, daysOfWeek=["sunday", "monday"]),
            "2027-03-07 2027-03-08 2027-03-21",
        ),
        (
            repeats(
                "weekly",
                THREE,
                interval=2,
                daysOfWeek=["sunday", "monday"],
                firstDayOfWeek="monday",
            ),
            "2027-03-07 2027-03-15 2027-03-21",
        ),
        (repeats("absoluteMonthly", THREE, dayOfMonth=31), "2027-03-31 2027-04-30 2027-05-31"),
        (repeats("absoluteMonthly", THREE, dayOfMonth=30), "2028-01-30 2028-02-29 2028-03-30"),
        (
            repeats("relativeMonthly", THREE, daysOfWeek=["tuesday"], index="second"),
            "2027-03-09 2027-04-13 2027-05-11",
        ),
        (
            repeats("relativeMonthly", THREE, daysOfWeek=WEEKDAYS, index="last"),
            "2027-05-31 2027-06-30 2027-07-30",
        ),
        (repeats("absoluteYearly", month=2, dayOfMonth=29), "2028-02-29 2029-02-28"),
        (
            repeats("relativeYearly", month=11, daysOfWeek=["thursday"], index="fourth"),
            "2027-11-25 2028-11-23",
        ),
    ],
)
def test_each_pattern_falls_on_outlooks_days(life, graph, collect, rule, days):
    graph.add("Club", f"{days[:10]}T18:00", recurrence=rule)
    collect()
    assert " ".join(start[:10] for start in starts(life, to="2029-06-01")) == days


def test_a_custom_zone_is_known_by_the_occurrences_or_set_aside(life, graph, collect):
    custom = {"recurrence": SATURDAYS, "originalStartTimeZone": "tzone://Microsoft/Custom"}
    graph.add(
        "Berlin",
        SATURDAY,
        starts=["2027-03-27T20:00", "2027-04-03T19:00", "2027-10-30T19:00", "2027-11-06T20:00"],
        **custom,
    )
    graph.add("Nowhere", SATURDAY, starts=["2027-03-13T20:07"], **custom)
    collect()
    assert starts(life)[-2:] == ["2027-03-27T16:00", "2027-04-03T15:00"]
    assert set(listed(life, "title")) == {("Berlin",)} and work(life).set_aside == 1


def test_an_icalendar_uid_is_read_out_of_exchanges_id():
    own, day = bytes(range(16)), date(2027, 3, 13)
    assert icalendar_identity(global_id(own, day).lower()) == (global_id(own), day)
    assert icalendar_identity(global_id("é1@google.com", day)) == ("é1@google.com", day)
    assert icalendar_identity(global_id("a@b")[:-2]) == ("a@b", None)
    for other in "plain@example.org", "abcd", global_id(own)[:70]:
        assert icalendar_identity(other) == (other, None)


@pytest.mark.parametrize("mail_first", [True, False])
@pytest.mark.parametrize("made_in", ["Exchange", "Google"])
def test_an_invitation_and_its_entry_are_one_event(
    life, graph, collect, routes, made_in, mail_first
):
    uid = global_id(bytes(range(16))) if made_in == "Exchange" else "x1@google.com"
    stored_as = uid if made_in == "Exchange" else global_id(uid)
    key = graph.add("Poker", SATURDAY, iCalUId=stored_as, **INVITED)
    steps = [lambda: routes.mail(copy(6, 2, "DTEND:20270306T210000Z", uid=uid)), collect]
    for step in steps if mail_first else reversed(steps):
        step()
    assert routes.night() == [6] and listed(life, "id", "status", "new") == [("E1", "confirmed", 0)]
    graph.change(key, **span("2027-03-07T20:00"))
    collect()
    assert routes.flagged() and routes.night() == [7]
    routes.mail(copy(9, 3, uid=uid).replace("20270301T03", "20270304T20"))
    assert routes.flagged() and routes.night() == [9]


def test_an_invitation_to_single_occurrences_of_a_series(life, graph, collect, routes):
    routes.mail(moved(6, 6, 0))
    keys = [
        graph.add(
            "Poker",
            f"2027-03-{day:02}T20:00",
            iCalUId=global_id("u1", date(2027, 3, day)),
            **INVITED,
        )
        for day in (6, 13)
    ]
    collect()
    assert routes.night() == [6, 13]
    graph.delete(keys[1])
    collect()
    assert "may have changed" in life.brief(query="poker")


def test_a_deletion_flags_but_a_move_out_of_the_window_or_to_a_new_id_is_none(life, graph, collect):
    graph.add_calendar("Home")
    gone, far, renewed = (graph.add(title, SATURDAY) for title in ("Gone", "Far", "Renewed"))
    collect()
    graph.delete(gone)
    graph.change(far, **span("2031-03-08T20:00"))
    graph.add("Renewed", SATURDAY, calendar="Home", iCalUId=graph.events[renewed]["iCalUId"])
    graph.delete(renewed)
    assert collect() == (0, 2, 1)
    news = [
        [m.get("deleted", False) for m in life.call("activity", event=f"E{n}")["messages"]]
        for n in (1, 2, 3)
    ]
    assert news == [[True], [False], []]
    apply_proposals(life.home)
    assert life.event("E2")["start"].startswith("2031-03-08")


def test_the_window_moves_on_and_nothing_seems_to_vanish(life, graph, collect):
    graph.add("Passes", SATURDAY)
    graph.add("Enters", "2029-04-01T20:00")
    series = graph.add(
        "Poker", SATURDAY, recurrence=SATURDAYS, starts=["2027-03-13T20:00", "2027-06-05T19:00"]
    )
    graph.change_occurrence(series, "2027-03-13T20:00", subject="Early", **span("2027-03-13T18:00"))
    assert collect() == (2, 0, 0)
    life.clock.advance(60 * DAY)
    assert collect() == (1, 0, 0)
    life.clock.advance(8 * DAY)
    assert collect() == (0, 0, 0)
    assert {parts[2] for parts in graph.requests if "events" in parts} == {series}


@pytest.mark.parametrize("lost", ["410", "400", "cursor"])
def test_after_a_lost_link_it_lists_afresh_and_misses_no_deletion(life, graph, collect, lost):
    def refuse(_, query):
        if "$deltatoken" in query:
            raise Refusal(400, "syncStateNotFound")

    keys = [graph.add(f"Event {number}", SATURDAY) for number in range(5)]
    collect()
    graph.delete(keys[0])
    graph.change(keys[4], subject="Renamed")
    if lost == "410":
        graph.rounds.clear()
    elif lost == "400":
        graph.on_request = refuse
    else:
        life.home.db.run("UPDATE sources SET cursor = '{}'")
    assert collect()[:2] == (0, 2)
    assert [new for (new,) in listed(life, "new")] == [1, 0, 0, 0, 1]


def test_a_short_throttle_is_waited_out_and_a_long_one_resumes_later(life, graph, collect):
    waits = [600, 0, 0]

    def throttle(_, query):
        if "$skiptoken" in query and waits:
            raise Refusal(429, "ApplicationThrottled", waits.pop())

    for number in range(7):
        graph.add(f"Event {number}", SATURDAY)
    graph.on_request = throttle
    with pytest.raises(SourceError, match="limiting"):
        collect()
    due_at = life.home.db.value("SELECT due_at FROM sources WHERE name = 'work'")
    assert (due_at - life.clock.now(), waits, len(listed(life, "id"))) == (600, [], 3)
    assert (collect(), len(graph.requests)) == ((4, 0, 0), 3)


@pytest.mark.parametrize(
    "fault", [(503, "ServiceUnavailable"), (404, None), (403, "ErrorAccessDenied")]
)
def test_a_fault_halfway_through_a_page_loses_no_change(life, graph, collect, fault):
    def fail(parts, _):
        if "events" in parts:
            raise Refusal(*fault)

    single = graph.add("Lunch", SATURDAY)
    series = graph.add("Poker", SATURDAY, recurrence=SATURDAYS)
    collect()
    graph.change(single, subject="Dinner")
    graph.change(series, subject="Bridge")
    graph.on_request = fail
    with suppress(SourceError):
        collect()
    assert work(life).state == "failed" or work(life).gaps
    graph.on_request = lambda *_: None
    assert collect() == (0, 1 if fault[0] == 403 else 2, 0)
    assert (work(life).state, work(life).gaps) == ("checked", [])
    assert listed(life, "new")[:2] == [(1,), (1,)]
    assert not any(message.get("deleted") for message in life.call("activity")["messages"])


def test_a_refused_calendar_is_a_gap_and_holds_up_no_other(life, graph, collect):
    def refuse(parts, _):
        if "Home/=" in parts:
            raise Refusal(403, "ErrorAccessDenied")

    graph.add_calendar("Home")
    graph.add("Lunch", SATURDAY)
    graph.add("Poker", SATURDAY, calendar="Home")
    graph.on_request = refuse
    assert collect() == (1, 0, 0) and "'Home' cannot be read" in work(life).gaps[0]
    graph.on_request = lambda *_: None
    assert (collect(), work(life).gaps) == ((1, 0, 0), [])


def test_an_entry_that_cannot_be_read_warns_its_event_and_harms_no_other(life, graph, collect):
    key = graph.add("Poker", SATURDAY)
    collect()
    graph.change(key, start={"dateTime": "2027-03-66T", "timeZone": "UTC"})
    graph.add("Lunch", SATURDAY)
    assert collect() == (1, 0, 0)
    assert [hole.cause for hole in holes.active(life.home.db)] == ["unreadable"]


def test_the_owners_own_calendars_are_read_unless_others_are_named(life, graph, collect):
    graph.add_calendar("Home")
    graph.add_calendar("Holidays", canEdit=False)
    graph.add_calendar("Boss", owner={"name": "Boss", "address": "boss@example.org"})
    for name in graph.calendars:
        graph.add(name, SATURDAY, calendar=name)
    collect()
    assert listed(life, "title") == [("Calendar",), ("Home",)]
    del graph.calendars["Home"]
    assert collect() == (0, 1, 0)

    def check_with(*names):
        settings = graph.settings | {"calendars": list(names)}
        return source_admin.check(life.home, SourceConfig("work", "graph", False, None, settings))

    assert "1 calendar of robin@example.org: Holidays" in check_with("holidays")
    with pytest.raises(SourceError, match="no calendar named 'work', but Calendar, Holidays"):
        check_with("Work")


def test_a_refused_token_is_renewed_and_goes_to_no_other_address(life, graph, collect):
    for number in range(4):
        graph.add(f"Event {number}", SATURDAY)
    graph.token, real = "renewed-token", graph.url
    graph.url = f"{real}/elsewhere"
    with pytest.raises(SourceError, match="another address"):
        collect()
    graph.url = real
    collect()
    assert len(listed(life, "id")) == 4
    assert all("/secrets/" in path for path in files_with("renewed-token", life.home.path))
