"""Sorts what is unreviewed into leads, likely new plans and chatter."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from typing import TYPE_CHECKING

from memcal_tui.api.views.suggestions.suggestion import Suggestion
from memcal_tui.archive import messages
from memcal_tui.flags import backlog, leads
from memcal_tui.flags.leads import Lead
from memcal_tui.home import Home
from memcal_tui.store.database import Database

if TYPE_CHECKING:
    from memcal_tui.memory.events import Event

MOST_NOTICES = 30
_MOST_KEPT = 300


class _Suggestions(dict[Hashable, Suggestion | None]):
    """Kept, since a screen asks again after every key."""

    def reading(self, key: Hashable, read: Callable[[], Suggestion | None]) -> Suggestion | None:
        try:
            return self[key]
        except KeyError:
            if len(self) >= _MOST_KEPT:
                self.clear()
            return self.setdefault(key, read())


def by_likeliest_item(db: Database) -> dict[int, list[Lead]]:
    """Each lead under one item, the best first. Once settled there, it passes to the next."""
    best: dict[int, Lead] = {}
    for lead in leads.open_leads(db):
        best.setdefault(lead.message_id, lead)
    by_item = defaultdict(list)
    for lead in best.values():
        by_item[lead.item_id].append(lead)
    return dict(by_item)


def notices(db: Database, limit: int = MOST_NOTICES) -> list[int]:
    """The messages most likely to hold a new plan."""
    return leads.open_notices(db, limit)


def to_decide(db: Database) -> set[int]:
    """The messages that no skip covers."""
    return {*(lead.message_id for lead in leads.open_leads(db)), *notices(db, -1)}


def chatter(
    home: Home, thread_ids: Collection[int] | None, newest: int, *, bulk: bool = False
) -> list[int]:
    """The rest of the backlog up to message `newest`: of these threads, or with None, of all."""
    db = home.db
    if thread_ids is None:
        waiting = backlog.newest(db)
    else:
        waiting = [n for thread_id in thread_ids for n in backlog.in_thread(db, thread_id)]
    kept = to_decide(db)
    found = [
        message_id for message_id in waiting if message_id <= newest and message_id not in kept
    ]
    return [m.id for m in messages.by_ids(db, found, chars=0) if m.bulk] if bulk else found


def change_in(
    home: Home, event: "Event", lead_ids: Collection[int], unrelated: Collection[int] | None
) -> Suggestion | None:
    """Their neighbours are read too, except the `unrelated`. With None, no neighbour is."""
    from memcal_tui.api.views.suggestions import read_change, talk

    near = set() if unrelated is None else talk.neighbours(home.db, lead_ids).difference(unrelated)
    key = event.id, event.version, frozenset(lead_ids), frozenset(near), home.clock.today()
    return home.kept(_Suggestions).reading(
        key, lambda: read_change.suggested_change(home, event, lead_ids, near)
    )


def plan_in(home: Home, message_ids: Collection[int]) -> Suggestion | None:
    from memcal_tui.api.views.suggestions import read_plan, talk

    near = talk.neighbours(home.db, message_ids)
    key = frozenset(message_ids), frozenset(near), home.clock.today()
    return home.kept(_Suggestions).reading(
        key, lambda: read_plan.suggested_plan(home, message_ids, near)
    )
