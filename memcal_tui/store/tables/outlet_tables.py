"""What goes out: the published calendar, reminders and alerts. No row holds anyone's words."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY


class PublisherRow(SQLModel, table=True):
    __tablename__ = "publisher"

    id: int = Field(primary_key=True)
    token: str
    """In every UID, so that two homes can share a calendar."""
    calendar: str | None = None
    """The address of the calendar that `published_entries` describes."""


class PublishedEntryRow(SQLModel, table=True):
    __tablename__ = "published_entries"
    __table_args__ = KEY_ONLY

    name: str = Field(primary_key=True)
    digest: str
    """Of the plan that was sent."""
    marks: str
    """A short digest of each field, by which the owner's edits are told from our values."""
    etag: str | None = None
    removed: bool
    """The owner deleted it. It is sent again once its plan changes."""


class OutletProblemRow(SQLModel, table=True):
    __tablename__ = "outlet_problems"
    __table_args__ = KEY_ONLY

    outlet: str = Field(primary_key=True)
    problem: str
    since: float


class EventReminderRow(SQLModel, table=True):
    __tablename__ = "event_reminders"

    event_id: int = Field(primary_key=True)
    at: float
    """When it is due; or, with `seconds_before`, when it was set."""
    seconds_before: int | None = None


class AlertRow(SQLModel, table=True):
    __tablename__ = "alerts"
    __table_args__ = (Index("alerts_once", "item_id", "kind", "cause", unique=True),)

    id: int | None = Field(default=None, primary_key=True)
    kind: str
    item_id: int
    cause: str
    """What makes it this alert and no other: a lead's message, or the times concerned."""
    occurrence: str
    other_id: int | None = None
    raised_at: float


class AlertDeliveryRow(SQLModel, table=True):
    """An alert that has yet to reach an outlet."""

    __tablename__ = "alert_deliveries"
    __table_args__ = KEY_ONLY

    outlet: str = Field(primary_key=True)
    alert_id: int = Field(primary_key=True)
    attempt: str | None = None
    """The id under which it may have been sent already."""
