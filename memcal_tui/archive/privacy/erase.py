"""Erases messages. An empty row stays, so that a source cannot deliver the text again."""

from math import inf

from memcal_tui.archive import message_writes, messages, word_index
from memcal_tui.archive.ingest import calendar_order, thread_keys
from memcal_tui.archive.privacy import (
    expiries,
    hidden_quotes,
    hiding,
    purge_traces,
    redactions,
    thread_names,
)
from memcal_tui.archive.turns import turn_log
from memcal_tui.clock import DAY
from memcal_tui.flags import definition, holes, nominations, touches
from memcal_tui.home import Home
from memcal_tui.limits import MIB
from memcal_tui.locks import locked
from memcal_tui.store import dream_texts
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.driver import sqlite3
from memcal_tui.store.visibility import visible

_REWRITTEN_AT_ONCE_BYTES = 10 * MIB
_WAIT_SECONDS_A_MIB = 30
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
    "UPDATE threads SET name = '' WHERE joined_into IS NOT NULL",
    f"UPDATE citations SET quote = '' WHERE message_id {_CHOSEN}",
    f"DELETE FROM calendar_entries WHERE message_id {_CHOSEN}",
)


def erase(db: Database, now: float, message_ids: list[int], *, expired: bool = False) -> None:
    """Call inside a write transaction, and `finish` after it.

    Messages that have `expired` leave their chat its name, and items that they did not concern
    untouched: they go all day long, from a conversation that carries on.
    """
    originals = redactions.by_ids(db, message_ids)
    if not originals:
        return
    message_ids = [message.id for message in originals]
    chosen = {"chosen": to_json(message_ids)}
    thread_ids = {message.thread_id for message in originals}
    _open_holes(db, now, message_ids, "expired" if expired else "purged")
    subjects = purge_traces.remember(db, now, originals, keep_names=expired)
    first_arrival = messages.first_arrival(db, message_ids)
    not_before = now + _rewrite_delay(db) if expired else None
    db.insert("unfinished_purges", first_arrival=first_arrival, not_before=not_before)
    citing = db.column(f"SELECT item_id FROM citations WHERE message_id {_CHOSEN}", chosen)
    message_writes.blank(db, message_ids)
    redactions.drop_withheld(db, message_ids)
    calendar_order.forget_senders_named_in(db, message_ids)
    nominations.erase(db, message_ids)
    if citing or not expired:
        turn_log.forget_briefs(db)
    for statement in _STATEMENTS:
        db.run(statement, chosen)
    changed = hidden_quotes.erase(db, originals, subjects, only_later=expired)
    renamed = [
        thread_id
        for thread_id in (subjects if expired else thread_ids)
        if thread_names.forget(db, thread_id, subjects.get(thread_id, set()))
    ]
    in_renamed = f"thread_id IN {json_list()} AND {visible(to_owner=True)}"
    bearers = messages.ids_where(db, in_renamed, [to_json(renamed)])
    nominations.forget_reasons(db, bearers)
    chats = {message.thread_id for message in originals if message.kind == "message"}
    for thread_id in chats.intersection(renamed):
        thread_keys.seal(db, thread_id)
    hiding.withhold_again(db, changed)
    definition.refresh(db, now, message_ids)
    if expired:
        touches.touch_items(db, [item_id for item_id in citing if item_id])
    else:
        touches.touch_unlapsed(db, now, or_flagged=True)
    dream_texts.forget(db, [*message_ids, *changed, *bearers])


def _rewrite_delay(db: Database) -> float:
    """A rewrite holds up every writer, for a time that grows with the file. One serves many."""
    size: int = db.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return min(max(size - _REWRITTEN_AT_ONCE_BYTES, 0) / MIB * _WAIT_SECONDS_A_MIB, DAY)


def unfinished_since(db: Database) -> float | None:
    """When the oldest message arrived that is purged, but may still lie in the files."""
    purges = "SELECT min(first_arrival) FROM unfinished_purges WHERE not_before IS NULL"
    since: float | None = db.value(purges)
    return since


def needs_rewrite(db: Database, now: float) -> bool:
    return unfinished_since(db) is not None or expiries.rewrite_is_due(db, now)


def finish(home: Home, *, patient: bool = True) -> bool:
    """Remove erased text from the index's old segments, free pages and the write-ahead log.

    It can be stopped at any point and run again. Says whether nothing is left to do, which a
    long reader can prevent. Unless `patient`, it leaves an expiry whose rewrite may still wait.
    """
    db = home.db
    if not needs_rewrite(db, inf if patient else home.clock.now()):
        return True
    if db.connection.in_transaction:
        return False
    with locked(home.lock_path("purge"), wait=patient) as held:
        if not held:
            return False
        last, rewritten = db.rows("SELECT max(id), min(rewritten) FROM unfinished_purges")[0]
        if last and not rewritten:
            try:
                rewrite(db)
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


def finish_in_copy(copy: Database) -> None:
    """It has no write-ahead log and no other user, so one rewrite is all that it needs."""
    if needs_rewrite(copy, inf):
        rewrite(copy)
        copy.run("DELETE FROM unfinished_purges")


def rewrite(db: Database) -> None:
    with db.writing():
        word_index.compact(db)
    db.run("VACUUM")


def _open_holes(db: Database, now: float, message_ids: list[int], cause: holes.Cause) -> None:
    """For the events that these messages flag, or would if they were not muted.

    An expiry, which is nobody's choice, takes an assistant's review for enough.
    """
    reviewed = "AND link != 'checked'" if cause == "expired" else ""
    chosen = {"chosen": to_json(message_ids)}
    definition.refresh(db, now, message_writes.unmute(db, message_ids))
    event_ids = db.column(
        f"""SELECT item_id FROM flags WHERE message_id {_CHOSEN} {reviewed}
        UNION SELECT item_id FROM changes WHERE id IN ({_NEVER_STOOD}) AND state = 'open'
        UNION SELECT coalesce(e.merged_into, e.id) FROM calendar_entries c
        CROSS JOIN items e ON e.uid = c.uid WHERE c.message_id {_CHOSEN} AND NOT c.copied""",
        chosen,
    )
    holes.open_for_items(db, now, event_ids, cause)
    holes.open_past_lapse(db, now, message_ids, cause)
