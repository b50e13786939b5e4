"""The rows that a change adds for a note."""

from memcal_tui.language.facts import filed_under
from memcal_tui.memory.changes.change_log import Change
from memcal_tui.store.tables import insert
from memcal_tui.store.tables.note_tables import NoteEvidenceRow, NoteRow


def create(
    change: Change, kind: str, key: str, said: tuple[str, str, str], restricted: bool = False
) -> int:
    """`said` is subject, attribute and value. The note exists for as long as it has evidence."""
    subject, attribute, value = said
    row = NoteRow(
        kind=kind,
        subject=subject,
        attribute=attribute,
        value=value,
        key=key,
        terms=filed_under(subject, attribute, value),
        restricted=restricted,
    )
    return insert(change.db, row)


def support(
    change: Change,
    note: int,
    weight: str,
    at: float,
    *,
    message: int | None = None,
    incident: int | None = None,
) -> None:
    change.touches("notes", note)
    row = NoteEvidenceRow(
        note_id=note,
        change_id=change.id,
        message_id=message,
        incident_id=incident,
        at=at,
        # A fact found today in an old mail is new to memory; an old failure is just old.
        noted_at=at if incident else change.now,
        weight=weight,
    )
    insert(change.db, row)


def retire(change: Change, note: int, state: str) -> None:
    change.set("notes", note, "state", state)
    change.set("notes", note, "disputed", 0)


def unmark_lone(change: Change, key: str) -> None:
    """A mark with no other side left would tell of a note that is gone, or restricted."""
    marked = change.db.column(
        """SELECT id FROM notes WHERE key = ? AND status = 'active' AND NOT restricted
        AND disputed LIMIT 2""",
        [key],
    )
    if len(marked) == 1:
        change.set("notes", marked[0], "disputed", 0)
