"""Streams the outside messages for an export. Loads the ORM."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import select, text
from sqlmodel import col

from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.archive_tables import MessageRow
from memcal_tui.store.visibility import visible


class ExportedMessage(NamedTuple):
    external_id: str
    thread_id: int
    sender: str
    address: str
    sent_at: float
    text: str
    from_me: bool
    bulk: bool
    deleted: bool
    revises: int | None
    recipients: str


def outside_messages(db: Database) -> Iterator[ExportedMessage]:
    """In order of arrival, muted ones included. Columns, since whole rows are far slower."""
    query = (
        select(*(getattr(MessageRow, column) for column in ExportedMessage._fields))
        .where(col(MessageRow.kind) == "message", text(visible("messages", to_owner=True)))
        .order_by(col(MessageRow.id))
    )
    with orm.session(db) as session:
        yield from map(ExportedMessage._make, session.connection().execute(query))
