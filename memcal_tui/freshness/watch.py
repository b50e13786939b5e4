"""Says when a change to an event could pass unseen."""

import msgspec

from memcal_tui.freshness.coverage import UNWATCHED, Coverage
from memcal_tui.ingest import hiding
from memcal_tui.ingest.people import identity
from memcal_tui.memory.events import Event
from memcal_tui.store.database import Database, each, to_json
from memcal_tui.text import inert


class Footing(msgspec.Struct, frozen=True):
    """What an event rests on."""

    sources: list[str]
    muted: str | None
    """`thread` or `host`."""
    entry_changed: bool
    """A calendar's proposal is still undecided."""


def footing(db: Database, event: Event) -> Footing:
    rows = db.rows(
        f"""SELECT s.name, {hiding.THREAD_HIDDEN}, m.hidden = {hiding.MUTED} FROM links l
        CROSS JOIN threads t ON t.id = l.thread_id CROSS JOIN sources s ON s.id = t.source_id
        CROSS JOIN messages m ON m.id = l.since_message WHERE l.event_id = ?""",
        [event.id],
    )
    muted = None
    if any(row[1] for row in rows):
        muted = "thread"
    elif any(row[2] for row in rows) or _has_muted_person(db, event):
        muted = "host"
    proposed = "SELECT 1 FROM changes WHERE state = 'open' AND event_id = ? AND writer = 'calendar'"
    changed = not muted and db.value(proposed, [event.id])
    return Footing(sorted({row[0] for row in rows}), muted, bool(changed))


def blind_spots(rests_on: Footing, sources: dict[str, Coverage]) -> list[str]:
    """Each completes the words "not watched"."""
    spots = [
        f"{inert(name, 30)} {UNWATCHED[sources[name].state]}"
        for name in rests_on.sources
        if name in sources and not sources[name].watched
    ]
    if rests_on.muted:
        spots.append(
            "its thread is muted" if rests_on.muted == "thread" else "its host or a guest is muted"
        )
    return spots


def _has_muted_person(db: Database, event: Event) -> bool:
    if not event.plan.people or not (ruled := set(hiding.sender_rules(db))):
        return False
    names = db.column(
        f"SELECT name FROM contacts WHERE address IN {each()}", [to_json(list(ruled))]
    )
    return not ruled.union(map(identity, names)).isdisjoint(map(identity, event.plan.people))
