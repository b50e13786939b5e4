"""Cuts out of cited messages what is far from the quote, only asks, or tells of the past."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from msgspec.structs import replace

from memcal_tui.language import lexicon
from memcal_tui.language.negation import has_negation
from memcal_tui.language.status import opening, opens_a_question
from memcal_tui.language.words import sentences
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.text import folded

_ANSWER_CHARS = 80
_MESSAGE_CHARS = 20_000
_WRITE_CHARS = 100_000
_ANCHOR_WORDS = 12


def near_quotes(cited: Sequence[Cited]) -> list[Cited]:
    """Bounds what the readers get, so that none of them needs a limit of its own."""
    most = _MESSAGE_CHARS
    if sum(min(len(message.whole_text), most) for message in cited) > _WRITE_CHARS:
        most = _WRITE_CHARS // len(cited)
    return [
        replace(
            message,
            text=_around(message.text, message.quote, most),
            whole_text=_around(message.whole_text, message.quote, most),
        )
        for message in cited
    ]


def _around(text: str, quote: str, most: int) -> str:
    if len(text) <= most:
        return text
    found = re.search(r"\s+".join(map(re.escape, quote.split()[:_ANCHOR_WORDS])), text)
    begin = max(found.start() - most // 2, 0) if found else 0
    whole = list(sentences(text[begin : begin + most]))
    # A cut sentence may have lost its "not".
    return "".join(whole[bool(begin) : -1 if begin + most < len(text) else None] or whole)


def without_asides(cited: Sequence[Cited]) -> list[Cited]:
    """ "Is it at 9?" gives nothing, until someone else's yes makes a statement of it."""
    kept = []
    for message, answer in zip_longest(cited, cited[1:]):
        affirmed = answer is not None and _affirms(answer, message)
        text = "".join(_as_stated(sentence, affirmed) for sentence in sentences(message.text))
        kept.append(replace(message, text=text))
    return kept


def after_aside(sentence: str) -> str:
    """What follows the comma or "so" that ends a sentence's opening aside."""
    turn = lexicon.pattern("status.turns_to_now").pattern
    return "".join(re.split(rf"[,;]|(?<=\w )(?={turn})", sentence, maxsplit=1)[1:])


def _as_stated(sentence: str, affirmed: bool) -> str:
    plain = opening(folded(sentence))
    if lexicon.pattern("status.recalls").match(plain):
        return after_aside(sentence)
    if (regret := lexicon.pattern("status.regrets")).search(plain):
        clauses = re.split(r"(?<=[,;])|(?= but )", sentence)
        return "".join(clause for clause in clauses if not regret.search(folded(clause)))
    if not opens_a_question(plain) or lexicon.pattern("status.suggests").search(plain):
        return sentence
    if not affirmed:
        return ""
    verb = re.escape(plain.split()[0])
    return re.sub(rf"(?i)\b{verb}\b", "", sentence, count=1).replace("?", ".")


def _affirms(answer: Cited, question: Cited) -> bool:
    plain = folded(answer.text[:_ANSWER_CHARS]).strip()
    replies = answer.thread == question.thread and answer.sender != question.sender
    return replies and bool(lexicon.pattern("status.yes").match(plain)) and not has_negation(plain)
