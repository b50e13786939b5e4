"""Records a fact, for the owner, an assistant and dream alike."""

from typing import NamedTuple, cast

import msgspec
from msgspec.structs import replace

from memcal_tui import limits
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.language.facts import fact_key
from memcal_tui.memory.changes.change import Writer
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.evidence import literal_values
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.items.item_checks import checked_evidence, checked_line, joined_doubts
from memcal_tui.memory.notes import authority, fact_comparison, note_edits, note_store
from memcal_tui.memory.notes.note_model import Note, Remembered, Weight
from memcal_tui.store.database import Database

_LONGEST = {"subject": 200, "attribute": 200, "value": limits.FIELD_CHARS}


class Statement(msgspec.Struct, frozen=True):
    writer: str
    subject: str
    attribute: str
    value: str
    restricted: bool


class Basis(NamedTuple):
    """One piece of evidence. In order, the newest is the greatest."""

    at: float
    message_id: int
    """0 for the owner's typed word, which is not archived: a search would find it there."""
    weight: Weight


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
    db, said = home.db, _checked(Statement(writer, subject, attribute, value, restricted))
    by_owner = said.writer == "owner"
    key = fact_key(said.subject, said.attribute, said.value)
    with db.writing():
        cited = checked_evidence(db, evidence, writer)
        old = None if replaces is None else note_store.load(db, replaces, for_owner=by_owner)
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
        if corrects and not (doubt or old or said.restricted):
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
        writer, why = cast(Writer, said.writer), doubt or reason
        with changing(home, writer, "remember", outcome=result.outcome, reason=why) as change:
            words = said.subject, said.attribute, said.value
            note_id = (
                note.id if note else note_edits.create(change, "fact", key, words, said.restricted)
            )
            for at, message_id, weight in fresh:
                note_edits.add_evidence(change, note_id, weight, at, message_id=message_id or None)
            change.cite(None, [(one.message, one.quote) for one in cited], active=True)
            if result.outcome == "applied":
                change.set("notes", note_id, "state", "active")
            for other in replaced:
                note_edits.retire(change, other.id, "superseded")
            if replaced:
                note_edits.unmark_lone(change, replaced[0].key)
        return replace(result, note=note_id, change=change.id)


def _checked(said: Statement) -> Statement:
    if said.restricted and said.writer != "owner":
        raise Refusal("Only the owner can restrict a note, in the app or with 'memcal note'.")
    lines = {}
    for field, longest in _LONGEST.items():
        lines[field] = checked_line(field, getattr(said, field), longest)
        if not lines[field]:
            raise Refusal(f"The {field} cannot be empty. A note reads: Sam, address: 9 Birch Road.")
    return replace(said, **lines)


def _bases(home: Home, said: Statement, cited: list[Cited]) -> tuple[list[Basis], str | None]:
    """What the value rests on, and why that is not enough, if it is not."""
    if said.writer != "owner":
        cited = [
            replace(one, doubt=one.doubt or authority.doubt(home, said.subject, one.message))
            for one in cited
        ]
    carrying = literal_values.carriers(said.attribute, said.value, cited)
    bases = {Basis(one.at, one.message, "stated" if one.from_me else "cited") for one in carrying}
    if said.writer == "owner":
        bases.add(Basis(home.clock.now(), 0, "stated"))
    if bases:
        return sorted(bases), None
    doubts = joined_doubts(one.doubt for one in cited)
    bases = {Basis(one.at, one.message, "doubtful") for one in cited}
    return sorted(bases), doubts or "the cited messages do not give this value"


def _dealt_with(db: Database, key: str, value: str, bases: list[Basis]) -> bool:
    """Dream reads again what others cited, without seeing the notes that they drew from it.

    So it draws none from behind a restricted note, and does not put into other words what someone
    else has noted or the owner has withdrawn.
    """
    return any(
        note.restricted
        or (
            fact_comparison.one_subject(key, note.key)
            and not fact_comparison.disagree(key, value, note.value)
        )
        for note in note_store.closed_to_dream(db, [basis.message_id for basis in bases], key)
    )


def _refuse_if_turned_down(db: Database, key: str, value: str, bases: list[Basis]) -> None:
    withdrawn = note_store.turned_down(db, [basis.message_id for basis in bases], key)
    if any(fact_comparison.same(key, value, note.value) for note in withdrawn):
        raise Refusal(
            "The owner turned down this note from this evidence. "
            "Do not write it again; ask the owner if it matters."
        )


def _existing(db: Database, said: Statement, key: str, *, doubtful: bool) -> Note | None:
    """The note in these very words. Near-duplicates are curation's to merge."""
    # A doubtful value is compared only with what is shown, or a guess would learn muted words.
    by_owner = said.writer == "owner"
    found = note_store.worded_as(db, key, said.value, for_owner=by_owner, only_shown=doubtful)
    same = min(found, key=lambda note: note.restricted != said.restricted, default=None)
    note = note_store.load(db, same.id, for_owner=True) if same else None
    if note and said.restricted and not note.restricted:
        raise Refusal(
            f"N{note.id} already says that, and is not restricted. "
            f"Restrict it: memcal note restrict N{note.id}"
        )
    return note


def _not_yet_noted(db: Database, note: Note, bases: list[Basis], by_owner: bool) -> list[Basis]:
    if by_owner and note.status != "active":
        return bases
    if bases[0].weight == "doubtful" and note.status != "proposed":
        return []
    held = {(piece.message_id or 0, piece.weight) for piece in note_store.evidence(db, note.id)}
    return [basis for basis in bases if (basis.message_id, basis.weight) not in held]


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
    newest = max(piece.order for piece in note_store.evidence(db, old.id) if piece.is_sound)
    return f"N{old.id} has newer evidence" if max(bases)[:2] < newest else None


def _is_outdated(db: Database, note: Note, bases: list[Basis]) -> bool:
    """A superseded value comes back only on evidence newer than that of the notes beside it."""
    if note.status != "superseded":
        return False
    beside = note_store.in_use(db, note.key)
    return max(bases).at <= max(other.evidence_at for other in (note, *beside))
