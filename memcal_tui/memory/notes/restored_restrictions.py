"""Keeps restricted, in a restored database, the notes that the owner has restricted since."""

from sqlmodel import col, select

from memcal_tui.archive import messages
from memcal_tui.home import Home
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.notes import fact_comparison, note_actions, remembering
from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.note_tables import NoteEvidenceRow, NoteRow


def carry(current: Database, restored: Home) -> int:
    """Returns how many notes it restricted. Call inside a write transaction."""
    with orm.session(current) as session:
        restricted = session.exec(select(NoteRow).where(col(NoteRow.restricted))).all()
    return sum(_restrict(current, restored, note) for note in restricted)


def _restrict(current: Database, restored: Home, note: NoteRow) -> int:
    with orm.session(restored.db) as session:
        beside = session.exec(select(NoteRow).where(NoteRow.key == note.key)).all()
    alike = [other for other in beside if fact_comparison.same(note.key, note.value, other.value)]
    if alike:
        return sum(_restrict_if_open(restored, other.id or 0) for other in alike)
    # Dream would draw it from its messages again, unless it finds it noted and restricted.
    with orm.session(current) as session:
        cited = select(NoteEvidenceRow.message_id).where(NoteEvidenceRow.note_id == note.id)
        message_ids = sorted(filter(None, session.exec(cited)))
    said_in = messages.by_ids(restored.db, message_ids, hidden_too=True, chars=0)
    if evidence := [Citation(message.id, "") for message in said_in]:
        remembering.remember(
            restored, "owner", note.subject, note.attribute, note.value, evidence, restricted=True
        )
    return bool(evidence)


def _restrict_if_open(restored: Home, note_id: int) -> bool:
    """Read afresh: restricting one note also restricts those merged with it."""
    with orm.session(restored.db) as session:
        is_open = not session.get_one(NoteRow, note_id).restricted
    if is_open:
        note_actions.restrict(restored, note_id)
    return is_open
