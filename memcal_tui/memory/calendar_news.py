"""What a calendar entry says that its calendar did not say before."""

from typing import Any

import msgspec

from memcal_tui.memory.fold import INHERIT
from memcal_tui.plans.model import FIELDS, SERIES, Plan
from memcal_tui.plans.recurrence import is_series, occurrence
from memcal_tui.sources.records import Entry
from memcal_tui.store.database import Database

Values = dict[tuple[str, str], Any]
"""Scope and field to value."""


class Arrival(msgspec.Struct):
    message: int
    thread: int
    by_mail: bool
    at: float
    quote: str
    entry: Entry


class Earlier(msgspec.Struct):
    message: int
    entry: Entry


def previous_form(db: Database, arrival: Arrival) -> Earlier | None:
    """The UID's last whole entry in this thread; failing that, in any."""
    row = db.row(
        """SELECT m.id, c.entry FROM calendar_entries c CROSS JOIN messages m ON m.id = c.message_id
        WHERE c.uid = ? AND c.copied AND NOT c.entry ->> 'partial'
        ORDER BY m.thread_id = ? DESC, m.sent_at DESC, m.id DESC LIMIT 1""",
        [arrival.entry.uid, arrival.thread],
    )
    return Earlier(row[0], msgspec.json.decode(row[1], type=Entry)) if row else None


def evidence_time(db: Database, arrival: Arrival) -> float:
    """An invitation is mailed after it is stamped. A copy stamped no earlier is not older news."""
    mailed = db.value(
        """SELECT max(min(m.sent_at, m.arrived_at)) FROM calendar_entries c CROSS JOIN messages m
        ON m.id = c.message_id WHERE c.uid = ? AND c.copied AND m.kind != 'calendar'
        AND c.entry ->> 'modified_at' <= ?""",
        [arrival.entry.uid, arrival.entry.modified_at],
    )
    return max(arrival.at, float(mailed or 0))


def all_values(plan: Plan) -> Values:
    values = {(SERIES, field): getattr(plan, field) for field in FIELDS}
    for key, fields in plan.overrides.items():
        values |= {(key, field): value for field, value in fields.items()}
    return values


def changed_values(arrival: Arrival, previous: Earlier | None, held: Plan) -> Values:
    if arrival.entry.partial:
        return _of_occurrences(arrival.entry.plan, held)
    after = all_values(arrival.entry.plan)
    before = all_values(previous.entry.plan) if previous else {}
    changed = {
        place: after.get(place, INHERIT)
        for place in before | after
        if before.get(place, INHERIT) != after.get(place, INHERIT)
    }
    # An end that stayed put while its start moved is news too.
    ends = [(scope, "end") for scope, field in changed if field == "start"]
    changed |= {place: after[place] for place in ends if place in after}
    # An invitation reads as unanswered for ever, even once the calendar has the answer.
    unanswered = arrival.by_mail and changed.get((SERIES, "status")) == "tentative"
    if unanswered and (SERIES, "start") not in changed:
        del changed[SERIES, "status"]
    return changed


def _of_occurrences(partial: Plan, held: Plan) -> Values:
    values: Values = {}
    for key in partial.overrides:
        new, old = occurrence(partial, key), occurrence(held, key)
        scope = key if is_series(held) or not old else SERIES
        for field in ("title", "start", "end", "location", "status"):
            value = getattr(new, field, None)
            if value and value != getattr(old, field, None):
                values[scope, field] = value
    return values
