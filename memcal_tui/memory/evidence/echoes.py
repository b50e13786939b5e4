"""Finds the owner's words that only repeat an assistant's, a tool's or a brief's."""

from memcal_tui.archive import messages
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


def mark(db: Database, message_id: int, clauses: list[Clause]) -> None:
    """Recast each repeat as a report. Only exact wording counts: a changed word corrects."""
    asserting = [clause for clause in clauses if clause.stance in stance.ASSERTING]
    if not asserting:
        return
    wanted = {word for clause in asserting for word in words(clause.sentence)}
    texts = [
        text for text in _earlier(db, message_id) if is_unspaced(text) or _shares(text, wanted)
    ]
    # To repeat an assistant's question as a statement is to answer it.
    said = [
        _spaced(line)
        for text in texts
        for sentence in sentences(text)
        if not stance.has_question_mark(sentence)
        for line in sentence.splitlines()
    ]
    whole, running = set(said), "\n".join(said)
    long = [line for line in whole if _size(line) >= _CLAUSE_WORDS and wanted >= {*line.split()}]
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
        elif any(line in sentence and (own in line or line in own) for line in long):
            clause.stance = "unsure"


def _earlier(db: Database, message_id: int) -> list[str]:
    reply_ids = turn_log.replies_before(db, message_id, _OF_THIS_CONVERSATION, _OF_ANY)
    replies = messages.by_ids(db, reply_ids, hidden_too=True, chars=_CHARS_EACH)
    briefs = turn_log.briefs_before(db, message_id, _BRIEFS)
    return list({*(reply.text for reply in replies), *briefs})


def _shares(text: str, wanted: set[str]) -> bool:
    return len(wanted.intersection(words(text))) >= _SENTENCE_WORDS - 1


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _size(spaced: str) -> int:
    return len(spaced) // 2 if is_unspaced(spaced) else spaced.count(" ") - 1
