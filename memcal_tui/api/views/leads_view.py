"""Sorts what is unreviewed into leads, likely new plans and chatter."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from datetime import date

from memcal_tui.api.views.suggestions.suggestion import Around, Suggestion
from memcal_tui.archive import messages
from memcal_tui.flags import backlog, leads, links, reviews
from memcal_tui.flags.leads import Lead
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import to_local
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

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


class _PlanDays(dict[int, tuple[int, tuple[float, float] | None]]):
    """By message on notice: its thread, and the span of time that it proposes."""


def by_likeliest_item(db: Database) -> dict[int, list[Lead]]:
    """Each lead under one item, the best first. Once settled there, it passes to the next."""
    best: dict[int, Lead] = {}
    for lead in leads.open_leads(db):
        best.setdefault(lead.message_id, lead)
    by_item = defaultdict(list)
    for lead in best.values():
        by_item[lead.item_id].append(lead)
    return dict(by_item)


def notices(home: Home) -> list[int]:
    """The messages likely to hold a new plan, the best first. It loads the grammar of times.

    One that names the day of a plan in its own thread is taken to speak of that plan. So is
    one that the owner has read for a plan, unless it plainly puts another forward.
    """
    found = _with_free_day(home, leads.open_notices(home.db, -1))
    read = reviews.read_for_an_item(home.db, found) if found else []
    passed = set(read).difference(_standing_alone(home, read))
    return [message_id for message_id in found if message_id not in passed]


def notices_by_date(home: Home) -> list[int]:
    found, days = notices(home), home.kept(_PlanDays)
    return sorted(found, key=lambda message_id: days[message_id][1] or ())


def plans_among(home: Home, lead_ids: Collection[int]) -> list[int]:
    """The leads that would be listed as new plans, once they are settled as leads."""
    return _standing_alone(home, _with_free_day(home, leads.likely_plans(home.db, lead_ids)))


def _standing_alone(home: Home, message_ids: list[int]) -> list[int]:
    if not message_ids:
        return []
    from memcal_tui.api.views.suggestions import read_plan, word_runs

    stored = messages.by_ids(home.db, message_ids, chars=word_runs.READ_CHARS)
    return [message.id for message in stored if read_plan.stands_alone(message)]


def mere_replies(home: Home, message_ids: list[int], start: str) -> list[int]:
    """Those that neither move a new plan at `start` nor put another forward."""
    from memcal_tui.api.views.suggestions import read_plan, word_runs

    stored = messages.by_ids(home.db, message_ids, chars=word_runs.READ_CHARS)
    return [m.id for m in stored if not read_plan.departs_from(m, start, home.clock.zone)]


def _with_free_day(home: Home, candidates: list[int]) -> list[int]:
    db, days, now = home.db, home.kept(_PlanDays), home.clock.now()
    if unread := [message_id for message_id in candidates if message_id not in days]:
        from memcal_tui.api.views.suggestions import read_plan, word_runs

        for message in messages.by_ids(db, unread, chars=word_runs.READ_CHARS):
            days[message.id] = message.thread_id, read_plan.proposed_span(message, home.clock.zone)
    coming = [
        (message_id, thread, span)
        for message_id in candidates
        for thread, span in [days.get(message_id, (0, None))]
        if span and span[1] > now
    ]
    taken = _days_of_plans(home, {thread for _, thread, _ in coming})
    return [
        n for n, thread, span in coming if (thread, home.clock.local(span[0]).date()) not in taken
    ]


def _days_of_plans(home: Home, thread_ids: set[int]) -> set[tuple[int, date]]:
    linked = links.in_threads(home.db, thread_ids)
    ids = to_json([link.item_id for link in linked])
    chosen = f"id IN {json_list()} AND {lapse.current('+items', '?')}"
    plans = {
        event.id: event.plan for event in events.select(home.db, chosen, [ids, home.clock.now()])
    }
    now, zone = home.clock.now(), home.clock.zone
    return {
        (
            link.thread_id,
            to_local(recurrence.nearest(plans[link.item_id], now, zone).start, zone).date(),
        )
        for link in linked
        # The owner may have dropped out of a plan for the very one that is put forward.
        if link.item_id in plans and plans[link.item_id].status != "declined"
    }


def to_decide(home: Home) -> set[int]:
    """The messages that no skip covers."""
    return {*(lead.message_id for lead in leads.open_leads(home.db)), *notices(home)}


def chatter(
    home: Home, thread_ids: Collection[int] | None, newest: int, *, bulk: bool = False
) -> list[int]:
    """The rest of the backlog up to message `newest`: of these threads, or with None, of all."""
    db = home.db
    if thread_ids is None:
        waiting = backlog.newest(db)
    else:
        waiting = [
            message_id
            for thread_id in thread_ids
            for message_id in backlog.in_thread(db, thread_id)
        ]
    kept = to_decide(home)
    found = [
        message_id for message_id in waiting if message_id <= newest and message_id not in kept
    ]
    return [m.id for m in messages.by_ids(db, found, chars=0) if m.bulk] if bulk else found


def change_in(
    home: Home, event: Event, lead_ids: Sequence[int], unrelated: Collection[int] | None
) -> Suggestion | None:
    """Read with the talk around them, unless `unrelated` is None. What it has counts for less."""
    from memcal_tui.api.views.suggestions import read_change

    around = talk_around(home, event, lead_ids, unrelated)
    key = event.id, event.version, around, home.clock.today()
    return home.kept(_Suggestions).reading(
        key, lambda: read_change.suggested_change(home, event, around)
    )


def talk_around(
    home: Home, event: Event, lead_ids: Sequence[int], unrelated: Collection[int] | None
) -> Around:
    """A message that the owner picked, or brought from another plan, is a sure lead."""
    from memcal_tui.api.views.suggestions import talk

    if unrelated is None:
        return Around(tuple((message_id, 1) for message_id in lead_ids))
    db = home.db
    every = leads.open_leads(db)
    scores = {lead.message_id: lead.score for lead in every if lead.item_id == event.id}
    shared = {lead.message_id for lead in every if lead.item_id != event.id}
    near = talk.neighbours(db, lead_ids) | talk.follow_ups(db, lead_ids, event.plan.title)
    return Around(
        tuple((message_id, scores.get(message_id, 1)) for message_id in lead_ids),
        frozenset(near),
        frozenset(near.intersection(unrelated).difference(scores) | (shared & {*lead_ids})),
        frozenset(links.cited_by_others(db, near.union(lead_ids), event.id)),
    )


def plan_in(home: Home, message_ids: Collection[int]) -> Suggestion | None:
    from memcal_tui.api.views.suggestions import read_plan, talk

    near = talk.neighbours(home.db, message_ids)
    key = frozenset(message_ids), frozenset(near), home.clock.today()
    return home.kept(_Suggestions).reading(
        key, lambda: read_plan.suggested_plan(home, message_ids, near)
    )
