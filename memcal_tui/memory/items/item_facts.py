"""What the gate reads of an item, whatever its kind."""

import msgspec

from memcal_tui.memory import kinds
from memcal_tui.plans.model import Plan
from memcal_tui.store import lapse
from memcal_tui.store.database import Database


class ItemFacts(msgspec.Struct, frozen=True):
    id: int
    lapses_at: float
    title: str
    people: list[str] = []
    place: str | None = None
    schedule: Plan | None = None
    """Read only for its start and recurrence."""


def current(db: Database, now: float, touched_after: int | None = None) -> list[ItemFacts]:
    if touched_after is None:
        return _select(db, lapse.current("items", "?"), [now])
    return _select(db, f"touched > ? AND {lapse.current('+items', '?')}", [touched_after, now])


def lapsed_between(db: Database, since: float, until: float) -> list[ItemFacts]:
    """Leaves out an item that was already past when it was made: it never stood in a brief."""
    first_change = "SELECT at FROM changes WHERE item_id = items.id ORDER BY id LIMIT 1"
    return _select(
        db,
        f"""{lapse.current("items", "?")} AND {lapse.lapsed("items", "?")}
        AND {lapse.current("items", f"({first_change})")}""",
        [since, until],
    )


def _select(db: Database, where: str, parameters: list[float]) -> list[ItemFacts]:
    return [
        ItemFacts(
            item.id,
            item.lapses_at,
            plan.title,
            kind.people(plan),
            kind.place(plan),
            kind.schedule(plan),
        )
        for kind in kinds.KINDS
        for item in kind.stored.select(db, where, parameters)
        for plan in [item.plan]
    ]
