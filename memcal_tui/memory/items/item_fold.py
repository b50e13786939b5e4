"""Stores an item as the fold of its active claims, with its links, flags and title words."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec

from memcal_tui.flags import definition, links
from memcal_tui.language.words import title_terms
from memcal_tui.memory import kinds
from memcal_tui.memory.changes.change import Change, store_snapshots
from memcal_tui.memory.items import claims, item_store
from memcal_tui.memory.items.claims import StoredClaim
from memcal_tui.store.database import Database, json_list, to_json

_ROWS_ABOUT_ITEMS = (
    ("claims", "1"),
    ("citations", "1"),
    # An open calendar proposal keeps its event from lapsing.
    ("changes", "writer = 'calendar'"),
)


class _ItemState(msgspec.Struct, frozen=True):
    id: int
    kind: str
    plan: str | None
    lapses_at: float | None
    version: int
    merged_into: int | None


def follow(db: Database, changes: Sequence[Change]) -> set[int]:
    """Rebuild and snapshot each item that the changes bear on. Returns those that are new."""
    borne_on = [(change, _borne_on(change)) for change in changes]
    if not (item_ids := {item_id for _, own in borne_on for item_id in own}):
        return set()
    snapshots, new = rebuild(db, changes[-1].now, item_ids)
    store_snapshots(
        db, [(change.id, *snapshots[item_id]) for change, own in borne_on for item_id in own]
    )
    return new


def _borne_on(change: Change) -> set[int]:
    db, item_ids = change.db, set(change.touched["items"])
    for table, concerning in _ROWS_ABOUT_ITEMS:
        if row_ids := change.touched.get(table):
            of_rows = f"SELECT item_id FROM {table} WHERE id IN {json_list()} AND {concerning}"
            item_ids.update(db.column(of_rows, [to_json(list(row_ids))]))
    merges = [cell for cell in change.cells["items"] if cell.column == "merged_into"]
    item_ids.update(cell.old for cell in merges)
    survivors = {item_store.surviving(db, item_id)[0] for item_id in item_ids if item_id}
    return survivors.union(cell.row_id for cell in merges)


def rebuild(
    db: Database, now: float, item_ids: Collection[int]
) -> tuple[dict[int, tuple[str, str | None]], set[int]]:
    """Returns each item's public id with its snapshot, which is None if it is gone.

    It also returns the new items, whose flags the caller must refresh: the messages that would
    flag them are mostly about to be reviewed.
    """
    listed = to_json(list(item_ids))
    select = f"""SELECT id, kind, plan, lapses_at, version, merged_into FROM items
        WHERE id IN {json_list()} ORDER BY id"""
    items = [_ItemState(*row) for row in db.rows(select, [listed])]
    families = item_store.families(db, [item.id for item in items if not item.merged_into])
    heads = {member: head for head, members in families.items() for member in members}
    claims_of: dict[int, list[StoredClaim]] = defaultdict(list)
    for held in claims.active(db, heads):
        claims_of[heads[held.item_id]].append(held)

    snapshots, updates, words = {}, [], []
    outdated, came_or_went, gone = set(), [], set()
    for item in items:
        kind = kinds.named(item.kind)
        plan, stamps = kind.fold(claims_of[item.id], families.get(item.id, {}))
        stored = to_json(plan) if plan else None
        starts_at, lapses_at = kind.span(db, item.id, plan) if plan else (None, None)
        version = item.version + (stored != item.plan)
        updates.append((stored, to_json(stamps), version, starts_at, lapses_at, item.id))
        state = to_json({"version": version, "plan": plan, "evidence": stamps}) if plan else None
        snapshots[item.id] = kind.public_id(item.id), state
        if plan:
            words += [(word, lapses_at, item.id) for word in title_terms(plan.title)]
        else:
            gone.add(item.id)
        # Messages are all older than now, so a lapse that moves within the future alters no flag.
        if lapses_at != item.lapses_at and min(lapses_at or 0, item.lapses_at or 0) < now:
            outdated.add(item.id)
        if version > 1 and (stored is None) != (item.plan is None):
            came_or_went.append(item.id)
    db.run_many(
        """UPDATE items SET plan = ?, stamps = ?, version = ?, starts_at = ?, lapses_at = ?,
        touched = (SELECT max(touched) + 1 FROM items) WHERE id = ?""",
        updates,
    )
    db.run(f"DELETE FROM title_words WHERE item_id IN {json_list()}", [listed])
    db.insert_rows("INSERT INTO title_words (word, lapses_at, item_id)", "(?, ?, ?)", words)
    standing = {member: head for member, head in heads.items() if head not in gone}
    outdated |= links.relink(db, item_ids, standing)

    new = {item.id for item in items if not item.version}
    for item_id in sorted(outdated - new):
        definition.refresh_item(db, now, item_id)
    for item_id in came_or_went:
        covered = "SELECT value FROM changes c, json_each(c.covers) WHERE c.item_id = ?"
        definition.refresh(db, now, set(db.column(covered, [item_id])))
    return snapshots, new
