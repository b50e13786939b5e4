"""Reads notes. Only `for_owner` are there restricted ones, or any resting on hidden messages."""

from collections.abc import Sequence

import msgspec

from memcal_tui.archive.people import CONTACT_NAME
from memcal_tui.language.facts import search_forms
from memcal_tui.memory.changes.change_history import Quote
from memcal_tui.memory.notes.note_model import Kind, Note, Status, unknown
from memcal_tui.store.database import Database, json_list, to_json

IN_USE = "n.status = 'active' AND NOT n.restricted"
"""SQL for note `n`, in the words of the partial indexes."""
VISIBLE_EVIDENCE = """FROM note_evidence e LEFT JOIN messages m ON m.id = e.message_id
    WHERE e.note_id IN (SELECT n.id UNION ALL SELECT id FROM notes WHERE merged_into = n.id)
    AND e.active AND e.weight IN ('stated', 'cited') AND NOT coalesce(m.hidden, 0)"""
"""SQL for the sound evidence `e` of note `n` and of those merged into it, less what is muted."""
SHAREABLE = f"NOT n.restricted AND EXISTS (SELECT 1 {VISIBLE_EVIDENCE})"
CURRENT: tuple[Status, ...] = ("active", "proposed")
PAST: tuple[Status, ...] = ("archived", "superseded")
_QUERY_CHARS = 1000
_MOST_TERMS = 32
_NOTES = msgspec.json.Decoder(list[Note], strict=False)


class NotePage(msgspec.Struct, frozen=True):
    notes: list[Note]
    omitted: int


def select(db: Database, where: str, parameters: Sequence[object] = ()) -> list[Note]:
    """The notes `n` that meet an SQL condition, which may end in ORDER BY and LIMIT."""
    found = db.value(
        f"""SELECT json_group_array(json_array(id, kind, subject, attribute, value, key, status,
            restricted, disputed, stated, evidence_at, fades_at, records, occasions))
        FROM (SELECT * FROM notes n WHERE {where})""",
        parameters,
    )
    return _NOTES.decode(found)


def load(db: Database, number: int, *, for_owner: bool = False) -> Note:
    """The note, or the one that it was merged into."""
    kept = "(SELECT coalesce(merged_into, id) FROM notes WHERE id = ?)"
    for note in select(db, f"n.id = {kept} AND {_allowed(for_owner)}", [number]):
        return note
    raise unknown(number)


def search(
    db: Database,
    query: str = "",
    *,
    statuses: Sequence[Status] = CURRENT,
    kind: Kind | None = None,
    restricted: bool | None = None,
    before: int | None = None,
    limit: int = 50,
    for_owner: bool = False,
) -> NotePage:
    """Newest first. Every word of the query must begin a word of the note."""
    forms = search_forms(query[:_QUERY_CHARS])[:_MOST_TERMS]
    wanted = [f" {form}" for stem_and_word in forms for form in stem_and_word]
    has_words = ["(instr(n.terms, ?) OR instr(n.terms, ?))"] * len(forms)
    if query.strip() and not wanted:
        has_words, wanted = ["instr(n.subject || n.attribute || n.value, ?)"], [query.strip()]
    conditions = [
        *has_words,
        f"n.status IN {json_list()} AND n.kind = coalesce(?, n.kind)",
        "n.restricted = coalesce(?, n.restricted) AND coalesce(n.id < ?, 1)",
        _allowed(for_owner),
    ]
    where = " AND ".join(conditions)
    parameters = [*wanted, to_json(statuses), kind, restricted, before]
    with db.reading():
        notes = select(db, f"{where} ORDER BY n.id DESC LIMIT ?", [*parameters, limit])
        count = f"SELECT count(*) FROM notes n WHERE {where}"
        return NotePage(notes, db.value(count, parameters) - limit if len(notes) == limit else 0)


def active(db: Database, key: str) -> list[Note]:
    """The notes of one key that are in use, oldest first."""
    return select(db, f"n.key = ? AND {IN_USE} AND {SHAREABLE} ORDER BY n.id", [key])


def rivals(db: Database, note: Note, limit: int = -1) -> list[Note]:
    """The other sides of its contradiction, newest first."""
    if not note.disputed or note.restricted or note.status != "active":
        return []
    where = f"n.key = ? AND {IN_USE} AND n.disputed AND n.id != ? AND {SHAREABLE}"
    return select(db, f"{where} ORDER BY n.id DESC LIMIT ?", [note.key, note.id, limit])


def contradictions(db: Database) -> list[list[Note]]:
    """Each marked contradiction, as its sides, oldest evidence first."""
    sides: dict[str, list[Note]] = {}
    for note in select(db, f"{IN_USE} AND n.disputed AND {SHAREABLE} ORDER BY n.evidence_at, n.id"):
        sides.setdefault(note.key, []).append(note)
    return [notes for notes in sides.values() if len(notes) > 1]


def family(db: Database, number: int) -> list[int]:
    """The note, and those merged into it."""
    return [number, *db.column("SELECT id FROM notes WHERE merged_into = ?", [number])]


def quotes(db: Database, number: int, *, for_owner: bool = False) -> list[Quote]:
    """What it rests on, oldest first. A note that the owner typed has none."""
    rows = db.rows(
        f"""SELECT m.id, q.quote, m.hidden > 0 FROM note_evidence e
        CROSS JOIN citations q ON q.change_id = e.change_id AND q.message_id = e.message_id
        CROSS JOIN messages m ON m.id = e.message_id
        WHERE e.note_id IN {json_list()} AND e.active
        AND (? OR (NOT m.hidden AND e.weight != 'doubtful'))
        GROUP BY 1, 2 ORDER BY e.at, m.id""",
        [to_json(family(db, number)), for_owner],
    )
    return [Quote(message, text, bool(hidden)) for message, text, hidden in rows]


def said_by(db: Database, note_id: int) -> str:
    """The sender of the newest message that gives it and is not muted. Outside text, or empty."""
    sender = db.value(
        f"""SELECT (SELECT coalesce({CONTACT_NAME}, m.sender) {VISIBLE_EVIDENCE}
            AND m.id IS NOT NULL ORDER BY e.at DESC, e.id DESC) FROM notes n WHERE n.id = ?""",
        [note_id],
    )
    return str(sender or "")


def changes(db: Database, number: int) -> list[int]:
    """The changes that touched it, oldest first: for the owner."""
    return db.column(
        """SELECT change_id FROM note_evidence WHERE note_id = ?1
        UNION SELECT change_id FROM snapshots WHERE subject = 'N' || ?1 ORDER BY 1""",
        [number],
    )


def _allowed(for_owner: bool) -> str:
    return "1" if for_owner else SHAREABLE
