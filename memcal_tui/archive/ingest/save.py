"""Saves a batch, its flags and the source's cursor in one transaction."""

from collections.abc import Iterable

from memcal_tui import limits
from memcal_tui.archive import people, phone_numbers, thread_rows
from memcal_tui.archive.ingest import batch_gaps, revisions
from memcal_tui.archive.ingest.arrivals import Arrivals, IngestTally
from memcal_tui.archive.ingest.thread_keys import spelled_out
from memcal_tui.archive.ingest.timers import Timers
from memcal_tui.archive.messages import newest_id
from memcal_tui.archive.privacy import hiding, sender_rules
from memcal_tui.flags import unwatched, watched_files
from memcal_tui.home import Home
from memcal_tui.sources.contacts.card_changes import CardChanges
from memcal_tui.sources.records import Batch, Message
from memcal_tui.store.database import Database, to_json
from memcal_tui.text import one_line, printable

_EARLIEST, _LATEST = -2e9, 2e11


def save(
    home: Home,
    source: int,
    batch: Batch,
    tally: IngestTally | None = None,
    *,
    role: str | None = None,
    imported: bool = False,
) -> None:
    """Archive a batch. With a `role`, its messages are turns of a conversation."""
    db, tally = home.db, tally or IngestTally()
    problems = [one_line(problem, 300) for problem in batch.set_aside]
    unreadable = list(batch.unreadable)
    messages = _cleaned(batch.messages, problems, unreadable)
    with db.writing():
        now = home.clock.now()
        former = batch.former if isinstance(batch, CardChanges) else ()
        if former:
            people.replace_contacts(db, former, batch.contacts, sender_rules.in_force(db))
        elif batch.contacts:
            people.save_contacts(db, batch.contacts)
        respelled = not role and spell_numbers(home, changed=bool(batch.contacts))
        if (batch.contacts or former or respelled) and sender_rules.stated(db):
            hiding.reapply(db, now)
        last_thread, last_message = thread_rows.newest_id(db), newest_id(db)
        revised = tally.revised
        if batch.spans:
            messages += revisions.vanished_messages(db, source, batch.spans)
        timers = Timers(db, source, now)
        messages = messages if role else timers.admitted(messages)
        if messages or batch.muted:
            Arrivals(home, source, now, role, tally).archive(messages, batch.muted)
        timers.note()
        tally.expired += timers.expired
        if batch.all_uids is not None:
            held = batch.all_uids + unwatched.imported_uids(db, source)
            if gone := revisions.vanished_entries(db, source, held):
                Arrivals(home, source, now, role, tally).archive(gone, {})
        if imported:
            unwatched.mark_imported(db, source, last_thread)
        elif messages and not role:
            batch_gaps.note_brought(db, source, now, messages)
        if tally.revised > revised:
            batch_gaps.note_undated_revisions(db, source, now, last_message)
        new_problems = _note_problems(db, source, now, problems)
        if (untraced := min(new_problems, len(problems) - len(unreadable))) > 0:
            batch_gaps.note_untraced(db, source, now, untraced)
        if unreadable:
            # Exports are reread whole, and an old problem must not reopen a reviewed hole.
            # A live calendar names an entry only when it has changed.
            keys, is_news = list(map(spelled_out, unreadable)), new_problems or not problems
            uids = keys if is_news or not imported else []
            batch_gaps.note_unreadable(db, source, now, keys if is_news else [], uids)
        if written_at := batch.threads_written_at:
            batch_gaps.note_files(
                db, source, now, {spelled_out(key): at for key, at in written_at.items()}
            )
        if batch.maildir_threads:
            batch_gaps.note_maildir_threads(db, source, batch.maildir_threads)
        if batch.maildirs_written_at is not None:
            watched_files.note_maildirs(db, now, source, batch.maildirs_written_at)
        _note_progress(db, source, batch)
    tally.contacts += len(batch.contacts)
    tally.set_aside += len(problems)
    tally.problems = (tally.problems + problems)[:10]


class _Spelled(set[tuple[str, ...]]):
    """The zones, aliases and rules for which this process has spelled the numbers."""


def spell_numbers(home: Home, *more: str, changed: bool = True) -> bool:
    """Spell the numbers of contacts, rules and the owner. Says whether any was new."""
    db, zone = home.db, home.clock.zone.key
    own, ruled = list(map(people.identity, home.config.owner.aliases)), sender_rules.stated(db)
    done, state = home.kept(_Spelled), (zone, *own, "", *ruled)
    if not changed and state in done:
        return False
    added = phone_numbers.add_spellings(
        db, [*people.contact_addresses(db), *ruled, *more], own, zone
    )
    # What was just added could still be rolled back.
    if not added:
        done.add(state)
    return added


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
        if not _EARLIEST < (message.sent_at or 0) < _LATEST or (
            message.edited_at and not _EARLIEST < message.edited_at < _LATEST
        ):
            problems.append(f"{one_line(message.id)}: its time is out of range")
            unreadable += (message.thread, *message.thread_aliases)
            continue
        # Most texts have no control character but line ends, and this test is far cheaper.
        if not message.text.replace("\n", " ").isprintable():
            message.text = printable(message.text.replace("\r\n", "\n").replace("\r", "\n"))
        if not message.sender.isprintable() or len(message.sender) > 200:
            message.sender = one_line(message.sender)
        if not (message.id.isprintable() and message.thread.isprintable()):
            message.id, message.thread = spelled_out(message.id), spelled_out(message.thread)
        if message.thread_aliases:
            message.thread_aliases = tuple(map(spelled_out, message.thread_aliases))
        kept.append(message)
    return kept


def _note_problems(db: Database, source: int, now: float, problems: list[str]) -> int:
    """Returns how many were not known."""
    insert = "INSERT OR IGNORE INTO set_aside VALUES (?, ?, ?)"
    new = sum(db.run(insert, [source, problem, now]).rowcount for problem in problems)
    if new:
        db.run(
            "UPDATE sources SET set_aside = set_aside + ?, set_aside_at = ? WHERE id = ?",
            [new, now, source],
        )
    return new


def _note_progress(db: Database, source: int, batch: Batch) -> None:
    done, total = batch.progress or (0, 0)
    cursor = None if batch.cursor is None else to_json(batch.cursor)
    gaps = None if batch.gaps is None else to_json([one_line(gap, 300) for gap in batch.gaps])
    db.run(
        """UPDATE sources SET cursor = coalesce(?, cursor), gaps = coalesce(?, gaps),
            progress = coalesce(?, progress), written_at = coalesce(?, written_at) WHERE id = ?""",
        [cursor, gaps, done / total if done < total else None, batch.written_at, source],
    )
