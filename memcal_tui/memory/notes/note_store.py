"""Owns the tables `notes` and `note_evidence`. Plain SQL, for the turn path.

Restricted notes, and those that rest only on hidden messages, are given only `for_owner`.
"""

from collections.abc import Collection, Sequence
from itertools import starmap
from operator import attrgetter

import msgspec

from memcal_tui.archive.people import CONTACT_NAME
from memcal_tui.language.facts import search_forms
from memcal_tui.memory.changes.change_history import Quote
from memcal_tui.memory.notes.note_model import Kind, Note, NoteEvidence, Status, unknown
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import visible

IN_USE = "n.status = 'active' AND NOT n.restricted"
"""SQL for note `n`, in the words of the partial indexes."""
_IS_VISIBLE = f"(m.id IS NULL OR {visible()})"
_VISIBLE_EVIDENCE = f"""FROM note_evidence e LEFT JOIN messages m ON m.id = e.message_id
    WHERE e.note_id IN (SELECT n.id UNION ALL SELECT id FROM notes WHERE merged_into = n.id)
    AND e.active AND e.weight IN ('stated', 'cited') AND {_IS_VISIBLE}"""
"""SQL for the sound evidence `e` of note `n` and of those merged into it, less what is muted."""
SHAREABLE = f"NOT n.restricted AND EXISTS (SELECT 1 {_VISIBLE_EVIDENCE})"
CURRENT: tuple[Status, ...] = ("active", "proposed")
PAST: tuple[Status, ...] = ("archived", "superseded")
BY_TIME = attrgetter("at", "id")
_QUERY_CHARS = 1000
_MOST_TERMS = 32
_COLUMNS = ", ".join(Note.__struct_fields__)
_NOTES = msgspec.json.Decoder(list[Note], strict=False)


class NotePage(msgspec.Struct, frozen=True):
    notes: list[Note]
    omitted: int


def select(db: Database, where: str, parameters: Sequence[object] = ()) -> list[Note]:
    """The notes `n` that meet an SQL condition, which may end in ORDER BY and LIMIT."""
    found = db.value(
        f"""SELECT json_group_array(json_array({_COLUMNS}))
        FROM (SELECT * FROM notes n WHERE {where})""",
        parameters,
    )
    return _NOTES.decode(found)


def get(db: Database, note_id: int) -> Note:
    """That very note, even if it is merged or restricted."""
    row = db.row(f"SELECT {_COLUMNS} FROM notes WHERE id = ?", [note_id])
    return msgspec.convert(row, Note, strict=False)


def load(db: Database, note_id: int, *, for_owner: bool = False) -> Note:
    """The note, or the one that it was merged into."""
    kept = "(SELECT coalesce(merged_into, id) FROM notes WHERE id = ?)"
    for note in select(db, f"n.id = {kept} AND {_allowed(for_owner)}", [note_id]):
        return note
    raise unknown(note_id)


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


def in_use(db: Database, key: str) -> list[Note]:
    """As `active`, with those that rest only on hidden messages."""
    return select(db, f"n.key = ? AND {IN_USE} ORDER BY n.id", [key])


def with_key(db: Database, key: str) -> list[Note]:
    """In any state, restricted or not, oldest first."""
    return select(db, "n.key = ? ORDER BY n.id", [key])


def worded_as(
    db: Database, key: str, value: str, *, for_owner: bool, only_shown: bool
) -> list[Note]:
    """The facts in these very words, oldest first. `only_shown` keeps what a writer could find."""
    where = "key = ? AND value = ? AND kind = 'fact' AND status != 'withdrawn'"
    where += " AND (? OR NOT restricted)"
    if only_shown:
        where += f" AND (status = 'proposed' OR status = 'active' AND {SHAREABLE})"
    return select(db, f"{where} ORDER BY id", [key, value, for_owner])


def shareable(db: Database, note_ids: Sequence[int]) -> list[Note]:
    return select(db, f"id IN {json_list()} AND {SHAREABLE}", [to_json(note_ids)])


def with_key_prefix(
    db: Database, subjects: Collection[str], attributes: Collection[str], most: int
) -> list[int]:
    """The ids of notes in use about one of the subjects, `most` for each start of an attribute."""
    return db.column(
        f"""WITH subjects AS MATERIALIZED (SELECT s.value || '|' AS prefix FROM json_each(?) s
            WHERE EXISTS (SELECT 1 FROM notes n WHERE {IN_USE}
                AND key > s.value || '|' AND key < s.value || '}}'))
        SELECT found.id FROM subjects CROSS JOIN json_each(?) a CROSS JOIN notes found
        WHERE found.id IN (SELECT id FROM notes n INDEXED BY notes_in_use WHERE {IN_USE}
            AND key >= prefix || a.value AND key < prefix || a.value || '}}' LIMIT {most:d})""",
        [to_json(sorted(subjects)), to_json(sorted(attributes))],
    )


def crowded_keys(db: Database, kind: Kind | None = None) -> list[str]:
    """The keys that have several notes in use, or a disputed one."""
    return db.column(
        f"""SELECT key FROM notes n WHERE {IN_USE} AND kind = coalesce(?, kind)
        GROUP BY key HAVING count(*) > 1 OR max(disputed)""",
        [kind],
    )


def cautions_and_patterns(db: Database) -> list[Note]:
    return select(db, f"{IN_USE} AND kind != 'fact' ORDER BY id")


def faded_ids(db: Database, now: float) -> list[int]:
    faded = f"status IN {json_list()} AND NOT restricted AND fades_at < ?"
    return db.column(f"SELECT id FROM notes WHERE {faded} ORDER BY id", [to_json(CURRENT), now])


def warnings(db: Database, limit: int) -> list[Note]:
    """The standing warnings, newest first."""
    return select(db, f"kind = 'pattern' AND {IN_USE} ORDER BY evidence_at DESC LIMIT ?", [limit])


def beside(db: Database, note: Note, limit: int) -> list[Note]:
    """The others of its key, newest first. For a disputed note, only the disputed ones."""
    where = f"key = ? AND {IN_USE} AND id != ? AND disputed >= ? AND {SHAREABLE} ORDER BY id DESC"
    return select(db, f"{where} LIMIT ?", [note.key, note.id, note.disputed, limit])


def of_change(db: Database, change_id: int) -> list[Note]:
    """The notes to which it added evidence, restricted ones included."""
    return select(db, "id IN (SELECT note_id FROM note_evidence WHERE change_id = ?)", [change_id])


def note_of_evidence(db: Database, evidence_id: int) -> int:
    return int(db.value("SELECT note_id FROM note_evidence WHERE id = ?", [evidence_id]))


def count_proposed(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM notes WHERE status = 'proposed'"))


def rivals(db: Database, note: Note, limit: int = -1) -> list[Note]:
    """The other sides of its contradiction, newest first."""
    if not note.disputed or note.restricted or note.status != "active":
        return []
    return beside(db, note, limit)


def contradictions(db: Database) -> list[list[Note]]:
    """Each marked contradiction, as its sides, oldest evidence first."""
    sides: dict[str, list[Note]] = {}
    for note in select(db, f"{IN_USE} AND n.disputed AND {SHAREABLE} ORDER BY n.evidence_at, n.id"):
        sides.setdefault(note.key, []).append(note)
    return [notes for notes in sides.values() if len(notes) > 1]


def family(db: Database, note_id: int) -> list[int]:
    """The note, and those merged into it."""
    return [note_id, *db.column("SELECT id FROM notes WHERE merged_into = ?", [note_id])]


def other_tier_members(db: Database, note: Note) -> list[int]:
    """Those merged into it, where only one of the two is restricted."""
    mixed = "SELECT id FROM notes WHERE merged_into = ? AND restricted != ?"
    return db.column(mixed, [note.id, note.restricted])


def evidence(db: Database, note_id: int) -> list[NoteEvidence]:
    """The active evidence of the note and of those merged into it, oldest first."""
    rows = db.rows(
        f"""SELECT e.id, e.note_id, e.change_id, e.message_id, e.incident_id, i.occasion, e.at,
            e.noted_at, e.weight, {_IS_VISIBLE}
        FROM (SELECT ?1 AS id UNION ALL SELECT id FROM notes WHERE merged_into = ?1) n
        CROSS JOIN note_evidence e ON e.note_id = n.id AND e.active
        LEFT JOIN incidents i ON i.id = e.incident_id
        LEFT JOIN messages m ON m.id = e.message_id""",
        [note_id],
    )
    return sorted(starmap(NoteEvidence, rows), key=BY_TIME)


def visible_sources(db: Database, note_ids: Sequence[int]) -> list[int]:
    """The messages that these notes ever rested on, and that are not hidden."""
    return db.column(
        f"""SELECT DISTINCT m.id FROM note_evidence e CROSS JOIN messages m ON m.id = e.message_id
        WHERE e.note_id IN {json_list()} AND {visible()} ORDER BY 1""",
        [to_json(note_ids)],
    )


def closed_to_dream(db: Database, message_ids: Sequence[int], key: str) -> list[Note]:
    """These messages' notes that are restricted, withdrawn, or others' under another key."""
    return select(
        db,
        f"""id IN (SELECT n.id FROM citations q
        CROSS JOIN note_evidence e ON e.change_id = q.change_id AND e.message_id = q.message_id
        CROSS JOIN notes n ON n.id = e.note_id CROSS JOIN changes c ON c.id = q.change_id
        WHERE q.message_id IN {json_list()} AND (n.restricted OR NOT e.active
            OR (c.writer != 'dream' AND e.weight != 'doubtful' AND n.key != ?)))""",
        [to_json(message_ids), key],
    )


def turned_down(db: Database, message_ids: Sequence[int], key: str) -> list[Note]:
    """The notes of this key from which the owner withdrew one of these messages."""
    return select(
        db,
        f"""n.key = ? AND NOT n.restricted AND EXISTS (SELECT 1 FROM note_evidence e
        WHERE e.note_id = n.id AND NOT e.active AND e.message_id IN {json_list()})""",
        [key, to_json(message_ids)],
    )


def quotes(db: Database, note_id: int, *, for_owner: bool = False) -> list[Quote]:
    """What it rests on, oldest first. A note that the owner typed has none."""
    rows = db.rows(
        f"""SELECT m.id, q.quote, NOT ({visible()}) FROM note_evidence e
        CROSS JOIN citations q ON q.change_id = e.change_id AND q.message_id = e.message_id
        CROSS JOIN messages m ON m.id = e.message_id
        WHERE e.note_id IN {json_list()} AND e.active
        AND (? OR ({visible()} AND e.weight != 'doubtful'))
        GROUP BY 1, 2 ORDER BY e.at, m.id""",
        [to_json(family(db, note_id)), for_owner],
    )
    return [Quote(message_id, text, bool(hidden)) for message_id, text, hidden in rows]


def said_by(db: Database, note_id: int) -> str:
    """The sender of the newest message that gives it and is not muted. Outside text, or empty."""
    sender = db.value(
        f"""SELECT (SELECT coalesce({CONTACT_NAME}, m.sender) {_VISIBLE_EVIDENCE}
            AND m.id IS NOT NULL ORDER BY e.at DESC, e.id DESC) FROM notes n WHERE n.id = ?""",
        [note_id],
    )
    return str(sender or "")


def changes(db: Database, note_id: int) -> list[int]:
    """The changes that touched it, oldest first: for the owner."""
    return db.column(
        """SELECT change_id FROM note_evidence WHERE note_id = ?1
        UNION SELECT change_id FROM snapshots WHERE subject = 'N' || ?1 ORDER BY 1""",
        [note_id],
    )


def save_derived(db: Database, note: Note) -> None:
    """Stores the columns that `note_fold` works out."""
    db.run(
        """UPDATE notes SET status = :status, evidence_at = :evidence_at, stated = :stated,
        fades_at = :fades_at, records = :records, occasions = :occasions WHERE id = :id""",
        msgspec.structs.asdict(note),
    )


def mark_journaled(db: Database, note_id: int) -> None:
    db.run("UPDATE notes SET journaled = 1 WHERE id = ?", [note_id])


def _allowed(for_owner: bool) -> str:
    return "1" if for_owner else SHAREABLE
