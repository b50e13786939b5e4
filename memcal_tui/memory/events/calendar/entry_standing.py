"""Judges a copy of a calendar entry: is it the newest, and may its sender change the entry?"""

from msgspec.structs import replace

from memcal_tui.archive.ingest import calendar_order
from memcal_tui.archive.ingest.calendar_order import Head, Order, compare, revision_of, scopes_of
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.memory.events.calendar.entry_copies import Copy
from memcal_tui.plans.model import SERIES
from memcal_tui.store.database import Database

# These mail for an organizer whom they have signed in.
_SERVICES = (
    "calendar-notification@google.com",
    "noreply@email.apple.com",
    "noreply@insideicloud.icloud.com",
)


class EntryStanding:
    """What stands of one UID."""

    def __init__(self, db: Database, uid: str) -> None:
        self._db, self.uid = db, uid
        self.heads = calendar_order.heads(db, uid)

    def previous(self, copy: Copy) -> Copy | None:
        """The whole form that it replaces: its own calendar's last, or else the newest."""
        if not copy.by_mail and (own := entry_copies.last_in_thread(self._db, copy)):
            return own
        return self._of_head(self.heads.get(SERIES))

    def copies_of(self, scopes: set[str]) -> list[Copy]:
        """Those that stand for any of these."""
        heads = {head.message_id: head for scope, head in self.heads.items() if scope in scopes}
        return [copy for head in heads.values() if (copy := self._of_head(head))]

    def is_vouched(self, copy: Copy) -> bool:
        """A mail cannot name its own sender as the organizer: an earlier copy must have."""
        if not copy.by_mail:
            return True
        if copy.entry.booking:
            return copy.address in copy.entry.senders
        known, entry = calendar_order.senders(self._db, self.uid), copy.entry
        if entry.organizer in known:
            return copy.address in known or copy.address in _SERVICES
        return copy.address in known and (copy.address in entry.senders or not entry.organizer)

    def order(self, copy: Copy, scope: str) -> Order:
        """Of what a vouched copy says about the series or one occurrence."""
        series, own = self.heads.get(SERIES), self.heads.get(scope)
        if scope == SERIES or series is None:
            return self._against(copy, scope, own)
        revision = revision_of(copy.entry, scope)
        to_series = self._against(copy, scope, series)
        if copy.entry.partial:
            # Occurrences count for themselves, but a series that was set up anew replaces them.
            lower = compare(replace(revision, modified_at=None, stamped_at=None), series.revision)
            if lower == "older" and (own is None or to_series == "older"):
                return to_series
            return self._against(copy, scope, own)
        whole = self._against(copy, SERIES, series)
        if whole in ("older", "unclear"):
            later = (revision.modified_at or 0) > (series.revision.modified_at or 0)
            if not (later and scope in copy.entry.revisions):
                return whole
        return self._against(copy, scope, own)

    def outranks(self, copy: Copy, scope: str) -> bool:
        """Whether it was surely written after the head, whichever route brought that."""
        head = self.heads.get(scope) or self.heads.get(SERIES)
        if head is None or not head.vouched:
            return True
        revision = revision_of(copy.entry, scope)
        if not copy.by_mail:
            revision = replace(revision, modified_at=None, stamped_at=None)
        return compare(revision, head.revision) == "newer"

    def is_outdated(self, copy: Copy) -> bool:
        """For a copy from anyone else, which may say anything: is it plainly an old one?"""
        entry = copy.entry
        pairs = [
            (revision_of(entry, scope), head.revision)
            for scope in scopes_of(entry)
            if (head := self.heads.get(scope) or self.heads.get(SERIES))
        ]
        orders = {compare(*pair) for pair in pairs}
        if entry.booking and "newer" not in orders:
            return "older" in orders or entry_copies.was_seen(self._db, entry)
        if "newer" in orders or orders <= {"same"}:
            return False
        if entry_copies.was_seen(self._db, entry):
            return True
        statuses = [fields.get("status") for fields in entry.plan.overrides.values()]
        cancels = entry.plan.status == "cancelled" or (entry.partial and "cancelled" in statuses)
        earlier = any((new.modified_at or 0) < (old.modified_at or 0) for new, old in pairs)
        return earlier and not cancels

    def evidence_time(self, copy: Copy, scope: str) -> float:
        """Never before that of a copy which it replaces, however late that one came."""
        if SERIES in self.heads:
            replaced = [self.heads[key] for key in (scope, SERIES) if key in self.heads]
        else:
            replaced = list(self.heads.values())
        return max([copy.at, *(head.evidence_at for head in replaced)])

    def accept(self, copy: Copy, scopes: list[str], *, vouched: bool = True) -> None:
        if SERIES in scopes and self._names_another_organizer(copy, self.heads.get(SERIES)):
            calendar_order.forget_senders(self._db, self.uid)
        calendar_order.add_senders(self._db, copy.message_id, copy.entry)
        accepted = {
            scope: Head(
                copy.message_id,
                revision_of(copy.entry, scope),
                self.evidence_time(copy, scope),
                vouched,
            )
            for scope in scopes
        }
        self.heads |= accepted
        calendar_order.save_heads(self._db, self.uid, accepted)

    def begin_again(self) -> None:
        self.heads = {}
        calendar_order.forget_heads(self._db, self.uid)
        calendar_order.forget_senders(self._db, self.uid)

    def _against(self, copy: Copy, scope: str, head: Head | None) -> Order:
        if head is None:
            return "newer"
        revision = revision_of(copy.entry, scope)
        order = compare(revision, head.revision)
        if order in ("newer", "same"):
            return order
        if not head.vouched or self._names_another_organizer(copy, head):
            # Anyone can write a high SEQUENCE or a late stamp.
            written = min(head.revision.modified_at or head.evidence_at, head.evidence_at)
            return "newer" if (revision.modified_at or copy.at) > written else "unclear"
        if copy.by_mail and revision.sequence == head.revision.sequence:
            # A calendar's stamp may be only the time of its export.
            held = self._of_head(head)
            return order if held and held.by_mail else "unclear"
        return order

    def _names_another_organizer(self, copy: Copy, head: Head | None) -> bool:
        """The owner's calendar overrules a mail on who the organizer is."""
        if copy.by_mail or not copy.entry.organizer or not (held := self._of_head(head)):
            return False
        return bool(held.entry.organizer) and set(held.entry.senders).isdisjoint(copy.entry.senders)

    def _of_head(self, head: Head | None) -> Copy | None:
        return entry_copies.get(self._db, self.uid, head.message_id) if head else None
