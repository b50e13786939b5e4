"""Erases messages. An empty row stays, so that a source cannot deliver the text again."""

from memcal_tui.archive.ingest import thread_keys
from memcal_tui.archive.privacy import hidden_quotes, hiding, purged_lines, thread_names
from memcal_tui.archive.privacy.fingerprints import fingerprint, of_subject
from memcal_tui.flags import definition, holes, links
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.driver import sqlite3
from memcal_tui.store.visibility import PURGED

_CHOSEN = f"IN {json_list(':chosen')}"
_NEVER_STOOD = f"""SELECT c.id FROM citations q CROSS JOIN changes c ON c.id = q.change_id
    WHERE q.message_id {_CHOSEN} AND c.kind IN ('add', 'correct')
    AND (c.outcome IN ('proposed', 'superseded') OR c.state IN ('rejected', 'undone'))"""
_STATEMENTS = (
    f"""DELETE FROM claims WHERE change_id IN ({_NEVER_STOOD})
    AND message_id {_CHOSEN} AND NOT active""",
    f"""UPDATE changes SET differences = '[]', state = iif(state = 'open', 'outdated', state)
    WHERE id IN ({_NEVER_STOOD})""",
    # A writer's reason retells the message. A calendar's is only the name of its rule.
    f"""UPDATE changes SET reason = NULL WHERE writer != 'calendar'
    AND id IN (SELECT change_id FROM citations WHERE message_id {_CHOSEN})""",
    f"""INSERT INTO message_words (message_words, rowid, text, subject, sender, letters)
    SELECT 'delete', id, text, subject, sender, letters FROM messages WHERE id {_CHOSEN}""",
    f"""UPDATE messages SET text = '', subject = '', sender = '', address = '',
    letters = '', hidden = {PURGED} WHERE id {_CHOSEN}""",
    f"UPDATE redactions SET text = NULL, subject = NULL WHERE message_id {_CHOSEN}",
    "UPDATE threads SET name = '' WHERE joined_into IS NOT NULL",
    f"UPDATE citations SET quote = '' WHERE message_id {_CHOSEN}",
    f"DELETE FROM calendar_entries WHERE message_id {_CHOSEN}",
    "UPDATE turns SET brief = NULL WHERE brief IS NOT NULL",
    f"DELETE FROM nominations WHERE message_id {_CHOSEN}",
)


def erase(db: Database, now: float, message_ids: list[int]) -> list[int]:
    """Call inside a write transaction, and `finish` after it.

    Returns all messages that lost words: these, and those that repeated them or their subject.
    """
    originals = list(hidden_quotes.stored(db, f"m.id IN {json_list()}", [to_json(message_ids)]))
    if not originals:
        return []
    message_ids = [one.id for one in originals]
    chosen = {"chosen": to_json(message_ids)}
    thread_ids = {one.thread_id for one in originals}
    _open_holes(db, now, message_ids)
    purged_lines.remember(db, now, message_ids)
    subjects = _keep_fingerprints(db, originals, thread_ids)
    db.run(
        f"""INSERT INTO unfinished_purges (first_arrival)
        SELECT min(arrived_at) FROM messages WHERE id {_CHOSEN}""",
        chosen,
    )
    for statement in _STATEMENTS:
        db.run(statement, chosen)
    changed = hidden_quotes.erase(db, originals, subjects)
    renamed = [
        thread_id
        for thread_id in thread_ids
        if thread_names.forget(db, thread_id, subjects.get(thread_id, set()))
    ]
    in_renamed = f"SELECT id FROM messages WHERE thread_id IN {json_list()} AND hidden != {PURGED}"
    bearers = db.column(in_renamed, [to_json(renamed)])
    hidden_quotes.forget_reasons(db, bearers)
    for thread_id in {one.thread_id for one in originals if one.kind == "message"} & {*renamed}:
        thread_keys.seal(db, thread_id)
    hiding.withhold_again(db, changed)
    definition.refresh(db, now, message_ids)
    links.touch_events(db, "lapses_at >= ? OR id IN (SELECT item_id FROM flag_counts)", [now])
    return [*message_ids, *changed, *bearers]


def unfinished_since(db: Database) -> float | None:
    """When the oldest message arrived that is erased, but may still lie in the files."""
    since: float | None = db.value("SELECT min(first_arrival) FROM unfinished_purges")
    return since


def finish(home: Home, *, patient: bool = True) -> bool:
    """Remove erased text from the index's old segments, free pages and the write-ahead log.

    It can be stopped at any point and run again. Says whether nothing is left to do, which a
    long reader can prevent.
    """
    db = home.db
    if unfinished_since(db) is None:
        return True
    if db.connection.in_transaction:
        return False
    with locked(home.lock_path("purge"), wait=patient) as held:
        if not held:
            return False
        last, rewritten = db.rows("SELECT max(id), min(rewritten) FROM unfinished_purges")[0]
        if last and not rewritten:
            try:
                _rewrite(db)
            except sqlite3.OperationalError:
                # A disk with no room for the rewrite must not stop collecting and flagging.
                if patient:
                    raise
                return False
            with db.writing():
                db.run("UPDATE unfinished_purges SET rewritten = 1 WHERE id <= ?", [last])
        if not db.empty_log(patient=patient):
            return False
        with db.writing():
            db.run("DELETE FROM unfinished_purges WHERE id <= ?", [last])
    return True


def _rewrite(db: Database) -> None:
    with db.writing():
        db.run("INSERT INTO message_words (message_words) VALUES ('optimize')")
    db.run("VACUUM")


def _open_holes(db: Database, now: float, message_ids: list[int]) -> None:
    """For the events that these messages flag, or would if they were not muted."""
    chosen = {"chosen": to_json(message_ids)}
    muted = db.column(
        f"UPDATE messages SET hidden = 0 WHERE id {_CHOSEN} AND hidden RETURNING id", chosen
    )
    definition.refresh(db, now, muted)
    event_ids = db.column(
        f"""SELECT item_id FROM flags WHERE message_id {_CHOSEN}
        UNION SELECT item_id FROM changes WHERE id IN ({_NEVER_STOOD}) AND state = 'open'
        UNION SELECT coalesce(e.merged_into, e.id) FROM calendar_entries c
        CROSS JOIN items e ON e.uid = c.uid WHERE c.message_id {_CHOSEN} AND NOT c.copied""",
        chosen,
    )
    holes.open_for_items(db, now, event_ids, "purged")


def _keep_fingerprints(
    db: Database, originals: list[hidden_quotes.Stored], thread_ids: set[int]
) -> dict[int, set[str]]:
    """Returns, by thread, the subjects that these messages were the first to have."""
    purged_ids = {one.id for one in originals}
    subjects: dict[int, set[str]] = {}
    begun: dict[int, int] = {}
    for thread_id in thread_ids:
        for subject, author in thread_names.subject_authors(
            thread_names.of_messages(db, thread_id)
        ).items():
            if author.message_id in purged_ids:
                subjects.setdefault(thread_id, set()).add(subject)
                begun[author.message_id] = of_subject(subject)
    db.run_many(
        """INSERT OR REPLACE INTO purged_fingerprints (message_id, text, subject)
        SELECT ?1, coalesce(max(fingerprint), ?2), ?3 FROM redactions WHERE message_id = ?1""",
        [(one.id, fingerprint(one.text), begun.get(one.id)) for one in originals],
    )
    return subjects
