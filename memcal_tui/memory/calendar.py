"""Copies calendar entries and invitations into events: a step after ingest. One UID, one event."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.ingest.arrivals import UNCOPIED_ENTRIES
from memcal_tui.memory import events
from memcal_tui.memory.arrange import link_from
from memcal_tui.memory.commit import commit, draft_of, propose
from memcal_tui.memory.drafts import Claim, Draft, Result
from memcal_tui.memory.events import Event
from memcal_tui.memory.evidence import Citation
from memcal_tui.memory.fold import INHERIT
from memcal_tui.memory.log import changing
from memcal_tui.plans.model import FIELDS, SERIES, Plan
from memcal_tui.plans.recurrence import is_series, occurrence
from memcal_tui.sources.records import Entry
from memcal_tui.store.database import Database, from_json

_A_TRANSACTION = 20
_QUOTE_CHARS = 300
_PROPOSED_AS_OF = "SELECT max(evidence_at) FROM claims WHERE change_id = ?"
_RULE = "the calendar entry changed"

Values = dict[tuple[str, str], Any]


class _Arrival(msgspec.Struct):
    message: int
    thread: int
    at: float
    quote: str
    entry: Entry


def copy_entries(home: Home) -> None:
    db = home.db
    while True:
        with db.writing():
            rows = db.rows(
                f"""SELECT m.id, m.thread_id, min(m.sent_at, m.arrived_at), m.text, c.entry
                {UNCOPIED_ENTRIES} ORDER BY c.message_id LIMIT ?""",
                [_A_TRANSACTION],
            )
            for message, thread, at, text, stored in rows:
                entry = msgspec.json.decode(stored, type=Entry)
                # An entry that cannot become an event stays in the backlog as a message.
                with suppress(Refusal, ValueError, OverflowError), db.writing():
                    _copy(home, _Arrival(message, thread, at, text[:_QUOTE_CHARS], entry))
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


def _copy(home: Home, arrival: _Arrival) -> None:
    db, entry = home.db, arrival.entry
    known = db.value("SELECT id FROM events WHERE uid = ?", [entry.uid])
    event = events.find(db, known) if known else None
    earlier = _earlier_entries(db, arrival)
    if event is None:
        # An event that the owner removed comes back only if its entry changes.
        if not (known and earlier and earlier[-1].plan == entry.plan):
            values = {
                place: value for place, value in _values(entry.plan).items() if value or place[0]
            }
            commit(home, _draft(None, arrival, values))
        return
    arrival.at = max(arrival.at, _dated_by_earlier_copies(db, entry))
    key = events.surviving(db, known)[1]
    now_says = _values(entry.plan)
    wanted = _changed(earlier, entry, event.plan)
    superseded = [
        proposal
        for proposal in ([] if entry.partial else _open_proposals(db, event.id))
        if arrival.at >= db.value(_PROPOSED_AS_OF, [proposal]) and wanted
    ]
    for proposal in superseded:
        for claim in draft_of(db, proposal, "calendar").claims:
            place = claim.scope if not key else SERIES, claim.field
            wanted[place] = now_says.get(place, INHERIT)
    if wanted.get((SERIES, "status")) == "tentative" and _is_late_invitation(db, arrival, wanted):
        del wanted[SERIES, "status"]
    if key:
        wanted = {(key, field): value for (scope, field), value in wanted.items() if not scope}
    draft = _draft(event, arrival, wanted)
    _settle(home, arrival, draft, superseded, only_text=bool(earlier) and not wanted)


def _settle(
    home: Home, arrival: _Arrival, draft: Draft, superseded: list[int], *, only_text: bool
) -> None:
    assert draft.event
    db, event = home.db, draft.event.id
    linked = db.value(
        "SELECT 1 FROM links WHERE thread_id = ? AND event_id = ?", [arrival.thread, event]
    )
    news = any(draft.alters(claim) and not _is_behind(draft.event, claim) for claim in draft.claims)
    if not (news or superseded or (linked and only_text)):
        commit(home, draft)
        return
    if superseded or not linked:
        with changing(home, "calendar", "link", event_id=event, reason=_RULE) as change:
            link_from(change, event, arrival.message)
            for proposal in superseded:
                change.set("changes", proposal, "state", "outdated")
                covers = db.value("SELECT covers FROM changes WHERE id = ?", [proposal])
                draft.covers = sorted({*draft.covers, *from_json(covers)})
    if news:
        draft.reason = _RULE
        propose(home, draft)


def _dated_by_earlier_copies(db: Database, entry: Entry) -> float:
    """An invitation is mailed after it is stamped. A copy stamped no earlier is not older news."""
    mailed = db.value(
        """SELECT max(min(m.sent_at, m.arrived_at)) FROM calendar_entries c CROSS JOIN messages m
        ON m.id = c.message_id WHERE c.uid = ? AND c.copied AND m.kind != 'calendar'
        AND c.entry ->> 'modified_at' <= ?""",
        [entry.uid, entry.modified_at],
    )
    return float(mailed or 0)


def _is_late_invitation(db: Database, arrival: _Arrival, wanted: Values) -> bool:
    """An invitation reads as unanswered for ever, even once the calendar has the answer."""
    by_mail = db.value("SELECT kind != 'calendar' FROM messages WHERE id = ?", [arrival.message])
    return bool(by_mail) and (SERIES, "start") not in wanted


def _is_behind(event: Event, claim: Claim) -> bool:
    held = event.stamps.get(claim.scope, {}).get(claim.field)
    return held is not None and claim.evidence_at < held.at


def _draft(event: Event | None, arrival: _Arrival, values: Values) -> Draft:
    plan = arrival.entry.plan

    def start(scope: str) -> str | None:
        return plan.overrides.get(scope, {}).get("start", None if scope else plan.start)

    return Draft(
        writer="calendar",
        event=event,
        claims=[
            Claim(
                scope,
                field,
                value,
                arrival.at,
                arrival.message,
                start(scope) if field == "end" else None,
            )
            for (scope, field), value in values.items()
        ],
        citations=[Citation(arrival.message, arrival.quote)],
        covers=[arrival.message],
        exact=True,
        uid=arrival.entry.uid,
    )


def _values(plan: Plan) -> Values:
    series = {(SERIES, field): getattr(plan, field) for field in FIELDS}
    return series | {
        (key, field): value
        for key, fields in plan.overrides.items()
        for field, value in fields.items()
    }


def _changed(earlier: list[Entry], entry: Entry, held: Plan) -> Values:
    """What this entry says that the calendar did not say before."""
    after = _values(entry.plan)
    if entry.partial:
        return dict(_of_occurrences(entry.plan, held))
    whole = [each for each in earlier if not each.partial]
    if not whole:
        return after
    before = _values(whole[-1].plan)
    changed = {
        place: after.get(place, INHERIT)
        for place in before | after
        if before.get(place, INHERIT) != after.get(place, INHERIT)
    }
    ends = [(scope, "end") for scope, field in changed if field == "start"]
    return changed | {place: after[place] for place in ends if place in after}


def _of_occurrences(partial: Plan, held: Plan) -> Iterator[tuple[tuple[str, str], Any]]:
    for key in partial.overrides:
        new, old = occurrence(partial, key), occurrence(held, key)
        for field in ("title", "start", "end", "location", "status") if new else ():
            value = getattr(new, field)
            if value and value != getattr(old, field, None):
                yield (key if is_series(held) or not old else SERIES, field), value


def _earlier_entries(db: Database, arrival: _Arrival) -> list[Entry]:
    """Earlier forms of the UID, oldest first: this thread's if it has any, or else all."""
    rows = db.rows(
        """SELECT m.thread_id, c.entry FROM calendar_entries c
        CROSS JOIN messages m ON m.id = c.message_id
        WHERE c.uid = ? AND c.copied ORDER BY m.sent_at, m.id""",
        [arrival.entry.uid],
    )
    same_thread = [row for row in rows if row[0] == arrival.thread]
    return [msgspec.json.decode(row[1], type=Entry) for row in (same_thread or rows)[-20:]]


def _open_proposals(db: Database, event: int | None) -> list[int]:
    which = "" if event is None else f"AND event_id = {event:d}"
    return db.column(
        f"""SELECT id FROM changes c WHERE state = 'open' AND writer = 'calendar' {which}
        AND NOT EXISTS (SELECT 1 FROM citations q CROSS JOIN messages m ON m.id = q.message_id
            WHERE q.change_id = c.id AND m.hidden) ORDER BY +id"""
    )
