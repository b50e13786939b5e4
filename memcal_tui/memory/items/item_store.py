"""Reads the `items` table, which all kinds share. Plain SQL: this is on the turn path."""

from collections.abc import Collection, Sequence
from typing import Generic, Protocol, TypeVar

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json


class Titled(Protocol):
    """The struct in which a kind holds its fields. Every kind has a title."""

    @property
    def title(self) -> str: ...


PlanT = TypeVar("PlanT", bound=Titled)


class Stamp(msgspec.Struct, frozen=True, order=True, array_like=True):
    """The evidence behind a value. The greater stamp is the newer."""

    at: float
    message: int
    change: int


Stamps = dict[str, dict[str, Stamp]]
"""By scope, then field."""
_STAMPS = msgspec.json.Decoder(Stamps)


class Item(msgspec.Struct, Generic[PlanT], frozen=True):
    id: int
    version: int
    plan: PlanT
    stamps: Stamps
    reviewed_at: float | None
    lapses_at: float

    def has_lapsed(self, now: float) -> bool:
        return self.lapses_at < now


class ItemReader(Generic[PlanT]):
    """Reads the items of one kind, and no others."""

    def __init__(self, name: str, letter: str, plan_type: type[PlanT]) -> None:
        self.name, self.letter, self.plan_type = name, letter, plan_type
        self._decode = msgspec.json.Decoder(plan_type).decode

    def select(
        self, db: Database, where: str, parameters: Sequence[object] = ()
    ) -> list[Item[PlanT]]:
        """Those, not merged or withdrawn, that meet an SQL condition on `items`."""
        rows = db.rows(
            f"""SELECT id, version, plan, stamps, reviewed_at, lapses_at
            FROM (SELECT * FROM items WHERE kind = '{self.name}' AND plan IS NOT NULL) items
            WHERE {where}""",
            parameters,
        )
        return [
            Item(item_id, version, self._decode(plan), _STAMPS.decode(stamps), reviewed, lapses_at)
            for item_id, version, plan, stamps, reviewed, lapses_at in rows
        ]

    def by_ids(self, db: Database, item_ids: Collection[int]) -> list[Item[PlanT]]:
        return self.select(db, f"id IN {json_list()}", [to_json(list(item_ids))])

    def find(self, db: Database, item_id: int) -> Item[PlanT] | None:
        return next(iter(self.select(db, "id = ?", [surviving(db, item_id)[0]])), None)

    def load(self, db: Database, item_id: int) -> Item[PlanT]:
        if item := self.find(db, item_id):
            return item
        noun = self.name.replace("_", " ")
        raise Refusal(
            f"There is no {noun} {self.letter}{item_id}. "
            f"Use an id from the brief or from the list of {noun}s."
        )


def surviving(db: Database, item_id: int, key: str = "") -> tuple[int, str]:
    """Follows merges, so that every id that was ever given out still resolves."""
    merged = "SELECT merged_into, merged_key FROM items WHERE id = ? AND merged_into IS NOT NULL"
    while row := db.row(merged, [item_id]):
        item_id, key = row[0], key or row[1]
    return item_id, key


def family(db: Database, item_id: int) -> dict[int, str]:
    """The item and all merged into it, each with the occurrence that it became."""
    return families(db, [item_id])[item_id]


def families(db: Database, item_ids: Collection[int]) -> dict[int, dict[int, str]]:
    found = {item_id: {item_id: ""} for item_id in item_ids}
    heads = {item_id: item_id for item_id in item_ids}
    merged = """SELECT e.id, e.merged_into, e.merged_key FROM json_each(?) j
        CROSS JOIN items e ON e.merged_into = j.value"""
    # A query for each generation: a recursive one costs more, and most items have none.
    while heads:
        joined = db.rows(merged, [to_json(list(heads))])
        for member, into, key in joined:
            members = found[heads[into]]
            members[member] = members[into] or key
        heads = {member: heads[into] for member, into, _ in joined if member != heads[into]}
    return found


def kind_name(db: Database, item_id: int) -> str | None:
    name: str | None = db.value("SELECT kind FROM items WHERE id = ?", [item_id])
    return name


def with_uid(db: Database, uid: str) -> int | None:
    """The item that a calendar entry became, even if it was merged or withdrawn since."""
    item_id: int | None = db.value("SELECT id FROM items WHERE uid = ?", [uid])
    return item_id


def current_ids(db: Database, now: float) -> list[int]:
    return db.column(f"SELECT id FROM items WHERE {lapse.current('items', '?')}", [now])
