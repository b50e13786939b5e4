"""Owns `note_words`, which finds the facts that bear on a turn at a cost that does not grow."""

from memcal_tui.language.facts import attribute_key, subject_key, term, terms
from memcal_tui.language.words import plain_words, stop_words
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.store.database import Database, from_json, to_json

_END_CHARS = 400
_MOST_WORDS = 20
_A_WORD = 8
_RARE = 3
_WORDS_PAIRED = 10
_SUBJECT_WORDS = 3
_ENOUGH = 1.0


def update(db: Database, note: Note) -> None:
    """Only facts in use are in the index."""
    entries = [(word, note.id) for word in note.terms.split()]
    if note.status != "active" or note.restricted:
        db.run_many("DELETE FROM note_words WHERE word = ? AND note_id = ?", entries)
    elif entries and not db.value(
        "SELECT 1 FROM note_words WHERE word = ? AND note_id = ?", entries[0]
    ):
        naming = terms(subject_key(note.subject))
        db.run_many(
            "INSERT INTO note_words (word, note_id, in_subject) VALUES (?, ?, ?)",
            [(word, note.id, word in naming) for word, _ in entries],
        )


def bearing_on(db: Database, query: str, limit: int) -> list[Note]:
    """Best first. A note's subject is enough, and so are a rare word of it or any two words."""
    if not query or not db.value("SELECT 1 FROM note_words"):
        return []
    if len(query) > 2 * _END_CHARS:
        # In a long turn the question comes before or after what was pasted.
        query = f"{query[:_END_CHARS]} {query[-_END_CHARS:]}"
    spoken, common = plain_words(query), stop_words()
    postings = _postings(db, terms(" ".join(word for word in spoken if word not in common)))
    weights = dict.fromkeys(_asked_for(db, spoken, postings), 10 * _ENOUGH)
    answered = bool(weights)
    for word, notes in postings.items():
        if answered and len(notes) == _A_WORD:
            continue
        rare = len(notes) <= _RARE and not word.isdigit()
        for note_id, in_subject in notes:
            weight = _ENOUGH if in_subject or rare else _ENOUGH / 2
            weights[note_id] = weights.get(note_id, 0) + weight + 0.4 / len(notes)
    ranked = sorted(weights, key=lambda note_id: (-weights[note_id], -note_id))
    best = [note_id for note_id in ranked[: 2 * limit] if weights[note_id] >= _ENOUGH]
    if not best:
        return []
    return sorted(note_store.shareable(db, best), key=lambda note: best.index(note.id))[:limit]


def _postings(db: Database, words: list[str]) -> dict[str, list[list[int]]]:
    """For each word that some note has, the newest such notes, and whether it is their subject."""
    found = db.value(
        f"""SELECT json_group_object(term.value, json((
            SELECT json_group_array(json_array(note_id, in_subject)) FROM (
                SELECT note_id, in_subject FROM note_words WHERE word = term.value
                ORDER BY note_id DESC LIMIT {_A_WORD}))))
        FROM (SELECT value FROM json_each(?) WHERE EXISTS (
            SELECT 1 FROM note_words WHERE word = value) LIMIT {_MOST_WORDS}) term""",
        [to_json(words)],
    )
    return dict(from_json(found))


def _asked_for(db: Database, spoken: list[str], postings: dict[str, list[list[int]]]) -> list[int]:
    """Notes whose subject and attribute are both named, however many others share either."""
    if not postings:
        return []
    known = [word for word in dict.fromkeys(spoken) if term(word) in postings]
    phrases = [
        " ".join(spoken[at : at + size])
        for at in [at for at, word in enumerate(spoken) if word in known][:_MOST_WORDS]
        for size in range(1, _SUBJECT_WORDS + 1)
    ]
    subjects = {*phrases, *map(subject_key, {"i", "me", "my"}.intersection(spoken))}
    attributes = {attribute_key(word) for word in (known or list(postings))[:_WORDS_PAIRED]}
    return note_store.with_key_prefix(db, subjects, attributes, _RARE)
