"""Supersede and synthesise: a caution that recurs becomes a standing warning, until a success."""

from math import inf

from memcal_tui.archive import incidents
from memcal_tui.dream.curation.curator import Curator
from memcal_tui.memory.notes import note_edits, note_store
from memcal_tui.store.database import Database

FEWEST_RECORDS = 3
FEWEST_OCCASIONS = 2


def supersede(curator: Curator) -> None:
    curator.in_batches(
        [note.id for note in note_store.cautions_and_patterns(curator.db)], _supersede
    )


def synthesise(curator: Curator) -> None:
    listed = note_store.cautions_and_patterns(curator.db)
    curator.in_batches([note.id for note in listed if note.kind == "caution"], _synthesise)


def _supersede(curator: Curator, note_id: int) -> None:
    db = curator.db
    failures = _failures(db, note_id)
    if not failures:
        return
    restored = [
        piece.at
        for piece in note_store.evidence(db, note_id)
        if piece.note_id == note_id and piece.weight == "restored"
    ]
    overruled = max([*curator.undone("supersede", note_id).values(), *restored], default=-inf)
    success = incidents.last_success(db, min(failures), overruled)
    if success is None:
        return
    recurred = max(failures) > success
    what = f"the earlier failures of N{note_id}" if recurred else f"N{note_id}"
    with curator.changing(
        "supersede", f"{what}, by a success", [note_id], [f"I{success}"]
    ) as change:
        if recurred:
            change.set("notes", note_id, "kind", "caution")
            change.set("notes", note_id, "answered", success)
        else:
            note_edits.retire(change, note_id, "superseded")


def _synthesise(curator: Curator, note_id: int) -> None:
    undone = max(curator.undone("synthesise", note_id), default=0)
    failures = _failures(curator.db, note_id, after_change=undone)
    occasions = set(failures.values())
    if len(failures) < FEWEST_RECORDS or len(occasions) < FEWEST_OCCASIONS:
        return
    what = f"N{note_id} from {len(failures)} records of {len(occasions)} conversations or runs"
    evidence = [f"I{incident_id}" for incident_id in sorted(failures, reverse=True)]
    with curator.changing("synthesise", what, [note_id], evidence) as change:
        change.set("notes", note_id, "kind", "pattern")


def _failures(db: Database, note_id: int, after_change: int = 0) -> dict[int, str | None]:
    """The occasion of each incident that no success has answered, by its id."""
    note = note_store.get(db, note_id)
    if note.status != "active" or note.restricted:
        return {}
    return {
        piece.incident_id: piece.occasion
        for piece in note_store.evidence(db, note_id)
        if piece.incident_id
        and piece.incident_id > note.answered
        and piece.change_id > after_change
    }
