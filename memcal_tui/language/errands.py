"""Reads talk of things to do: who asks or promises, and whether a thing is done or dropped."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Literal

from msgspec import Struct

from memcal_tui.language import lexicon
from memcal_tui.language.negation import is_denied, negation_words
from memcal_tui.language.stance import has_question_mark
from memcal_tui.language.status import opening, opens_a_question
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.words import joined_words, sentences, stem, stems, stop_words, words
from memcal_tui.text import folded

Outcome = Literal["did", "finished", "received", "delivers", "dropped"]
"""`did` is a verb that fits the task: "paid". `finished` fits any: "done"."""

_ACTS = ("send", "pay", "call", "book", "buy", "read", "write", "fix")
_GENERAL: tuple[Outcome, ...] = ("dropped", "received", "delivers", "finished")
_CLAUSE_END = re.compile(
    r"[,;:!\n()…—–、。，！]|\.(?!\w)| - | (?:and|but|so|und|aber|et|mais|pero) "
)
_REACH = 200
_MOST = 50


class Report(Struct, frozen=True):
    """Words that say how a task ended."""

    outcome: Outcome
    denied: bool
    before: str
    """What leads up to them in their clause, folded."""
    topic: frozenset[str]
    """The stems in their clause that could name a task. Empty in "all done!"."""


def reports(text: str, title: str) -> Iterator[Report]:
    """In order. What is only asked, supposed, promised or half done is left out."""
    return islice(_reports(text, title), _MOST)


def _reports(text: str, title: str) -> Iterator[Report]:
    for sentence in sentences(folded(text)):
        if opens_a_question(opening(sentence)):
            continue
        for outcome, cue in _cues(sentence, title):
            before = _CLAUSE_END.split(sentence[max(cue.start() - _REACH, 0) : cue.start()])[-1]
            rest = sentence[cue.end() : cue.end() + _REACH]
            after = _CLAUSE_END.split(rest, maxsplit=1)[0]
            polite = lexicon.pattern("status.polite").search(before)
            if has_question_mark(after) and not polite:
                continue
            if outcome == "dropped" and _drops_nothing(before, after, title):
                continue
            denied = is_denied(sentence, *cue.span()) or bool(
                outcome != "dropped" and lexicon.pattern("loose_ends.fell_through").search(rest)
            )
            if denied or _is_fact(
                outcome, sentence, before[polite.end() if polite else 0 :], after
            ):
                yield Report(outcome, denied, before, topic_of(f"{before} {after}"))


def topic_of(text: str) -> frozenset[str]:
    """The stems of its words, without those of time and those that any report may hold."""
    plain = folded(text)
    for mention in reversed(find_mentions(plain)):
        plain = f"{plain[: mention.begin]} {plain[mention.end :]}"
    return frozenset(map(stem, set(words(plain)) - stop_words())) - _empty_stems()


def says(text: str, cue: Literal["asks", "promises", "waits", "undecided", "reminds"]) -> bool:
    plain = folded(text)
    found = lexicon.pattern(f"loose_ends.{cue}").finditer(plain)
    return any(not is_denied(plain, *match.span()) for match in found)


def starts_with_an_act(text: str) -> bool:
    """As an instruction does: "send me the form"."""
    plain = opening(folded(text).strip())
    return any(lexicon.pattern(f"loose_ends.{act}").match(plain) for act in _ACTS)


def money_terms(title: str) -> frozenset[str]:
    """The words by which a payment is spoken of, if the task is one."""
    is_payment = _acts_in(title) == ["pay"]
    return frozenset(map(stem, lexicon.entries("loose_ends.money")) if is_payment else ())


def same_act(title: str, other: str) -> bool:
    """ "Send the form" and "mail the form", but not "print the form"."""
    acts, others = set(_acts_in(title)), set(_acts_in(other))
    return bool(acts & others) or not (acts or others)


def _acts_in(title: str) -> list[str]:
    """The kinds of act that the title's first known verb can be."""
    plain = folded(title)
    found = {
        act: verb.start()
        for act in _ACTS
        if (verb := lexicon.pattern(f"loose_ends.{act}").search(plain))
    }
    return [act for act, at in found.items() if at == min(found.values())]


def _cues(sentence: str, title: str) -> list[tuple[Outcome, re.Match[str]]]:
    """Of cues that overlap, the one that is listed first."""
    patterns = [(outcome, lexicon.pattern(f"loose_ends.{outcome}")) for outcome in _GENERAL]
    found: list[tuple[Outcome, re.Match[str]]] = []
    for outcome, pattern in (*patterns, ("did", _past_of(title))):
        for cue in islice(pattern.finditer(sentence), _MOST):
            if not any(cue.start() < old.end() and old.start() < cue.end() for _, old in found):
                found.append((outcome, cue))
    return sorted(found, key=lambda pair: pair[1].start())


@lru_cache(maxsize=64)
def _past_of(title: str) -> re.Pattern[str]:
    """The past of the title's verb and of those like it. With no known verb, of any."""
    plain = folded(title)
    forms = [lexicon.alternatives(f"loose_ends.{act}_done") for act in _acts_in(title) or _ACTS]
    if first := words(plain)[:1]:
        forms.append(rf"\b{re.escape(first[0].rstrip('ey'))}\w?ed\b")
    return re.compile("|".join(forms))


def _drops_nothing(before: str, after: str, title: str) -> bool:
    """ "Don't forget the lease", and "no need to print it" where the task is to send it."""
    if negation_words().intersection(joined_words(before)[-1:]):
        return True
    verb = re.match(r"\s*to (\w+)", after)
    if (
        verb is None
        or stem(verb[1]) in stems(title)
        or not topic_of(verb[1]) | {*_acts_in(verb[1])}
    ):
        return False
    return not set(_acts_in(after)).intersection(_acts_in(title))


def _is_fact(outcome: Outcome, sentence: str, before: str, after: str) -> bool:
    condition = lexicon.pattern("loose_ends.conditions")
    if condition.match(opening(sentence)) or condition.search(f"{before} {after}"):
        return False
    if lexicon.pattern("loose_ends.not_this_time").search(f"{before} {after}"):
        return False
    if outcome == "dropped":
        return not lexicon.pattern("loose_ends.hedges").search(before)
    unfinished = ("loose_ends.hedges", "loose_ends.unfinished")
    if any(lexicon.pattern(name).search(before) for name in unfinished):
        return False
    # In "the signed lease" the word only describes.
    return not lexicon.pattern("status.articles").fullmatch("".join(before.split()[-1:])) or (
        before.split()[-1] in ("that", "this")
    )


@cache
def _empty_stems() -> frozenset[str]:
    verbs = [f"{act}{form}" for act in _ACTS for form in ("", "_done")]
    listed = (lexicon.entries(f"loose_ends.{name}") for name in ("filler", "finished", *verbs))
    return frozenset(stem(word) for entries in listed for word in words(" ".join(entries)))
