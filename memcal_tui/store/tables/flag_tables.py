"""What has been reviewed, and what is still open."""

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY, starts_as


class LinkRow(SQLModel, table=True):
    """A strong link, from the earliest message cited in the thread."""

    __tablename__ = "links"
    __table_args__ = (KEY_ONLY,)

    thread_id: int = Field(primary_key=True)
    item_id: int = Field(primary_key=True, index=True)
    since_time: float
    since_message: int


class NominationRow(SQLModel, table=True):
    """What the gate takes a message to be about. Outside the item's threads, a possible link."""

    __tablename__ = "nominations"
    __table_args__ = (
        Index("leads_by_score", "item_id", "score", "message_id", sqlite_where=text("is_lead")),
        KEY_ONLY,
    )

    message_id: int = Field(primary_key=True)
    item_id: int = Field(primary_key=True, index=True)
    score: float
    reasons: str
    is_lead: bool = starts_as(True)


class ReviewRow(SQLModel, table=True):
    __tablename__ = "reviews"

    id: int | None = Field(default=None, primary_key=True)
    change_id: int = Field(foreign_key="changes.id", index=True)
    message_id: int = Field(index=True)
    item_id: int | None = None
    """Null for every item and the backlog."""
    reviewer: str
    concerned: bool
    """The message bore on that item, so this review can help it out of the backlog."""
    active: bool = starts_as(True)


class FlagRow(SQLModel, table=True):
    """Derived from links, nominations and reviews by `flags.definition`."""

    __tablename__ = "flags"
    __table_args__ = (Index("flags_by_event", "item_id", "link", "message_id"), KEY_ONLY)

    message_id: int = Field(primary_key=True)
    item_id: int = Field(primary_key=True)
    thread_id: int
    link: str
    """`strong`, `possible`, or `checked` if only the assistant has cleared it."""


class FlagCountRow(SQLModel, table=True):
    """Kept by triggers on `flags` and `nominations`."""

    __tablename__ = "flag_counts"
    __table_args__ = (KEY_ONLY,)

    item_id: int = Field(primary_key=True)
    thread_id: int = Field(primary_key=True)
    link: str = Field(primary_key=True)
    messages: int
    leads: int = starts_as(0)


class BacklogRow(SQLModel, table=True):
    """Derived, like `flags`."""

    __tablename__ = "backlog"

    message_id: int = Field(primary_key=True)
    thread_id: int = Field(index=True)


class OpenThreadRow(SQLModel, table=True):
    """Kept by triggers on `backlog`. The gate sets the rung and its score."""

    __tablename__ = "open_threads"
    __table_args__ = (Index("open_threads_by_rung", "rung", "score"),)

    thread_id: int = Field(primary_key=True)
    messages: int
    newest: int
    rung: str = starts_as("quiet")
    score: float = starts_as(0)


class HoleRow(SQLModel, table=True):
    """Something that an item rests on went unread. Active until the owner has reviewed it."""

    __tablename__ = "holes"
    __table_args__ = (
        Index("holes_open", "item_id", sqlite_where=text("active")),
        Index("holes_by_event", "item_id", "cause"),
    )

    id: int | None = Field(default=None, primary_key=True)
    item_id: int
    cause: str
    at: float
    active: bool = starts_as(True)


class ThreadFileRow(SQLModel, table=True):
    """The watched file that brings a thread. One of the two times is set."""

    __tablename__ = "thread_files"

    thread_id: int = Field(primary_key=True)
    written_at: float | None = None
    gone_at: float | None = None


class MaildirRow(SQLModel, table=True):
    """A watched Maildir, whose times hold for all its threads. One of the two is set."""

    __tablename__ = "maildirs"
    __table_args__ = (KEY_ONLY,)

    source_id: int = Field(primary_key=True)
    name: str = Field(primary_key=True)
    written_at: float | None = None
    gone_at: float | None = None


class MaildirThreadRow(SQLModel, table=True):
    """A thread that a watched Maildir of its source has brought."""

    __tablename__ = "maildir_threads"
    __table_args__ = (KEY_ONLY,)

    thread_id: int = Field(primary_key=True)
    name: str = Field(primary_key=True)


class UnwatchedThreadRow(SQLModel, table=True):
    """A thread under a live source's name that its present account has not brought."""

    __tablename__ = "unwatched_threads"
    __table_args__ = (Index("unwatched_by_source", "source_id", "unread_since"),)

    thread_id: int = Field(primary_key=True)
    source_id: int
    origin: str
    unread_since: float | None = None
    """Set until the first complete pass has opened the thread's holes."""
