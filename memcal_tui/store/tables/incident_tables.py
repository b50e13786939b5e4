"""Failures, and the successes that answer them."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import NEVER_REUSE_IDS


class IncidentRow(SQLModel, table=True):
    __tablename__ = "incidents"
    __table_args__ = (Index("incidents_by_signature", "kind", "subject"), NEVER_REUSE_IDS)

    id: int | None = Field(default=None, primary_key=True)
    at: float
    kind: str
    subject: str
    """With `kind`, the signature. A short label, never message text."""
    occasion: str
    """The conversation or run."""
    failed: bool
