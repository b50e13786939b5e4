"""Copies calendar entries and invitations into events: a step after ingest. One UID, one event."""

from memcal_tui.archive.ingest.calendar_order import scopes_of
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events.calendar import entry_copies, entry_twins
from memcal_tui.memory.events.calendar.attendance import Attendance
from memcal_tui.memory.events.calendar.booking_followups import queue_followups
from memcal_tui.memory.events.calendar.entry_copies import Copy
from memcal_tui.memory.events.calendar.entry_news import (
    News,
    all_values,
    draft_from,
    open_proposals,
    passed_on,
)
from memcal_tui.memory.events.calendar.entry_standing import EntryStanding
from memcal_tui.memory.events.merging import merge
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.commit import commit, draft_of
from memcal_tui.memory.items.item_drafts import Result
from memcal_tui.plans.model import SERIES

_UIDS_A_TRANSACTION = 20


def copy_entries(home: Home) -> None:
    db = home.db
    while True:
        with db.writing():
            uids = entry_copies.waiting_uids(db, _UIDS_A_TRANSACTION)
            for uid in uids:
                _copy_or_leave(home, entry_copies.waiting(db, uid))
        if not uids:
            return
        db.give_way()


def apply_proposals(home: Home) -> list[Result]:
    """Dream's step: carry out the exact, trusted proposals that the owner has not decided."""
    results = []
    for proposal in open_proposals(home.db, None):
        try:
            with home.db.writing():
                draft = draft_of(home.db, proposal, "dream")
                draft.reason = "calendar proposal"
                if proposal in open_proposals(home.db, draft.item.id if draft.item else None):
                    results.append(commit(home, draft))
        except Refusal:
            continue
    return results


def _copy_or_leave(home: Home, copies: list[Copy]) -> None:
    """An entry that cannot become an event stays in the backlog as a message."""
    try:
        with home.db.writing():
            _copy(home, copies)
    except (Refusal, ValueError, OverflowError):
        if len(copies) == 1:
            entry_copies.mark_copied(home.db, copies[0])
            return
        for copy in copies:
            _copy_or_leave(home, [copy])


def _copy(home: Home, copies: list[Copy]) -> None:
    """All that wait of one UID make one proposal, so that their cost stays linear."""
    db, uid = home.db, copies[0].entry.uid
    standing, news = EntryStanding(db, uid), None
    # A notice needs its event, and may have been collected first.
    if not standing.heads:
        copies = sorted(copies, key=lambda copy: copy.entry.is_notice)
    for copy in copies:
        known = item_store.with_uid(db, uid)
        if news is None and known and (event := events.find(db, known)):
            news = News(home, standing, event, events.surviving(db, known)[1])
        previous = standing.previous(copy) if known else None
        if copy.entry.is_notice:
            if news:
                news.take_notice(copy, previous)
        elif news and previous and entry_twins.reuses_uid(home, copy, previous):
            news.write()
            news = None
            if not entry_twins.is_copied_already(db, copy):
                _add(home, standing, copy)
        elif news:
            news.take(copy, previous)
        elif not known or _brings_back(standing, copy, previous):
            _add(home, standing, copy)
        entry_copies.mark_copied(db, copy)
    if news:
        news.write()


def _brings_back(standing: EntryStanding, copy: Copy, previous: Copy | None) -> bool:
    """An event that the owner removed comes back only if its entry changes."""
    if previous and previous.entry.plan == copy.entry.plan:
        return False
    return not standing.is_outdated(copy)


def _add(home: Home, standing: EntryStanding, copy: Copy) -> None:
    vouched = not copy.by_mail or copy.address in copy.entry.senders
    copy = copy if vouched else passed_on(copy)
    if twin := entry_twins.earlier_download(home, copy):
        copy.at = min(copy.at, events.load(home.db, twin).stamps[SERIES]["start"].at)
    if copy.entry.guests:
        copy = Attendance(entry_copies.replies(home.db, copy.entry.uid)).without_absent(copy)
    values = all_values(copy.entry.plan)
    given = {place: value for place, value in values.items() if value or place[0]}
    added = commit(home, draft_from(None, copy, given)).item_id
    if standing.heads:
        standing.begin_again()
    standing.accept(copy, scopes_of(copy.entry), vouched=vouched)
    queue_followups(home, copy)
    if copy.entry.guests:
        entry_copies.queue_replies(home.db, copy.entry.uid)
    if twin and added:
        merge(home, "calendar", twin, added, "the same entry under another UID")
