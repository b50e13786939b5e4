"""Turns the plan form's text into a write."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import get_args

from memcal_tui.clock import Clock
from memcal_tui.errors import Refusal
from memcal_tui.freshness.reader import Archived
from memcal_tui.home import Home
from memcal_tui.memory.events import Event
from memcal_tui.memory.history import Difference
from memcal_tui.plans import timewords
from memcal_tui.plans.model import Fields, Occurrence, Status, shifted_end
from memcal_tui.plans.typed.when import read_when
from memcal_tui.screens.show import times
from memcal_tui.screens.show.plans import REPEATS, repeats
from memcal_tui.text import own_words, words

STATUSES: tuple[str, ...] = get_args(Status)
_QUOTE_CHARS = 240


def held_values(event: Event | None, one: Occurrence | None) -> Fields:
    if event is None or one is None:
        return {}
    names = "title", "start", "end", "location", "people", "status"
    return {name: getattr(one, name) for name in names} | {"recurrence": event.plan.recurrence}


def as_typed(clock: Clock, values: Fields) -> dict[str, str]:
    start = values.get("start")
    return {
        "title": values.get("title") or "",
        "when": times.span(clock, start, values.get("end")) if start else "",
        "location": values.get("location") or "",
        "status": values.get("status") or "confirmed",
        "people": ", ".join(values.get("people") or ()),
        "recurrence": repeats(values.get("recurrence")),
    }


def changed_values(clock: Clock, typed: Mapping[str, str], held: Fields, said: date) -> Fields:
    """Only what differs from `held`. A field whose text is untouched is never read."""
    before = as_typed(clock, held)
    values: Fields = {}
    for name in (name for name in before if typed[name] != before[name]):
        text = typed[name]
        if name == "when":
            values.update(read_when(text, said, held.get("start"), clock.zone))
        else:
            values[name] = _value(name, text)
    moves_end = "end" in values and "start" in held
    return {
        name: value
        for name, value in values.items()
        # An end that stays while the start moves must be said, or it would move along.
        if value != held.get(name)
        or (name == "end" and moves_end and values["start"] != held["start"])
    }


def _value(name: str, text: str) -> object:
    if name == "people":
        return [person.strip() for person in text.split(",") if person.strip()]
    if name == "recurrence":
        return REPEATS.get(text.lower(), text or None)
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
    order = "title", "start", "end", "location", "status", "people", "recurrence"
    return [Difference("", name, held.get(name), values[name]) for name in order if name in values]


def quote_from(message: Archived, values: Fields) -> str:
    """The sentence that best bears the values out. A turn is cited whole."""
    if message.kind == "turn":
        return ""
    terms = set(words(" ".join(str(values.get(name) or "") for name in ("title", "location"))))

    def bearing(sentence: str) -> int:
        timed = "start" in values and timewords.speaks_of_time(sentence)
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
) -> int | None:
    """In the writer's thread. Returns the change, unless there was nothing to write."""
    from memcal_tui.memory.evidence import Citation
    from memcal_tui.memory.write import Write, write

    request = Write(
        writer="owner",
        values=values,
        evidence=[Citation(message.id, quote_from(message, values)) for message in evidence],
        event=event.id if event else None,
        occurrence=key,
        reviewed=list(reviewed),
        version=event.version if event else None,
    )
    with home.db.writing():
        latest = home.db.value("SELECT coalesce(max(id), 0) FROM changes")
        change = write(home, request).change
    return change if change and change > latest else None
