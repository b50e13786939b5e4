"""Stores an item as the fold of its active claims, with its links, flags and title words."""

from memcal_tui.flags import definition, links
from memcal_tui.language.words import title_terms
from memcal_tui.memory import kinds
from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.items import claims, item_store
from memcal_tui.store.database import Database, to_json


def follow(change: Change) -> None:
    """Rebuild and snapshot each item that the change bears on."""
    db, item_ids = change.db, set(change.touched["items"])
    for table, concerning in (
        ("claims", "1"),
        ("citations", "1"),
        # An open calendar proposal keeps its event from lapsing.
        ("changes", "writer = 'calendar'"),
    ):
        of_row = f"SELECT item_id FROM {table} WHERE id = ? AND {concerning}"
        item_ids.update(db.value(of_row, [row_id]) for row_id in change.touched[table])
    merges = [cell for cell in change.cells["items"] if cell.column == "merged_into"]
    item_ids.update(cell.old for cell in merges)
    survivors = {item_store.surviving(db, item_id)[0] for item_id in item_ids if item_id}
    for item_id in sorted(survivors.union(cell.row_id for cell in merges)):
        change.snapshot(*rebuild(db, change.now, item_id))


def rebuild(db: Database, now: float, item_id: int) -> tuple[str, str | None]:
    """Returns the item's public id, and its snapshot or None if it is gone."""
    kind_name, old_plan, old_lapse, version, merged = db.rows(
        "SELECT kind, plan, lapses_at, version, merged_into FROM items WHERE id = ?", [item_id]
    )[0]
    kind = kinds.named(kind_name)
    members = {} if merged else item_store.family(db, item_id)
    plan, stamps = kind.fold(claims.active(db, members), members)
    stored = to_json(plan) if plan else None
    starts_at, lapses_at = kind.span(db, item_id, plan) if plan else (None, None)
    version += stored != old_plan
    db.run(
        """UPDATE items SET plan = ?, stamps = ?, version = ?, starts_at = ?, lapses_at = ?,
        touched = (SELECT max(touched) + 1 FROM items) WHERE id = ?""",
        [stored, to_json(stamps), version, starts_at, lapses_at, item_id],
    )
    db.run("DELETE FROM title_words WHERE item_id = ?", [item_id])
    db.run_many(
        "INSERT INTO title_words (word, lapses_at, item_id) VALUES (?, ?, ?)",
        [(word, lapses_at, item_id) for word in title_terms(plan.title if plan else "")],
    )
    relinked = links.relink(db, item_id, list(members) if plan else [])
    # Messages are all older than now, so a lapse that moves within the future alters no flag.
    if relinked or (lapses_at != old_lapse and min(lapses_at or 0, old_lapse or 0) < now):
        definition.refresh_item(db, now, item_id)
    if version > 1 and (stored is None) != (old_plan is None):
        covered = "SELECT value FROM changes c, json_each(c.covers) WHERE c.item_id = ?"
        definition.refresh(db, now, set(db.column(covered, [item_id])))
    snapshot = to_json({"version": version, "plan": plan, "evidence": stamps}) if plan else None
    return kind.public_id(item_id), snapshot
