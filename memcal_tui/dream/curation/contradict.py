"""Contradict: facts that disagree both stay, marked, until evidence settles it."""

from memcal_tui.dream.curation.curator import Curator, named
from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.notes import fact_comparison, note_edits, note_store
from memcal_tui.memory.notes.note_model import Note, NoteEvidence
from memcal_tui.store.database import Database


def contradict(curator: Curator) -> None:
    curator.in_batches(note_store.crowded_keys(curator.db, "fact"), _examine)


def _examine(curator: Curator, key: str) -> None:
    notes = note_store.active(curator.db, key)
    sides = _sides(curator, notes)
    while sides and _settle(curator, notes, sides):
        notes = note_store.active(curator.db, key)
        sides = _sides(curator, notes)
    side_ids = [side.id for side in sides]
    if not all(side.disputed for side in sides):
        with curator.changing("contradict", f"{named(side_ids)} disagree", side_ids) as change:
            _mark(change, notes, sides)
    elif lone := [
        note_id
        for note_id in sorted({note.id for note in notes if note.disputed}.difference(side_ids))
        if not curator.undone("settle", note_id)
    ]:
        with curator.changing("settle", f"nothing contradicts {named(lone)} now", lone) as change:
            for note_id in lone:
                change.set("notes", note_id, "disputed", 0)


def _disagree(curator: Curator, one: Note, other: Note) -> bool:
    """Undoing a mark is the owner's word that both are true."""
    return fact_comparison.disagree(one.key, one.value, other.value) and not curator.undone_for(
        "contradict", one.id, other.id
    )


def _sides(curator: Curator, notes: list[Note]) -> list[Note]:
    return [note for note in notes if any(_disagree(curator, note, other) for other in notes)]


def _mark(change: Change, notes: list[Note], sides: list[Note]) -> None:
    side_ids = {side.id for side in sides}
    for note in notes:
        if note.disputed != (note.id in side_ids):
            change.set("notes", note.id, "disputed", int(note.id in side_ids))


def _settle(curator: Curator, notes: list[Note], sides: list[Note]) -> bool:
    """Only the side with the newest evidence can win. Says whether it did."""
    evidence = {side.id: _evidence(curator.db, side) for side in sides}
    newest = {note_id: pieces[-1] for note_id, pieces in evidence.items()}
    winner = max(sides, key=lambda side: (newest[side.id].order, newest[side.id].weight))
    losers = {
        side.id
        for side in sides
        if _outweighs(evidence[winner.id], evidence[side.id], side.stated)
        and _disagree(curator, winner, side)
        and not curator.undone_for("settle", winner.id, side.id)
    }
    if not losers:
        return False
    what = f"N{winner.id} over {named(sorted(losers))}"
    with curator.changing("settle", what, [winner.id, *sorted(losers)]) as change:
        for loser in sorted(losers):
            note_edits.retire(change, loser, "superseded")
        left = [note for note in notes if note.id not in losers]
        _mark(change, left, _sides(curator, left))
    return True


def _outweighs(
    winner: list[NoteEvidence], loser: list[NoteEvidence], loser_is_stated: bool
) -> bool:
    """Two later messages do, or one of the owner's. The owner's word yields to two of those."""
    later = [piece for piece in winner if piece.order > loser[-1].order and piece.is_sound]
    stated = {piece.message_id for piece in later if piece.weight == "stated"}
    if loser_is_stated:
        return len(stated) > 1
    return bool(stated) or len({piece.message_id for piece in later}) > 1


def _evidence(db: Database, note: Note) -> list[NoteEvidence]:
    """Oldest first, without what is muted or doubtful."""
    evidence = note_store.evidence(db, note.id)
    counted = (piece for piece in evidence if piece.visible and piece.weight != "doubtful")
    return sorted(counted, key=lambda piece: piece.order)
