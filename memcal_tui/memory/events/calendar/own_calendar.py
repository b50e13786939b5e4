"""Compares an event with its entry in the owner's own calendar. The brief loads this module."""

import msgspec

from memcal_tui.clock import Clock
from memcal_tui.memory.events import Event, family
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.memory.events.calendar.entry_copies import TRUSTED, Copy
from memcal_tui.plans import recurrence, wording
from memcal_tui.plans.model import SERIES, Occurrence, Plan, own_zone
from memcal_tui.store.database import Database, json_list, to_json

_COMPARED = ("start", "end", "location")


class OwnEntry(msgspec.Struct, frozen=True):
    copy: Copy
    lacks: dict[str, list[str]]
    """The corrected fields that it does not have, for the series or by occurrence key."""


def is_off(plan: Plan | Occurrence) -> bool:
    return plan.status in ("cancelled", "declined")


def own_entry(db: Database, event: Event) -> OwnEntry | None:
    """None if no calendar of the owner's has ever had the event."""
    whole = [member for member, key in family(db, event.id).items() if key == SERIES]
    of_members = f"SELECT uid FROM items WHERE id IN {json_list()} AND uid IS NOT NULL"
    uids = db.column(of_members, [to_json(whole)])
    copy = entry_copies.in_own_calendar(db, uids, event.stamps[SERIES]["title"].message)
    if copy is None:
        return None
    plan, held = event.plan, copy.entry.plan
    if plan == held:
        return OwnEntry(copy, {})
    ahead = _not_yet_applied(db, event.id, copy)
    differing = {SERIES: _differing(plan, held)}
    if plan.recurrence != held.recurrence:
        differing[SERIES].append("recurrence")
    for key in sorted(plan.overrides.keys() | held.overrides.keys()):
        if plan.overrides.get(key) != held.overrides.get(key):
            one, other = recurrence.occurrence(plan, key), recurrence.occurrence(held, key)
            differing[key] = (_differing(one, other) if other else ["start"]) if one else []
    lacks = {
        scope: [field for field in fields if not ahead & _causes(scope, field)]
        for scope, fields in differing.items()
    }
    return OwnEntry(copy, {scope: fields for scope, fields in lacks.items() if fields})


def own_calendar_differs(db: Database, event: Event, clock: Clock) -> str | None:
    """A sentence, if the owner's calendar lacks a correction. It holds no outside text."""
    entry = own_entry(db, event)
    if not entry or not entry.lacks or entry_copies.is_withdrawn(db, entry.copy):
        return None
    held, now, zone, year = entry.copy.entry.plan, clock.now(), clock.zone, clock.today().year
    for scope, fields in entry.lacks.items():
        one = recurrence.occurrence(event.plan, scope)
        old = recurrence.occurrence(held, scope) if scope else recurrence.nearest(held, now, zone)
        if not one or (scope and all(recurrence.span(o, zone)[1] < now for o in (one, old) if o)):
            continue
        if not old or is_off(old):
            start = wording.when(one.start, None, zone, year, own_zone(event.plan))
            return f"Your own calendar lacks it on {start}."
        start = wording.when(old.start, None, zone, year, own_zone(held))
        if is_off(one):
            return f"Your own calendar still has it on {start}."
        if "start" in fields:
            return f"Your own calendar still has the old time: {start}."
        what = {"end": "end", "location": "place", "recurrence": "repeat"}[fields[0]]
        return f"Your own calendar still has the old {what}{f' for {start}' if scope else ''}."
    return None


def _differing(ours: Plan | Occurrence, theirs: Plan | Occurrence) -> list[str]:
    """Tentative and confirmed count as the same, and so do two ways of being off."""
    if is_off(ours) or is_off(theirs):
        return ["status"] if is_off(ours) != is_off(theirs) else []
    return [field for field in _COMPARED if getattr(ours, field) != getattr(theirs, field)]


def _causes(scope: str, field: str) -> set[tuple[str, str]]:
    """An end moves with its start, and an occurrence with its series."""
    fields = {field, "start"} if field == "end" else {field}
    return {(place, name) for place in (scope, SERIES) for name in fields}


def _not_yet_applied(db: Database, event_id: int, copy: Copy) -> set[tuple[str, str]]:
    """The scopes and fields in which the calendar is ahead of the event, and not behind it."""
    proposed = db.rows(
        """SELECT k.scope, k.field FROM changes c CROSS JOIN claims k ON k.change_id = c.id
        WHERE c.item_id = ? AND c.state = 'open' AND c.writer = 'calendar' AND c.reason = ?
        AND NOT k.reaffirms AND ? IN (SELECT value FROM json_each(c.covers))""",
        [event_id, TRUSTED, copy.message_id],
    )
    return {(scope, field) for scope, field in proposed}
