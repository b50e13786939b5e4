"""One pass over the CalDAV calendar: take the owner's edits, then send what differs.

An entry's name follows from its event and every write is conditional, so a pass can be killed at
any point and run again.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memcal_tui.errors import MemcalError, Refusal, SourceError
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.plans.model import Plan
from memcal_tui.publish import phone_edits, sent_entries, vevents
from memcal_tui.publish.caldav_calendar import EditedMeanwhile, EntryRefused, PublishedCalendar
from memcal_tui.publish.selection import subject_of
from memcal_tui.publish.sent_entries import SentEntry
from memcal_tui.sources.files.content_lines import OWN_PROPERTY

_ATTEMPTS = 3
_EMPTIED_FROM = 3
"""If this many entries were all there were and all are gone, it is a fault and not the owner."""
_UNREADABLE = (
    "It was edited in a way that memcal cannot read. 'memcal publish --again' replaces it."
)


class CalDavPass:
    def __init__(
        self, home: Home, calendar: PublishedCalendar, wanted: Callable[[], dict[str, Plan]]
    ) -> None:
        self._home, self._db, self._calendar, self._wanted = home, home.db, calendar, wanted
        self._token = sent_entries.token(self._db)
        self._failed: dict[str, str] = {}
        self.written = self.retracted = self.edits = 0

    def run(self, *, again: bool) -> None:
        """`again` sends every entry anew, also those that the owner deleted."""
        address = self._calendar.remote.url
        if self._calendar.is_new or address != sent_entries.calendar(self._db):
            sent_entries.start_over(self._db, address)
        for _ in range(_ATTEMPTS):
            try:
                self._attempt(again)
                return
            except EditedMeanwhile:
                continue
        raise MemcalError("The published calendar keeps changing. It will be tried again.")

    @property
    def problem(self) -> str | None:
        """The first entry that could not be brought up to date, if any."""
        for name, why in self._failed.items():
            if subject := subject_of(self._token, name):
                return f"{event_id(*subject)} is out of date in the calendar. {why}"
        return None

    def _attempt(self, again: bool) -> None:
        self._failed = {}
        listed = self._calendar.remote.listing(None).etags
        etags = {name: etag for name, etag in listed.items() if subject_of(self._token, name)}
        self._take_edits(etags)
        self._take_deletions(etags, again)
        wanted, sent = self._wanted(), sent_entries.by_name(self._db)
        for name in etags.keys() - wanted.keys():
            # The row goes first, or a kill would make our deletion look like the owner's.
            sent_entries.drop(self._db, name)
            self._failed.pop(name, None)
            with self._noting_refusal(name):
                self._calendar.delete(name, etags[name])
                self.retracted += 1
        for name, plan in sorted(wanted.items(), key=lambda pair: pair[1].start, reverse=True):
            is_level = name in sent and sent[name].digest == vevents.digest(plan)
            if again or not (is_level or name in self._failed):
                with self._noting_refusal(name):
                    self._send(name, plan, etags)

    @contextmanager
    def _noting_refusal(self, name: str) -> Iterator[None]:
        """One entry must not hold up the others."""
        try:
            yield
        except EntryRefused as error:
            self._failed[name] = str(error)

    def _take_edits(self, etags: dict[str, str | None]) -> None:
        sent = sent_entries.by_name(self._db)
        names = [
            n for n, etag in etags.items() if not (etag and n in sent and sent[n].etag == etag)
        ]
        texts = self._calendar.remote.fetch(names) if names else {}
        for name in names:
            before, text = sent.get(name, SentEntry("", "", None)), texts.get(name, "")
            marks, subject = (
                phone_edits.marks_in(text) or before.marks,
                subject_of(self._token, name),
            )
            try:
                if not (subject and (entry := phone_edits.read_entry(self._home, text))):
                    raise Refusal(_UNREADABLE)
                is_edited = bool(marks) and phone_edits.take_edit(self._home, subject, entry, marks)
            except (Refusal, SourceError):
                self._failed[name] = _UNREADABLE
                continue
            self.edits += is_edited
            digest = before.digest if marks == before.marks and not is_edited else ""
            after = SentEntry(digest, phone_edits.marks_of(entry.plan), etags[name])
            if after != before:
                sent_entries.save(self._db, name, after)

    def _take_deletions(self, etags: dict[str, str | None], again: bool) -> None:
        sent, wanted = sent_entries.by_name(self._db), self._wanted()
        gone = [name for name in sent if name not in etags]
        is_emptied = not etags and sum(not sent[name].removed for name in gone) >= _EMPTIED_FROM
        for name in gone:
            subject = subject_of(self._token, name)
            if again or is_emptied or name not in wanted or not subject:
                sent_entries.drop(self._db, name)
            elif not sent[name].removed:
                with self._db.writing():
                    phone_edits.take_deletion(self._home, subject)
                    sent_entries.save(self._db, name, sent[name]._replace(etag=None, removed=True))
                self.edits += 1

    def _send(self, name: str, plan: Plan, etags: dict[str, str | None]) -> None:
        entry = vevents.components(name, plan, self._home.clock.now())
        # Marked as it will be read back, so that a change of spelling is not taken for an edit.
        read_back = phone_edits.read_entry(self._home, vevents.calendar_text(entry))
        marks = phone_edits.marks_of(read_back.plan if read_back else plan)
        entry[0].add(OWN_PROPERTY, marks)
        if name in etags:
            vevents.keep_owners_additions(entry, self._calendar.remote.fetch([name]).get(name, ""))
        text = vevents.calendar_text(entry)
        etag = self._calendar.put(name, text, etags.get(name), is_new=name not in etags)
        sent_entries.save(self._db, name, SentEntry(vevents.digest(plan), marks, etag))
        self._failed.pop(name, None)
        self.written += 1
