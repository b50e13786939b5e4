"""Reads the change log."""

from collections.abc import Sequence
from typing import Any

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.memory import kinds
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.claims import KIND_OF_CHANGE
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, from_json, json_list, to_json
from memcal_tui.store.visibility import visible

WRITES = ("add", "correct")
"""The kinds of change that set an item's fields."""
_CLOSING_SHOWN = 14 * DAY
"""How long a change to a closed loose end is offered to the owner."""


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


class LogEntry(msgspec.Struct, frozen=True, array_like=True):
    id: int
    at: float
    writer: str
    kind: str
    item_id: int | None
    item_kind: str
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
    def public_item_id(self) -> str | None:
        return kinds.named(self.item_kind).public_id(self.item_id) if self.item_id else None

    @property
    def is_public(self) -> bool:
        """What a muted message only suggested is as hidden as the message."""
        stood = self.outcome == "applied" and self.state not in ("rejected", "undone")
        return stood or not any(quote.hidden for quote in self.evidence)


def select(db: Database, where: str, parameters: Sequence[object] = ()) -> list[LogEntry]:
    """The changes `c` that meet an SQL condition, which may end in ORDER BY and LIMIT."""
    rows = db.rows(
        f"""SELECT c.id, c.at, c.writer, c.kind, c.item_id, {KIND_OF_CHANGE},
            c.target_id, c.outcome, c.state, c.reason, c.onward, c.covers, c.differences,
            (SELECT json_group_array(json_array(q.message_id, q.quote, NOT {visible()}))
             FROM citations q CROSS JOIN messages m ON m.id = q.message_id WHERE q.change_id = c.id)
        FROM changes c WHERE {where}""",
        parameters,
    )
    unpacked = [(*row[:-3], *map(from_json, row[-3:])) for row in rows]
    return msgspec.convert(unpacked, list[LogEntry], strict=False)


def entry(db: Database, change_id: int) -> LogEntry:
    for found in select(db, "c.id = ?", [change_id]):
        return found
    raise Refusal(f"There is no change C{change_id}. List them with 'memcal log'.")


def listed(
    db: Database,
    limit: int,
    *,
    change_ids: Sequence[int] | None = None,
    item_ids: Sequence[int] | None = None,
    writer: str | None = None,
    reviews: bool = False,
) -> list[LogEntry]:
    """Newest first. Without `reviews`, only those that changed or proposed something."""
    conditions = ["1" if reviews else "c.kind != 'review' AND c.outcome != 'unchanged'"]
    parameters: list[object] = []
    for column, allowed in (
        ("id", change_ids),
        ("item_id", item_ids),
        ("writer", writer and [writer]),
    ):
        if allowed is not None:
            conditions.append(f"c.{column} IN {json_list()}")
            parameters.append(to_json(allowed))
    where = f"{' AND '.join(conditions)} ORDER BY c.id DESC LIMIT ?"
    return select(db, where, [*parameters, limit])


def snapshot_subjects(db: Database, change_id: int) -> list[str]:
    return db.column("SELECT subject FROM snapshots WHERE change_id = ?", [change_id])


def of_item(db: Database, item_id: int, limit: int = -1) -> list[LogEntry]:
    """Oldest first, with the changes of items merged into it. Reviews are not history."""
    members = to_json(list(item_store.family(db, item_id)))
    where = f"c.item_id IN {json_list()} AND c.kind != 'review' ORDER BY c.id DESC LIMIT ?"
    return select(db, where, [members, limit])[::-1]


def awaiting_owner(db: Database, now: float) -> list[LogEntry]:
    """Proposals, and assistants' changes to a plan still to come. Oldest first."""
    return select(
        db,
        f"""c.state = 'open' AND (c.item_id IS NULL OR EXISTS (
            SELECT 1 FROM items own CROSS JOIN items e ON e.id = coalesce(own.merged_into, own.id)
            WHERE own.id = c.item_id AND ({lapse.current("e", "?1")}
                OR (e.kind != 'event' AND e.plan IS NOT NULL AND c.at > ?1 - {_CLOSING_SHOWN})
                OR (c.outcome = 'proposed'
                AND {lapse.current("e", "iif(c.writer = 'calendar', c.at, 0)")}))))
        ORDER BY +c.id""",
        [now],
    )
