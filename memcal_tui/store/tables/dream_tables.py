"""Dream's runs and calls, what it has read, and how far the journal has come."""

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY, NEVER_REUSE_IDS, starts_as


class DreamRunRow(SQLModel, table=True):
    __tablename__ = "dream_runs"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: int | None = Field(default=None, primary_key=True)
    cause: str
    """`schedule`, `owner`, or `draft` for one thread's draft."""
    began_at: float
    ended_at: float | None = None
    state: str = starts_as("running")
    """Then `done`, `failed` or `interrupted`."""
    error: str | None = None
    model: str | None = None
    after_change: int
    last_change: int | None = None
    remarks: str = starts_as("[]")


class DreamCallRow(SQLModel, table=True):
    __tablename__ = "dream_calls"
    __table_args__ = (
        Index("calls_unsettled", "id", sqlite_where=text("NOT settled")),
        NEVER_REUSE_IDS,
    )

    id: int | None = Field(default=None, primary_key=True)
    run_id: int = Field(foreign_key="dream_runs.id", index=True)
    reader: str
    """The model, with the settings that decide what it is shown."""
    parts: str
    """Each thread, with the messages that the model must account for."""
    events: str
    """The events that it was shown."""
    state: str = starts_as("sent")
    """Then `answered` or `failed`."""
    fault: str | None = None
    error: str | None = None
    input_tokens: int = starts_as(0)
    cached_tokens: int = starts_as(0)
    output_tokens: int = starts_as(0)
    parts_settled: int = starts_as(0)
    settled: bool = starts_as(False)
    reviewed: int = starts_as(0)
    verdicts: str = starts_as("[]")
    erased: bool = starts_as(False)
    instructions: str
    agenda: str
    prompt: str
    answer: str = starts_as("")


class DreamShownRow(SQLModel, table=True):
    """A call's saved text holds words of this message."""

    __tablename__ = "dream_shown"
    __table_args__ = (KEY_ONLY,)

    call_id: int = Field(primary_key=True)
    message_id: int = Field(primary_key=True, index=True)


class DreamReadRow(SQLModel, table=True):
    """The model has accounted for this message. If it is open, it waits for the owner."""

    __tablename__ = "dream_reads"

    message_id: int = Field(primary_key=True)
    reader: str


class DreamQueueRow(SQLModel, table=True):
    """A message that another writer has dealt with, and that dream has yet to read."""

    __tablename__ = "dream_queue"

    message_id: int = Field(primary_key=True)


class DreamNewItemRow(SQLModel, table=True):
    """An event that dream added, and has yet to compare with those like it."""

    __tablename__ = "dream_new_events"

    item_id: int = Field(primary_key=True)


class DreamPositionRow(SQLModel, table=True):
    """One row: the last change that was searched for the queue."""

    __tablename__ = "dream_position"

    id: int = Field(primary_key=True)
    change_id: int


class DreamTroubleRow(SQLModel, table=True):
    """A thread whose last call failed, and how much its next may hold."""

    __tablename__ = "dream_troubles"

    thread_id: int = Field(primary_key=True)
    most_threads: int
    most_messages: int
    failed_alone_in: int | None = None


class JournalPositionRow(SQLModel, table=True):
    """One row."""

    __tablename__ = "journal_position"

    id: int = Field(primary_key=True)
    change_id: int
    """Snapshots up to here are committed, or have been read in order to be."""
    done: int = starts_as(0)
    head: str | None = None
    """The commit that holds every change up to `done`."""
