"""Carries the current database's rules and purges into a restored one. Loads the ORM.

Call inside a write transaction on the restored database, `db`.
"""

from typing import Any, NamedTuple

from sqlmodel import col, func, select

from memcal_tui.archive import message_writes, messages, people, source_rows, thread_rows
from memcal_tui.archive.ingest import revisions, thread_keys
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.archive.privacy import hiding, sender_rules
from memcal_tui.archive.privacy.fingerprints import sealed
from memcal_tui.archive.privacy.thread_names import WITHHELD_NAME
from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.archive_tables import MessageRow, SourceRow, ThreadRow
from memcal_tui.store.tables.calendar_tables import PurgedTextRow
from memcal_tui.store.tables.privacy_tables import PurgedFingerprintRow
from memcal_tui.store.visibility import PURGED

_ROWS_A_QUERY = 500


class CarriedRules(NamedTuple):
    added: int
    lifted: int
    """Rules that the backup has and the owner had lifted since."""


def carry_sender_rules(current: Database, db: Database) -> CarriedRules:
    now_ruled, then_ruled = sender_rules.in_force(current), sender_rules.in_force(db)
    added = 0
    for sender, rule in sorted(sender_rules.stated(current).items(), key=lambda pair: pair[1]):
        # The backup may lack the contact card by which the rule covers other addresses.
        covered = people.same_person(current, [sender])
        if weaker := {key for key in covered if then_ruled.get(key) not in (rule, "exclude")}:
            keys = {sender} | (weaker - people.same_person(db, [sender]))
            sender_rules.put(db, dict.fromkeys(keys, rule))
            then_ruled |= dict.fromkeys(weaker, rule)
            added += 1
    is_new_home = not source_rows.ids_by_name(current)
    return CarriedRules(
        added, 0 if is_new_home else len(sender_rules.stated(db).keys() - now_ruled)
    )


def carry_thread_rules(current: Database, db: Database) -> CarriedRules:
    added = 0
    for thread in sorted(thread_rows.hidden(current), key=lambda thread: thread.id):
        for same in thread_rows.by_ids(db, _same_threads(current, db, thread.id)).values():
            stricter = hiding.strictest([None if same.rule == "unmute" else same.rule, thread.rule])
            added += not same.hidden or stricter != same.rule
            with orm.session(db) as session:
                row = session.get_one(ThreadRow, same.id)
                row.rule, row.platform_muted = (
                    stricter,
                    same.platform_muted or thread.platform_muted,
                )
    with orm.session(current) as session:
        lifted = session.exec(select(ThreadRow.id).where(ThreadRow.rule == "unmute")).all()
    return CarriedRules(added, sum(thread.id in lifted for thread in thread_rows.hidden(db)))


def carry_purges(current: Database, db: Database) -> tuple[int, list[int]]:
    """Add the empty rows that the backup lacks.

    Returns how many those are, and the purged messages that the backup holds, to be erased.
    """
    purged_ids = messages.ids_where(current, "hidden = ? ORDER BY id", [PURGED])
    purged = messages.by_ids(current, purged_ids, hidden_too=True)
    stored = {
        name: revisions.stored_versions(
            db, source_id, [m.external_id for m in purged if m.source == name]
        )
        for name, source_id in source_rows.ids_by_name(db).items()
    }
    to_erase: set[int] = set()
    lacking: dict[tuple[str, str, float], StoredMessage] = {}
    for message in purged:
        versions = stored.get(message.source, {}).get(message.external_id, [])
        same = [version for version in versions if version.sent_at == message.sent_at]
        to_erase.update(version.id for version in same if version.hidden != PURGED)
        if not same:
            lacking.setdefault((message.source, message.external_id, message.sent_at), message)
    _copy_empty_rows(current, db, list(lacking.values()))
    return len(lacking), sorted(to_erase)


def last_written(db: Database) -> float | None:
    with orm.session(db) as session:
        return session.exec(select(func.max(MessageRow.arrived_at))).one()


def _copy_empty_rows(current: Database, db: Database, purged: list[StoredMessage]) -> None:
    thread_ids = dict.fromkeys(message.thread_id for message in purged)
    same_id = {thread_id: _same_threads(current, db, thread_id)[0] for thread_id in thread_ids}
    threads = thread_rows.by_ids(db, same_id.values())
    # A backup from another home may use an id for something else.
    taken = {m.id for m in messages.by_ids(db, (m.id for m in purged), hidden_too=True, chars=0)}
    with orm.session(current) as source, orm.session(db) as target:
        for first in range(0, len(purged), _ROWS_A_QUERY):
            chosen = [message.id for message in purged[first : first + _ROWS_A_QUERY]]
            copies = {}
            for row in source.exec(select(MessageRow).where(col(MessageRow.id).in_(chosen))):
                thread = threads[same_id[row.thread_id]]
                moved = {"source_id": thread.source_id, "thread_id": thread.id, "revises": None}
                moved |= {"id": None if row.id in taken else row.id, "replies_to": None}
                copies[row.id] = MessageRow.model_validate(row, update=moved)
            target.add_all(copies.values())
            target.flush()
            message_writes.index_restored(db, [copy.id or 0 for copy in copies.values()])
            for table in PurgedFingerprintRow, PurgedTextRow:
                traces: Any = select(table).where(col(table.message_id).in_(chosen))
                for trace in source.exec(traces):
                    new_id = copies[trace.message_id].id
                    target.add(table.model_validate(trace, update={"message_id": new_id}))


def _same_threads(current: Database, db: Database, thread_id: int) -> list[int]:
    """The backup's threads with this one's keys. It is added if there is none."""
    thread = thread_rows.by_ids(current, [thread_id])[thread_id]
    source_id = _same_source(db, source_rows.get(current, thread.source_id))
    keys = thread_keys.of_thread(current, thread_id)
    known = thread_keys.thread_ids(db, source_id, keys)
    # A key that was sealed since is still plain in the backup, under the same thread id.
    for key in map(sealed, thread_keys.of_thread(db, thread_id)):
        if key in keys:
            known[key] = thread_id
    found = sorted(set(known.values()))
    if not found:
        free_id = None if thread_rows.get(db, thread_id) else thread_id
        name = thread.name or WITHHELD_NAME
        found = [_add(db, ThreadRow(id=free_id, source_id=source_id, name=name))]
    thread_keys.add(db, source_id, {key: found[0] for key in keys if key not in known})
    return found


def _same_source(db: Database, source: source_rows.StoredSource) -> int:
    if same := source_rows.named(db, source.name):
        return same.id
    copied = ("name", "origin", "first_began_at", "history_before")
    return _add(db, SourceRow(**{column: getattr(source, column) for column in copied}))


def _add(db: Database, row: ThreadRow | SourceRow) -> int:
    with orm.session(db) as session:
        session.add(row)
    return row.id or 0
