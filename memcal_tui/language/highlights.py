"""Finds where a text matches a search, and cuts an excerpt there."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memcal_tui.language import search_query
from memcal_tui.language.search_forms import DIGIT_RUN, FOLDING, NUMBER_DIGITS, digits_of
from memcal_tui.language.search_query import QueryTerm
from memcal_tui.text import one_line

_SEARCHED_CHARS = 100_000
Span = tuple[int, int]


def marked(text: str, query: str) -> list[str]:
    """The text in parts. Every second one is a match."""
    return _split(text, _spans(text, query), 0, len(text))


def excerpt(text: str, query: str, lead: int, chars: int = 160) -> list[str]:
    """One line from `lead` characters before the first match, in parts as `marked` gives them."""
    line = one_line(text, _SEARCHED_CHARS)
    spans = _spans(line, query)
    begin = spans[0][0] - lead if spans and spans[0][0] > 2 * lead else 0
    parts = _split(line, spans, begin, begin + chars)
    parts[0] = "…" * bool(begin) + parts[0]
    parts[-1] += "…" * (len(line) > begin + chars)
    return parts


def _split(text: str, spans: list[Span], begin: int, end: int) -> list[str]:
    cuts = [begin]
    for first, last in spans:
        if first >= end:
            break
        if len(cuts) > 1 and first <= cuts[-1]:
            cuts[-1] = max(cuts[-1], min(last, end))
        else:
            cuts += first, min(last, end)
    return [text[a:b] for a, b in zip(cuts, [*cuts[1:], end], strict=True)]


def _spans(text: str, query: str) -> list[Span]:
    plain = text.translate(FOLDING)
    # Where each folded character came from.
    origin: range | list[int] = range(len(text))
    if not text.isascii():
        origin = [at for at, letter in enumerate(text) for _ in FOLDING[ord(letter)]]
    spans: list[Span] = []
    present = frozenset(plain.split())
    for term in search_query.query_terms(query):
        spans += _literal_spans(text, term)
        if term.words:
            for match in re.finditer(_pattern(term, present), plain):
                end = origin[match.end() - 1] + 1
                while end < len(text) and not FOLDING[ord(text[end])]:
                    end += 1
                spans.append((origin[match.start()], end))
    return sorted(spans)


def _literal_spans(text: str, term: QueryTerm) -> Iterator[Span]:
    if not term.words:
        yield from (match.span() for match in re.finditer(re.escape(term.typed), text))
    elif digits := term.digits:
        for run in re.finditer(rf"[+(]?{DIGIT_RUN}", text):
            for group in re.finditer(r"\d+", run[0][:100]):
                written = digits_of(run[0][: group.end()])
                shorter, longer = sorted((written, digits), key=len)
                if len(shorter) in NUMBER_DIGITS and longer.endswith(shorter):
                    yield run.start(), run.start() + group.end()


def _pattern(term: QueryTerm, present: frozenset[str]) -> str:
    *before, last = term.words
    endings = [last]
    if not term.quoted:
        near = tuple(sorted(word for word in present if word[:2] == last[:2]))
        endings += _forms(term.typed, last, near)
        endings += search_query.other_number(last)
        starts = (last, *search_query.respellings(term.typed, last))
        endings += [rf"{start}\S*" for start in starts if search_query.can_start_words(start)]
    choices = [" +".join([*before, f"(?:{'|'.join(endings)})"])]
    if term.code:
        choices.append(re.sub(r"(?<=[a-z]) \*(?=\d)", " *0*", " *".join(term.code)))
    if term.spaced and not term.digits:
        choices += term.words
    return rf"(?<!\S)(?:{'|'.join(choices)})(?!\S)"


@lru_cache(maxsize=256)
def _forms(typed: str, word: str, near: tuple[str, ...]) -> list[str]:
    def starting(start: str) -> list[str]:
        return [other for other in near if other.startswith(start)]

    return sorted(set(search_query.word_forms(typed, word, starting)) - {word})
