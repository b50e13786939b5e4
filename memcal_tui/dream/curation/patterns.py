"""Supersede and synthesise: a caution that recurs becomes a standing warning, until a success."""

from memcal_tui.dream.curation.curator import Curator
from memcal_tui.memory.notes import note_store, records
from memcal_tui.store.database import Database, Row, json_list, to_json

FEWEST_RECORDS = 3
FEWEST_OCCASIONS = 2


def supersede(curator: Curator) -> None:
    listed = f"SELECT id FROM notes n WHERE {note_store.IN_USE} AND kind != 'fact' ORDER BY id"
    curator.each(curator.db.column(listed), _supersede)


def synthesise(curator: Curator) -> None:
    listed = f"SELECT id FROM notes n WHERE {note_store.IN_USE} AND kind = 'caution' ORDER BY id"
    curator.each(curator.db.column(listed), _synthesise)


def _supersede(curator: Curator, note: int) -> None:
    db = curator.db
    failures = _failures(db, note)
    if not failures:
        return
    restored = "SELECT at FROM note_evidence WHERE note_id = ? AND active AND weight = 'restored'"
    overruled = [*curator.undone("supersede", note).values(), *db.column(restored, [note])]
    success = db.value(
        """SELECT max(s.id) FROM incidents f CROSS JOIN incidents s
        ON (s.kind, s.subject) = (f.kind, f.subject) AND s.id > f.id
        WHERE f.id = ? AND NOT s.failed AND s.at > ?""",
        [failures[0][0], max(overruled, default=float("-inf"))],
    )
    if success is None:
        return
    recurred = failures[-1][0] > success
    what = f"the earlier failures of N{note}" if recurred else f"N{note}"
    with curator.changing("supersede", f"{what}, by a success", [note], [f"I{success}"]) as change:
        if recurred:
            change.set("notes", note, "kind", "caution")
            change.set("notes", note, "answered", success)
        else:
            records.retire(change, note, "superseded")


def _synthesise(curator: Curator, note: int) -> None:
    failures = _failures(curator.db, note, after=max(curator.undone("synthesise", note), default=0))
    occasions = {occasion for _, occasion in failures}
    if len(failures) < FEWEST_RECORDS or len(occasions) < FEWEST_OCCASIONS:
        return
    what = f"N{note} from {len(failures)} records of {len(occasions)} conversations or runs"
    evidence = [f"I{incident}" for incident, _ in reversed(failures)]
    with curator.changing("synthesise", what, [note], evidence) as change:
        change.set("notes", note, "kind", "pattern")


def _failures(db: Database, note: int, after: int = 0) -> list[Row]:
    """The id and occasion of each that no success has answered, mined after a given change."""
    return db.rows(
        f"""SELECT i.id, i.occasion FROM notes n CROSS JOIN note_evidence e
        CROSS JOIN incidents i ON i.id = e.incident_id
        WHERE n.id = ? AND {note_store.IN_USE} AND e.note_id IN {json_list()} AND e.active
        AND i.id > n.answered AND e.change_id > ? ORDER BY i.id""",
        [note, to_json(note_store.family(db, note)), after],
    )
