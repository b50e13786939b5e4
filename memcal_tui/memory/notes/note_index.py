"""Finds the facts that bear on a turn, at a cost that does not grow with their number."""

from memcal_tui.language.facts import attribute_key, subject_key, term, terms
from memcal_tui.language.words import plain_words, stop_words
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.store.database import Database, from_json, json_list, to_json

_END_CHARS = 400
_MOST_WORDS = 20
_A_WORD = 8
_RARE = 3
_WORDS_PAIRED = 10
_SUBJECT_WORDS = 3
_ENOUGH = 1.0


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
        for number, in_subject in notes:
            weight = _ENOUGH if in_subject or rare else _ENOUGH / 2
            weights[number] = weights.get(number, 0) + weight + 0.4 / len(notes)
    ranked = sorted(weights, key=lambda number: (-weights[number], -number))
    best = [number for number in ranked[: 2 * limit] if weights[number] >= _ENOUGH]
    if not best:
        return []
    found = note_store.select(
        db, f"id IN {json_list()} AND {note_store.SHAREABLE}", [to_json(best)]
    )
    return sorted(found, key=lambda note: best.index(note.id))[:limit]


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
    return db.column(
        f"""WITH subjects AS MATERIALIZED (SELECT s.value || '|' AS prefix FROM json_each(?) s
            WHERE EXISTS (SELECT 1 FROM notes n WHERE {note_store.IN_USE}
                AND key > s.value || '|' AND key < s.value || '}}'))
        SELECT found.id FROM subjects CROSS JOIN json_each(?) a CROSS JOIN notes found
        WHERE found.id IN (SELECT id FROM notes n INDEXED BY notes_in_use WHERE {note_store.IN_USE}
            AND key >= prefix || a.value AND key < prefix || a.value || '}}' LIMIT {_RARE})""",
        [to_json(sorted(subjects)), to_json(sorted(attributes))],
    )
