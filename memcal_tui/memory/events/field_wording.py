"""An event's values in words."""

from typing import Any

from memcal_tui.clock import Clock
from memcal_tui.plans import wording


def field_value(field: str, value: Any, clock: Clock) -> str:
    if isinstance(value, dict):
        return "as in the series"
    if field == "free":
        return "yes" if value else "no"
    if not value:
        return "none"
    if field in ("start", "end"):
        return wording.when(value, None, clock.zone, clock.today().year)
    return ", ".join(value) if field == "people" else str(value)
