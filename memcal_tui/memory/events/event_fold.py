"""An event is a fold of its active claims: for each field, the newest evidence holds."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from memcal_tui.memory.items.claims import StoredClaim
from memcal_tui.memory.items.item_kind import stamp_of
from memcal_tui.memory.items.item_store import Stamps
from memcal_tui.plans.model import (
    OCCURRENCE_FIELDS,
    SERIES,
    Fields,
    Plan,
    is_all_day,
    shifted_end,
)
from memcal_tui.plans.recurrence import extent, occurrence
from memcal_tui.store.database import Database, from_json
from memcal_tui.store.lapse import LAPSE_SECONDS

INHERIT = {"inherit": True}
"""Claimed for an occurrence's field that follows the series again."""


def start_and_lapse(db: Database, event_id: int, plan: Plan) -> tuple[float, float]:
    starts_at, ends_at = extent(plan)
    return starts_at, max([ends_at, *_proposed_ends(db, event_id, plan)]) + LAPSE_SECONDS


def _proposed_ends(db: Database, event_id: int, plan: Plan) -> list[float]:
    """An entry that moves from the past into the future must be able to flag its event."""
    proposed = db.rows(
        """SELECT DISTINCT k.field, k.value FROM changes c CROSS JOIN claims k ON k.change_id = c.id
        WHERE c.item_id = ? AND c.state = 'open' AND c.writer = 'calendar'
        AND k.field IN ('start', 'recurrence')""",
        [event_id],
    )
    values = ((field, from_json(value)) for field, value in proposed)
    return [
        extent(msgspec.structs.replace(plan, end=None, **{field: value}))[1]
        for field, value in values
        if isinstance(value, str)
    ]


def folded(claims: Sequence[StoredClaim], members: Mapping[int, str]) -> tuple[Plan | None, Stamps]:
    values: dict[str, Fields] = {}
    stamps: Stamps = {}
    beside: dict[tuple[str, str], str | None] = {}
    from_single: set[tuple[str, str]] = set()
    for held in claims:
        scope, field = held.claim.scope, held.claim.field
        if became := members[held.item_id]:
            scope = became
            if field not in OCCURRENCE_FIELDS:
                continue
            from_single.add((scope, field))
        elif scope != SERIES:
            from_single.discard((scope, field))
        else:
            # What a merged single event said of an occurrence yields to newer word of the series.
            for key in [key for key, name in from_single if name == field]:
                from_single.remove((key, field))
                del values[key][field], stamps[key][field]
        values.setdefault(scope, {})[field] = held.claim.value
        stamps.setdefault(scope, {})[field] = stamp_of(held)
        if field in ("start", "end"):
            beside[scope, field] = held.claim.beside_start
    for scope, fields in values.items():
        values[scope] = fields = {name: value for name, value in fields.items() if value != INHERIT}
        if fields.get("end") and "start" in fields:
            fields["end"] = _end(fields, beside[scope, "end"])
    series = values.pop(SERIES, {})
    if not {"title", "start", "zone"} <= series.keys():
        return None, {}
    moved = {scope for (scope, field), slot in beside.items() if field == "start" and slot}
    _yield_to_series(Plan(**series), values, stamps, moved)
    overrides = {
        key: dict(sorted(fields.items())) for key, fields in sorted(values.items()) if fields
    }
    return Plan(**series, overrides=overrides), stamps


def _yield_to_series(
    series: Plan, overrides: dict[str, Fields], stamps: Stamps, moved: set[str]
) -> None:
    """An exception outlives a change to its series, unless that calls it off or drops its date."""
    of_series = stamps[SERIES]
    dates_set = max(of_series[field] for field in ("start", "recurrence") if field in of_series)
    called_off = series.status in ("cancelled", "declined")
    for key, fields in overrides.items():
        if called_off and "status" in fields and stamps[key]["status"] < of_series["status"]:
            del fields["status"], stamps[key]["status"]
        outdated = key in moved and "start" in fields and stamps[key]["start"] < dates_set
        in_reach = outdated and fields["start"] >= series.start[:10]
        if in_reach and occurrence(series, key) is None:
            fields.clear()
            stamps[key].clear()


def _end(fields: dict[str, Any], went_with: str | None) -> str | None:
    """A plan keeps its length when its start moves."""
    start, end = fields["start"], fields["end"]
    if went_with and went_with != start:
        end = shifted_end(went_with, end, start)
    return end if end and is_all_day(end) == is_all_day(start) and end >= start else None
