"""What each turn of a conversation was shown, and how its reply was graded."""

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import starts_as


class TurnRow(SQLModel, table=True):
    """The texts themselves are in `messages`."""

    __tablename__ = "turns"
    __table_args__ = (
        Index("turns_by_name", "session", "turn", unique=True),
        Index("turns_to_grade", "id", sqlite_where=text("waiting")),
        Index("turns_graded", "at", sqlite_where=text("grade IS NOT NULL OR false_update")),
    )

    id: int | None = Field(default=None, primary_key=True)
    session: str = Field(index=True)
    turn: str
    at: float = Field(index=True)
    message_id: int | None = None
    """What opened the turn: the owner's words or, failing those, the host's."""
    last_message: int
    last_change: int
    """With `last_message`, the newest that there was when the turn began."""
    briefed_at: float | None = None
    brief: bytes | None = None
    """Compressed, and kept for the latest turns only."""
    flagged: str = starts_as("[]")
    """The events that its brief showed with a flag."""
    replies: str = starts_as("[]")
    change_at_reply: int | None = None
    waiting: bool = starts_as(False)
    """It has a reply that was not yet looked at."""
    grade: str | None = None
    graded_event: int | None = None
    false_update: bool = starts_as(False)
    reported: str = starts_as("")
    """The incidents that were recorded for it."""


class GradingRow(SQLModel, table=True):
    """One row: the newest change that grades take into account."""

    __tablename__ = "grading"

    id: int = Field(primary_key=True)
    through_change: int
