"""Contradict: facts that disagree both stay, marked, until evidence settles it."""

from typing import NamedTuple

from memcal_tui.dream.curation.curator import Curator, named
from memcal_tui.memory.changes.change_log import Change
from memcal_tui.memory.notes import fact_comparison, note_store, records
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.store.database import Database, json_list, to_json


class Said(NamedTuple):
    """One piece of evidence. In order, the newest is the greatest."""

    at: float
    message: int
    weight: str


def contradict(curator: Curator) -> None:
    keys = f"""SELECT key FROM notes n WHERE {note_store.IN_USE} AND kind = 'fact'
        GROUP BY key HAVING count(*) > 1 OR max(disputed)"""
    curator.each(curator.db.column(keys), _examine)


def _examine(curator: Curator, key: str) -> None:
    notes = note_store.active(curator.db, key)
    sides = _sides(curator, notes)
    while sides and _settle(curator, notes, sides):
        notes = note_store.active(curator.db, key)
        sides = _sides(curator, notes)
    numbers = [side.id for side in sides]
    if not all(side.disputed for side in sides):
        with curator.changing("contradict", f"{named(numbers)} disagree", numbers) as change:
            _mark(change, notes, sides)
    elif lone := [
        number
        for number in sorted({note.id for note in notes if note.disputed}.difference(numbers))
        if not curator.undone("settle", number)
    ]:
        with curator.changing("settle", f"nothing contradicts {named(lone)} now", lone) as change:
            for number in lone:
                change.set("notes", number, "disputed", 0)


def _disagree(curator: Curator, one: Note, other: Note) -> bool:
    """Undoing a mark is the owner's word that both are true."""
    return fact_comparison.disagree(one.key, one.value, other.value) and not curator.undone_for(
        "contradict", one.id, other.id
    )


def _sides(curator: Curator, notes: list[Note]) -> list[Note]:
    return [note for note in notes if any(_disagree(curator, note, other) for other in notes)]


def _mark(change: Change, notes: list[Note], sides: list[Note]) -> None:
    numbers = {side.id for side in sides}
    for note in notes:
        if note.disputed != (note.id in numbers):
            change.set("notes", note.id, "disputed", int(note.id in numbers))


def _settle(curator: Curator, notes: list[Note], sides: list[Note]) -> bool:
    """Only the side with the newest evidence can win. Says whether it did."""
    evidence = {side.id: _evidence(curator.db, side) for side in sides}
    winner = max(sides, key=lambda side: evidence[side.id][0])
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
            records.retire(change, loser, "superseded")
        left = [note for note in notes if note.id not in losers]
        _mark(change, left, _sides(curator, left))
    return True


def _outweighs(winner: list[Said], loser: list[Said], loser_is_stated: bool) -> bool:
    """Two later messages do, or one of the owner's. The owner's word yields to two of those."""
    later = [said for said in winner if said[:2] > loser[0][:2] and said.weight != "restored"]
    stated = {said.message for said in later if said.weight == "stated"}
    if loser_is_stated:
        return len(stated) > 1
    return bool(stated) or len({said.message for said in later}) > 1


def _evidence(db: Database, note: Note) -> list[Said]:
    """Newest first, without what is muted."""
    rows = db.rows(
        f"""SELECT e.at, coalesce(e.message_id, 0), e.weight FROM note_evidence e
        LEFT JOIN messages m ON m.id = e.message_id WHERE e.note_id IN {json_list()} AND e.active
        AND e.weight != 'doubtful' AND NOT coalesce(m.hidden, 0) ORDER BY 1 DESC, 2 DESC""",
        [to_json(note_store.family(db, note.id))],
    )
    return list(map(Said._make, rows))
