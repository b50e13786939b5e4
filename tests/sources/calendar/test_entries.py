import json
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcal_tui import limits
from memcal_tui.errors import SourceError
from memcal_tui.plans.model import to_instant, to_iso
from memcal_tui.plans.recurrence import extent, occurrences
from memcal_tui.sources.calendar.calendar_reader import CalendarReader, read_invitations
from memcal_tui.sources.calendar.description import describe
from memcal_tui.sources.files.detect import read_file
from memcal_tui.sources.read_options import ReadOptions
from tests.support.caldav import vcalendar, vevent
from tests.support.folders import DATA

FILES = sorted(path for path in (DATA / "files").glob("cal-*.ics") if "-uid-" not in path.name)
ZONE = ZoneInfo("America/New_York")
OPTIONS = ReadOptions(ZONE, 1.8e9, frozenset({"robin@example.org"}))
WEEKLY = ("DURATION:PT3H", "RRULE:FREQ=WEEKLY;COUNT=4", "LOCATION:14 Alder Street")


def parse_entries(data, options):
    found = read_invitations([data], options, "", passes_on=False)
    return list(found.entries), found.problems


def local(name, wall):
    return f"{name};TZID=America/New_York:2027{wall}00"


def change(slot, start, *lines):
    return vevent("a", local("RECURRENCE-ID", slot), *lines, start=local("DTSTART", start))


def entry(*parts):
    [only], problems = parse_entries(vcalendar(*parts), OPTIONS)
    assert problems == []
    return only


def happening(plan, zone=ZONE):
    found = occurrences(plan, to_instant("2027-03-01", zone), to_instant("2027-05-01", zone), zone)
    return [each for each in found if each.status != "cancelled"]


def starts(plan):
    return [to_iso(each.start, ZONE)[5:16] for each in happening(plan)]


def vtimezone(tzid, winter, summer=None, spring="-1SU;BYMONTH=3", autumn="-1SU;BYMONTH=10"):
    """As Exchange writes one."""

    def part(name, before, after, day):
        rule = f"RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY={day}\r\n" if summer else ""
        offsets = f"TZOFFSETFROM:{before}\r\nTZOFFSETTO:{after}\r\n"
        return f"BEGIN:{name}\r\nDTSTART:16010101T020000\r\n{offsets}{rule}END:{name}\r\n"

    parts = part("STANDARD", summer or winter, winter, autumn)
    parts += part("DAYLIGHT", winter, summer or winter, spring)
    return f"BEGIN:VTIMEZONE\r\nTZID:{tzid}\r\n{parts}END:VTIMEZONE"


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_sample_files(path):
    expected = json.loads(path.with_suffix(".expect.json").read_text())
    zone = ZoneInfo(expected["tz"])
    [batch] = read_file(path, ReadOptions(zone, 0))
    found = [one for each in batch.messages for one in happening(each.entries[0].plan, zone)]
    assert batch.set_aside == []
    assert sorted((each.start, each.title, each.location) for each in found) == [
        (each["start"], each["title"], each.get("location")) for each in expected["occurrences"]
    ]


def test_a_message_is_the_same_on_every_fetch_and_wherever_the_owner_is():
    guests = ["ATTENDEE;CN=Jordan:mailto:j@example.org", "ATTENDEE;CN=Alex:mailto:a@example.org"]
    others = (
        vevent("b", start="DTSTART;VALUE=DATE:20270309"),
        vevent("c", start="DTSTART:20270309T100000Z"),
    )
    first = vcalendar(vevent("a", *WEEKLY, *guests, "DESCRIPTION:Bring chips\\, please"), *others)
    second = vcalendar(
        vevent("a", "DESCRIPTION:Bring chips\\, please", *guests[::-1], *WEEKLY), *others
    )
    before = list(CalendarReader(first, OPTIONS, "").messages())
    elsewhere = ReadOptions(ZoneInfo("Asia/Tokyo"), 3e9, OPTIONS.me)
    after = list(CalendarReader(second.replace("20270101T", "20290505T"), elsewhere, "").messages())
    assert [(m.text, m.entries[0].plan) for m in before] == [
        (m.text, m.entries[0].plan) for m in after
    ]
    poker = before[0]
    assert (poker.id, poker.thread, poker.thread_name, poker.calendar) == ("a", "a", "Poker", True)
    assert poker.text == (
        "Title: Poker\nWhen: Sat 6 Mar 2027, 8 pm to 11 pm (America/New_York)\n"
        "Repeats: FREQ=WEEKLY;COUNT=4\nPlace: 14 Alder Street\nPeople: Alex, Jordan\n"
        "Status: confirmed\n\nBring chips, please"
    )


def test_one_rule_has_one_spelling():
    outlook = entry(vevent("a", "RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=SA;COUNT=3;WKST=SU"))
    assert outlook.plan == entry(vevent("a", "RRULE:COUNT=3;FREQ=WEEKLY;BYDAY=SA")).plan


def test_last_modified_outranks_the_stamp():
    changed = entry(vevent("a", "LAST-MODIFIED:20260505T000000Z")).modified_at
    assert changed == datetime.fromisoformat("2026-05-05T00:00Z").timestamp()
    assert entry(vevent("a")).modified_at == datetime.fromisoformat("2027-01-01T12:00Z").timestamp()


@pytest.mark.parametrize(
    ("tzid", "defined", "zone"),
    [
        ("W. Europe Standard Time", "", "Europe/Berlin"),
        ("/mozilla.org/20050126_1/America/Argentina/Salta", "", "America/Argentina/Salta"),
        ("europe/paris", "", "Europe/Paris"),
        ("(UTC+01:00) Amsterdam, Berlin, Bern, Rome", "", "Europe/Amsterdam"),
        ("(UTC-08:00) Pacific Time (US & Canada)", "", "America/Los_Angeles"),
        ("GMT+0900", "", "Asia/Tokyo"),
        ("tzone://Microsoft/Utc", "", "UTC"),
        ("Customized Time Zone", ("+0100", "+0200"), "Europe/Berlin"),
        ("EST", ("-0500", "-0400", "2SU;BYMONTH=3", "1SU;BYMONTH=11"), "America/New_York"),
        ("Own", ("+1000", "+1100", "1SU;BYMONTH=10", "1SU;BYMONTH=4"), "Australia/Sydney"),
    ],
)
def test_zones(tzid, defined, zone):
    event = vevent("a", *WEEKLY, start=f'DTSTART;TZID="{tzid}":20270306T200000')
    plan = entry(event, vtimezone(tzid, *defined) if defined else "").plan
    assert plan.zone == zone
    assert to_iso(plan.start, ZoneInfo(zone)).startswith("2027-03-06T20:00")


def test_a_clock_that_no_zone_keeps_serves_a_single_entry_only():
    start = "DTSTART;TZID=Odd:20270306T200000"
    data = vcalendar(
        vtimezone("Odd", "+0117"), vevent("a", start=start), vevent("b", *WEEKLY, start=start)
    )
    [single], [problem] = parse_entries(data, OPTIONS)
    assert single.plan.start == "2027-03-06T18:43:00+00:00"
    assert "time zone" in problem


def test_floating_times_follow_the_calendars_zone_if_it_names_one():
    event = vevent("a", start="DTSTART:20270306T200000")
    assert entry(event).plan.zone == ZONE.key
    assert entry("X-WR-TIMEZONE:Asia/Tokyo", event).plan.start == "2027-03-06T11:00:00+00:00"


def test_an_override_holds_only_what_differs():
    plan = entry(
        change("0313T2000", "0313T2000", "DURATION:PT3H", "LOCATION:9 Birch Road"),
        vevent("a", *WEEKLY),
        change("0320T2000", "0320T2000", "DURATION:PT3H", "LOCATION:14 Alder Street"),
        change("0327T2000", "0328T1900", "DURATION:PT3H"),
    ).plan
    assert plan.overrides == {
        "2027-03-13": {"location": "9 Birch Road"},
        "2027-03-27": {"start": "2027-03-28T23:00:00+00:00", "location": None},
    }


def test_outlook_leaves_out_what_an_occurrence_does_not_change():
    moved = change("0313T2000", "0314T1900").replace("SUMMARY:Poker\r\n", "")
    overrides = entry(vevent("a", *WEEKLY), moved).plan.overrides
    assert overrides == {"2027-03-13": {"start": "2027-03-14T23:00:00+00:00"}}


def test_outlooks_all_day_series():
    plan = entry(
        vevent(
            "a",
            "DTEND;TZID=W. Europe Standard Time:20270307T000000",
            "RRULE:FREQ=WEEKLY;UNTIL=20270326T230000Z",
            "EXDATE:20270312T230000Z",
            "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
            start="DTSTART;TZID=W. Europe Standard Time:20270306T000000",
        )
    ).plan
    assert (starts(plan), plan.end) == (["03-06", "03-20", "03-27"], "2027-03-07")


def test_googles_all_day_series_ends_a_second_before_local_midnight():
    event = vevent(
        "a", "RRULE:FREQ=DAILY;UNTIL=20270308T045959Z", start="DTSTART;VALUE=DATE:20270306"
    )
    assert starts(entry(event).plan) == ["03-06", "03-07"]


def test_apples_entry():
    plan = entry(
        vevent(
            "a",
            "BEGIN:VALARM\r\nUID:alarm\r\nSUMMARY:Alarm\r\nDURATION:PT5M\r\nEND:VALARM",
            "LOCATION:Elm Dental\\n3 Elm St\\, Springfield",
            'X-APPLE-STRUCTURED-LOCATION;VALUE=URI;X-TITLE="Elm: Dental":geo:1,2',
            'ORGANIZER;CN="Vale, Robin";EMAIL=Robin@example.org:/aMTIz/principal/',
            'ATTENDEE;CN="Quill; Mara: Dr";EMAIL=mara@example.org:/aNDU2/principal/',
            "ATTENDEE;CUTYPE=ROOM;CN=Room 4:mailto:room@example.org",
            "ATTENDEE:MAILTO:Sam@example.org",
        )
    ).plan
    assert (plan.title, plan.end) == ("Poker", None)
    assert plan.location == "Elm Dental, 3 Elm St, Springfield"
    assert plan.people == ["Quill; Mara: Dr", "sam@example.org"]


def test_added_dates_never_displace_another_on_the_same_day():
    added = "RDATE;TZID=America/New_York:20270313T100000,20270315T100000,20270315T120000"
    period = "RDATE;VALUE=PERIOD:20270316T140000Z/PT1H"
    plan = entry(
        vevent("a", "RRULE:FREQ=WEEKLY;COUNT=2", added, period, local("EXDATE", "0315T1200"))
    ).plan
    assert starts(plan) == [
        "03-06T20:00",
        "03-13T10:00",
        "03-13T20:00",
        "03-15T10:00",
        "03-16T10:00",
    ]
    assert happening(plan)[-1].end == "2027-03-16T15:00:00+00:00"


@pytest.mark.parametrize("rule", ["FREQ=DAILY;COUNT=2", "FREQ=DAILY;BYHOUR=8,20;COUNT=3"])
def test_an_excluded_date_takes_out_the_whole_day(rule):
    plan = entry(vevent("a", f"RRULE:{rule}", "EXDATE;VALUE=DATE:20270307")).plan
    assert starts(plan) == ["03-06T20:00"]


def following(*lines):
    moved = change("0313T2000", "0314T1900", *lines)
    return moved.replace("RECURRENCE-ID;", "RECURRENCE-ID;RANGE=THISANDFUTURE;")


@pytest.mark.parametrize("rule", ["FREQ=WEEKLY;COUNT=4", "FREQ=WEEKLY"])
def test_a_change_to_all_following_occurrences(rule):
    single = change("0320T2000", "0322T1800", "LOCATION:Cafe")
    plan = entry(vevent("a", f"RRULE:{rule}"), following("LOCATION:Birch"), single).plan
    assert starts(plan)[:4] == ["03-06T20:00", "03-14T19:00", "03-22T18:00", "03-28T19:00"]
    assert [each.location for each in happening(plan)[:4]] == [None, "Birch", "Cafe", "Birch"]


def test_cancelling_all_following_occurrences():
    plan = entry(vevent("a", "RRULE:FREQ=WEEKLY"), following("STATUS:CANCELLED")).plan
    assert starts(plan) == ["03-06T20:00"]


def test_a_cancelled_series_takes_its_moved_occurrences_with_it():
    moved = change("0313T2000", "0314T1900", "STATUS:CONFIRMED")
    assert starts(entry(vevent("a", *WEEKLY, "STATUS:CANCELLED"), moved).plan) == []


def test_an_invitation_about_one_occurrence_is_partial():
    moved = entry("METHOD:REQUEST", change("0313T2000", "0314T1900", "LOCATION:Birch"))
    assert moved.partial
    assert list(moved.plan.overrides) == ["2027-03-13"]
    assert starts(moved.plan) == ["03-14T19:00"]
    assert "Sat 13 Mar 2027: Sun 14 Mar 2027, 7 pm" in describe(moved, ZONE)
    cancelled = entry("METHOD:CANCEL", change("0313T2000", "0313T2000"))
    assert cancelled.plan.overrides == {"2027-03-13": {"status": "cancelled"}}


@pytest.mark.parametrize(
    ("method", "line", "status"),
    [
        ("REQUEST", "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:robin@example.org", "tentative"),
        ("REQUEST", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:list@example.org", "tentative"),
        ("REQUEST", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:robin@example.org", "confirmed"),
        ("REQUEST", "ORGANIZER:mailto:robin@example.org", "confirmed"),
        ("PUBLISH", "ATTENDEE;PARTSTAT=DECLINED:mailto:Robin@Example.org", "declined"),
        ("PUBLISH", "ATTENDEE;PARTSTAT=DECLINED:mailto:sam@example.org", "confirmed"),
        ("CANCEL", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:robin@example.org", "cancelled"),
    ],
)
def test_status_is_the_owners(method, line, status):
    plan = entry(f"METHOD:{method}", vevent("a", "STATUS:CONFIRMED", line)).plan
    assert plan.status == status
    assert "robin@example.org" not in plan.people


@pytest.mark.parametrize("method", ["REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH"])
def test_an_answer_is_not_the_entry(method):
    assert parse_entries(vcalendar(f"METHOD:{method}", vevent("a")), OPTIONS) == ([], [])


def test_the_latest_revision_wins_but_different_entries_under_one_uid_all_stay():
    later = vevent("a", "SEQUENCE:2", start=local("DTSTART", "0307T2000"))
    assert starts(entry(later, vevent("a", "SEQUENCE:1")).plan) == ["03-07T20:00"]
    for uid in ("a", ""):
        events = vevent(uid), vevent(uid, title="Choir")
        one, other = (
            parse_entries(vcalendar(*each), OPTIONS)[0] for each in (events, events[::-1])
        )
        assert one == other[::-1]
        assert len({each.uid for each in one}) == 2


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (vevent("b", start=""), "no start"),
        (vevent("b", start="DTSTART:20270231T100000Z"), "20270231T100000Z"),
        (vevent("b", start="DTSTART;TZID=Nowhere:20270306T100000"), "Nowhere"),
        (vevent("b", "RRULE:FREQ=SECONDLY"), "FREQ"),
        (vevent("b", "DURATION:P99999999999D"), "Poker"),
        (vevent("b", "EXDATE:" + "20270306," * (limits.OCCURRENCES + 1)), "exceptions"),
        (vevent("b").removesuffix("END:VEVENT"), "cut off"),
    ],
    ids=lambda value: value[-20:],
)
def test_one_bad_entry_is_set_aside(bad, cause):
    entries, [problem] = parse_entries(vcalendar(vevent("a"), bad, vevent("c")), OPTIONS)
    assert [each.uid for each in entries] == ["a", "c"]
    assert cause in problem


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\r\n", "\r").encode(),
        lambda text: text.replace("\r\n", "\r\r\n").replace("Rep", "R\r\r\n ep").encode(),
        lambda text: text.encode().replace("é".encode(), b"\xc3\r\n \xa9"),
    ],
)
def test_other_ways_of_saving(saved):
    [found], _ = parse_entries(saved(vcalendar(vevent("a", title="Repair café"))), OPTIONS)
    assert found.plan.title == "Repair café"


def test_a_title_cannot_forge_a_line():
    forged = entry(vevent("a", title="Poker\\nStatus: cancelled\x1b[2J"))
    assert describe(forged, ZONE).startswith("Title: Poker Status: cancelled\nWhen:")


def test_a_calendar_past_the_limit_is_refused_unread(tmp_path):
    with open(path := tmp_path / "big.ics", "wb") as file:
        file.write(b"BEGIN:VCALENDAR\r\n")
        file.truncate(limits.CALENDAR_BYTES + 1)
    with pytest.raises(SourceError, match="64 MiB"):
        list(read_file(path, OPTIONS))


SEEDS = [path.read_text("utf-8-sig") for path in FILES] + [
    vcalendar(
        vtimezone("Own", "+0100", "+0200"),
        vevent(
            "a", *WEEKLY, "RDATE:20270316T140000Z/PT1H", start="DTSTART;TZID=Own:20270306T200000"
        ),
        following(),
    )
]
LINES = sorted({line for seed in SEEDS for line in seed.splitlines()})
VALUES = ["", "00010101", "00020101T000000", "99891231T235959", "20270306", "P9999W", '"', "+9999"]


@settings(max_examples=400)
@given(st.sampled_from(SEEDS), st.data())
def test_damage_never_raises_and_whatever_arrives_can_be_used(seed, data):
    lines = seed.splitlines()
    for _ in range(data.draw(st.integers(1, 5))):
        at = data.draw(st.integers(0, len(lines) - 1))
        value = st.sampled_from(VALUES) | st.text(max_size=8)
        other = value.map(f"{lines[at].partition(':')[0]}:".__add__) | st.sampled_from(LINES)
        lines[at : at + data.draw(st.integers(0, 1))] = [data.draw(other)]
    for each in parse_entries("\n".join(lines).encode(), OPTIONS)[0]:
        first, last = extent(each.plan)
        assert first <= last
        assert describe(each, ZONE).startswith("Title: ")
        assert msgspec.json.decode(msgspec.json.encode(each), type=type(each)) == each
        assert all(one.title for one in happening(each.plan))


@pytest.mark.parametrize(
    ("start", "lines", "read"),
    [
        ("DTSTART;VALUE=DATE:20270306T000000", [], "2027-03-06"),
        ("DTSTART:20270306T000000", ["X-FUNAMBOL-ALLDAY:1"], "2027-03-06"),
        ("DTSTART;TZID=(UTC+01:00) Amsterdam, Berlin:20270306T200000", [], "2027-03-06T19:00"),
        ("DTSTART;TZID=GMT+01:00:20270306T200000", [], "2027-03-06T19:00"),
    ],
)
def test_starts_as_careless_programs_write_them(start, lines, read):
    assert entry(vevent("a", *lines, start=start)).plan.start[:16] == read


@pytest.mark.parametrize("rule", ["FREQ=WEEKLY;BYDAY=;", "RSCALE=GREGORIAN;FREQ=WEEKLY;SKIP=OMIT"])
def test_parts_of_a_rule_that_say_nothing(rule):
    assert entry(vevent("a", f"RRULE:{rule}")).plan.recurrence == "FREQ=WEEKLY"


def test_notes_in_html_beside_an_embedded_file():
    file = "ATTACH;ENCODING=BASE64:" + f"{'A' * 72}\r\n " * 40_000
    data = vcalendar(vevent("a", file, "DESCRIPTION:<b>Chips</b> &amp\\; dip<br>Door 2\\nAt 8"))
    [message] = CalendarReader(data, OPTIONS, "").messages()
    assert message.text.endswith("\n\nChips & dip\nDoor 2\nAt 8")


def only_plan(*events):
    [entry], problems = parse_entries(vcalendar(*events), ReadOptions(ZoneInfo("UTC"), 0))
    assert problems == []
    return entry.plan


@pytest.mark.parametrize(
    ("label", "hour"),
    [
        ("Eastern Time (US & Canada)", 16),
        ("(GMT-06:00) Central Time (US and Canada)", 17),
        ("Mountain Daylight Time", 18),
        ("Pacific Time", 19),
        ("PDT", 19),
        ("AUS Eastern Time", 2),
        ("Central European Summer Time", 10),
        ("Mitteleuropäische Zeit", 10),
        ("Amsterdam, Berlin, Bern, Rome", 10),
        ("(UTC+00:00) Dublin, Edinburgh, Lisbon, London", 11),
        ("Greenwich Mean Time", 12),
        ("Osaka, Sapporo, Tokyo", 3),
    ],
)
def test_common_zone_labels(label, hour):
    plan = only_plan(vevent("a", start=f'DTSTART;TZID="{label}":20270710T120000'))
    assert plan.start == f"2027-07-10T{hour:02}:00:00+00:00"


@pytest.mark.parametrize("prefix", ["Canceled: ", "Abgesagt: ", "Annulé : ", "已取消："])
def test_a_title_that_says_cancelled(prefix):
    plan = only_plan(vevent("a", "STATUS:CONFIRMED", title=f"{prefix}Poker"))
    assert (plan.title, plan.status) == ("Poker", "cancelled")
    assert only_plan(vevent("a", title="Cancelled flights: talk")).status == "confirmed"


def test_cancelling_this_and_following_takes_added_dates_too():
    series = vevent(
        "a", "RRULE:FREQ=WEEKLY;COUNT=3", "RDATE:20270311T120000Z,20270318T120000Z",
        start="DTSTART:20270301T120000Z",
    )  # fmt: skip
    rest = vevent(
        "a", "RECURRENCE-ID;RANGE=THISANDFUTURE:20270311T120000Z", "STATUS:CANCELLED",
        start="DTSTART:20270311T120000Z",
    )  # fmt: skip
    found = happening(only_plan(series, rest), ZoneInfo("UTC"))
    assert [each.start[8:10] for each in found] == ["01", "08"]
