"""Reads the change log."""

from collections.abc import Sequence
from typing import Any

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.memory import events
from memcal_tui.store.database import Database, from_json, json_list, to_json


class Difference(msgspec.Struct, frozen=True, array_like=True):
    scope: str
    field: str
    old: Any
    new: Any


class Quote(msgspec.Struct, frozen=True, array_like=True):
    message: int
    text: str
    hidden: bool
    """Its message is muted or purged: only the owner may see it."""


class Entry(msgspec.Struct, frozen=True, array_like=True):
    id: int
    at: float
    writer: str
    kind: str
    event: int | None
    target: int | None
    outcome: str
    state: str | None
    reason: str | None
    onward: bool
    """Its differences hold from their occurrence on."""
    covers: list[int]
    differences: list[Difference]
    evidence: list[Quote]

    @property
    def is_public(self) -> bool:
        """What a muted message only suggested is as hidden as the message."""
        stood = self.outcome == "applied" and self.state not in ("rejected", "undone")
        return stood or not any(quote.hidden for quote in self.evidence)


def select(db: Database, where: str, parameters: Sequence[object] = ()) -> list[Entry]:
    """The changes `c` that meet an SQL condition, which may end in ORDER BY and LIMIT."""
    rows = db.rows(
        f"""SELECT c.id, c.at, c.writer, c.kind, c.item_id, c.target_id, c.outcome, c.state,
            c.reason, c.onward, c.covers, c.differences,
            (SELECT json_group_array(json_array(q.message_id, q.quote, m.hidden > 0))
             FROM citations q CROSS JOIN messages m ON m.id = q.message_id WHERE q.change_id = c.id)
        FROM changes c WHERE {where}""",
        parameters,
    )
    unpacked = [(*row[:-3], *map(from_json, row[-3:])) for row in rows]
    return msgspec.convert(unpacked, list[Entry], strict=False)


def entry(db: Database, number: int) -> Entry:
    for found in select(db, "c.id = ?", [number]):
        return found
    raise Refusal(f"There is no change C{number}. List them with 'memcal log'.")


def of_event(db: Database, event: int, limit: int = -1) -> list[Entry]:
    """Oldest first, with the changes of events merged into it. Reviews are not history."""
    members = to_json(list(events.family(db, event)))
    where = f"c.item_id IN {json_list()} AND c.kind != 'review' ORDER BY c.id DESC LIMIT ?"
    return select(db, where, [members, limit])[::-1]


def awaiting_owner(db: Database, now: float) -> list[Entry]:
    """Proposals, and assistants' changes to a plan still to come. Oldest first."""
    return select(
        db,
        """c.state = 'open' AND (c.item_id IS NULL OR EXISTS (
            SELECT 1 FROM items e LEFT JOIN items kept ON kept.id = e.merged_into
            WHERE e.id = c.item_id AND (coalesce(e.lapses_at, kept.lapses_at) >= ? OR (
                c.outcome = 'proposed'
                AND coalesce(e.lapses_at, kept.lapses_at) >= iif(c.writer = 'calendar', c.at, 0)))))
        ORDER BY +c.id""",
        [now],
    )
