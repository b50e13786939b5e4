"""From a file or a real server to events and their flags."""

import json
from datetime import UTC

import pytest

from memcal_tui.api.assistant import OPERATIONS
from memcal_tui.api.collector import Collector
from memcal_tui.api.owner.importing import import_files
from memcal_tui.clock import FixedClock
from memcal_tui.home import Home
from memcal_tui.plans.model import to_iso
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.folders import DATA

FILES = sorted(path for path in (DATA / "files").glob("cal-*.ics") if "-uid-" not in path.name)


def events(home):
    return OPERATIONS["events"](home, {"from": "2027-03-01", "to": "2027-05-01"})["events"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_an_import_gives_its_events_once(tmp_path, path):
    expected = json.loads(path.with_suffix(".expect.json").read_text())
    home = Home(tmp_path, FixedClock("2027-03-01T09:00", expected["tz"]))
    import_files(home, [path])
    [again] = import_files(home, [path])
    assert (again.tally.new, again.tally.revised) == (0, 0)
    assert [
        (each["title"], to_iso(each["start"], UTC), each["location"], each["new"])
        for each in events(home)
        if each["status"] != "cancelled"
    ] == [
        (each["title"], each["start"], each.get("location"), 0) for each in expected["occurrences"]
    ]


def test_a_moved_entry_brings_a_proposal_and_a_deleted_one_a_flag(tmp_path):
    home = Home(tmp_path, FixedClock("2027-03-04T12:00", "America/New_York"))
    with caldav_server() as account:
        settings = {"kind": "caldav", "password_command": f"echo {account.password}"}
        table = "".join(
            f'{key} = "{value}"\n' for key, value in (settings | account.settings).items()
        )
        home.config_path.write_text(f"[sources.cal]\n{table}", "utf-8")
        collector = Collector(home, home.config.sources["cal"])
        account.put(vcalendar(vevent("poker")))
        account.put(vcalendar(vevent("quiz", title="Quiz")))
        collector.collect()
        assert [each["new"] for each in events(home)] == [0, 0]

        account.put(
            vcalendar(vevent("poker", start="DTSTART;TZID=America/New_York:20270307T190000"))
        )
        account.delete("quiz")
        home.clock.advance(60)
        collector.collect()
        collector.close()
    found = {each["title"]: each for each in events(home)}
    assert [(each["new"], each["status"]) for each in found.values()] == [(1, "confirmed")] * 2
    changes = OPERATIONS["event"](home, {"event": found["Poker"]["id"]})["changes"]
    [proposal] = (each for each in changes if each["outcome"] == "proposed")
    assert [(each["field"], each["new"]) for each in proposal["fields"]] == [
        ("start", "2027-03-07T19:00:00-05:00")
    ]
