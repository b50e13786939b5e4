"""An event is a fold of its active claims: for each field, the newest evidence holds."""

from typing import Any

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.flags import definition, links
from memcal_tui.language.words import title_terms
from memcal_tui.memory import events
from memcal_tui.memory.events import Stamp
from memcal_tui.plans.model import (
    OCCURRENCE_FIELDS,
    SERIES,
    Fields,
    Plan,
    is_all_day,
    shifted_end,
)
from memcal_tui.plans.recurrence import extent, occurrence
from memcal_tui.store.database import Database, from_json, json_list, to_json

LAPSE_SECONDS = 2 * DAY
INHERIT = {"inherit": True}
"""Claimed for an occurrence's field that follows the series again."""


def rebuild(db: Database, now: float, number: int) -> str | None:
    """Store the event as its claims now stand. Returns its snapshot, or None if it is gone."""
    old_plan, old_lapse, version, merged = db.rows(
        "SELECT plan, lapses_at, version, merged_into FROM items WHERE id = ?", [number]
    )[0]
    members = {} if merged else events.family(db, number)
    plan, stamps = _folded(db, members)
    stored = to_json(plan) if plan else None
    starts_at, ends_at = extent(plan) if plan else (None, None)
    lapses_at = None
    if plan and ends_at is not None:
        lapses_at = max([ends_at, *_proposed_ends(db, number, plan)]) + LAPSE_SECONDS
    version += stored != old_plan
    db.run(
        """UPDATE items SET plan = ?, stamps = ?, version = ?, starts_at = ?, lapses_at = ?,
        touched = (SELECT max(touched) + 1 FROM items) WHERE id = ?""",
        [stored, to_json(stamps), version, starts_at, lapses_at, number],
    )
    db.run("DELETE FROM title_words WHERE item_id = ?", [number])
    db.run_many(
        "INSERT INTO title_words (word, lapses_at, item_id) VALUES (?, ?, ?)",
        [(word, lapses_at, number) for word in title_terms(plan.title if plan else "")],
    )
    relinked = links.relink(db, number, list(members) if plan else [])
    # Messages are all older than now, so a lapse that moves within the future alters no flag.
    if relinked or (lapses_at != old_lapse and min(lapses_at or 0, old_lapse or 0) < now):
        definition.refresh_item(db, now, number)
    if version > 1 and (stored is None) != (old_plan is None):
        covered = "SELECT value FROM changes c, json_each(c.covers) WHERE c.item_id = ?"
        definition.refresh(db, now, set(db.column(covered, [number])))
    return to_json({"version": version, "plan": plan, "evidence": stamps}) if plan else None


def _proposed_ends(db: Database, number: int, plan: Plan) -> list[float]:
    """An entry that moves from the past into the future must be able to flag its event."""
    proposed = db.rows(
        """SELECT k.field, k.value FROM changes c CROSS JOIN claims k ON k.change_id = c.id
        WHERE c.item_id = ? AND c.state = 'open' AND c.writer = 'calendar'
        AND k.field IN ('start', 'recurrence')""",
        [number],
    )
    values = ((field, from_json(value)) for field, value in proposed)
    return [
        extent(msgspec.structs.replace(plan, end=None, **{field: value}))[1]
        for field, value in values
        if isinstance(value, str)
    ]


def _folded(
    db: Database, members: dict[int, str]
) -> tuple[Plan | None, dict[str, dict[str, Stamp]]]:
    values: dict[str, Fields] = {}
    stamps: dict[str, dict[str, Stamp]] = {}
    beside: dict[tuple[str, str], str | None] = {}
    from_single: set[tuple[str, str]] = set()
    for event, scope, field, value, beside_start, *stamp in db.rows(
        f"""SELECT item_id, scope, field, value, beside_start, evidence_at, message_id, change_id
        FROM claims WHERE item_id IN {json_list()} AND active ORDER BY evidence_at, message_id, id""",
        [to_json(list(members))],
    ):
        if members[event]:
            scope = members[event]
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
        values.setdefault(scope, {})[field] = from_json(value)
        stamps.setdefault(scope, {})[field] = Stamp(*stamp)
        if field in ("start", "end"):
            beside[scope, field] = beside_start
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
    series: Plan, overrides: dict[str, Fields], stamps: dict[str, dict[str, Stamp]], moved: set[str]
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
