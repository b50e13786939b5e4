"""Turns the plan form's text into a write."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import get_args
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.api.owner.typed_plans import read_zone
from memcal_tui.api.views import repeat_wording, time_labels
from memcal_tui.archive.pages import Archived
from memcal_tui.clock import Clock
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.language.times.typed import read_when
from memcal_tui.language.words import words
from memcal_tui.memory.changes.change_history import Difference
from memcal_tui.memory.changes.recent_changes import last_change_id
from memcal_tui.memory.events import Event
from memcal_tui.plans.model import (
    Fields,
    Occurrence,
    Status,
    is_all_day,
    own_zone,
    shifted_end,
    to_local,
    to_moment,
)
from memcal_tui.text import own_words

STATUSES: tuple[str, ...] = get_args(Status)
_QUOTE_CHARS = 240


def held_values(event: Event | None, one: Occurrence | None) -> Fields:
    if event is None or one is None:
        return {}
    names = "title", "start", "end", "location", "people", "status"
    series = {"recurrence": event.plan.recurrence, "zone": own_zone(event.plan)}
    return {name: getattr(one, name) for name in names} | series


def zone_in(clock: Clock, values: Fields) -> ZoneInfo:
    return ZoneInfo(values["zone"]) if values.get("zone") else clock.zone


def as_typed(clock: Clock, values: Fields) -> dict[str, str]:
    start, zone = values.get("start"), zone_in(clock, values)
    return {
        "title": values.get("title") or "",
        "when": time_labels.typed_span(clock, start, values.get("end"), zone) if start else "",
        "zone": zone.key,
        "location": values.get("location") or "",
        "status": values.get("status") or "confirmed",
        "people": ", ".join(values.get("people") or ()),
        "recurrence": repeat_wording.as_typed(values.get("recurrence")),
    }


def changed_values(clock: Clock, typed: Mapping[str, str], held: Fields, said: date) -> Fields:
    """Only what differs from `held`. A field whose text is untouched is never read."""
    before, held_zone = as_typed(clock, held), zone_in(clock, held)
    touched = {name for name in before if typed[name] != before[name]}
    zone = read_zone(typed["zone"], clock) if "zone" in touched else held_zone
    values: Fields = {name: _value(name, typed[name]) for name in touched - {"when", "zone"}}
    if zone.key != held_zone.key:
        # The time in the form stays, and is now that zone's.
        values["zone"] = zone.key
        values |= _on_the_same_clock(held, held_zone, zone)
    if "when" in touched:
        read = read_when(typed["when"], said, (held | values).get("start"), zone)
        if "end" in values and "end" not in read:
            values["end"] = shifted_end(held["start"], held["end"], read["start"])
        values |= read
    return _differing(values, held)


def _on_the_same_clock(held: Fields, old: ZoneInfo, new: ZoneInfo) -> Fields:
    return {
        name: to_moment(to_local(moment, old).replace(tzinfo=new))
        for name in ("start", "end")
        if (moment := held.get(name)) and not is_all_day(moment)
    }


def _differing(values: Fields, held: Fields) -> Fields:
    moves_end = "end" in values and "start" in held
    return {
        name: value
        for name, value in values.items()
        # An end that stays while the start moves must be said, or it would move along.
        if value != held.get(name)
        or (name == "end" and moves_end and values["start"] != held["start"])
    }


def for_every_date(event: Event, one: Occurrence, values: Fields) -> Fields:
    """A time typed for one date, moved back to the series' first, so that no date is lost."""
    if not (one.key and "start" in values):
        return values
    zone = ZoneInfo(values.get("zone") or event.plan.zone)
    first = to_local(event.plan.start, ZoneInfo(event.plan.zone)).date()
    back = date.fromisoformat(one.key[:10]) - first
    moved = {}
    for name in ("start", "end"):
        if moment := values.get(name):
            local = to_local(moment, zone) - back
            moved[name] = to_moment(local.date() if is_all_day(moment) else local)
    return values | moved


def _value(name: str, text: str) -> object:
    if name == "people":
        return [person.strip() for person in text.split(",") if person.strip()]
    if name == "recurrence":
        return repeat_wording.REPEATS.get(text.lower(), text or None)
    if name != "status":
        return text or None
    matching = [status for status in STATUSES if status.startswith(text.lower()[:6])]
    if len(matching) != 1:
        raise Refusal(f"The status is one of: {', '.join(STATUSES)}.")
    return matching[0]


def differences(held: Fields, values: Fields) -> list[Difference]:
    """With the end that follows a moved start, since that changes too."""
    if held.get("end") and "start" in values and "end" not in values:
        values = values | {"end": shifted_end(held["start"], held["end"], values["start"])}
    order = "title", "start", "end", "zone", "location", "status", "people", "recurrence"
    return [Difference("", name, held.get(name), values[name]) for name in order if name in values]


def as_occurrence(one: Occurrence | None, values: Fields) -> Occurrence:
    """As it would be with this new start."""
    start = values["start"]
    if one is None:
        return Occurrence("", values["title"], start, values.get("end"), None, [], "confirmed")
    return replace(
        one, start=start, end=values.get("end") or shifted_end(one.start, one.end, start)
    )


def quote_from(message: Archived, values: Fields) -> str:
    """The sentence that best bears the values out. A turn is cited whole."""
    if message.kind == "turn":
        return ""
    terms = set(words(" ".join(str(values.get(name) or "") for name in ("title", "location"))))

    def bearing(sentence: str) -> int:
        timed = "start" in values and speaks_of_time(sentence)
        return 2 * timed + len(terms.intersection(words(sentence)))

    for unit in (r"\n\s*\n", r"(?<=[.!?])\s+|\n"):
        parts = re.split(unit, own_words(message.text).strip())
        best = max(parts, key=bearing)
        if len(best) <= _QUOTE_CHARS:
            break
    return best[:_QUOTE_CHARS]


def write_plan(
    home: Home,
    event: Event | None,
    key: str,
    values: Fields,
    evidence: Sequence[Archived],
    reviewed: Sequence[int],
    *,
    onward: bool = False,
) -> int | None:
    """In the writer's thread. Returns the change, unless there was nothing to write."""
    from memcal_tui.memory.events.event_write import Write, write
    from memcal_tui.memory.evidence.citations import Citation

    request = Write(
        writer="owner",
        values=values,
        evidence=[Citation(message.id, quote_from(message, values)) for message in evidence],
        event=event.id if event else None,
        occurrence=key,
        onward=onward,
        reviewed=list(reviewed),
        version=event.version if event else None,
    )
    with home.db.writing():
        latest = last_change_id(home.db)
        change = write(home, request).change
    return change if change and change > latest else None
