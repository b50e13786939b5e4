"""What was collected, and from where."""

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY, NEVER_REUSE_IDS, starts_as


class SourceRow(SQLModel, table=True):
    __tablename__ = "sources"

    id: int | None = Field(default=None, primary_key=True)
    name: str = Field(unique=True)
    origin: str
    """`live`, `import`, or `own` for turns and the owner's forms."""
    cursor: str = starts_as("{}")
    first_began_at: float
    first_done: bool = starts_as(False)
    history_before: float
    has_history: bool = starts_as(False)
    checked_through: float | None = None
    attempted_at: float | None = None
    due_at: float = starts_as(0)
    failures: int = starts_as(0)
    error: str | None = None
    progress: float | None = None
    """From 0 to 1 while catching up."""
    gaps: str = starts_as("[]")
    written_at: float | None = None
    set_aside: int = starts_as(0)
    set_aside_at: float | None = None
    untraced: int = starts_as(0)
    """Items set aside, in no known thread, that the owner has yet to review."""
    cut_off_at: float | None = None
    """When the owner last moved `history_before`."""
    account: str | None = None
    """A digest of the settings that say what is read. The cursor holds only for these."""


class SetAsideRow(SQLModel, table=True):
    __tablename__ = "set_aside"
    __table_args__ = (KEY_ONLY,)

    source_id: int = Field(primary_key=True, foreign_key="sources.id")
    problem: str = Field(primary_key=True)
    at: float


class CheckedSpanRow(SQLModel, table=True):
    """A stretch of the last days in which a source's passes followed each other on time."""

    __tablename__ = "checked_spans"
    __table_args__ = (KEY_ONLY,)

    source_id: int = Field(primary_key=True)
    since: float = Field(primary_key=True)
    until: float


class HourCountRow(SQLModel, table=True):
    """Messages by the hour in which they were sent, for the last days."""

    __tablename__ = "hour_counts"
    __table_args__ = (KEY_ONLY,)

    hour: int = Field(primary_key=True)
    source_id: int = Field(primary_key=True)
    messages: int


class ThreadRow(SQLModel, table=True):
    __tablename__ = "threads"
    __table_args__ = (
        Index("threads_ruled", "name", sqlite_where=text("rule IS NOT NULL")),
        NEVER_REUSE_IDS,
    )

    id: int | None = Field(default=None, primary_key=True)
    source_id: int = Field(foreign_key="sources.id")
    name: str
    rule: str | None = None
    """The owner's `mute`, `unmute` or `exclude`, which overrules the platform."""
    platform_muted: bool = starts_as(False)
    joined_into: int | None = None


class ThreadKeyRow(SQLModel, table=True):
    __tablename__ = "thread_keys"
    __table_args__ = (KEY_ONLY,)

    source_id: int = Field(primary_key=True)
    key: str = Field(primary_key=True)
    thread_id: int = Field(index=True)


class MessageRow(SQLModel, table=True):
    """The id is the order of arrival."""

    __tablename__ = "messages"
    __table_args__ = (
        Index("messages_by_identity", "source_id", "external_id"),
        Index("messages_by_thread", "thread_id", "sent_at"),
        Index(
            "own_messages", "sender", "thread_id", sqlite_where=text("from_me AND kind = 'message'")
        ),
        Index("unlisted_by_id", "id", "hidden", sqlite_where=text("hidden != 0 OR role != 'user'")),
        Index("owner_turns", "id", sqlite_where=text("role = 'user'")),
        Index(
            "messages_unlisted",
            "source_id",
            sqlite_where=text("hidden != 0 OR role != 'user'"),
        ),
        NEVER_REUSE_IDS,
    )

    id: int | None = Field(default=None, primary_key=True)
    source_id: int
    thread_id: int
    sent_at: float
    arrived_at: float
    kind: str
    """`message`, `calendar` or `turn`."""
    role: str | None = None
    """For a turn: `user`, `assistant`, `tool`, `summary` or `notice`."""
    hidden: int
    """1 if muted, 2 if purged."""
    history: bool
    from_me: bool
    bulk: bool
    deleted: bool
    revises: int | None = None
    external_id: str
    sender: str
    address: str
    subject: str
    text: str
    letters: str = starts_as("")
    """For the index: see `search_forms.stored_forms`."""
    replies_to: int | None = None
    """The message that it answers or quotes, where the source says so and that one is stored."""
    recipients: str = starts_as("")
    """A mail's To and Cc, one a line."""


class CalendarEntryRow(SQLModel, table=True):
    __tablename__ = "calendar_entries"
    __table_args__ = (
        Index("entries_to_copy", "message_id", sqlite_where=text("NOT copied")),
        Index("entries_by_uid", "uid"),
    )

    message_id: int = Field(primary_key=True)
    uid: str = Field(primary_key=True)
    entry: str
    copied: bool = starts_as(False)
    doubt: str | None = None
    """`older` or `foreign`, for a copy that does not speak for its entry."""


class SenderRuleRow(SQLModel, table=True):
    __tablename__ = "sender_rules"

    sender: str = Field(primary_key=True)
    rule: str


class ContactRow(SQLModel, table=True):
    __tablename__ = "contacts"
    __table_args__ = (KEY_ONLY,)

    address: str = Field(primary_key=True)
    card: str = Field(primary_key=True, index=True)
    name: str
    words: str = starts_as("")
    """The name as the index folds it, with a space on each side of every word."""
