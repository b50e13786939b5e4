"""The edits that a change makes to a note. The change log can undo each."""

from memcal_tui.language.facts import filed_under
from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Weight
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


def add_evidence(
    change: Change,
    note_id: int,
    weight: Weight,
    at: float,
    *,
    message_id: int | None = None,
    incident_id: int | None = None,
) -> None:
    change.touches("notes", note_id)
    row = NoteEvidenceRow(
        note_id=note_id,
        change_id=change.id,
        message_id=message_id,
        incident_id=incident_id,
        at=at,
        # A fact found today in an old mail is new to memory; an old failure is just old.
        noted_at=at if incident_id else change.now,
        weight=weight,
    )
    insert(change.db, row)


def retire(change: Change, note_id: int, state: str) -> None:
    change.set("notes", note_id, "state", state)
    change.set("notes", note_id, "disputed", 0)


def unmark_lone(change: Change, key: str) -> None:
    """A mark with no other side left would tell of a note that is gone, or restricted."""
    marked = [note.id for note in note_store.in_use(change.db, key) if note.disputed]
    if len(marked) == 1:
        change.set("notes", marked[0], "disputed", 0)
