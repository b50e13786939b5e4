"""What a mention of time says, before it is counted from any date."""

from typing import Literal

from msgspec import Struct

YEARS = range(1990, 2100)
"""Any other number is not read as a year."""


class Day(Struct, frozen=True):
    weekday: int | None = None
    """Monday is 0."""
    ahead: int | None = None
    """Today is 0 and tomorrow 1."""
    day: int | None = None
    month: int | None = None
    year: int | None = None
    either_order: bool = False
    """Day and month may be the other way round, as in 3/7."""
    which: Literal["", "this", "next", "last", "after", "before"] = ""
    """Of a weekday. "After" and "before" count from the date beside it, or else from the plan."""
    weeks: int | None = None
    """This week is 0 and next week 1."""
    weekend: bool = False
    """Only that week's Saturday and Sunday."""
    months: int | None = None
    nth: int | None = None
    """The first Monday of a month is 1 and the last -1."""
    easter: bool = False
    plus: int = 0
    """Days to add: "a week on Friday"."""
    part: str = ""
    """Morning, afternoon, evening or night, where the same word gives it: "tonight"."""

    @property
    def is_dated(self) -> bool:
        return self.day is not None or self.ahead is not None or self.easter or bool(self.nth)

    @property
    def is_period(self) -> bool:
        """A week or a month, with no day in it."""
        return self.weekday is None and not self.is_dated


class TimeOfDay(Struct, frozen=True):
    hour: int
    """24 is the midnight that ends a day. Typed text can give more."""
    minute: int = 0
    exact: bool = False
    """On a 24-hour clock. Otherwise it may be am or pm."""
    bare: bool = False
    """Only a number, taken for a time because of the words around it."""
    formal: bool = False
    """Written as a 24-hour clock would be: "10:00", "9 Uhr"."""
    zone: str = ""
    """The zone named with it: an IANA name, a label such as "est", or an offset "+0100"."""


class DayPart(Struct, frozen=True):
    name: str
    """Morning, afternoon, evening or night; or "all" for the whole day."""


class Amount(Struct, frozen=True):
    use: Literal["shift", "from_now", "length", "extension", "past_hour"]
    """`past_hour` is "half past", with the hour left to the plan."""
    minutes: int = 0
    days: int = 0
    months: int = 0
    signs: tuple[int, ...] = (1,)
    """Later is 1 and earlier -1. "Move it forward" can be either."""


class Same(Struct, frozen=True):
    what: str
    """"time" or "day"; or "first" or "previous" for a start that the plan had before."""


Value = Day | TimeOfDay | DayPart | Amount | Same
Found = tuple[Value, int]
"""A value, and the index of the token after it."""
