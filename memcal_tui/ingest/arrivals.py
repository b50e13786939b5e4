"""Turns a batch's deliveries into rows of the archive."""

import msgspec

from memcal_tui.home import Home
from memcal_tui.ingest import discarded, hiding, people, recent, revisions
from memcal_tui.ingest.threads import Threads
from memcal_tui.ledger import flags
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Row, to_json
from memcal_tui.text import one_line, spaced_letters

UNCOPIED_ENTRIES = """FROM calendar_entries c CROSS JOIN messages m ON m.id = c.message_id
    WHERE NOT c.copied AND NOT m.hidden"""
_INSERT = """INSERT INTO messages (id, source_id, thread_id, sent_at, arrived_at, kind, role,
    hidden, history, from_me, bulk, deleted, revises, external_id, sender, address, subject,
    text, letters)"""
_MARKS = "(?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?)"


class Tally(msgspec.Struct):
    """What happened to the messages delivered. `history` is a part of `new`."""

    new: int = 0
    history: int = 0
    revised: int = 0
    known: int = 0
    excluded: int = 0
    contacts: int = 0
    set_aside: int = 0
    problems: list[str] = []
    """Why the first few were set aside."""


class Arrivals:
    threads: Threads

    def __init__(self, home: Home, source: int, now: float, role: str | None, tally: Tally) -> None:
        self.db, self.source, self.now, self.role = home.db, source, now, role
        self.tally = tally
        self.rules = {} if role else hiding.sender_rules(self.db)
        self.me = people.same_person(self.db, home.config.owner.aliases) if not role else set()
        origin, first_done, history_before = self.db.rows(
            "SELECT origin, first_done, history_before FROM sources WHERE id = ?", [source]
        )[0]
        self.imported = origin == "import"
        self.history_before = float("-inf") if first_done else history_before
        self.first = 1 + (
            self.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0
        )
        self.rows: list[Row] = []
        self.entries: list[Row] = []

    def archive(self, delivered: list[Message], platform_mutes: dict[str, bool]) -> None:
        messages = delivered
        if "exclude" in self.rules.values():
            # Before threads are made, or the subject would be stored as a thread's name.
            messages = [each for each in delivered if self._sender_rule(each) != "exclude"]
            self.tally.excluded += len(delivered) - len(messages)
        stored = revisions.stored_versions(self.db, self.source, messages)
        messages = discarded.without_junk(self.db, self.source, messages, stored)
        present = [message for message in messages if not message.deleted]
        self.threads = Threads(self.db, self.now, self.source, present)
        self.threads.set_platform_mutes(platform_mutes)
        repeats = len({message.id for message in messages}) < len(messages)
        history_before = self.tally.history
        for message in messages:
            if versions := stored.get(message.id):
                self._revise(message, versions)
            elif message.deleted:
                self.tally.known += 1
            elif self._add(message, message.sent_at, None) and repeats:
                stored[message.id] = [self._last_version(message)]
        if not self.rows:
            return
        db = self.db
        db.insert_rows(_INSERT, _MARKS, self.rows)
        db.run(
            """INSERT INTO message_words (rowid, text, subject, sender, letters)
            SELECT id, text, subject, sender, letters FROM messages WHERE id >= ?""",
            [self.first],
        )
        db.run_many(
            "INSERT OR IGNORE INTO calendar_entries (message_id, uid, entry) VALUES (?, ?, ?)",
            self.entries,
        )
        recent.count_messages(db, self.source, self.now, (row[3] for row in self.rows))
        flags.admit(db, self.now, self.first, self.rows[-1][0])
        if self.tally.history > history_before:
            db.run("UPDATE sources SET has_history = 1 WHERE id = ?", [self.source])

    def _revise(self, message: Message, versions: list[revisions.Version]) -> None:
        latest = versions[-1]
        at = revisions.revision_time(message, versions, self.now, may_be_old_copy=self.imported)
        if at is None or self.role:
            self.tally.known += 1
            return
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
            return False
        hidden = thread.muted or bool(self.rules and self._sender_rule(message))
        from_me = message.from_me or bool(self.me and self._is_owner(message.sender, address))
        sent_at = self.now if sent_at is None else sent_at
        history = sent_at < self.history_before
        if message.thread_name != thread.name and not (history and message.thread_aliases):
            self.threads.rename(thread, message.thread_name)
        number = self.first + len(self.rows)
        subject = one_line(message.thread_name) if message.thread_aliases else ""
        self.rows.append(
            (
                number,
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
                message.sender,
                address,
                subject,
                message.text,
                spaced_letters(f"{message.sender} {subject} {message.text}"),
            )
        )
        for entry in message.entries:
            self.entries.append((number, entry.uid, to_json(entry)))
        if revises:
            tally.revised += 1
        else:
            tally.new += 1
            tally.history += history
        return True

    def _sender_rule(self, message: Message) -> str | None:
        address = people.address_of(message.sender, message.address)
        return self.rules.get(address) or self.rules.get(people.identity(message.sender))

    def _is_owner(self, sender: str, address: str) -> bool:
        # Anyone can sign a mail with the owner's name, so there only the address counts.
        return address in self.me or ("@" not in address and people.identity(sender) in self.me)

    def _last_version(self, message: Message) -> revisions.Version:
        number, _, thread, sent_at, _, kind, _, hidden, _, from_me, *_ = self.rows[-1]
        entry = message.entries[0] if message.calendar and message.entries else None
        said = message.sender, message.address, from_me, kind, message.text
        return revisions.Version(number, thread, sent_at, message.deleted, hidden, *said, entry)
