"""A claim is one value for one field of an item, dated by the message that gives it."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from memcal_tui.store.database import Database, Row, from_json, json_list, to_json

UNCARRIED = 0
"""The message of an owner's claim that no cited message carries."""
_OLDEST_FIRST = "ORDER BY evidence_at, message_id, id"
_KIND = "item_kind"
KIND_OF_CHANGE = f"""coalesce((SELECT kind FROM items WHERE id = c.item_id),
    (SELECT value ->> '$' FROM claims WHERE change_id = c.id AND field = '{_KIND}'), 'event')"""
"""SQL for the kind of item that change `c` is about. Format 1 proposed only events."""


class Claim(msgspec.Struct, frozen=True, gc=False):
    scope: str
    """`SERIES` for the whole item, or the key of one occurrence."""
    field: str
    value: Any
    evidence_at: float
    message: int
    beside_start: str | None = None
    firm: bool = True


class StoredClaim(msgspec.Struct, frozen=True, gc=False):
    item_id: int
    """0 in a proposal for a new item."""
    change_id: int
    reaffirms: bool
    claim: Claim


def of_kind(name: str) -> Claim:
    """A proposal for a new item has no row in `items`, so it claims its kind."""
    return Claim("", _KIND, name, 0, UNCARRIED)


def row(change_id: int, item_id: int | None, claim: Claim, active: bool, reaffirms: bool) -> Row:
    said = claim.scope, claim.field, to_json(claim.value), claim.evidence_at, claim.message
    return change_id, item_id, *said, claim.beside_start or "", int(reaffirms), int(active)


def store(db: Database, rows: Sequence[Row]) -> None:
    db.insert_rows(
        """INSERT INTO claims (change_id, item_id, scope, field, value, evidence_at, message_id,
        beside_start, reaffirms, active)""",
        "(?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?)",
        rows,
    )


def active(db: Database, item_ids: Collection[int]) -> list[StoredClaim]:
    """Oldest evidence first."""
    where = f"item_id IN {json_list()} AND active {_OLDEST_FIRST}"
    return _select(db, where, to_json(list(item_ids)))


def of_field(db: Database, item_ids: Collection[int], scope: str, field: str) -> list[StoredClaim]:
    """The active claims of one field, oldest evidence first."""
    where = f"item_id IN {json_list()} AND scope = ? AND field = ? AND active {_OLDEST_FIRST}"
    return _select(db, where, to_json(list(item_ids)), scope, field)


def of_change(db: Database, change_id: int) -> list[StoredClaim]:
    return _select(db, f"change_id = ? AND field != '{_KIND}' ORDER BY id", change_id)


def _select(db: Database, where: str, *parameters: object) -> list[StoredClaim]:
    rows = db.rows(
        f"""SELECT coalesce(item_id, 0), change_id, reaffirms, scope, field, value, evidence_at,
        message_id, beside_start FROM claims WHERE {where}""",
        parameters,
    )
    values = from_json(f"[{','.join([stored[5] for stored in rows])}]")
    return [
        StoredClaim(item_id, change_id, reaffirms, Claim(scope, field, value, at, message, beside))
        for (item_id, change_id, reaffirms, scope, field, _, at, message, beside), value in zip(
            rows, values, strict=True
        )
    ]
