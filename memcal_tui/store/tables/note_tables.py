"""Notes, what they rest on, and what curation did to them."""

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY, NEVER_REUSE_IDS, OftenWritten, starts_as


class NoteRow(OftenWritten, table=True):
    """Its words never change. From `status` on, columns are derived by `memory.notes.note_fold`."""

    __tablename__ = "notes"
    __table_args__ = (
        Index("notes_in_use", "key", sqlite_where=text("status = 'active' AND NOT restricted")),
        Index(
            "notes_warning",
            "evidence_at",
            sqlite_where=text("kind = 'pattern' AND status = 'active' AND NOT restricted"),
        ),
        Index("notes_merged", "merged_into", sqlite_where=text("merged_into IS NOT NULL")),
        NEVER_REUSE_IDS,
    )

    id: int | None = Field(default=None, primary_key=True)
    kind: str
    """`fact`, `caution` or `pattern`."""
    subject: str
    attribute: str
    value: str
    key: str = Field(index=True)
    """Only notes that share it can repeat or contradict each other. A caution's signature."""
    terms: str
    """The words that find it, between spaces."""
    restricted: bool = starts_as(False)
    state: str = starts_as("active")
    """`active`, `archived` or `superseded`."""
    merged_into: int | None = None
    disputed: bool = starts_as(False)
    answered: int = starts_as(0)
    """The incident whose success disproved the failures before it."""
    status: str = starts_as("withdrawn")
    """`withdrawn`, `merged` or `proposed`; failing those, the state."""
    evidence_at: float = starts_as(0)
    stated: bool = starts_as(False)
    fades_at: float | None = None
    records: int = starts_as(0)
    occasions: int = starts_as(0)
    journaled: bool = starts_as(False)
    """When it was restricted, the journal had already committed it."""


class NoteEvidenceRow(OftenWritten, table=True):
    """A message, an incident, or with neither an act of the owner. Quotes are in `citations`."""

    __tablename__ = "note_evidence"

    id: int | None = Field(default=None, primary_key=True)
    note_id: int = Field(foreign_key="notes.id", index=True)
    change_id: int = Field(foreign_key="changes.id", index=True)
    message_id: int | None = None
    incident_id: int | None = Field(default=None, index=True)
    at: float
    """The evidence time."""
    noted_at: float
    """When its weight begins to decay."""
    weight: str
    """`stated` by the owner, `cited`, `doubtful`, or `restored` from the archive."""
    active: bool = starts_as(True)


class NoteWordRow(SQLModel, table=True):
    """The terms of active facts that are not restricted."""

    __tablename__ = "note_words"
    __table_args__ = (KEY_ONLY,)

    word: str = Field(primary_key=True)
    note_id: int = Field(primary_key=True)
    in_subject: bool


class CuratedRow(SQLModel, table=True):
    """A note that a rule acted on. If the owner undid that change, the rule leaves it alone."""

    __tablename__ = "curated"
    __table_args__ = (KEY_ONLY,)

    note_id: int = Field(primary_key=True)
    change_id: int = Field(primary_key=True)
    rule: str
