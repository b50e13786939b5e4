"""What keeps muted and purged words out of names, quotes and later copies."""

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel, col

from memcal_tui.store.tables import KEY_ONLY, starts_as
from memcal_tui.store.tables.archive_tables import MessageRow, ThreadRow

_HIDDEN = text("hidden != 0")
Index("hidden_by_thread", col(MessageRow.thread_id), col(MessageRow.hidden), sqlite_where=_HIDDEN)
Index("hidden_by_time", col(MessageRow.sent_at), sqlite_where=_HIDDEN)
Index("threads_by_name", col(ThreadRow.name))


class ThreadNameRow(SQLModel, table=True):
    """The name that a thread's messages bore, from this one on. Only once that has changed."""

    __tablename__ = "thread_names"
    __table_args__ = (Index("former_names", "name"), KEY_ONLY)

    thread_id: int = Field(primary_key=True)
    message_id: int = Field(primary_key=True)
    name: str


class RedactionRow(SQLModel, table=True):
    """A message that is stored without the hidden words that it repeats."""

    __tablename__ = "redactions"

    message_id: int = Field(primary_key=True)
    fingerprint: int
    """Of the text as delivered, so that a redelivery is not taken for an edit."""
    text: str | None = None
    """What comes back when a mute is lifted. It never holds purged words."""
    subject: str | None = None


class PurgedFingerprintRow(SQLModel, table=True):
    """Lets a purged message be known when it comes again under another id."""

    __tablename__ = "purged_fingerprints"
    __table_args__ = (
        Index("purged_subjects", "subject", sqlite_where=text("subject IS NOT NULL")),
    )

    message_id: int = Field(primary_key=True)
    text: int
    subject: int | None = None
    """Only if this mail was the first with its subject."""


class ExcludedFingerprintRow(SQLModel, table=True):
    """A message that opened a hole instead of being stored. A redelivery opens no second one."""

    __tablename__ = "excluded_fingerprints"

    fingerprint: int = Field(primary_key=True)


class UnfinishedPurgeRow(SQLModel, table=True):
    """A purge whose text may still lie in free pages or in the write-ahead log."""

    __tablename__ = "unfinished_purges"

    id: int | None = Field(default=None, primary_key=True)
    first_arrival: float
    rewritten: bool = starts_as(False)
    not_before: float | None = None
    """Set for an expiry, whose rewrite of the file may wait until then for others."""


class ExpiryRow(SQLModel, table=True):
    """A disappearing message that has not been erased yet."""

    __tablename__ = "expiries"

    message_id: int = Field(primary_key=True)
    expires_at: float = Field(index=True)


class ExpiredMessageRow(SQLModel, table=True):
    """An id under which nothing is stored again, whatever its source later says of its timer."""

    __tablename__ = "expired_messages"
    __table_args__ = (KEY_ONLY,)

    source_id: int = Field(primary_key=True)
    external_id: str = Field(primary_key=True)
    known_through: float
    """The source time of its last version. A later edit is news that goes unread."""
    was_muted: bool
