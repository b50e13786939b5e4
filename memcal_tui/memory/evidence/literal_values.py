"""Finds the cited messages that carry a fact's value."""

from collections.abc import Sequence

from memcal_tui.language import lexicon, stance
from memcal_tui.language.literal import find_literal
from memcal_tui.language.words import sentences
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.text import folded


def carriers(attribute: str, value: str, cited: Sequence[Cited]) -> list[Cited]:
    """Each message that carries it alone; failing that, the last of those that do so together."""
    answer = folded(value).rstrip(".")
    if answer in lexicon.entries("notes.yes"):
        value = attribute
    elif answer in lexicon.entries("notes.no"):
        value = f"not {attribute}"
    sound = [citation for citation in cited if not citation.doubt]
    # The owner's questions are already cut out, and what is left may be a polite request.
    texts = [
        citation.text if citation.from_me else _without_questions(citation.text)
        for citation in sound
    ]
    return [sound[index] for index in find_literal(value, texts)]


def _without_questions(text: str) -> str:
    return "".join(
        f"{stance.asserted(sentence)}\n\n" if stance.has_question_mark(sentence) else sentence
        for sentence in sentences(text)
    )
