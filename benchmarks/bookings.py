"""Prints the bookings in a checkout of KDE's kitinerary: `python -m benchmarks.bookings DIR`."""

import sys
from pathlib import Path
from zoneinfo import ZoneInfo

from memcal_tui.plans.model import to_iso
from memcal_tui.sources.bookings.booking_entries import read_bookings


def main(checkout: Path) -> None:
    samples = checkout / "autotests"
    for path in sorted(
        [*samples.glob("structureddata/*.html"), *samples.glob("pkpassdata/*.pkpass")]
    ):
        data = path.read_bytes()
        pages, passes = ([data.decode()], []) if path.suffix == ".html" else ([], [data])
        print(path.name)
        for entry in read_bookings(pages, passes, "a@example.org", None, ZoneInfo("UTC")):
            plan, booking = entry.plan, entry.booking
            assert booking
            start = "no time" if entry.is_notice else to_iso(plan.start, ZoneInfo(plan.zone))
            print("   ", booking.reference, booking.says, plan.title, start, plan.zone, sep=" | ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
