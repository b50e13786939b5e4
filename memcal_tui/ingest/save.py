"""Saves a batch, its flags and the source's cursor in one transaction."""

from collections.abc import Iterable

from memcal_tui import limits
from memcal_tui.home import Home
from memcal_tui.ingest import hiding, people
from memcal_tui.ingest.arrivals import Arrivals, Tally
from memcal_tui.ledger import files, holes
from memcal_tui.sources.records import Batch, Message
from memcal_tui.store.database import Database, each, to_json
from memcal_tui.text import one_line, printable

_EARLIEST, _LATEST = -2e9, 2e11


def save(
    home: Home, source: int, batch: Batch, tally: Tally | None = None, *, role: str | None = None
) -> None:
    """Archive a batch. With a `role`, its messages are turns of a conversation."""
    db, tally = home.db, tally or Tally()
    problems = [one_line(problem, 300) for problem in batch.set_aside]
    unreadable = list(batch.unreadable)
    messages = _cleaned(batch.messages, problems, unreadable)
    with db.writing():
        now = home.clock.now()
        if batch.contacts:
            people.save_contacts(db, batch.contacts)
            if db.value("SELECT 1 FROM sender_rules"):
                hiding.reapply(db, now)
        if messages or batch.muted:
            Arrivals(home, source, now, role, tally).archive(messages, batch.muted)
        if unreadable:
            _open_holes(db, source, now, unreadable)
        if batch.threads_written_at:
            _note_files(db, source, now, batch.threads_written_at)
        _note_progress(db, source, now, batch, problems)
    tally.contacts += len(batch.contacts)
    tally.set_aside += len(problems)
    tally.problems = (tally.problems + problems)[:10]


def _cleaned(
    messages: Iterable[Message], problems: list[str], unreadable: list[str]
) -> list[Message]:
    """Control characters are dropped here, once, so that no reader can print one."""
    kept = []
    for message in messages:
        if len(message.text) > limits.MESSAGE_CHARS:
            problems.append(f"{one_line(message.id)}: over {limits.MESSAGE_CHARS:,} characters")
            unreadable += (message.thread, *message.thread_aliases)
            continue
        if not _EARLIEST < (message.edited_at or message.sent_at or 0) < _LATEST:
            problems.append(f"{one_line(message.id)}: its time is out of range")
            unreadable += (message.thread, *message.thread_aliases)
            continue
        if not message.text.isprintable():
            message.text = printable(message.text.replace("\r\n", "\n").replace("\r", "\n"))
        if not message.sender.isprintable() or len(message.sender) > 200:
            message.sender = one_line(message.sender)
        if not (message.id.isprintable() and message.thread.isprintable()):
            message.id, message.thread = _spelled_out(message.id), _spelled_out(message.thread)
        if message.thread_aliases:
            message.thread_aliases = tuple(map(_spelled_out, message.thread_aliases))
        kept.append(message)
    return kept


def _spelled_out(key: str) -> str:
    return key if key.isprintable() else key.encode("unicode_escape").decode()


def _thread_ids(db: Database, source: int, keys: Iterable[str]) -> dict[str, int]:
    return dict(
        db.rows(
            f"SELECT key, thread_id FROM thread_keys WHERE source_id = ? AND key IN {each()}",
            [source, to_json([_spelled_out(key) for key in keys])],
        )
    )


def _open_holes(db: Database, source: int, now: float, keys: list[str]) -> None:
    """A UID names its event through whichever source that came."""
    event_ids = db.column(
        f"""SELECT event_id FROM links WHERE thread_id IN {each("?1")}
        UNION SELECT coalesce(merged_into, id) FROM events WHERE uid IN {each("?2")}""",
        [
            to_json(list(_thread_ids(db, source, keys).values())),
            to_json([_spelled_out(key) for key in keys]),
        ],
    )
    since = db.value("SELECT checked_through FROM sources WHERE id = ?", [source])
    holes.open_for_events(db, now, event_ids, "unreadable", since)


def _note_files(db: Database, source: int, now: float, written_at: dict[str, float | None]) -> None:
    """A thread with several keys takes its newest file."""
    thread_ids = _thread_ids(db, source, written_at)
    oldest_first = sorted(written_at.items(), key=lambda pair: pair[1] or 0)
    known = ((thread_ids.get(_spelled_out(key)), at) for key, at in oldest_first)
    files.note_written(db, now, {thread_id: at for thread_id, at in known if thread_id})


def _note_progress(
    db: Database, source: int, now: float, batch: Batch, problems: list[str]
) -> None:
    for problem in problems:
        if db.run(
            "INSERT OR IGNORE INTO set_aside VALUES (?, ?, ?)", [source, problem, now]
        ).rowcount:
            db.run(
                "UPDATE sources SET set_aside = set_aside + 1, set_aside_at = ? WHERE id = ?",
                [now, source],
            )
    done, total = batch.progress or (0, 0)
    cursor = None if batch.cursor is None else to_json(batch.cursor)
    gaps = None if batch.gaps is None else to_json([one_line(gap, 300) for gap in batch.gaps])
    db.run(
        """UPDATE sources SET cursor = coalesce(?, cursor), gaps = coalesce(?, gaps),
            progress = coalesce(?, progress), written_at = coalesce(?, written_at) WHERE id = ?""",
        [cursor, gaps, done / total if done < total else None, batch.written_at, source],
    )
