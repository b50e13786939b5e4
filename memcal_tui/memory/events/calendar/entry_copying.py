"""Copies calendar entries and invitations into events: a step after ingest. One UID, one event."""

from typing import TypeVar

from memcal_tui.archive.ingest.calendar_order import scopes_of
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_log import ChangeBatch, batching
from memcal_tui.memory.events.calendar import entry_copies, entry_twins
from memcal_tui.memory.events.calendar.attendance import Attendance
from memcal_tui.memory.events.calendar.booking_followups import queue_followups
from memcal_tui.memory.events.calendar.entry_copies import Copy
from memcal_tui.memory.events.calendar.entry_news import (
    News,
    all_values,
    draft_from,
    passed_on,
)
from memcal_tui.memory.events.calendar.entry_standing import EntryStanding
from memcal_tui.memory.events.merging import merge
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.commit import commit, draft_of
from memcal_tui.memory.items.item_drafts import Result
from memcal_tui.plans.model import SERIES

Part = TypeVar("Part")

_A_TRANSACTION, _A_TRANSACTION_ALONE = 25, 500
"""Entries or proposals. Large transactions are faster, but a running engine's turns would wait."""


def copy_entries(home: Home) -> None:
    db, size = home.db, _transaction_size(home)
    while True:
        with db.writing():
            uids = entry_copies.waiting_uids(db, size)
            if uids:
                _copy_or_leave(home, entry_copies.waiting(db, uids))
        if not uids:
            return
        db.give_way()


def apply_proposals(home: Home) -> list[Result]:
    """Dream's step: carry out the exact, trusted proposals that the owner has not decided."""
    db, size = home.db, _transaction_size(home)
    waiting, results = list(entry_copies.open_proposals(db).items()), list[Result]()
    for first in range(0, len(waiting), size):
        results += _apply_or_leave(home, dict(waiting[first : first + size]))
        db.give_way()
    return results


def _transaction_size(home: Home) -> int:
    return _A_TRANSACTION if home.is_held("engine") else _A_TRANSACTION_ALONE


def _apply_or_leave(home: Home, event_ids: dict[int, int]) -> list[Result]:
    """`event_ids` is by proposal. One that is refused stays open."""
    db, results = home.db, []
    try:
        with batching(home) as batch:
            for proposal, event_id in event_ids.items():
                event_id = events.surviving(db, event_id)[0]
                batch.finish_for(event_id)
                if proposal in entry_copies.open_proposals(db, event_id):
                    draft = draft_of(db, proposal, "dream")
                    draft.reason = "calendar proposal"
                    results.append(commit(home, draft, batch))
    except Refusal:
        parts = _halves(list(event_ids.items()))
        return [result for part in parts for result in _apply_or_leave(home, dict(part))]
    return results


def _copy_or_leave(home: Home, by_uid: list[list[Copy]]) -> None:
    """An entry that cannot become an event stays in the backlog as a message."""
    try:
        with batching(home) as batch:
            copier = _Copier(home, batch)
            for copies in by_uid:
                copier.copy(copies)
    except (Refusal, ValueError, OverflowError):
        if len(by_uid) > 1:
            for part in _halves(by_uid):
                _copy_or_leave(home, part)
        elif len(by_uid[0]) > 1:
            for copy in by_uid[0]:
                _copy_or_leave(home, [[copy]])
        else:
            entry_copies.mark_copied(home.db, by_uid[0][0])


def _halves(parts: list[Part]) -> list[list[Part]]:
    """To find the one that fails. A single part has none."""
    middle = len(parts) // 2
    return [parts[:middle], parts[middle:]] if middle else []


class _Copier:
    def __init__(self, home: Home, batch: ChangeBatch) -> None:
        self._home, self._db, self._batch = home, home.db, batch
        self._added: dict[tuple[str, str], int | None] = {}
        """By title and start, the events that a later entry could be the twin of."""

    def copy(self, copies: list[Copy]) -> None:
        """All that wait of one UID make one proposal, so that their cost stays linear."""
        home, db, batch, uid = self._home, self._db, self._batch, copies[0].entry.uid
        standing, news = EntryStanding(db, uid), None
        # A notice needs its event, and may have been collected first.
        if not standing.heads:
            copies = sorted(copies, key=lambda copy: copy.entry.is_notice)
        for copy in copies:
            known = item_store.with_uid(db, uid)
            if news is None and known:
                news = self._news_of(standing, known)
            previous = standing.previous(copy) if known else None
            if copy.entry.is_notice:
                if news:
                    news.take_notice(copy, previous)
            elif news and previous and entry_twins.reuses_uid(home, copy, previous):
                news.write(batch)
                news = None
                batch.finish()
                if not entry_twins.is_copied_already(db, copy):
                    self._add(standing, copy)
            elif news:
                news.take(copy, previous)
            elif not known or _brings_back(standing, copy, previous):
                self._add(standing, copy)
            entry_copies.mark_copied(db, copy)
        if news:
            news.write(batch)

    def _news_of(self, standing: EntryStanding, known: int) -> News | None:
        event_id, key = events.surviving(self._db, known)
        self._batch.finish_for(event_id)
        event = events.find(self._db, event_id)
        return News(self._home, standing, event, key) if event else None

    def _add(self, standing: EntryStanding, copy: Copy) -> None:
        home, db, alike = self._home, self._db, (copy.entry.plan.title, copy.entry.plan.start)
        vouched = not copy.by_mail or copy.address in copy.entry.senders
        copy = copy if vouched else passed_on(copy)
        self._batch.finish_for(self._added.get(alike))
        if twin := entry_twins.earlier_download(home, copy):
            copy.at = min(copy.at, events.load(db, twin).stamps[SERIES]["start"].at)
        if copy.entry.guests:
            copy = Attendance(entry_copies.replies(db, copy.entry.uid)).without_absent(copy)
        values = all_values(copy.entry.plan)
        given = {place: value for place, value in values.items() if value or place[0]}
        added = self._added[alike] = commit(
            home, draft_from(None, copy, given), self._batch
        ).item_id
        if standing.heads:
            standing.begin_again()
        standing.accept(copy, scopes_of(copy.entry), vouched=vouched)
        queue_followups(home, copy)
        if copy.entry.guests:
            entry_copies.queue_replies(db, copy.entry.uid)
        if twin and added:
            self._batch.finish()
            merge(home, "calendar", twin, added, "the same entry under another UID")


def _brings_back(standing: EntryStanding, copy: Copy, previous: Copy | None) -> bool:
    """An event that the owner removed comes back only if its entry changes."""
    if previous and previous.entry.plan == copy.entry.plan:
        return False
    return not standing.is_outdated(copy)
