"""Short notation for the tests of the reader of times. The year is 2027."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from memcal_tui.language.times.reading import Said
from memcal_tui.plans.model import is_all_day, to_iso, to_moment

ZONE = ZoneInfo("America/New_York")
NOW = "03-04T11:00"
"""A Thursday."""
SATURDAY = "03-06T20:00"


def moment(short, zone=ZONE):
    written = f"2027-{short}"
    if is_all_day(written):
        return written
    return to_moment(datetime.fromisoformat(written).replace(tzinfo=zone))


def messages(texts, at=NOW):
    """`|` separates them."""
    first = datetime.fromisoformat(moment(at)).timestamp()
    return [Said(text, first + place) for place, text in enumerate(texts.split(" | "))]


def listed(readings, zone=ZONE):
    return " ".join(to_iso(reading.moment, zone)[5:16] for reading in readings)


def table(rows):
    """Lines of `text => meant`, where `⏎` is a line break."""
    cases = [line.strip().split(" =>") for line in rows.strip().splitlines()]
    return pytest.mark.parametrize(
        ("text", "meant"), [(text.replace("⏎", "\n"), meant.strip()) for text, meant in cases]
    )
