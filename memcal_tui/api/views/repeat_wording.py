"""A recurrence rule in English, for the commands and the app."""

from calendar import month_abbr
from datetime import datetime, tzinfo

from memcal_tui.plans import wording
from memcal_tui.text import counted

REPEATS = {
    "daily": "FREQ=DAILY",
    "weekly": "FREQ=WEEKLY",
    "fortnightly": "FREQ=WEEKLY;INTERVAL=2",
    "monthly": "FREQ=MONTHLY",
    "yearly": "FREQ=YEARLY",
}
"""The words that the owner can type for a rule."""
_UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_DAYS = {name[:2].upper(): name for name in wording.WEEKDAYS}


def as_typed(rule: str | None) -> str:
    """For a form, which must read it back: one of `REPEATS`, or else the rule itself."""
    return next((word for word, known in REPEATS.items() if known == rule), rule or "")


def in_words(rule: str | None, zone: tzinfo) -> str:
    """`monthly on the last Fri, 4 times`. A rule that cannot be read is returned as it is."""
    try:
        return _worded(dict(part.split("=") for part in rule.split(";")), zone) if rule else ""
    except (KeyError, IndexError, ValueError, OverflowError):
        return rule or ""


def _worded(parts: dict[str, str], zone: tzinfo) -> str:
    def values(name: str) -> list[str]:
        return parts[name].split(",") if name in parts else []

    interval, unit = int(parts.get("INTERVAL", 1)), _UNITS[parts["FREQ"]]
    every = parts["FREQ"].lower() if interval == 1 else f"every {interval} {unit}s"
    hours, minutes = values("BYHOUR"), values("BYMINUTE")
    clauses = {
        "on {}": [
            f"the {_nth(day[:-2])} {_DAYS[day[-2:]]}" if day[:-2] else _DAYS[day]
            for day in values("BYDAY")
        ],
        "on the {} day": [_nth(day) for day in values("BYMONTHDAY")],
        "on the {} day of the year": [_nth(day) for day in values("BYYEARDAY")],
        "in the {} week": [_nth(week) for week in values("BYWEEKNO")],
        "in {}": [month_abbr[int(month)] for month in values("BYMONTH")],
        "at {}": [f"{hour}:{minute:0>2}" for hour in hours for minute in minutes],
        "in hour {}": [] if minutes else hours,
        "at minute {}": [] if hours else minutes,
        "(only the {} of those)": [_nth(place) for place in values("BYSETPOS")],
    }
    text = "fortnightly" if every == "every 2 weeks" else every
    text += "".join(f" {form.format(', '.join(named))}" for form, named in clauses.items() if named)
    if "COUNT" in parts:
        text += f", {counted(int(parts['COUNT']), 'time')}"
    if "UNTIL" in parts:
        until = datetime.fromisoformat(parts["UNTIL"])
        text += f", until {wording.day(until.astimezone(zone) if until.tzinfo else until)}"
    return text


def _nth(written: str) -> str:
    """`2nd`, `last` or `2nd last`."""
    place = int(written)
    if place < 0:
        return "last" if place == -1 else f"{_nth(str(-place))} last"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(place % 10) if place % 100 // 10 != 1 else None
    return f"{place}{ending or 'th'}"
