"""Says when a change to an item could pass unseen."""

from collections.abc import Sequence
from typing import Any

import msgspec

from memcal_tui.archive import messages
from memcal_tui.archive.coverage import UNWATCHED, Coverage
from memcal_tui.archive.people import identity, names_of
from memcal_tui.archive.privacy import sender_rules
from memcal_tui.clock import DAY, Clock
from memcal_tui.flags import watched_threads
from memcal_tui.flags.unwatched import Origin
from memcal_tui.memory.events.event_kind import EVENTS
from memcal_tui.memory.items.item_kind import ItemKind
from memcal_tui.memory.items.item_store import Item
from memcal_tui.memory.outside_text import bare
from memcal_tui.plans import wording
from memcal_tui.store.database import Database
from memcal_tui.text import counted

_NOT_BROUGHT: dict[Origin, str] = {
    "import": "it came from a one-off import, not from the live source {}",
    "earlier setup": "{} has not brought it since it was set up again",
}


class Footing(msgspec.Struct, frozen=True):
    """What an item rests on."""

    sources: tuple[str, ...]
    muted: str | None
    """`thread` or `host`."""
    file_written_at: float | None
    """Of the watched files that bring its threads, when the oldest was last written."""
    file_gone: bool
    unwatched: tuple[tuple[str, Origin], ...]
    """Each source that has not brought one of its threads, and where that came from instead."""


def footing(db: Database, item: Item[Any], kind: ItemKind[Any] = EVENTS) -> Footing:
    threads, muted = watched_threads.under(db, item.id), None
    first_cited = [thread.since_message_id for thread in threads]
    if any(thread.hidden for thread in threads):
        muted = "thread"
    elif messages.any_sender_muted(db, first_cited) or _any_muted(db, kind.people(item.plan)):
        muted = "host"
    return Footing(
        tuple(sorted({thread.source for thread in threads})),
        muted,
        min((thread.file_written_at for thread in threads if thread.file_written_at), default=None),
        any(thread.file_gone_at for thread in threads),
        tuple({thread.source: thread.origin for thread in threads if thread.origin}.items()),
    )


def blind_spots(rests_on: Footing, sources: dict[str, Coverage]) -> list[str]:
    """Each completes the words "not watched"."""
    spots = [
        f"{bare(name, 30)} {UNWATCHED[sources[name].state]}"
        for name in rests_on.sources
        if name in sources and not sources[name].watched
    ]
    spots += [
        _NOT_BROUGHT[origin].format(bare(name, 30))
        for name, origin in rests_on.unwatched
        if name in sources and sources[name].watched
    ]
    if rests_on.muted:
        spots.append(
            "its thread is muted" if rests_on.muted == "thread" else "its host or a guest is muted"
        )
    if rests_on.file_gone:
        spots.append("its file is gone from the watched folder")
    return spots


def link_lag(rests_on: Footing, sources: dict[str, Coverage]) -> str | None:
    """A link can be checked this minute and still be a day behind its calendar."""
    known = (sources[name] for name in rests_on.sources if name in sources)
    if {source.kind for source in known if source.watched} != {"ics"}:
        return None
    return "only through a published link, so the provider may lag by hours"


def file_age(rests_on: Footing, clock: Clock) -> str | None:
    """Said for each item, since any fresh file makes its folder as a whole look fresh."""
    if rests_on.file_written_at is None or clock.now() - rests_on.file_written_at < DAY:
        return None
    day = wording.day(clock.local(rests_on.file_written_at), clock.today().year)
    days = counted(int((clock.now() - rests_on.file_written_at) // DAY), "day")
    return f"last written {day}, {days} ago"


def _any_muted(db: Database, people: Sequence[str]) -> bool:
    if not people or not (ruled := set(sender_rules.in_force(db))):
        return False
    names = names_of(db, ruled)
    return not ruled.union(map(identity, names)).isdisjoint(map(identity, people))
