"""Archive: a note whose score has faded leaves the active set."""

from memcal_tui.dream.curation.curator import Curator, named
from memcal_tui.memory.notes import note_store


def archive(curator: Curator) -> None:
    curator.in_batches(note_store.faded_ids(curator.db, curator.now), _archive)


def _archive(curator: Curator, note_id: int) -> None:
    note = note_store.get(curator.db, note_id)
    if note.restricted or note.status not in note_store.CURRENT or not note.has_faded(curator.now):
        return
    going = [note]
    if note.disputed:
        # The sides go together, or the one that is left would seem settled.
        going = [side for side in note_store.in_use(curator.db, note.key) if side.disputed]
    if any(not side.has_faded(curator.now) or _kept_by_owner(curator, side.id) for side in going):
        return
    note_ids = [side.id for side in going]
    with curator.changing("archive", f"{named(note_ids)} faded", note_ids) as change:
        for side in going:
            change.set("notes", side.id, "state", "archived")
            if side.disputed:
                change.set("notes", side.id, "disputed", 0)


def _kept_by_owner(curator: Curator, note_id: int) -> bool:
    """An undo holds until the note has had new evidence, and that has faded too."""
    undone = max(curator.undone("archive", note_id), default=None)
    return undone is not None and not any(
        piece.note_id == note_id and piece.change_id > undone
        for piece in note_store.evidence(curator.db, note_id)
    )
