"""Whole commands on a large calendar: import, journal, proposals, mailed updates and export.

Times are CPU. With `--all`, the other commands too, at a tenth of the size and at the full size.
"""

import argparse
import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

from benchmarks.calendar import entries
from benchmarks.measure import bare, cpu, memcal_cpu, report, report_amount, run_memcal, unit
from memcal_tui.home import Home
from tests.support.caldav import vcalendar
from tests.support.dreaming import git

ENTRIES, PROPOSALS, UPDATES = 10_000, 3_000, 1_000


def count(home: Path, rows: str) -> int:
    with closing(Home(home)) as opened:
        return opened.db.value(f"SELECT count(*) FROM {rows}")


def timed_import(home: Path, name: str, text: str) -> float:
    """Into a home that exists, as the unit's is."""
    memcal_cpu(home, "brief")
    (home / name).write_text(text)
    return memcal_cpu(home, "import", str(home / name))


def with_peak(home: Path, *arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    peaks = []
    return cpu(lambda: peaks.append(run_memcal(home, *arguments)[1])) - bare(), peaks[0]


def import_and_journal(home: Path, size: int, seed: int) -> tuple[float, float]:
    """Returns the journal's seconds and megabytes."""
    targeted = size == ENTRIES
    taken = timed_import(home, "calendar.ics", vcalendar(*entries(size, seed)))
    assert count(home, "items WHERE plan IS NOT NULL") == size
    report(f"Importing {size:,} calendar entries", taken, unit(), "unit", 2 if targeted else None)
    taken, peak = with_peak(home, "log")
    assert int(git(Home(home), "rev-list", "--count", "HEAD")) == size
    report("  their journal, at the first log", taken, unit(), "unit", 1 if targeted else None)
    report_amount("  its peak", peak, "MB")
    return taken, peak


def exports(home: Path, size: int) -> None:
    for ending, identity in (("ics", r"\nUID:(.+)"), ("json", r'"id": "(E\d+)"')):
        file = home / f"export.{ending}"
        taken, peak = with_peak(home, "export", str(file))
        assert len(set(re.findall(identity, file.read_text()))) == size
        report(f"Export of {size:,} events as .{ending}", taken, unit(), "unit", None)
        report_amount("  its peak", peak, "MB", 100)


def moved(entry: str) -> str:
    """To another street, in a later revision."""
    return entry.replace("Elm Road", "Oak Road\r\nSEQUENCE:1").replace("T120000Z", "T130000Z")


def proposals(home: Path, seed: int) -> None:
    # Years ahead, so that no entry is over.
    ahead = [
        re.sub(r"(?<=Berlin:)\d{4}", lambda year: str(int(year[0]) + 4), entry)
        for entry in entries(PROPOSALS, seed)
    ]
    timed_import(home, "calendar.ics", vcalendar(*ahead))
    taken = timed_import(home, "calendar.ics", vcalendar(*map(moved, ahead)))
    assert count(home, "changes WHERE state = 'open'") == PROPOSALS
    report(f"Importing changes to {PROPOSALS:,} entries", taken, unit(), "unit", None)
    memcal_cpu(home, "log")
    taken = memcal_cpu(home, "dream")
    assert count(home, "items WHERE plan ->> 'location' LIKE '% Oak Road'") == PROPOSALS
    report(f"Dream applying {PROPOSALS:,} proposals", taken, unit(), "unit", 1.7)


def updates(size: int, seed: int) -> Iterator[str]:
    """Each moves the meeting, and every third changes its place too."""
    pick, now = random.Random(seed), datetime.now(UTC)
    for sequence in range(size):
        sent = now - timedelta(minutes=size - sequence)
        start = now + timedelta(days=pick.randint(3, 25), hours=pick.randint(0, 23))
        invitation = vcalendar(
            "METHOD:REQUEST\nBEGIN:VEVENT\nUID:board@example.org\nSUMMARY:Board meeting",
            f"SEQUENCE:{sequence}\nDTSTAMP:{sent:%Y%m%dT%H%M%SZ}\nDTSTART:{start:%Y%m%dT%H0000Z}",
            f"LOCATION:Room {sequence // 3}\nORGANIZER:mailto:jo@example.org",
            "ATTENDEE:mailto:robin@example.org\nEND:VEVENT",
        )
        yield (
            f"From jo@example.org {sent:%a %b %d %H:%M:%S %Y}\nFrom: jo@example.org\n"
            f"To: robin@example.org\nMessage-ID: <{sequence}@example.org>\n"
            f"Subject: Updated invitation: Board meeting @ {start:%d %b %H:00}\n"
            f"Date: {format_datetime(sent)}\nContent-Type: text/calendar; method=REQUEST\n\n"
            f"{invitation}\n"
        )


def mailed_updates(home: Path, size: int, seed: int) -> float:
    taken = timed_import(home, "mail.mbox", "".join(updates(size, seed)))
    last = f"claims WHERE value = '\"Room {(size - 1) // 3}\"'"
    assert (count(home, "items"), count(home, "messages"), count(home, last)) == (1, size, 1)
    report(f"{size:,} mailed updates of one invitation", taken, unit(), "unit", None)
    return taken


def other_commands(home: Path, size: int) -> None:
    (home / "config.toml").write_text('[publish]\nkind = "file"\npath = "published.ics"\n')
    for command in (
        ["add", "Supper", "--when", "tomorrow 7pm"],
        ["todo", "Send the lease"],
        ["log"],
        ["changes"],
        ["undo"],
        ["week"],
        ["call", "events"],
        ["publish"],
        ["dream"],
        ["backup", str(home / "saved.zip")],
        ["restore", str(home / "saved.zip"), "--yes"],
    ):
        taken = memcal_cpu(home, *command)
        report(f"memcal {command[0]}, with {size:,} events", taken, unit(), "unit", None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    print(f"Seed {(seed := options.seed)}. A unit is {unit():.2f} s.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        once = import_and_journal(folder / "once", ENTRIES, seed)
        twice = import_and_journal(folder / "twice", 2 * ENTRIES, seed)
        report("The journal of twice as many", twice[0], once[0], "the time", 2.2)
        report_amount("  its peak", twice[1] / once[1], "x the memory", 1.15)
        exports(folder / "twice", 2 * ENTRIES)
        proposals(folder / "proposals", seed)
        few, many = (mailed_updates(folder / f"{n}", n, seed) for n in (UPDATES, 4 * UPDATES))
        report("Four times as many updates", many, few, "the time", 4.4)
        if options.all:
            import_and_journal(folder / "tenth", ENTRIES // 10, seed)
            other_commands(folder / "tenth", ENTRIES // 10)
            other_commands(folder / "once", ENTRIES)


if __name__ == "__main__":
    main()
