"""Which copy of a calendar entry stands, and how a purged text is known again."""

from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY


class CalendarHeadRow(SQLModel, table=True):
    """The newest copy of a series, or of one occurrence."""

    __tablename__ = "calendar_heads"
    __table_args__ = KEY_ONLY

    uid: str = Field(primary_key=True)
    scope: str = Field(primary_key=True)
    message_id: int
    revision: str
    evidence_at: float
    vouched: bool
    """False for a first copy that a guest passed on."""


class CalendarSenderRow(SQLModel, table=True):
    """An address that speaks for an entry's organizer."""

    __tablename__ = "calendar_senders"
    __table_args__ = KEY_ONLY

    uid: str = Field(primary_key=True)
    address: str = Field(primary_key=True)
    message_id: int


class PurgedTextRow(SQLModel, table=True):
    __tablename__ = "purged_texts"

    message_id: int = Field(primary_key=True)
    purged_at: float
    marks: bytes | None = None
    """Keyed digests of its lines. The key is not in the database."""
    certain: bool
    """False if the marks were taken from a later delivery, and not from the text itself."""
