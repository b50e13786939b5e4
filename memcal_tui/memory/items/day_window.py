"""The days that the brief covers, and the items that fall in a span of days."""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY
from memcal_tui.store import lapse

TOUCHING = f"{lapse.current('items', '?')} AND +starts_at < ? + {DAY}"
"""SQL for the items that may fall between two instants."""
DAYS_AHEAD = 30


def window(today: date) -> tuple[date, date]:
    """Yesterday to 30 days ahead; the second date is excluded."""
    return today - timedelta(days=1), today + timedelta(days=DAYS_AHEAD + 1)


@lru_cache(maxsize=64)
def midnight(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


@lru_cache(maxsize=4)
def window_span(today: date, zone: ZoneInfo) -> tuple[float, float]:
    first, after_last = window(today)
    return midnight(first, zone), midnight(after_last, zone)
