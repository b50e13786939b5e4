"""Describes events to the checks of ties and naming, and finds their rivals."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.memory.evidence import naming, ties
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.evidence.naming import Described
from memcal_tui.plans.model import to_local
from memcal_tui.plans.recurrence import nearest
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

_MOST_RIVALS = 200
_PLANS_A_THREAD = 12


def described(event: Event, zone: ZoneInfo) -> Described:
    plan = event.plan
    return Described(
        id=event.id,
        public_id=f"E{event.id}",
        title=plan.title,
        zone=zone,
        day_at=lambda at: to_local(nearest(plan, at, zone).start, zone).date(),
        place=plan.location or "",
        people=plan.people,
    )


def as_evidence_for(home: Home, event: Event, cited: Sequence[Cited]) -> list[Cited]:
    """With strangers' messages doubted, and what is said of other events cut out."""
    item = described(event, home.clock.zone)
    return [
        naming.without_other_items(message, item, _rivals(home, event, message))
        for message in ties.doubt_strangers(home.db, item, cited)
    ]


def sharing_thread(
    db: Database, event: Event, cited: Sequence[Cited], zone: ZoneInfo
) -> list[Described]:
    """The other events that rest on the messages' threads."""
    others = events.select(
        db,
        f"""id IN (SELECT item_id FROM links WHERE thread_id IN {json_list()}) AND id != ?
        AND {lapse.current("items", "?")} LIMIT {_PLANS_A_THREAD}""",
        [to_json([message.thread for message in cited]), event.id, cited[-1].said_at],
    )
    return [described(other, zone) for other in others]


def _rivals(home: Home, event: Event, message: Cited) -> list[Described]:
    """The other events that share a word with the message, and that its writer would speak of."""
    terms = to_json(sorted(naming.title_terms(message.text)))
    others = events.select(
        home.db,
        f"""id IN (SELECT item_id FROM {json_list()} spoken CROSS JOIN title_words t
            ON t.word = spoken.value AND {lapse.current("t", "?")}) AND id != ?
        AND (? OR EXISTS (SELECT 1 FROM links WHERE thread_id = ? AND item_id = items.id))
        LIMIT {_MOST_RIVALS}""",
        [terms, home.clock.now(), event.id, message.is_turn, message.thread],
    )
    return [described(other, home.clock.zone) for other in others]
