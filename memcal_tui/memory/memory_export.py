"""Chooses the events and notes that an export holds. Loads the ORM."""

from collections.abc import Sequence

from sqlmodel import col, select

from memcal_tui.memory import events
from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.item_tables import ItemRow
from memcal_tui.store.tables.note_tables import NoteRow


def events_by_start(db: Database) -> list[events.Event]:
    return events.select(db, "1 ORDER BY starts_at")


def uids(db: Database) -> dict[int | None, str | None]:
    """The calendar UID of each item that has one."""
    with orm.session(db) as session:
        query = select(ItemRow.id, ItemRow.uid).where(col(ItemRow.uid).is_not(None))
        return dict(session.exec(query).all())


def unrestricted_notes(db: Database) -> Sequence[NoteRow]:
    kept = col(NoteRow.status).in_(("active", "archived", "superseded"))
    query = select(NoteRow).where(kept, ~col(NoteRow.restricted)).order_by(col(NoteRow.id))
    with orm.session(db) as session:
        return session.exec(query).all()
