"""Archive: a note whose score has faded leaves the active set."""

from memcal_tui.dream.curation.curator import Curator, named
from memcal_tui.memory.notes import note_store

_FADED = "n.status IN ('active', 'proposed') AND NOT n.restricted AND n.fades_at < ?"


def archive(curator: Curator) -> None:
    faded = f"SELECT id FROM notes n WHERE {_FADED} ORDER BY id"
    curator.each(curator.db.column(faded, [curator.now]), _archive)


def _archive(curator: Curator, note: int) -> None:
    db = curator.db
    found = db.row(
        f"SELECT key, disputed FROM notes n WHERE {_FADED} AND id = ?", [curator.now, note]
    )
    if found is None:
        return
    key, disputed = found
    going = [note]
    if disputed:
        # The sides go together, or the one that is left would seem settled.
        sides = f"SELECT id FROM notes n WHERE key = ? AND {note_store.IN_USE} AND disputed"
        if db.value(f"{sides} AND coalesce(fades_at >= ?, 1)", [key, curator.now]):
            return
        going = db.column(f"{sides} ORDER BY id", [key])
    if any(_kept_by_owner(curator, number) for number in going):
        return
    with curator.changing("archive", f"{named(going)} faded", going) as change:
        for number in going:
            change.set("notes", number, "state", "archived")
            if disputed:
                change.set("notes", number, "disputed", 0)


def _kept_by_owner(curator: Curator, note: int) -> bool:
    """An undo holds until the note has had new evidence, and that has faded too."""
    undone = max(curator.undone("archive", note), default=None)
    renewed = "SELECT 1 FROM note_evidence WHERE note_id = ? AND active AND change_id > ?"
    return undone is not None and not curator.db.value(renewed, [note, undone])
