"""An event is a fold of its active claims: for each field, the newest evidence holds."""

from typing import Any

from memcal_tui.clock import DAY
from memcal_tui.ledger import flags, links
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
from memcal_tui.plans.recurrence import extent
from memcal_tui.store.database import Database, each, from_json, to_json
from memcal_tui.text import words

LAPSE_SECONDS = 2 * DAY
INHERIT = {"inherit": True}
"""Claimed for an occurrence's field that follows the series again."""


def rebuild(db: Database, now: float, number: int) -> str | None:
    """Store the event as its claims now stand. Returns its snapshot, or None if it is gone."""
    old_plan, old_lapse, version, merged = db.rows(
        "SELECT plan, lapses_at, version, merged_into FROM events WHERE id = ?", [number]
    )[0]
    members = {} if merged else events.family(db, number)
    plan, stamps = _folded(db, members)
    stored = to_json(plan) if plan else None
    starts_at, ends_at = extent(plan) if plan else (None, None)
    lapses_at = None if ends_at is None else ends_at + LAPSE_SECONDS
    version += stored != old_plan
    db.run(
        """UPDATE events SET plan = ?, stamps = ?, version = ?, starts_at = ?, lapses_at = ?,
        touched = (SELECT max(touched) + 1 FROM events) WHERE id = ?""",
        [stored, to_json(stamps), version, starts_at, lapses_at, number],
    )
    db.run("DELETE FROM title_words WHERE event_id = ?", [number])
    db.run_many(
        "INSERT INTO title_words (word, lapses_at, event_id) VALUES (?, ?, ?)",
        [(word, lapses_at, number) for word in set(words(plan.title if plan else ""))],
    )
    relinked = links.relink(db, number, list(members) if plan else [])
    if relinked or ((old_lapse or 0) >= now) != ((lapses_at or 0) >= now):
        flags.refresh_event(db, now, number)
    return to_json({"version": version, "plan": plan, "evidence": stamps}) if plan else None


def _folded(
    db: Database, members: dict[int, str]
) -> tuple[Plan | None, dict[str, dict[str, Stamp]]]:
    values: dict[str, Fields] = {}
    stamps: dict[str, dict[str, Stamp]] = {}
    end_went_with: dict[str, str | None] = {}
    from_single: set[tuple[str, str]] = set()
    for event, scope, field, value, beside_start, *stamp in db.rows(
        f"""SELECT event_id, scope, field, value, beside_start, evidence_at, message_id, change_id
        FROM claims WHERE event_id IN {each()} AND active ORDER BY evidence_at, message_id, id""",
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
        if field == "end":
            end_went_with[scope] = beside_start
    for scope, fields in values.items():
        values[scope] = fields = {name: value for name, value in fields.items() if value != INHERIT}
        if fields.get("end") and "start" in fields:
            fields["end"] = _end(fields, end_went_with[scope])
    series = values.pop(SERIES, {})
    if not {"title", "start", "zone"} <= series.keys():
        return None, {}
    overrides = {
        key: dict(sorted(fields.items())) for key, fields in sorted(values.items()) if fields
    }
    return Plan(**series, overrides=overrides), stamps


def _end(fields: dict[str, Any], went_with: str | None) -> str | None:
    """A plan keeps its length when its start moves."""
    start, end = fields["start"], fields["end"]
    if went_with and went_with != start:
        end = shifted_end(went_with, end, start)
    return end if end and is_all_day(end) == is_all_day(start) and end >= start else None
