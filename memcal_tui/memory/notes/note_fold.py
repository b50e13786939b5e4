"""A note's standing follows from its active evidence. Each change that touches it ends here."""

from math import log2

from msgspec.structs import replace

from memcal_tui.errors import Refusal
from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.changes.following import JOURNAL
from memcal_tui.memory.notes import note_index, note_store
from memcal_tui.memory.notes.note_model import FADED, HALF_LIFE, Note, NoteEvidence, Status
from memcal_tui.store.database import Database, to_json

_EVIDENCE_IN_SNAPSHOT = 50


def rebuild(change: Change, note: Note) -> None:
    db = change.db
    evidence = note_store.evidence(db, note.id)
    _require_one_tier(db, note)
    sound = [piece for piece in evidence if piece.is_sound]
    standing = [
        piece for piece in sound if not piece.incident_id or piece.incident_id > note.answered
    ]
    restored = [piece for piece in evidence if piece.weight == "restored"]
    records = list(dict.fromkeys(piece.public_id or "owner" for piece in standing))
    stated = any(piece.weight == "stated" for piece in sound)
    status: Status = note.state if sound or note.state != "active" else "proposed"
    note = replace(
        note,
        status="withdrawn" if not evidence else "merged" if note.merged_into else status,
        evidence_at=max((piece.at for piece in sound or evidence), default=0.0),
        stated=stated,
        fades_at=None if stated else _fades_at(note.kind, standing + restored or evidence),
        records=len(records),
        occasions=len({piece.occasion for piece in standing if piece.incident_id}),
    )
    note_store.save_derived(db, note)
    if note.kind == "fact":
        note_index.update(db, note)
    if note.restricted:
        _leave_journal(change, note.id)
    elif sound or _in_journal(db, note.id):
        change.snapshot(f"N{note.id}", _snapshot(note, records) if sound else None)


def _require_one_tier(db: Database, note: Note) -> None:
    """Only an undo out of order could merge a restricted note with one that is not."""
    if others := note_store.other_tier_members(db, note):
        raise Refusal(
            f"That would leave N{others[0]} merged into N{note.id} with only one of them "
            "restricted. Use 'memcal note restrict' or 'unrestrict' instead."
        )


def _fades_at(kind: str, evidence: list[NoteEvidence]) -> float | None:
    """Each record weighs 1 and halves with every half-life. This is when their sum is `FADED`."""
    noted = {piece.public_id: piece.noted_at for piece in evidence}.values()
    if not noted:
        return None
    newest, half_life = max(noted), HALF_LIFE[kind]
    weight = sum(2 ** ((at - newest) / half_life) for at in noted)
    return newest + half_life * log2(weight / FADED)


def _snapshot(note: Note, records: list[str]) -> str:
    return to_json(
        {
            "kind": note.kind,
            "subject": note.subject,
            "attribute": note.attribute,
            "value": note.value,
            "status": note.status,
            "merged_into": note.merged_into and f"N{note.merged_into}",
            "disputed": note.disputed,
            "stated_by_owner": note.stated,
            "records": note.records,
            "occasions": note.occasions,
            "evidence": records[-_EVIDENCE_IN_SNAPSHOT:],
        }
    )


def _in_journal(db: Database, note_id: int) -> bool:
    last = "SELECT state IS NOT NULL FROM snapshots WHERE subject = ? ORDER BY change_id DESC"
    return bool(db.value(last, [f"N{note_id}"]))


def _leave_journal(change: Change, note_id: int) -> None:
    """Every snapshot is emptied, so that not even a journal made afresh can hold the note."""
    db, subject = change.db, f"N{note_id}"
    held = "FROM snapshots WHERE subject = ? AND state IS NOT NULL"
    first = db.value(f"SELECT min(change_id) {held}", [subject])
    if first is None:
        return
    if first <= JOURNAL.position(db).claimed:
        note_store.mark_journaled(db, note_id)
    db.run("UPDATE snapshots SET state = NULL WHERE subject = ?", [subject])
    change.snapshot(subject, None)
