"""A note's standing follows from its active evidence. Each change that touches it ends here."""

from math import log2
from typing import NamedTuple

from memcal_tui.errors import Refusal
from memcal_tui.language.facts import subject_key, terms
from memcal_tui.memory.changes.change_log import Change
from memcal_tui.memory.notes.note_model import FADED, HALF_LIFE
from memcal_tui.store.database import Database, to_json

_EVIDENCE_IN_SNAPSHOT = 50


class Support(NamedTuple):
    weight: str
    at: float
    noted_at: float
    message: int | None
    incident: int | None
    occasion: str | None


def rebuild(change: Change, number: int) -> None:
    db = change.db
    kind, subject, attribute, value, words, restricted, state, merged, disputed, answered = db.rows(
        """SELECT kind, subject, attribute, value, terms, restricted, state, merged_into, disputed,
        answered FROM notes WHERE id = ?""",
        [number],
    )[0]
    _require_one_tier(db, number, restricted)
    supports = _supports(db, number)
    sound = [each for each in supports if each.weight in ("stated", "cited")]
    status = state if sound or state != "active" else "proposed"
    status = "withdrawn" if not supports else "merged" if merged else status
    standing = [each for each in sound if not each.incident or each.incident > answered]
    records = list(dict.fromkeys(map(_public_id, standing)))
    stated = any(each.weight == "stated" for each in sound)
    evidence_at = max((each.at for each in sound or supports), default=0.0)
    occasions = len({each.occasion for each in standing if each.incident})
    restored = [each for each in supports if each.weight == "restored"]
    fades_at = None if stated else _fades_at(kind, standing + restored or supports)
    db.run(
        """UPDATE notes SET status = ?, evidence_at = ?, stated = ?, fades_at = ?, records = ?,
        occasions = ? WHERE id = ?""",
        [status, evidence_at, stated, fades_at, len(records), occasions, number],
    )
    if kind == "fact":
        _index(db, number, subject, words, status == "active" and not restricted)
    if restricted:
        _leave_journal(change, number)
        return
    snapshot = {
        "kind": kind,
        "subject": subject,
        "attribute": attribute,
        "value": value,
        "status": status,
        "merged_into": merged and f"N{merged}",
        "disputed": bool(disputed),
        "stated_by_owner": stated,
        "records": len(records),
        "occasions": occasions,
        "evidence": records[-_EVIDENCE_IN_SNAPSHOT:],
    }
    if sound or _in_journal(db, number):
        change.snapshot(f"N{number}", to_json(snapshot) if sound else None)


def _require_one_tier(db: Database, number: int, restricted: bool) -> None:
    """Only an undo out of order could merge a restricted note with one that is not."""
    mixed = "SELECT id FROM notes WHERE merged_into = ? AND restricted != ?"
    if other := db.value(mixed, [number, restricted]):
        raise Refusal(
            f"That would leave N{other} merged into N{number} with only one of them restricted. "
            "Use 'memcal note restrict' or 'unrestrict' instead."
        )


def _supports(db: Database, number: int) -> list[Support]:
    rows = db.rows(
        """SELECT e.weight, e.at, e.noted_at, e.message_id, e.incident_id, i.occasion
        FROM note_evidence e LEFT JOIN incidents i ON i.id = e.incident_id
        WHERE e.note_id IN (SELECT ?1 UNION ALL SELECT id FROM notes WHERE merged_into = ?1)
        AND e.active ORDER BY e.at, e.id""",
        [number],
    )
    return list(map(Support._make, rows))


def _public_id(support: Support) -> str:
    if support.incident:
        return f"I{support.incident}"
    return f"M{support.message}" if support.message else "owner"


def _fades_at(kind: str, supports: list[Support]) -> float | None:
    """Each record weighs 1 and halves with every half-life. This is when their sum is `FADED`."""
    noted = {_public_id(each): each.noted_at for each in supports}.values()
    if not noted:
        return None
    newest, half_life = max(noted), HALF_LIFE[kind]
    weight = sum(2 ** ((at - newest) / half_life) for at in noted)
    return newest + half_life * log2(weight / FADED)


def _index(db: Database, number: int, subject: str, words: str, in_use: bool) -> None:
    entries = [(word, number) for word in words.split()]
    if not in_use:
        db.run_many("DELETE FROM note_words WHERE word = ? AND note_id = ?", entries)
    elif entries and not db.value(
        "SELECT 1 FROM note_words WHERE word = ? AND note_id = ?", entries[0]
    ):
        naming = terms(subject_key(subject))
        db.run_many(
            "INSERT INTO note_words (word, note_id, in_subject) VALUES (?, ?, ?)",
            [(word, number, word in naming) for word, _ in entries],
        )


def _in_journal(db: Database, number: int) -> bool:
    last = "SELECT state IS NOT NULL FROM snapshots WHERE subject = ? ORDER BY change_id DESC"
    return bool(db.value(last, [f"N{number}"]))


def _leave_journal(change: Change, number: int) -> None:
    """Every snapshot is emptied, so that not even a journal made afresh can hold the note."""
    db, subject = change.db, f"N{number}"
    held = "FROM snapshots WHERE subject = ? AND state IS NOT NULL"
    first = db.value(f"SELECT min(change_id) {held}", [subject])
    if first is None:
        return
    if first <= (db.value("SELECT max(change_id) FROM journal_position") or 0):
        db.run("UPDATE notes SET journaled = 1 WHERE id = ?", [number])
    db.run("UPDATE snapshots SET state = NULL WHERE subject = ?", [subject])
    change.snapshot(subject, None)
