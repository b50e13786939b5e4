"""Reads all that the owner needs to decide on one subject. Reading clears nothing."""

from collections.abc import Collection

from msgspec import Struct

from memcal_tui.api.views import leads_view
from memcal_tui.api.views.review_queue import Subject, pending_by_event
from memcal_tui.api.views.suggestions.suggestion import Suggestion
from memcal_tui.archive import messages, pages, thread_rows
from memcal_tui.archive.pages import Archived
from memcal_tui.flags import backlog, counts, flagged, links, nominations
from memcal_tui.flags.counts import Flags
from memcal_tui.flags.holes import Cause
from memcal_tui.flags.leads import notice_reason, open_leads
from memcal_tui.home import Home
from memcal_tui.memory import events, loose_ends
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.events import Event
from memcal_tui.memory.loose_ends import LooseEnd
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

OPEN_MESSAGES = 40
_CONTEXT = 2
_AROUND = 12
_MOST_LEADS = 8
_LINE_CHARS = 50


class Case(Struct, frozen=True):
    subject: Subject
    event: Event | None
    loose_end: LooseEnd | None
    flags: Flags | None
    pending: list[LogEntry]
    threads: list[list[Archived]]
    """Each in the order sent, context among the open messages."""
    open: dict[int, str]
    """Message to its link: `strong`, `possible`, `checked`, or `backlog` in a thread."""
    omitted: int
    reasons: dict[int, list[str]]
    """Thread to why the gate nominated it."""
    linked: set[int]
    earlier_text: dict[int, str]
    concerned: list[Event]
    """For a thread, the plans that it flags or is linked to."""
    others: list[str]
    """The titles of the other plans that the open messages flag."""
    newest: int
    """The last message to have arrived, anywhere."""
    leads: list[int]
    """The messages to decide on: this plan's leads, or the one that may hold a new plan."""
    suggestion: Suggestion | None
    chatter: list[int]
    """What a skip would cover: the rest of what is unreviewed in its threads."""
    checked: list[int]
    """What only the assistant has read, where that is folded."""
    folds: bool
    """Whether open messages are left out, or would be."""

    @property
    def item(self) -> Event | LooseEnd | None:
        return self.event or self.loose_end

    @property
    def is_decision(self) -> bool:
        return bool(self.leads or self.pending or self.holes)

    @property
    def messages(self) -> list[Archived]:
        return [message for thread in self.threads for message in thread]

    @property
    def holes(self) -> list[Cause]:
        return self.flags.holes if self.flags else []

    @property
    def settled(self) -> bool:
        return not (self.open or self.pending or self.holes or self.checked)


def read_case(
    home: Home,
    subject: Subject,
    limit: int = OPEN_MESSAGES,
    picked: Collection[int] = (),
    *,
    unfolded: bool = False,
    room: int = 10,
) -> Case:
    """A suggestion is read in the `picked` messages or, with none, in the leads."""
    db, now = home.db, home.clock.now()
    with db.reading():
        event = events.find(db, subject.event) if subject.event else None
        loose_end = loose_ends.find(db, subject.event) if subject.event and not event else None
        item = event or loose_end
        thread = thread_rows.current_id(db, subject.thread) if subject.thread else None
        pending = pending_by_event(home)[item.id] if item else []
        if thread:
            pending = _pending_in(home, thread)
        if subject.proposal:
            pending = change_history.select(db, "c.id = ? AND c.state = 'open'", [subject.proposal])
        leads = _leads(home, subject, item, thread)
        suggestion = None if pending or loose_end else _suggestion(home, event, leads, picked)
        checked = _checked(db, item, leads) if item and not pending else []
        folds = bool(leads or checked) and not pending and not subject.message
        if folds and not unfolded:
            talk = _talk(db, leads, suggestion, picked, room) if leads else []
            opened, omitted = _open(db, item, thread, limit, but=checked)
            if leads:
                opened, omitted = _open_among(home, item, talk, leads), 0
        else:
            talk, checked = [], []
            opened, omitted = _open(db, item, thread, limit)
            opened |= _open_among(home, item, leads, leads)
        linked = set(links.linked_threads(db, item.id)) if item else set()
        cited = [quote.message for entry in pending[:1] for quote in entry.evidence]
        ids = talk or _with_context(db, [*cited, *opened])
        if subject.message:
            ids += _with_context(db, [subject.message], _AROUND)
        if not (ids or checked):
            ids = _latest(db, [thread] if thread else sorted(linked))
        flags = counts.by_item(db, now, item.id).get(item.id) if item else None
        newest = messages.newest_id(db)
        shown = pages.fetch(db, list(dict.fromkeys(ids)))
        revised = pages.fetch(db, [m.revises for m in shown if m.revises and m.id in opened])
        return Case(
            subject,
            event,
            loose_end,
            flags,
            pending,
            _by_thread(shown),
            opened,
            omitted,
            _reasons(db, item, opened, shown) if item else {},
            linked,
            {message.id: message.text for message in revised},
            _concerned(db, now, thread) if thread else [],
            _others(db, item, opened) if item else [],
            newest,
            leads,
            suggestion,
            chatter_of(home, subject, newest),
            checked,
            folds,
        )


def likely_plans(home: Home, message_ids: list[int]) -> list[Event]:
    """Those that the messages are leads on, the best first; then their threads' other plans."""
    db = home.db
    with db.reading():
        led = [lead.item_id for lead in open_leads(db) if lead.message_id in message_ids]
        threads = sorted(messages.thread_ids_of(db, message_ids))
        near = [event for thread in threads for event in _concerned(db, home.clock.now(), thread)]
        return [*filter(None, (events.find(db, item_id) for item_id in led)), *near]


def _leads(
    home: Home, subject: Subject, item: Event | LooseEnd | None, thread_id: int | None
) -> list[int]:
    """The best few, the best first. The others open next."""
    if subject.leads:
        return list(subject.leads)
    if item:
        found = leads_view.by_likeliest_item(home.db).get(item.id, [])
        return [lead.message_id for lead in found[:_MOST_LEADS]]
    if thread_id is None or subject.message:
        return []
    noticed = messages.by_ids(home.db, leads_view.notices(home), chars=0)
    here = [message.id for message in noticed if message.thread_id == thread_id]
    if subject.notice:
        return [subject.notice] if subject.notice in here else []
    reason = notice_reason(home.db, thread_id)
    return here[:1] or ([reason] if reason else [])


def _suggestion(
    home: Home, event: Event | None, leads: list[int], picked: Collection[int]
) -> Suggestion | None:
    if not (leads or picked):
        return None
    if event is None:
        return leads_view.plan_in(home, picked or leads)
    if picked:
        return leads_view.change_in(home, event, sorted(picked, reverse=True), None)
    return leads_view.change_in(home, event, leads, leads_view.to_decide(home))


def _checked(db: Database, item: Event | LooseEnd, leads: list[int]) -> list[int]:
    if leads:
        return []
    return [flag.message_id for flag in flagged.on_item(db, item.id) if flag.link == "checked"]


def _talk(
    db: Database,
    leads: list[int],
    suggestion: Suggestion | None,
    picked: Collection[int],
    room: int,
) -> list[int]:
    """The leads and the suggestion's evidence, with the neighbours that fit in `room` lines."""
    offers = [*suggestion.readings, *suggestion.places] if suggestion else []
    core = sorted({*leads, *picked, *(cited_id for offer in offers for cited_id in offer.evidence)})
    sides = [
        side
        for message_id in reversed(core)
        for side in (
            messages.after(db, message_id, _CONTEXT),
            messages.before(db, message_id, _CONTEXT)[::-1],
        )
    ]
    near = (side[step] for step in range(_CONTEXT) for side in sides if side[step:])
    kept = []
    for message in messages.by_ids(db, [*core, *near], hidden_too=True, chars=_LINE_CHARS * room):
        room -= 1 + len(message.text) // _LINE_CHARS + message.text.strip().count("\n")
        if message.id in core or room >= 0:
            kept.append(message.id)
    return kept


def _open_among(
    home: Home, item: Event | LooseEnd | None, message_ids: list[int], leads: list[int]
) -> dict[int, str]:
    """A lead on another plan is only context here."""
    db = home.db
    elsewhere = leads_view.to_decide(home)
    free = [message_id for message_id in message_ids if message_id not in elsewhere]
    found: dict[int, str] = dict.fromkeys(leads, "backlog")
    if item is None:
        threads = messages.thread_ids_of(db, leads)
        waiting = {
            message_id for thread_id in threads for message_id in backlog.in_thread(db, thread_id)
        }
        return found | dict.fromkeys(waiting.intersection(free), "backlog")
    flags = flagged.on_messages(db, [*free, *leads])
    return found | {flag.message_id: flag.link for flag in flags if flag.item_id == item.id}


def chatter_of(home: Home, subject: Subject, newest: int) -> list[int]:
    """What is unreviewed and needs no decision, in the thread or in those that flag the plan."""
    db = home.db
    if subject.thread:
        return leads_view.chatter(home, [thread_rows.current_id(db, subject.thread)], newest)
    flags = (
        counts.by_item(db, home.clock.now(), subject.event).get(subject.event)
        if subject.event
        else None
    )
    if not (subject.event and flags):
        return []
    found = set(leads_view.chatter(home, [thread.thread for thread in flags.strong], newest))
    if flags.possible:
        flagging = flagged.on_item(db, subject.event)
        possible = {
            f.message_id for f in flagging if f.link == "possible" and f.message_id <= newest
        }
        found |= possible - leads_view.to_decide(home)
    return sorted(found)


def _pending_in(home: Home, thread_id: int) -> list[LogEntry]:
    """The undecided changes that rest on this thread."""
    waiting = change_history.awaiting_owner(home.db, home.clock.now())
    cited = (quote.message for entry in waiting for quote in entry.evidence)
    found = messages.by_ids(home.db, cited, hidden_too=True, chars=0)
    here = {message.id for message in found if message.thread_id == thread_id}
    return [entry for entry in waiting if any(quote.message in here for quote in entry.evidence)]


def _open(
    db: Database,
    item: Event | LooseEnd | None,
    thread_id: int | None,
    limit: int,
    but: Collection[int] = (),
) -> tuple[dict[int, str], int]:
    """The first open messages with their links, and how many more there are."""
    found: dict[int, str]
    if item:
        left_out = set(but)
        flags = flagged.on_item(db, item.id, limit + len(but))
        found = {
            f.message_id: f.link for f in [f for f in flags if f.message_id not in left_out][:limit]
        }
        return found, flagged.count_on_item(db, item.id) - len(found) - len(but)
    if thread_id:
        found = dict.fromkeys(backlog.in_thread(db, thread_id, limit), "backlog")
        return found, backlog.count_in_thread(db, thread_id) - len(found)
    return {}, 0


def _with_context(db: Database, message_ids: list[int], count: int = _CONTEXT) -> list[int]:
    return [
        near
        for message_id in message_ids
        for near in (
            message_id,
            *messages.before(db, message_id, count, hidden_too=True),
            *messages.after(db, message_id, count - 1, hidden_too=True),
        )
    ]


def _latest(db: Database, thread_ids: list[int]) -> list[int]:
    return [
        message_id
        for thread_id in thread_ids[:5]
        for message_id in messages.latest_in_thread(db, thread_id, _AROUND, hidden_too=True)
    ]


def _by_thread(shown: list[Archived]) -> list[list[Archived]]:
    threads: dict[int, list[Archived]] = {}
    for message in shown:
        threads.setdefault(message.thread, []).append(message)
    return [sorted(thread, key=lambda m: (m.sent_at, m.id)) for thread in threads.values()]


def _reasons(
    db: Database, item: Event | LooseEnd, opened: dict[int, str], shown: list[Archived]
) -> dict[int, list[str]]:
    threads = {m.id: m.thread for m in shown if opened.get(m.id) == "possible"}
    found: dict[int, list[str]] = {}
    for nomination in nominations.of_item(db, item.id, threads):
        found.setdefault(threads[nomination.message_id], nomination.reasons)
    return found


def _others(db: Database, item: Event | LooseEnd, opened: dict[int, str]) -> list[str]:
    ids = list(flagged.items_flagged_by(db, opened) - {item.id})
    others = events.select(db, f"id IN {json_list()} ORDER BY starts_at", [to_json(ids)])
    return [other.plan.title for other in others]


def _concerned(db: Database, now: float, thread_id: int) -> list[Event]:
    """The nearest in time first. A lapsed plan counts only while the thread flags it."""
    linked, raised = (
        links.linked_items(db, [thread_id]),
        counts.flagged_items(db, thread_id=thread_id),
    )
    return events.select(
        db,
        f"""(id IN {json_list("?1")} AND {lapse.current("+items", "?2")} OR id IN {json_list("?3")})
        ORDER BY {lapse.lapsed("+items", "?2")}, abs(starts_at - ?2) LIMIT 12""",
        [to_json(list(linked)), now, to_json(list(raised))],
    )
