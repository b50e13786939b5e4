"""Merges two events on a model's word. A merge can overwrite values, so it has its own guards."""

from collections.abc import Sequence

from memcal_tui.archive import messages
from memcal_tui.dream.review import plan_similarity
from memcal_tui.errors import Refusal
from memcal_tui.flags import flagged, links
from memcal_tui.gate.cues import Cue
from memcal_tui.gate.text_features import read
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events import Event, merging
from memcal_tui.memory.items.item_drafts import Result
from memcal_tui.plans.model import SERIES
from memcal_tui.plans.recurrence import is_series
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import own_words


def join(home: Home, first: int, second: int, cited: Sequence[int] | None = None) -> Result:
    """`cited` are the messages said to show it; the closing pass has none. Raises Refusal."""
    db = home.db
    kept, other = sorted((events.load(db, first), events.load(db, second)), key=lambda e: e.id)
    if kept.id == other.id:
        return Result("unchanged", kept.id, None)
    if cited is None:
        allowed = may_be_one(home, kept, other)
        cited = [event.stamps[SERIES]["start"].message for event in (kept, other)]
    else:
        allowed = _is_supported(home, kept, other, cited)
    if not allowed:
        raise Refusal(f"Too little shows that E{kept.id} and E{other.id} are one plan.")
    reason = f"same event ({', '.join(dict.fromkeys(f'M{message}' for message in cited))})"
    try:
        return Result("applied", kept.id, merging.merge(home, "dream", kept.id, other.id, reason))
    except Refusal as refusal:
        return Result("unchanged", kept.id, None, str(refusal))


def may_be_one(home: Home, first: Event, second: Event) -> bool:
    """One plan told twice, or told again as moved, as far as rules can see."""
    db = home.db
    told_twice = plan_similarity.agree(first.plan, second.plan, home.clock.zone)
    if not (told_twice or _was_moved(home, first, second)):
        return False
    # One message that gives both is listing two plans, and so is a calendar that holds both.
    starts = {event.stamps[SERIES]["start"].message for event in (first, second)}
    return len(starts) > 1 and not (_has_entry(db, first) and _has_entry(db, second))


def _was_moved(home: Home, first: Event, second: Event) -> bool:
    older, newer = sorted((first, second), key=lambda event: event.stamps[SERIES]["start"])
    if not plan_similarity.named_alike(older.plan.title, newer.plan.title):
        return False
    if any(is_series(plan) or plan_similarity.is_off(plan) for plan in (older.plan, newer.plan)):
        return False
    if not plan_similarity.alike(older.plan, newer.plan, home.clock.now(), home.clock.zone):
        return False
    change = change_history.entry(home.db, newer.stamps[SERIES]["start"].change)
    cited = messages.by_ids(home.db, (quote.message for quote in change.evidence))
    texts = [message.text for message in cited if message.role in (None, "user")]
    return any(read(own_words(text)).cues & Cue.CHANGE for text in texts)


def _is_supported(home: Home, first: Event, second: Event, cited: Sequence[int]) -> bool:
    """Events that differ need the word of the owner, a calendar, or a thread behind them both."""
    if not plan_similarity.alike(first.plan, second.plan, home.clock.now(), home.clock.zone):
        return False
    db, both = home.db, {first.id, second.id}
    for message in messages.by_ids(db, cited, hidden_too=True, chars=0):
        trusted = message.from_me or message.kind == "calendar"
        linked = both & links.linked_items(db, [message.thread_id])
        concerned = linked or both & flagged.items_flagged_by(db, [message.id])
        if (trusted and concerned) or linked == both:
            return True
        if (trusted or concerned) and may_be_one(home, first, second):
            return True
    return False


def _has_entry(db: Database, event: Event) -> bool:
    copied = f"SELECT 1 FROM items WHERE id IN {json_list()} AND +uid IS NOT NULL"
    return bool(db.value(copied, [to_json(list(events.family(db, event.id)))]))
