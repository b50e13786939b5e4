"""Reads events. Plain SQL: this is on the turn path."""

from collections.abc import Sequence

import msgspec

from memcal_tui import ids
from memcal_tui.errors import Refusal
from memcal_tui.plans.model import Plan
from memcal_tui.store.database import Database


class Stamp(msgspec.Struct, frozen=True, order=True, array_like=True):
    """The evidence behind a value. The greater stamp is the newer."""

    at: float
    message: int
    change: int


class Event(msgspec.Struct, frozen=True):
    id: int
    version: int
    plan: Plan
    stamps: dict[str, dict[str, Stamp]]
    """Scope, then field."""
    reviewed_at: float | None
    lapses_at: float


_PLAN = msgspec.json.Decoder(Plan)
_STAMPS = msgspec.json.Decoder(dict[str, dict[str, Stamp]])


def select(db: Database, where: str, parameters: Sequence[object] = ()) -> list[Event]:
    """The events, not merged or withdrawn, that meet an SQL condition."""
    rows = db.rows(
        f"""SELECT id, version, plan, stamps, reviewed_at, lapses_at FROM items
        WHERE plan IS NOT NULL AND {where}""",
        parameters,
    )
    return [
        Event(number, version, _PLAN.decode(plan), _STAMPS.decode(stamps), reviewed_at, lapses_at)
        for number, version, plan, stamps, reviewed_at, lapses_at in rows
    ]


def surviving(db: Database, number: int, key: str = "") -> tuple[int, str]:
    """Follows merges, so that every id that was ever given out still resolves."""
    merged = "SELECT merged_into, merged_key FROM items WHERE id = ? AND merged_into IS NOT NULL"
    while row := db.row(merged, [number]):
        number, key = row[0], key or row[1]
    return number, key


def find(db: Database, number: int) -> Event | None:
    return next(iter(select(db, "id = ?", [surviving(db, number)[0]])), None)


def load(db: Database, number: int) -> Event:
    if event := find(db, number):
        return event
    raise Refusal(f"There is no event E{number}. List the current ones with 'events'.")


def resolve(db: Database, public: str) -> tuple[Event, str]:
    """The event that a public id names, and the occurrence's key or an empty string."""
    number, key = surviving(db, *ids.event_and_key(public))
    return load(db, number), key


def family(db: Database, number: int) -> dict[int, str]:
    """The event and all merged into it, each with the occurrence that it became."""
    return dict(
        db.rows(
            """WITH RECURSIVE family(id, key) AS (SELECT ?, '' UNION
                SELECT e.id, iif(f.key = '', e.merged_key, f.key)
                FROM family f CROSS JOIN items e ON e.merged_into = f.id)
            SELECT id, key FROM family""",
            [number],
        )
    )
