"""Folds again each note that a change touched, and keeps restricted ones to the owner."""

from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.notes import note_fold, note_store
from memcal_tui.memory.notes.note_model import Note, unknown


def follow(change: Change) -> None:
    db, cells = change.db, change.cells["notes"]
    waiting = set(change.touched["notes"])
    for evidence_id in change.touched["note_evidence"]:
        waiting.add(note_store.note_of_evidence(db, evidence_id))
    waiting.update(cell.old for cell in cells if cell.column == "merged_into" and cell.old)
    was_restricted = {cell.row_id for cell in cells if cell.column == "restricted" and cell.old}
    touched: dict[int, Note] = {}
    while waiting:
        note_id = waiting.pop()
        note = touched[note_id] = note_store.get(db, note_id)
        if (note.restricted or note_id in was_restricted) and change.writer != "owner":
            raise unknown(note_id)
        if note.merged_into and note.merged_into not in touched:
            waiting.add(note.merged_into)
    for note_id in sorted(touched):
        note_fold.rebuild(change, touched[note_id])
