"""Words that go with a kind of occasion: people write "the band" and mean the gig."""

from collections.abc import Iterable
from functools import cache

from memcal_tui.gate.text_features import term_of
from memcal_tui.language import lexicon


def related(title_terms: Iterable[str]) -> dict[str, str]:
    """As terms, each to its word."""
    topics = (topic for term in title_terms for topic in _topics_by_term().get(term, ()))
    return {term: word for topic in topics for term, word in _terms(f"{topic}_words").items()}


@cache
def _topics_by_term() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for topic in sorted(lexicon.names("topics", "en")):
        for term in () if topic.endswith("_words") else _terms(topic):
            found.setdefault(term, []).append(topic)
    return found


@cache
def _terms(name: str) -> dict[str, str]:
    listed = sorted(lexicon.entries(f"topics.{name}"))
    return {term: word for word in listed if (term := term_of(word))}
