"""Finds the owner's words that only repeat an assistant's, a tool's or a brief's."""

from memcal_tui.archive.turns import turn_log
from memcal_tui.language import stance
from memcal_tui.language.stance import Clause
from memcal_tui.language.words import sentences, words
from memcal_tui.store.database import Database
from memcal_tui.text import is_unspaced

_OF_THIS_CONVERSATION = 200
_OF_ANY = 60
_BRIEFS = 20
_CHARS_EACH = 20_000
_SENTENCE_WORDS = 4
_CLAUSE_WORDS = 5


def mark(db: Database, message: int, clauses: list[Clause]) -> None:
    """Recast each repeat as a report. Only exact wording counts: a changed word corrects."""
    asserting = [clause for clause in clauses if clause.stance in stance.ASSERTING]
    if not asserting:
        return
    wanted = {word for clause in asserting for word in words(clause.sentence)}
    texts = [text for text in _earlier(db, message) if is_unspaced(text) or _shares(text, wanted)]
    # To repeat an assistant's question as a statement is to answer it.
    said = [
        _spaced(line)
        for text in texts
        for sentence in sentences(text)
        if not stance.has_question_mark(sentence)
        for line in sentence.splitlines()
    ]
    whole, running = set(said), "\n".join(said)
    long = [each for each in whole if _size(each) >= _CLAUSE_WORDS and wanted >= {*each.split()}]
    for clause in asserting:
        sentence, own = _spaced(clause.sentence), _spaced(clause.text)
        if clause.stance == "instructs":
            repeats = _size(sentence) >= _SENTENCE_WORDS and sentence in whole
        else:
            repeats = (_size(sentence) >= _SENTENCE_WORDS and sentence in running) or (
                _size(own) >= _CLAUSE_WORDS and own in running
            )
        if repeats:
            clause.stance = "reports"
        elif any(each in sentence and (own in each or each in own) for each in long):
            clause.stance = "unsure"


def _earlier(db: Database, message: int) -> list[str]:
    """Also the host's part of this very turn, which is stored just before the owner's."""
    texts = db.column(
        f"""SELECT substr(text, 1, {_CHARS_EACH}) FROM messages WHERE id IN (
            SELECT id FROM (SELECT id FROM messages WHERE id < :this AND role != 'user'
                AND thread_id = (SELECT thread_id FROM messages WHERE id = :this)
                ORDER BY sent_at DESC, id DESC LIMIT {_OF_THIS_CONVERSATION})
            UNION SELECT r.value FROM (SELECT replies FROM turns WHERE last_message < :this
                ORDER BY id DESC LIMIT {_OF_ANY}) t CROSS JOIN json_each(t.replies) r
                WHERE r.value < :this)""",
        {"this": message},
    )
    return list({*texts, *turn_log.briefs_before(db, message, _BRIEFS)})


def _shares(text: str, wanted: set[str]) -> bool:
    return len(wanted.intersection(words(text))) >= _SENTENCE_WORDS - 1


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _size(spaced: str) -> int:
    return len(spaced) // 2 if is_unspaced(spaced) else spaced.count(" ") - 1
