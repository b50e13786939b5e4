"""One flight, stay, table or ticket, as markup or a pass gives it."""

import re
from datetime import date, datetime

from msgspec import Struct

from memcal_tui.plans.model import Status

_YEARS = range(1990, 2200)
_SHORT_OFFSET = re.compile(r"(?<=\d)([+-])(\d:\d\d)$")
_DAY_FIRST = re.compile(r"^(\d\d)[-.](\d\d)[-.](\d{4})")


class Whereabouts(Struct, frozen=True):
    """All that hints at a place's zone."""

    words: str = ""
    airport: str = ""
    country: str = ""
    zone: str = ""


class Leg(Struct):
    kind: str
    reference: str
    title: str = ""
    start: date | None = None
    """None where only the reference is given."""
    end: date | None = None
    location: str = ""
    route: tuple[str, ...] = ()
    """From and to, or the name of the one place or show."""
    origin: Whereabouts = Whereabouts()
    destination: Whereabouts | None = None
    status: Status = "confirmed"
    travellers: tuple[str, ...] = ()
    modified: date | None = None
    is_rough: bool = False


def read_time(text: str) -> date | None:
    """ISO 8601 and its common misspellings. A day and month that could be swapped are refused."""
    text = _SHORT_OFFSET.sub(r"\g<1>0\2", text.strip().upper())
    if (day_first := _DAY_FIRST.match(text)) and (
        text[2] == "." or int(day_first[1]) > 12 or day_first[1] == day_first[2]
    ):
        text = _DAY_FIRST.sub(r"\3-\2-\1", text)
    try:
        value = datetime.fromisoformat(text) if len(text) > 10 else date.fromisoformat(text)
    except ValueError:
        return None
    return value if value.year in _YEARS else None


def joined(*parts: str, by: str = " ") -> str:
    return by.join(dict.fromkeys(filter(None, parts)))
