"""Turns a batch's deliveries into rows of the archive."""

from operator import itemgetter

import msgspec

from memcal_tui.archive import message_writes, people, source_rows, tallies
from memcal_tui.archive.ingest import (
    booking_legs,
    discarded,
    duplicates,
    earlier_mail,
    replies,
    revisions,
)
from memcal_tui.archive.ingest.batch_threads import Thread, Threads
from memcal_tui.archive.ingest.thread_keys import spelled_out
from memcal_tui.archive.messages import threads_holding
from memcal_tui.archive.privacy import (
    exclusions,
    hidden_quotes,
    hiding,
    redactions,
    sender_rules,
)
from memcal_tui.flags import definition
from memcal_tui.home import Home
from memcal_tui.language.search_forms import stored_forms
from memcal_tui.sources.records import Message
from memcal_tui.store import sequences
from memcal_tui.store.database import Row, to_json
from memcal_tui.store.visibility import MUTED, PURGED
from memcal_tui.text import one_line


class IngestTally(msgspec.Struct):
    """What happened to the messages delivered. `history` is a part of `new`."""

    new: int = 0
    history: int = 0
    revised: int = 0
    known: int = 0
    excluded: int = 0
    expired: int = 0
    contacts: int = 0
    set_aside: int = 0
    problems: list[str] = []
    """Why the first few were set aside."""


class Arrivals:
    threads: Threads

    def __init__(
        self, home: Home, source: int, now: float, role: str | None, tally: IngestTally
    ) -> None:
        self.db, self.source, self.now, self.role = home.db, source, now, role
        self.tally = tally
        self.rules = {} if role else sender_rules.in_force(self.db)
        self.me = set() if role else people.owner_identities(self.db, home.config.owner.aliases)
        stored = source_rows.get(self.db, source)
        self.history_before = float("-inf") if stored.first_done else stored.history_before
        self.first = 1 + sequences.last_id(self.db, "messages")
        self.rows: list[Row] = []
        self.answered: dict[int, str] = {}
        self.entries: list[Row] = []
        self.excluded: list[Message] = []
        self.redacted: list[tuple[int, str]] = []
        self.after_purge: dict[int, hidden_quotes.AfterPurge] = {}
        self.with_muted: set[int] = set()
        """The threads that hold, or now get, a muted sender's message."""
        self.to_withhold: set[int] = set()
        self.quoting: dict[int, set[int]] = {}
        self.hidden_copies: set[int] = set()

    def archive(self, delivered: list[Message], platform_mutes: dict[str, bool]) -> None:
        earlier_mail.prepare(self.db, self.source, delivered, self.rules)
        booking_legs.prepare(self.db, delivered, self.now)
        external_ids = {message.id for message in delivered}
        repeats = len(external_ids) < len(delivered)
        stored = revisions.stored_versions(self.db, self.source, external_ids)
        messages, copied_from = (delivered, {}) if self.role else self._admit(delivered, stored)
        present = [message for message in messages if not message.deleted]
        self.threads = Threads(self.db, self.now, self.source, present, copied_from)
        self.threads.set_platform_mutes(platform_mutes)
        if not self.role:
            self._find_hidden(self.threads.ids)
        history_before = self.tally.history
        for message in messages:
            if versions := stored.get(message.id):
                self._revise(message, versions)
            elif message.deleted:
                self.tally.known += 1
            elif self._add(message, message.sent_at, None) and repeats:
                stored[message.id] = [self._last_version(message)]
        self._open_holes(self.excluded)
        if not self.rows:
            return
        db = self.db
        message_writes.insert(db, self.rows)
        message_writes.link_replies(db, self.answered)
        db.run_many(
            "INSERT OR IGNORE INTO calendar_entries (message_id, uid, entry) VALUES (?, ?, ?)",
            self.entries,
        )
        for message_id, delivered_text in self.redacted:
            redactions.note(db, message_id, delivered_text)
        for thread_id in self.to_withhold:
            hiding.withhold(db, thread_id, self.rules)
        for thread_id in self.quoting.keys() - self.to_withhold:
            hidden_quotes.withhold(db, thread_id, set(), self.rules, self.quoting[thread_id])
        tallies.count_messages(db, self.source, self.now, map(itemgetter(3), self.rows))
        definition.admit(db, self.now, self.first, self.rows[-1][0])
        if self.tally.history > history_before:
            db.run("UPDATE sources SET has_history = 1 WHERE id = ?", [self.source])

    def _admit(
        self, messages: list[Message], stored: dict[str, list[revisions.Version]]
    ) -> tuple[list[Message], dict[str, int]]:
        """Those that may be stored, and the ruled thread of which each new thread is a copy.

        This comes before threads are made, or a subject would be stored as a thread's name.
        """
        db = self.db
        if sender_rules.add_from_export(db, messages):
            self.rules = sender_rules.in_force(db)
        delivered = len(messages)
        if any(version.delivered_as for versions in stored.values() for version in versions):
            messages = [
                m for m in messages if not revisions.is_stored_redacted(m, stored.get(m.id, ()))
            ]
        messages = duplicates.without_rezoned(db, self.source, messages, stored)
        self.tally.known += delivered - len(messages)
        replies.place(db, self.source, self.now, _unknown(messages, stored))
        messages = discarded.without_junk(db, self.source, messages, stored)
        hidden = duplicates.HiddenCopies(db, self.source, _unknown(messages, stored))
        self.hidden_copies = {id(message) for message in hidden.all()}
        purged, excluded = hidden.of_purged(), []
        if "exclude" in self.rules.values():
            excluded = [message for message in messages if self._sender_rule(message) == "exclude"]
        if left_out := {id(message) for message in purged + excluded}:
            messages = [message for message in messages if id(message) not in left_out]
            self.tally.excluded += len(excluded)
            self.tally.known += len(left_out) - len(excluded)
            news = [message for message in excluded if self._is_news(message, stored)]
            self._open_holes(news, by_sender=True)
        return messages, hidden.ruled_threads()

    def _is_news(self, message: Message, stored: dict[str, list[revisions.Version]]) -> bool:
        if versions := stored.get(message.id):
            return revisions.revise(self.db, message, versions, self.now) is not None
        return not message.deleted

    def _open_holes(self, messages: list[Message], *, by_sender: bool = False) -> None:
        unseen = (message for message in messages if id(message) not in self.hidden_copies)
        news = [m for m in unseen if (m.sent_at or self.now) >= self.history_before]
        exclusions.open_holes(self.db, self.source, self.now, news, by_sender=by_sender)

    def _find_hidden(self, thread_ids: set[int]) -> None:
        self.with_muted = threads_holding(self.db, thread_ids, MUTED)
        for thread_id in threads_holding(self.db, thread_ids, PURGED):
            self.after_purge[thread_id] = hidden_quotes.AfterPurge(self.db, thread_id)

    def _revise(self, message: Message, versions: list[revisions.Version]) -> None:
        latest = versions[-1]
        revision = None if self.role else revisions.revise(self.db, message, versions, self.now)
        if revision is None:
            self.tally.known += 1
            return
        message, at = revision
        if message.deleted:
            message = Message(
                id=message.id,
                thread=self.threads.key_of(latest.thread_id),
                sender=latest.sender,
                sent_at=at,
                text="",
                address=latest.address,
                from_me=latest.from_me,
                deleted=True,
                calendar=latest.kind == "calendar",
            )
        if self._add(message, at, latest.id):
            versions.append(self._last_version(message))

    def _add(self, message: Message, sent_at: float | None, revises: int | None) -> bool:
        thread, tally = self.threads[message.thread], self.tally
        address = people.address_of(message.sender, message.address)
        if thread.rule == "exclude":
            tally.excluded += 1
            self.excluded.append(message)
            return False
        sender_muted = bool(self.rules and self._sender_rule(message))
        hidden = thread.muted or sender_muted
        from_me = message.from_me or bool(self.me and self._is_owner(message, address))
        sent_at = self.now if sent_at is None else sent_at
        history = sent_at < self.history_before
        message_id = self.first + len(self.rows)
        name, text = message.thread_name, message.text
        if name != thread.last_borne:
            name = one_line(name or (message.thread if message.thread == thread.last_borne else ""))
        if after_purge := self.after_purge.get(thread.id):
            name = after_purge.subject(name)
            if not message.calendar and (text := after_purge.text(text)) != message.text:
                self.redacted.append((message_id, message.text))
        subject = name if message.thread_aliases or message.reply else ""
        if not message.deleted:
            renames = not (sender_muted or (history and subject))
            self.threads.take_name(thread, message_id, name, renames=renames)
        if self.rules and not thread.muted:
            if sender_muted:
                self.with_muted.add(thread.id)
            is_mail = "@" in address and bool(subject or text.startswith(redactions.HEADING))
            self._watch_for_muted_words(thread, message_id, text, is_mail=is_mail)
        recipients = "\n".join(map(one_line, message.recipients)) if message.recipients else ""
        self.rows.append(
            (
                message_id,
                self.source,
                thread.id,
                sent_at,
                self.now,
                "turn" if self.role else "calendar" if message.calendar else "message",
                self.role or "",
                1 if hidden else 0,
                1 if history else 0,
                1 if from_me else 0,
                1 if message.bulk else 0,
                1 if message.deleted else 0,
                revises or 0,
                message.id,
                text,
                subject,
                message.sender,
                address,
                recipients,
                stored_forms(text, subject, message.sender, address, recipients),
            )
        )
        if message.replies_to:
            self.answered[message_id] = spelled_out(message.replies_to)
        for entry in message.entries:
            self.entries.append((message_id, entry.uid, to_json(entry)))
        if revises:
            tally.revised += 1
        else:
            tally.new += 1
            tally.history += history
        return True

    def _watch_for_muted_words(
        self, thread: Thread, message_id: int, text: str, *, is_mail: bool
    ) -> None:
        """A mail thread or a new one is gone through whole. For a long chat that would be slow."""
        if thread.id in self.with_muted or hidden_quotes.quotes_any_of(text, self.rules):
            if is_mail or thread.is_new:
                self.to_withhold.add(thread.id)
            elif ">" in text:
                self.quoting.setdefault(thread.id, set()).add(message_id)

    def _sender_rule(self, message: Message) -> str | None:
        by_address = self.rules.get(people.address_of(message.sender, message.address))
        by_name = self.rules.get(people.identity(message.sender))
        return "exclude" if by_name == "exclude" else by_address or by_name

    def _is_owner(self, message: Message, address: str) -> bool:
        # Anyone can sign a mail with the owner's name, so there only the address counts.
        is_mail = "@" in address or message.reply or message.text.startswith(redactions.HEADING)
        return address in self.me or (not is_mail and people.identity(message.sender) in self.me)

    def _last_version(self, message: Message) -> revisions.Version:
        message_id, _, thread, sent_at, _, kind, _, hidden, _, from_me, *_ = self.rows[-1]
        entry = message.entries[0] if message.calendar and message.entries else None
        said = message.sender, message.address, from_me, kind, message.text
        return revisions.Version(
            message_id, thread, sent_at, message.deleted, hidden, *said, entry=entry
        )


def _unknown(messages: list[Message], stored: dict[str, list[revisions.Version]]) -> list[Message]:
    return [message for message in messages if message.id not in stored] if stored else messages
