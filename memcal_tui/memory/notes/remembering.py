"""Records a fact, for the owner, an assistant and dream alike."""

from typing import NamedTuple, cast

import msgspec
from msgspec.structs import replace

from memcal_tui import limits
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.language.facts import fact_key
from memcal_tui.memory.changes.change_log import Change, Writer, changing
from memcal_tui.memory.evidence import citations
from memcal_tui.memory.evidence.citations import Citation, Cited
from memcal_tui.memory.notes import authority, fact_comparison, grounding, note_store, records
from memcal_tui.memory.notes.note_model import Note, Remembered
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.tables import insert
from memcal_tui.store.tables.item_tables import CitationRow
from memcal_tui.text import one_line

_LONGEST = {"subject": 200, "attribute": 200, "value": limits.FIELD_CHARS}


class Statement(msgspec.Struct, frozen=True):
    writer: str
    subject: str
    attribute: str
    value: str
    evidence: list[Citation]
    reason: str | None
    replaces: int | None
    restricted: bool
    corrects: bool = False
    """It makes out of date whatever was known of this subject and attribute."""


class Basis(NamedTuple):
    """One piece of evidence. In order, the newest is the greatest."""

    at: float
    message: int
    """0 for the owner's typed word, which is not archived: a search would find it there."""
    weight: str


def remember(
    home: Home,
    writer: str,
    subject: str,
    attribute: str,
    value: str,
    evidence: list[Citation],
    reason: str | None = None,
    *,
    replaces: int | None = None,
    restricted: bool = False,
    corrects: bool = False,
) -> Remembered:
    """Record a fact. Only the owner may give no evidence, or restrict it.

    `replaces` names the note that this makes out of date. `corrects` is for a writer that has seen
    no notes: it stands for those of this subject and attribute that disagree.
    """
    statement = Statement(
        writer, subject, attribute, value, evidence, reason, replaces, restricted, corrects
    )
    return _write(home, statement)


def _write(home: Home, said: Statement) -> Remembered:
    db, said = home.db, _checked(said)
    by_owner = said.writer == "owner"
    key = fact_key(said.subject, said.attribute, said.value)
    with db.writing():
        typed = by_owner and not said.evidence
        cited = [] if typed else citations.check(db, said.evidence, said.writer)
        old = None
        if said.replaces is not None:
            old = note_store.load(db, said.replaces, for_owner=by_owner)
        if old and old.kind != "fact":
            raise Refusal(f"N{old.id} is a {old.kind}. Only a fact can be replaced.")
        said = replace(said, restricted=said.restricted or bool(old and old.restricted))
        bases, doubt = _bases(home, said, cited)
        if said.writer == "dream" and _dealt_with(db, key, said.value, bases):
            return Remembered("unchanged", None, None)
        if said.writer == "assistant":
            _refuse_if_turned_down(db, key, said.value, bases)
        note = _existing(db, said, key, doubtful=bool(doubt))
        if old and (doubt or old.status == "superseded" or (note and note.id == old.id)):
            old = None
        replaced = [old] if old else []
        if said.corrects and not (doubt or old or said.restricted):
            replaced = _corrected(db, key, said.value, bases)
        for other in replaced:
            if not by_owner and (refusal := _outranks(db, other, bases)):
                return Remembered("superseded", other.id, None, refusal)
        fresh = _not_yet_noted(db, note, bases, by_owner) if note else bases
        if note and not (fresh or replaced):
            if doubt and note.status == "proposed":
                return Remembered("proposed", note.id, None, doubt)
            return Remembered("unchanged", note.id, None)
        outdated = bool(note and not (by_owner or replaced) and _is_outdated(db, note, bases))
        result = Remembered("proposed" if doubt else "applied", None, None, doubt)
        if outdated and not doubt:
            result = Remembered("superseded", None, None, "newer evidence has replaced this value")
        columns = {"outcome": result.outcome, "reason": doubt or said.reason}
        with changing(home, cast(Writer, said.writer), "remember", **columns) as change:
            words = said.subject, said.attribute, said.value
            number = (
                note.id if note else records.create(change, "fact", key, words, said.restricted)
            )
            _record(change, number, fresh, cited)
            if result.outcome == "applied":
                change.set("notes", number, "state", "active")
            for other in replaced:
                records.retire(change, other.id, "superseded")
            if replaced:
                records.unmark_lone(change, replaced[0].key)
        return replace(result, note=number, change=change.id)


def _checked(said: Statement) -> Statement:
    if said.restricted and said.writer != "owner":
        raise Refusal("Only the owner can restrict a note, in the app or with 'memcal note'.")
    lines = {}
    for field, longest in _LONGEST.items():
        if len(text := getattr(said, field)) > longest:
            raise Refusal(f"The {field} is over {longest:,} characters. Shorten it.")
        lines[field] = one_line(text, longest)
        if not lines[field]:
            raise Refusal(f"The {field} cannot be empty. A note reads: Sam, address: 9 Birch Road.")
    return replace(said, **lines)


def _bases(home: Home, said: Statement, cited: list[Cited]) -> tuple[list[Basis], str | None]:
    """What the value rests on, and why that is not enough, if it is not."""
    from_owner = home.db.column(
        f"SELECT id FROM messages WHERE id IN {json_list()} AND from_me",
        [to_json([one.message for one in cited])],
    )
    if said.writer != "owner":
        cited = [
            replace(one, doubt=one.doubt or authority.doubt(home, said.subject, one.message))
            for one in cited
        ]
    carrying = grounding.carriers(said.attribute, said.value, cited, from_owner)
    bases = {
        Basis(one.at, one.message, "stated" if one.message in from_owner else "cited")
        for one in carrying
    }
    if said.writer == "owner":
        bases.add(Basis(home.clock.now(), 0, "stated"))
    if bases:
        return sorted(bases), None
    doubts = "; ".join(dict.fromkeys(one.doubt for one in cited if one.doubt))
    bases = {Basis(one.at, one.message, "doubtful") for one in cited}
    return sorted(bases), doubts or "the cited messages do not give this value"


def _dealt_with(db: Database, key: str, value: str, bases: list[Basis]) -> bool:
    """Dream reads again what others cited, without seeing the notes that they drew from it.

    So it draws none from behind a restricted note, and does not put into other words what someone
    else has noted or the owner has withdrawn.
    """
    drawn = db.rows(
        f"""SELECT n.restricted, n.key, n.value FROM citations q
        CROSS JOIN note_evidence e ON e.change_id = q.change_id AND e.message_id = q.message_id
        CROSS JOIN notes n ON n.id = e.note_id CROSS JOIN changes c ON c.id = q.change_id
        WHERE q.message_id IN {json_list()} AND (n.restricted OR NOT e.active
            OR (c.writer != 'dream' AND e.weight != 'doubtful' AND n.key != ?))""",
        [to_json([basis.message for basis in bases]), key],
    )
    return any(
        restricted
        or (
            fact_comparison.one_subject(key, other)
            and not fact_comparison.disagree(key, value, held)
        )
        for restricted, other, held in drawn
    )


def _refuse_if_turned_down(db: Database, key: str, value: str, bases: list[Basis]) -> None:
    withdrawn = db.rows(
        f"""SELECT n.value, e.message_id FROM notes n CROSS JOIN note_evidence e ON e.note_id = n.id
        WHERE n.key = ? AND NOT n.restricted AND NOT e.active AND e.message_id IN {json_list()}""",
        [key, to_json([basis.message for basis in bases])],
    )
    if any(fact_comparison.same(key, value, held) for held, _ in withdrawn):
        raise Refusal(
            "The owner turned down this note from this evidence. "
            "Do not write it again; ask the owner if it matters."
        )


def _existing(db: Database, said: Statement, key: str, *, doubtful: bool) -> Note | None:
    """The note in these very words. Near-duplicates are curation's to merge."""
    known = "1" if said.writer == "owner" else "NOT restricted"
    if doubtful:
        # Or a guess would learn what a muted message said.
        known += f" AND (status = 'proposed' OR status = 'active' AND {note_store.SHAREABLE})"
    number = db.value(
        f"""SELECT id FROM notes n WHERE key = ? AND value = ? AND kind = 'fact' AND {known}
        AND status != 'withdrawn' ORDER BY restricted = ? DESC, id""",
        [key, said.value, said.restricted],
    )
    note = note_store.load(db, number, for_owner=True) if number else None
    if note and said.restricted and not note.restricted:
        raise Refusal(
            f"N{note.id} already says that, and is not restricted. "
            f"Restrict it: memcal note restrict N{note.id}"
        )
    return note


def _not_yet_noted(db: Database, note: Note, bases: list[Basis], by_owner: bool) -> list[Basis]:
    held = db.rows(
        f"""SELECT coalesce(message_id, 0), weight FROM note_evidence
        WHERE note_id IN {json_list()} AND active""",
        [to_json(note_store.family(db, note.id))],
    )
    if by_owner and note.status != "active":
        return bases
    if bases[0].weight == "doubtful" and note.status != "proposed":
        return []
    return [basis for basis in bases if (basis.message, basis.weight) not in held]


def _corrected(db: Database, key: str, value: str, bases: list[Basis]) -> list[Note]:
    """What the owner stated yields only to the owner, so anyone else's correction stands by it."""
    stated = any(basis.weight == "stated" for basis in bases)
    return [
        note
        for note in note_store.active(db, key)
        if fact_comparison.disagree(key, value, note.value) and (stated or not note.stated)
    ]


def _outranks(db: Database, old: Note, bases: list[Basis]) -> str | None:
    """Why the old note may not be replaced on this evidence."""
    if old.stated:
        bases = [basis for basis in bases if basis.weight == "stated"]
    if not bases:
        return f"the owner stated N{old.id}, so only the owner's word replaces it"
    newest = db.rows(
        f"""SELECT e.at, coalesce(e.message_id, 0) FROM note_evidence e WHERE e.note_id IN {json_list()}
        AND e.active AND e.weight IN ('stated', 'cited') ORDER BY 1 DESC, 2 DESC LIMIT 1""",
        [to_json(note_store.family(db, old.id))],
    )[0]
    return f"N{old.id} has newer evidence" if max(bases)[:2] < newest else None


def _is_outdated(db: Database, note: Note, bases: list[Basis]) -> bool:
    """A superseded value comes back only on evidence newer than that of the notes beside it."""
    if note.status != "superseded":
        return False
    newest = db.value(
        f"SELECT max(evidence_at) FROM notes n WHERE n.key = ? AND {note_store.IN_USE}", [note.key]
    )
    return bool(max(bases).at <= max(newest or 0, note.evidence_at))


def _record(change: Change, note: int, bases: list[Basis], cited: list[Cited]) -> None:
    for basis in bases:
        records.support(change, note, basis.weight, basis.at, message=basis.message or None)
    for one in cited:
        row = CitationRow(change_id=change.id, message_id=one.message, quote=one.quote, active=True)
        insert(change.db, row)
