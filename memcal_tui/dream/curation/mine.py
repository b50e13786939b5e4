"""Mine: the failures of one signature become one caution."""

from sqlmodel import Integer, cast, col, exists, func, select

from memcal_tui.dream.curation.curator import Curator
from memcal_tui.memory.notes import note_edits, note_store
from memcal_tui.store import orm
from memcal_tui.store.tables.incident_tables import IncidentRow
from memcal_tui.store.tables.item_tables import ChangeRow
from memcal_tui.store.tables.note_tables import NoteEvidenceRow
from memcal_tui.text import one_line

_LESSONS = {
    "stale_answer": "an answer gave a plan's old details. Open memcal_catch_up for a flagged event "
    "before answering about it",
    "false_update": "a reply claimed an update that was not written. Report one only when the "
    "outcome is applied",
    "refused_write": "a write was refused. Quote an outside message or the owner word for word",
    "rejected_write": "the owner rejected a correction. Read the whole thread before correcting",
    "source_failure": "this source could not be checked, so plans from it may be out of date",
    "failed_prefetch": "a turn got no brief. Call memcal_brief whenever a turn comes without one",
    "unforeseen_change": "a plan changed with no flag. Check the unreviewed messages before "
    "calling a plan certain",
}
_REJECTION_UNDONE = exists().where(
    col(IncidentRow.kind) == "rejected_write",
    col(ChangeRow.id) == cast(func.substr(IncidentRow.occasion, 2), Integer),
    col(ChangeRow.state).is_distinct_from("rejected"),
)
"""The occasion of a rejection is the rejected change, as in `C17`."""
_UNMINED = (
    ~_REJECTION_UNDONE,
    col(IncidentRow.failed),
    ~exists().where(col(NoteEvidenceRow.incident_id) == IncidentRow.id),
)


def mine(curator: Curator) -> None:
    unmined = select(IncidentRow.kind, IncidentRow.subject).where(*_UNMINED).distinct()
    with orm.session(curator.db) as session:
        signatures = sorted(session.exec(unmined))
    curator.in_batches(signatures, _mine)


def _mine(curator: Curator, signature: tuple[str, str]) -> None:
    db, (kind, subject), key = curator.db, signature, ":".join(signature)
    unmined = select(IncidentRow.id, IncidentRow.at).filter_by(kind=kind, subject=subject)
    with orm.session(db) as session:
        failures = sorted(
            (incident_id or 0, at) for incident_id, at in session.exec(unmined.where(*_UNMINED))
        )
    if not failures:
        return
    cautions = (
        note
        for note in note_store.with_key(db, key)
        if not (note.kind == "fact" or note.restricted or note.merged_into)
    )
    held = min(cautions, key=lambda note: note.status != "active", default=None)
    evidence = [f"I{incident_id}" for incident_id, _ in reversed(failures)]
    with curator.changing("mine", kind, (), evidence) as change:
        said = one_line(subject), kind.replace("_", " "), _LESSONS[kind]
        note_id = held.id if held else note_edits.create(change, "caution", key, said)
        if held and held.status in ("superseded", "withdrawn"):
            # Only later failures raise it again, so the count starts afresh.
            change.set("notes", note_id, "kind", "caution")
            change.set("notes", note_id, "answered", failures[0][0] - 1)
        change.set("notes", note_id, "state", "active")
        for incident_id, at in failures:
            note_edits.add_evidence(change, note_id, "cited", at, incident_id=incident_id)
