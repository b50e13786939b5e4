"""How an unsettled plan ends with no word on it: as an event, or by lying untouched."""

from contextlib import suppress

from memcal_tui.archive import messages
from memcal_tui.clock import DAY
from memcal_tui.home import Home
from memcal_tui.language import errands
from memcal_tui.memory import events, loose_ends
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.evidence.citations import Citation, cited_for, items_citing, quotes_for
from memcal_tui.memory.items.claims import UNCARRIED, Claim
from memcal_tui.memory.items.commit import commit
from memcal_tui.memory.items.item_drafts import AlreadyRejected, Draft
from memcal_tui.memory.loose_ends import UNSETTLED_DAYS, LooseEnd
from memcal_tui.memory.loose_ends.loose_end_kind import LOOSE_ENDS
from memcal_tui.plans.model import SERIES


def close_those_planned(home: Home) -> None:
    """An event has since been made of its messages, under a title that shares a word with it."""
    db = home.db
    with db.writing():
        for end in _open(home):
            topic = errands.topic_of(end.plan.title)
            for event in events.by_ids(db, items_citing(db, cited_for(db, end.id))):
                if event.id > end.id and topic & errands.topic_of(event.plan.title):
                    became(home, end, event.id)
                    break


def became(home: Home, end: LooseEnd, event_id: int) -> None:
    """Dream closes it on the event's newest evidence, unless the owner has since said otherwise."""
    quotes = quotes_for(home.db, event_id)
    cited = messages.by_ids(home.db, quotes, chars=0)
    if not cited or (end.plan.kind, end.plan.status) != ("unsettled", "open"):
        return
    newest = max(cited, key=lambda message: (message.said_at, message.id))
    values = {"status": "done", "event": f"E{event_id}"}
    claims = [
        Claim(SERIES, field, value, newest.said_at, newest.id) for field, value in values.items()
    ]
    with suppress(AlreadyRejected):
        _close(home, end, claims, [Citation(newest.id, quotes[newest.id])], "it became an event")


def drop_untouched(home: Home) -> list[int]:
    """Returns the ids of those dropped. Each is a change that the owner can undo."""
    db, now, dropped = home.db, home.clock.now(), []
    with db.writing():
        for end in _open(home):
            (last,) = change_history.of_item(db, end.id, 1)
            if now - last.at >= UNSETTLED_DAYS * DAY:
                claim = Claim(SERIES, "status", "dropped", now, UNCARRIED)
                _close(home, end, [claim], [], f"unsettled and untouched for {UNSETTLED_DAYS} days")
                dropped.append(end.id)
    return dropped


def _open(home: Home) -> list[LooseEnd]:
    found = loose_ends.still_open(home.db, home.clock.zone)
    return [end for end in found if end.plan.kind == "unsettled"]


def _close(
    home: Home, end: LooseEnd, claims: list[Claim], citations: list[Citation], reason: str
) -> None:
    draft = Draft(
        writer="dream",
        kind=LOOSE_ENDS,
        item=end,
        claims=claims,
        citations=citations,
        covers=[citation.message for citation in citations],
        reason=reason,
        clears=False,
    )
    commit(home, draft)
