"""What a purge leaves of a message, by which it is known when a source delivers it again.

Each line leaves a keyed digest, for edits under the same id. The key lies beside the database and
not in it. The whole text and the subject leave a fingerprint without a key, for copies under other
ids, so that those are known in any home that a backup is restored to.
"""

import os

import msgspec

from memcal_tui.archive.privacy import thread_names
from memcal_tui.archive.privacy.fingerprints import DIGEST_BYTES, digest, fingerprint, of_subject
from memcal_tui.archive.privacy.passages import without_lines
from memcal_tui.archive.privacy.redactions import HEADING, WholeMessage
from memcal_tui.store.database import Database, json_list, to_json

LEFT_OUT = "[purged]"
_KEY_FILE = "memcal-tui.key"
_KEY_BYTES = 32


class Trace(msgspec.Struct):
    """What is left of one purged version."""

    purged_at: float
    marks: set[bytes] | None
    """None if it was purged by format 1, or under a key that is lost."""
    certain: bool


class Marker:
    """Call inside a write transaction, which keeps two processes from making two keys."""

    def __init__(self, db: Database) -> None:
        self._db = db
        path = db.path.with_name(_KEY_FILE)
        self._key = path.read_bytes() if path.exists() else b""
        if len(self._key) != _KEY_BYTES:
            self._key = os.urandom(_KEY_BYTES)
            with open(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600), "wb") as file:
                file.write(self._key)
                file.flush()
                os.fsync(file.fileno())
        self._key_id = self.mark("")

    def mark(self, line: str) -> bytes:
        return digest(" ".join(line.split()), self._key)

    def marks(self, text: str) -> set[bytes]:
        return {self.mark(line) for line in text.split("\n") if line.strip() not in ("", LEFT_OUT)}

    def packed(self, text: str) -> bytes:
        return b"".join([self._key_id, *sorted(self.marks(text))])

    def without(self, text: str, marks: set[bytes]) -> str:
        return without_lines(text, lambda line: self.mark(line) in marks, LEFT_OUT)

    def trace(self, message_id: int) -> Trace:
        stored = "SELECT purged_at, marks, certain FROM purged_texts WHERE message_id = ?"
        purged_at, packed, certain = self._db.row(stored, [message_id]) or (0, None, False)
        if not (packed and packed.startswith(self._key_id)):
            return Trace(purged_at, None, certain=False)
        starts = range(DIGEST_BYTES, len(packed), DIGEST_BYTES)
        return Trace(purged_at, {packed[at : at + DIGEST_BYTES] for at in starts}, bool(certain))

    def assume(self, message_id: int, trace: Trace, text: str) -> None:
        """Take this text for the one that was purged without marks."""
        self._db.run(
            "INSERT OR REPLACE INTO purged_texts VALUES (?, ?, ?, 0)",
            [message_id, trace.purged_at, self.packed(text)],
        )


def remember(
    db: Database, now: float, purged: list[WholeMessage], *, keep_names: bool
) -> dict[int, set[str]]:
    """Call before the messages are erased, in the same transaction.

    Returns, by thread, the subjects that these messages were the first to have. With
    `keep_names`, a thread's name is not taken for the subject of a message that has none.
    """
    purged_ids = {message.id for message in purged}
    db.connection.create_function("purge_marks", 1, Marker(db).packed, deterministic=True)
    db.run(
        f"""INSERT OR REPLACE INTO purged_texts (message_id, purged_at, marks, certain)
        SELECT id, ?, purge_marks(text), 1 FROM messages WHERE id IN {json_list()}""",
        [now, to_json(list(purged_ids))],
    )
    subjects: dict[int, set[str]] = {}
    begun: dict[int, int] = {}
    mails = (m for m in purged if m.subject or m.text.startswith(HEADING))
    for thread_id in {message.thread_id for message in (mails if keep_names else purged)}:
        borne = thread_names.of_messages(db, thread_id)
        for subject, author in thread_names.subject_authors(borne).items():
            if author.message_id in purged_ids:
                subjects.setdefault(thread_id, set()).add(subject)
                begun[author.message_id] = of_subject(subject)
    db.run_many(
        """INSERT OR REPLACE INTO purged_fingerprints (message_id, text, subject)
        SELECT ?1, coalesce(max(fingerprint), ?2), ?3 FROM redactions WHERE message_id = ?1""",
        [(message.id, fingerprint(message.text), begun.get(message.id)) for message in purged],
    )
    return subjects


def subjects_in(db: Database, thread_id: int) -> set[int]:
    """The fingerprints of the thread's purged subjects."""
    query = """SELECT p.subject FROM purged_fingerprints p INDEXED BY purged_subjects
        CROSS JOIN messages m ON m.id = p.message_id
        WHERE p.subject IS NOT NULL AND m.thread_id = ?"""
    return set(db.column(query, [thread_id]))
