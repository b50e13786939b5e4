"""Knows a purged text when a source delivers it again, without keeping it.

Each line leaves a keyed digest. The key lies beside the database and not in it, so that neither
the file nor a backup can confirm a guess.
"""

import os
from collections.abc import Iterable
from hashlib import blake2b

import msgspec

from memcal_tui.archive.ingest import calendar_order
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import PURGED

LEFT_OUT = "[purged]"
_KEY_FILE = "memcal-tui.key"
_KEY_BYTES, _MARK_BYTES = 32, 8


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
        said = " ".join(line.split()).encode(errors="replace")
        return blake2b(said, key=self._key, digest_size=_MARK_BYTES).digest()

    def marks(self, text: str) -> set[bytes]:
        return {self.mark(line) for line in text.split("\n") if line.strip() not in ("", LEFT_OUT)}

    def packed(self, text: str) -> bytes:
        return b"".join([self._key_id, *sorted(self.marks(text))])

    def without(self, text: str, marks: set[bytes]) -> str:
        lines: list[str] = []
        for line in text.split("\n"):
            if self.mark(line) not in marks:
                lines.append(line)
            elif lines[-1:] != [LEFT_OUT]:
                lines.append(LEFT_OUT)
        return "\n".join(lines)

    def trace(self, message_id: int) -> Trace:
        stored = "SELECT purged_at, marks, certain FROM purged_texts WHERE message_id = ?"
        purged_at, packed, certain = self._db.row(stored, [message_id]) or (0, None, False)
        if not (packed and packed.startswith(self._key_id)):
            return Trace(purged_at, None, certain=False)
        starts = range(_MARK_BYTES, len(packed), _MARK_BYTES)
        return Trace(purged_at, {packed[at : at + _MARK_BYTES] for at in starts}, bool(certain))

    def assume(self, message_id: int, trace: Trace, text: str) -> None:
        """Take this text for the one that was purged without marks."""
        self._db.run(
            "INSERT OR REPLACE INTO purged_texts VALUES (?, ?, ?, 0)",
            [message_id, trace.purged_at, self.packed(text)],
        )


def remember(db: Database, now: float, message_ids: Iterable[int]) -> None:
    """Call before the messages are erased, in the same transaction."""
    chosen, marker = list(message_ids), Marker(db)
    db.connection.create_function("purge_marks", 1, marker.packed, deterministic=True)
    db.run(
        f"""INSERT OR REPLACE INTO purged_texts (message_id, purged_at, marks, certain)
        SELECT id, ?, purge_marks(text), 1 FROM messages
        WHERE id IN {json_list()} AND hidden != {PURGED}""",
        [now, to_json(chosen)],
    )
    calendar_order.forget_senders_named_in(db, chosen)
