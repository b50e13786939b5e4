"""Copies calendar entries and invitations into events: a step after ingest. One UID, one event."""

from contextlib import suppress

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.ingest.arrivals import UNCOPIED_ENTRIES
from memcal_tui.memory import calendar_news, events
from memcal_tui.memory.arrange import link_from
from memcal_tui.memory.calendar_news import Arrival, Earlier, Values
from memcal_tui.memory.commit import commit, draft_of, propose
from memcal_tui.memory.drafts import Claim, Draft, Result
from memcal_tui.memory.events import Event
from memcal_tui.memory.evidence import Citation
from memcal_tui.memory.fold import INHERIT
from memcal_tui.memory.log import changing
from memcal_tui.plans.model import SERIES
from memcal_tui.sources.records import Entry
from memcal_tui.store.database import Database

_A_TRANSACTION = 20
_QUOTE_CHARS = 300
_RULE = "the calendar entry changed"


def copy_entries(home: Home) -> None:
    db = home.db
    while True:
        with db.writing():
            rows = db.rows(
                f"""SELECT m.id, m.thread_id, m.kind != 'calendar', min(m.sent_at, m.arrived_at),
                    m.text, c.entry
                {UNCOPIED_ENTRIES} ORDER BY c.message_id LIMIT ?""",
                [_A_TRANSACTION],
            )
            for message, thread, by_mail, at, text, stored in rows:
                entry = msgspec.json.decode(stored, type=Entry)
                # An entry that cannot become an event stays in the backlog as a message.
                with suppress(Refusal, ValueError, OverflowError), db.writing():
                    _copy(home, Arrival(message, thread, by_mail, at, text[:_QUOTE_CHARS], entry))
                db.run(
                    "UPDATE calendar_entries SET copied = 1 WHERE message_id = ? AND uid = ?",
                    [message, entry.uid],
                )
        if not rows:
            return
        db.give_way()


def apply_proposals(home: Home) -> list[Result]:
    """Dream's step: carry out the exact proposals that the owner has not decided."""
    results = []
    for proposal in _open_proposals(home.db, None):
        try:
            with home.db.writing():
                draft = draft_of(home.db, proposal, "dream")
                draft.reason = "calendar proposal"
                if proposal in _open_proposals(home.db, draft.event.id if draft.event else None):
                    results.append(commit(home, draft))
        except Refusal:
            continue
    return results


def _copy(home: Home, arrival: Arrival) -> None:
    db, plan = home.db, arrival.entry.plan
    known = db.value("SELECT id FROM events WHERE uid = ?", [arrival.entry.uid])
    previous = calendar_news.previous_form(db, arrival) if known else None
    if known and (event := events.find(db, known)):
        _follow(home, arrival, previous, event, events.surviving(db, known)[1])
    elif previous is None or previous.entry.plan != plan:
        # So an event that the owner removed comes back only if its entry changes.
        values = calendar_news.all_values(plan)
        given = {place: value for place, value in values.items() if value or place[0]}
        commit(home, _draft(None, arrival, given))


def _follow(home: Home, arrival: Arrival, previous: Earlier | None, event: Event, key: str) -> None:
    """Flag the event and propose what is new. A copy that only agrees is covered at once.

    `key` is the occurrence that this entry became, if it was merged into a series.
    """
    db = home.db
    arrival.at = calendar_news.evidence_time(db, arrival)
    values = calendar_news.changed_values(arrival, previous, event.plan)
    only_its_text_changed = previous is not None and not values
    replaced = _replaced(db, event.id, arrival, previous) if values else []
    says = calendar_news.all_values(arrival.entry.plan)
    for claim in (claim for each in replaced for claim in each.claims):
        place = SERIES if key else claim.scope, claim.field
        values[place] = says.get(place, INHERIT)
    if key:
        values = {(key, field): value for (scope, field), value in values.items() if not scope}
    draft = _draft(event, arrival, values)
    draft.covers = sorted({arrival.message}.union(*(each.covers for each in replaced)))

    link = "SELECT 1 FROM links WHERE thread_id = ? AND event_id = ?"
    linked = db.value(link, [arrival.thread, event.id])
    news = any(draft.alters(claim) and not _is_behind(event, claim) for claim in draft.claims)
    if not (news or replaced or (linked and only_its_text_changed)):
        commit(home, draft)
        return
    if replaced or not linked:
        with changing(home, "calendar", "link", event_id=event.id, reason=_RULE) as change:
            link_from(change, event.id, arrival.message)
            for each in replaced:
                change.set("changes", each.proposal or 0, "state", "outdated")
    if news:
        draft.reason = _RULE
        propose(home, draft)


def _replaced(db: Database, event: int, arrival: Arrival, previous: Earlier | None) -> list[Draft]:
    """The open proposals that came from the form which this entry replaces."""
    if previous is None or arrival.entry.partial:
        return []
    drafts = (draft_of(db, proposal, "calendar") for proposal in _open_proposals(db, event))
    thread = "SELECT thread_id FROM messages WHERE id = ?"
    return [
        draft
        for draft in drafts
        if db.value(thread, [draft.claims[0].message]) == db.value(thread, [previous.message])
        and draft.claims[0].evidence_at <= arrival.at
    ]


def _is_behind(event: Event, claim: Claim) -> bool:
    held = event.stamps.get(claim.scope, {}).get(claim.field)
    return held is not None and claim.evidence_at < held.at


def _draft(event: Event | None, arrival: Arrival, values: Values) -> Draft:
    plan = arrival.entry.plan

    def claim(scope: str, field: str) -> Claim:
        start = plan.overrides.get(scope, {}).get("start") if scope else plan.start
        beside_start = start if field == "end" else None
        return Claim(scope, field, values[scope, field], arrival.at, arrival.message, beside_start)

    return Draft(
        writer="calendar",
        event=event,
        claims=[claim(*place) for place in values],
        citations=[Citation(arrival.message, arrival.quote)],
        covers=[arrival.message],
        exact=True,
        uid=arrival.entry.uid,
    )


def _open_proposals(db: Database, event: int | None) -> list[int]:
    which = "" if event is None else f"AND event_id = {event:d}"
    return db.column(
        f"""SELECT id FROM changes c WHERE state = 'open' AND writer = 'calendar' {which}
        AND NOT EXISTS (SELECT 1 FROM citations q CROSS JOIN messages m ON m.id = q.message_id
            WHERE q.change_id = c.id AND m.hidden) ORDER BY +id"""
    )
