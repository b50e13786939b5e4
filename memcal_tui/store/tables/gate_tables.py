"""The gate's work and memory, and what calibration learns from. None of it holds message text.

The migration adds the triggers that fill the work queues, and the rows of the one-row tables.
"""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import starts_as


class GateStateRow(SQLModel, table=True):
    """One row: how far the gate has come, and under which thresholds."""

    __tablename__ = "gate_state"

    id: int = Field(primary_key=True)
    touched: int = starts_as(0)
    last_turn: int = starts_as(0)
    tidied_at: float = starts_as(0)
    possible: float = starts_as(0)
    notice: float = starts_as(0)
    overrides_file: str = starts_as("")
    """The overrides as the file last held them, to tell the owner's edit from a pending write."""


class GateItemRow(SQLModel, table=True):
    """A current item that the gate has seen."""

    __tablename__ = "gate_items"

    item_id: int = Field(primary_key=True)
    digest: int
    searched: bool = Field(index=True)
    """The backlog has been searched in full for this form of it."""


class UnscoredRow(SQLModel, table=True):
    __tablename__ = "unscored"

    message_id: int = Field(primary_key=True)
    touched: int = starts_as(0)
    """A score from before this write to the items will not do."""


class UnroutedRow(SQLModel, table=True):
    __tablename__ = "unrouted"

    thread_id: int = Field(primary_key=True)


class ScoreRow(SQLModel, table=True):
    """Outlives the backlog, for calibration. A message with nothing to remember has no row."""

    __tablename__ = "scores"
    __table_args__ = (
        Index("scores_by_link", "thread_id", "link"),
        Index("scores_by_plan", "thread_id", "plan"),
    )

    message_id: int = Field(primary_key=True)
    thread_id: int
    link: float
    plan: float
    linked: bool
    """Its thread was a strong link, so no threshold decided its fate."""


class OutcomeRow(SQLModel, table=True):
    """A message in a review that dream completed."""

    __tablename__ = "outcomes"

    message_id: int = Field(primary_key=True)
    at: float = Field(index=True)
    changed: bool


class OverridesRow(SQLModel, table=True):
    """One row: the thresholds as calibration has moved them."""

    __tablename__ = "overrides"

    id: int = Field(primary_key=True)
    possible: float | None = None
    notice: float | None = None
