"""Items, and the log of changes from which they are folded.

They are written with `Database.insert`, so that a command that writes does not load the ORM.
"""

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY, NEVER_REUSE_IDS, starts_as


class ItemRow(SQLModel, table=True):
    __tablename__ = "items"
    __table_args__ = (Index("events_by_touch", "touched"), NEVER_REUSE_IDS)

    id: int | None = Field(default=None, primary_key=True)
    kind: str = starts_as("event")
    uid: str | None = Field(default=None, unique=True)
    merged_into: int | None = Field(default=None, index=True)
    merged_key: str = starts_as("")
    """The occurrence that it became, when a single event was merged into a series."""
    version: int = starts_as(0)
    touched: int = starts_as(0)
    """Grows with every write to any item, so that a cache can catch up."""
    starts_at: float | None = Field(default=None, index=True)
    lapses_at: float | None = Field(default=None, index=True)
    """When its links lapse. This and `plan` are null for a merged or withdrawn item."""
    reviewed_at: float | None = None
    plan: str | None = None
    stamps: str = starts_as("{}")


class TitleWordRow(SQLModel, table=True):
    __tablename__ = "title_words"
    __table_args__ = (KEY_ONLY,)

    word: str = Field(primary_key=True)
    lapses_at: float = Field(primary_key=True)
    item_id: int = Field(primary_key=True, index=True)


class ChangeRow(SQLModel, table=True):
    __tablename__ = "changes"
    __table_args__ = (
        Index("changes_open", "item_id", sqlite_where=text("state = 'open'")),
        NEVER_REUSE_IDS,
    )

    id: int | None = Field(default=None, primary_key=True)
    at: float
    writer: str
    """`owner`, `assistant`, `dream` or `calendar`."""
    kind: str
    item_id: int | None = Field(default=None, index=True)
    target_id: int | None = Field(default=None, index=True)
    """The change that this one confirms, rejects or undoes."""
    outcome: str = starts_as("applied")
    state: str | None = None
    """`open` while the owner may decide; then `confirmed`, `rejected`, `undone` or `outdated`."""
    reason: str | None = None
    """Why it is only proposed, or the rule that made it."""
    onward: bool = starts_as(False)
    """It holds from its occurrence on."""
    covers: str = starts_as("[]")
    differences: str = starts_as("[]")


class ClaimRow(SQLModel, table=True):
    """One value for one field. Of the active ones, that with the newest evidence holds."""

    __tablename__ = "claims"

    id: int | None = Field(default=None, primary_key=True)
    change_id: int = Field(foreign_key="changes.id", index=True)
    item_id: int | None = Field(default=None, foreign_key="items.id", index=True)
    scope: str
    field: str
    value: str
    evidence_at: float
    message_id: int
    beside_start: str | None = None
    """For an end, the start that it went with. For a moved occurrence's start, its usual one."""
    reaffirms: bool = starts_as(False)
    active: bool


class CitationRow(SQLModel, table=True):
    """An active one links the message's thread to the item."""

    __tablename__ = "citations"

    id: int | None = Field(default=None, primary_key=True)
    change_id: int = Field(foreign_key="changes.id", index=True)
    item_id: int | None = Field(default=None, foreign_key="items.id", index=True)
    message_id: int = Field(foreign_key="messages.id", index=True)
    quote: str
    active: bool


class EffectRow(SQLModel, table=True):
    """One cell that a change overwrote, so that undo can put it back."""

    __tablename__ = "effects"

    id: int | None = Field(default=None, primary_key=True)
    change_id: int = Field(foreign_key="changes.id", index=True)
    table_name: str
    row_id: int
    column_name: str
    old: str
    new: str


class SnapshotRow(SQLModel, table=True):
    """An item or note as a change left it: what the journal commits."""

    __tablename__ = "snapshots"
    __table_args__ = (KEY_ONLY,)

    change_id: int = Field(primary_key=True, foreign_key="changes.id")
    subject: str = Field(primary_key=True, index=True)
    """A public id such as `E42`."""
    state: str | None = None
    """Null when it no longer exists."""
