"""Chooses the events and notes that an export holds. Loads the ORM."""

from collections.abc import Iterator, Sequence

from sqlmodel import col, select

from memcal_tui.memory import events
from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.item_tables import ItemRow
from memcal_tui.store.tables.note_tables import NoteRow

_EVENTS_HELD = 200


def events_by_start(db: Database) -> Iterator[tuple[events.Event, str | None]]:
    """Each with its calendar UID, if it has one. Only a few are held at a time."""
    query = select(ItemRow.id, ItemRow.uid).order_by(col(ItemRow.starts_at), col(ItemRow.id))
    with orm.session(db) as session:
        for rows in session.connection().execute(query).partitions(_EVENTS_HELD):
            found = {event.id: event for event in events.by_ids(db, [row.id for row in rows])}
            yield from ((found[item_id], uid) for item_id, uid in rows if item_id in found)


def unrestricted_notes(db: Database) -> Sequence[NoteRow]:
    kept = col(NoteRow.status).in_(("active", "archived", "superseded"))
    query = select(NoteRow).where(kept, ~col(NoteRow.restricted)).order_by(col(NoteRow.id))
    with orm.session(db) as session:
        return session.exec(query).all()
