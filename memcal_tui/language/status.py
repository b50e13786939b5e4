"""Finds where a text says that something is cancelled, declined, tentative or confirmed."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

import msgspec

from memcal_tui.language import lexicon
from memcal_tui.language.negation import is_denied
from memcal_tui.language.stance import has_question_mark
from memcal_tui.language.words import sentences
from memcal_tui.plans.model import Status
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded

TakeBack = Literal["to first", "to before", "retracts"]

_LISTS: dict[str, Status | None] = {
    "not_statuses": None,
    "tentative_for_self": "tentative",
    "tentative": "tentative",
    "declined_for_self": "declined",
    "declined": "declined",
    "cancelled": "cancelled",
    "cancels": "cancelled",
    "erases": "cancelled",
    "postponed": "cancelled",
    "accepted": "confirmed",
    "confirmed": "confirmed",
    "absence": "cancelled",
}
"""Word list to status. Where two match at one place, the earlier list counts."""
_CLAUSE_END = fixed_pattern(r"[,;!?()…—–、，\u2600-\u27bf\U0001f300-\U0001faff]|[.:](?!\w)| - |\n")
_MONTH_OF_MAY = fixed_pattern(
    r"\bmay(?= \d)|(?:(?<=\d )|(?<=\d[snrt][tdh] )|(?<=\b(?:of|in) ))may\b"
)
"""It supposes nothing."""
_READ_CHARS = 20_000
_CLAUSE_REACH = 200


class StatusMention(msgspec.Struct, frozen=True):
    status: Status
    begin: int
    end: int
    """Into the folded text."""
    wording: str
    """The word list that it is on. `erases` and `absence` ("no quiz") need their object."""
    phrase: str
    before: str
    after: str
    """The rest of its clause, folded."""
    sentence: str


def stated_status(text: str) -> list[StatusMention]:
    """In order. What is denied, asked, supposed, remembered or then retracted is left out."""
    plain = folded(text[:_READ_CHARS])
    found: list[StatusMention] = []
    at = 0
    for sentence in sentences(plain):
        offset = plain.index(sentence, at)
        at = offset + len(sentence)
        found += sorted(_in_sentence(sentence, offset), key=lambda mention: mention.begin)
    retracted = [match.start() for match in lexicon.pattern("status.retracts").finditer(plain)]
    return [mention for mention in found if mention.end > max(retracted, default=0)]


@lru_cache(maxsize=64)
def take_back(text: str) -> TakeBack | None:
    """How the text withdraws a change, if it does. "Scratch that" alone only `retracts`."""
    kinds: dict[str, TakeBack] = {
        "back_to_first": "to first",
        "back_to_before": "to before",
        "retracts": "retracts",
    }
    stated = list(sentences(folded(text[:_READ_CHARS])))
    for name, kind in kinds.items():
        for sentence in stated:
            for match in lexicon.pattern(f"status.{name}").finditer(sentence):
                if _is_asserted(sentence, *match.span()) and not _is_left(sentence, match):
                    return kind
    return None


def takes_back(text: str) -> bool:
    return take_back(text) is not None


def opening(sentence: str) -> str:
    """A folded sentence without the "so" or "hey wait" that leads into it."""
    return _lead_in().sub("", sentence, count=1)


def opens_a_question(sentence: str) -> bool:
    """By its word order, since chat drops the mark: "is poker off", but not "has been moved"."""
    verb = lexicon.pattern("status.question_openers").match(sentence)
    if verb is None:
        return False
    rest = sentence[verb.end() :].lstrip()
    return has_question_mark(sentence) or not (
        _phrases().match(sentence)
        or _phrases().match(rest)
        or lexicon.pattern("status.filler").match(rest)
        or re.match(r"(?:at|on|in|to|\w+ed)\b", rest)
    )


def _in_sentence(sentence: str, offset: int) -> Iterator[StatusMention]:
    if opens_a_question(opening(sentence)):
        return
    for match in _phrases().finditer(sentence):
        wording = match.lastgroup or ""
        status = _LISTS[wording]
        if status and _is_asserted(sentence, *match.span(), hedges=status == "tentative"):
            before, after = _clause_around(sentence, *match.span())
            if _is_limited(status, after):
                continue
            span = offset + match.start(), offset + match.end()
            yield StatusMention(status, *span, wording, match[0], before, after, sentence)
    for match in _split_phrases().finditer(sentence):
        if _is_asserted(sentence, *match.span()):
            before, after = _clause_around(sentence, *match.span())
            wording, thing = ("cancels", match[1]) if match[1] else ("erases", match[2])
            span = offset + match.start(), offset + match.end()
            yield StatusMention(
                "cancelled", *span, wording, "call off", before, thing + after, sentence
            )


def _is_asserted(sentence: str, begin: int, end: int, *, hedges: bool = False) -> bool:
    before, after = _clause_around(sentence, begin, end)
    request = lexicon.pattern("status.polite").search(before)
    rest = sentence[end + len(after) : end + len(after) + _CLAUSE_REACH]
    is_tag = len(rest.split()) <= 3
    if not request and (has_question_mark(rest[:2]) or (is_tag and has_question_mark(rest))):
        return False
    if is_denied(sentence, begin, end) or lexicon.pattern("status.past").search(
        f"{before} {after}"
    ):
        return False
    if hedges:
        return True
    before = lexicon.pattern("status.so").split(before)[-1] if not request else before
    before = _MONTH_OF_MAY.sub("now", before)
    supposed = lexicon.pattern("status.supposes").search(before, request.end() if request else 0)
    return not (supposed or _has_condition(sentence, begin))


def _is_limited(status: Status, after: str) -> bool:
    """ "Can't make it before 9" declines nothing. "Cancelled within 24 hours" is small print."""
    limits = lexicon.pattern("status.partly" if status == "declined" else "status.terms")
    return status != "confirmed" and bool(limits.match(after.strip().removeprefix("it ")))


def _has_condition(sentence: str, at: int) -> bool:
    """ "If it rains, it's off" and "it's off if it rains", but not "it's off, call if unsure"."""
    condition = lexicon.pattern("status.conditions")
    opening = sentence[max(at - _CLAUSE_REACH, 0) : at].lstrip()
    return bool(condition.match(opening) or condition.search(_clause_around(sentence, at, at)[1]))


def _is_left(sentence: str, match: re.Match[str]) -> bool:
    """ "The original date doesn't work" and "instead of the original plan" restore nothing."""
    before, after = _clause_around(sentence, *match.span())
    return bool(lexicon.pattern("status.leaves_it").search(f"{before} {after}"))


def _clause_around(sentence: str, begin: int, end: int) -> tuple[str, str]:
    before = _CLAUSE_END.split(sentence[max(begin - _CLAUSE_REACH, 0) : begin])[-1]
    return before, _CLAUSE_END.split(sentence[end : end + _CLAUSE_REACH], maxsplit=1)[0]


@cache
def _split_phrases() -> re.Pattern[str]:
    """With the object inside: "called poker off", "take it off the calendar"."""
    calls, takes, calendar = map(
        lexicon.alternatives, ("status.split_verbs", "people.takes", "status.off_calendar")
    )
    thing = r"((?: [\w'’]+){1,4}?)"
    return fixed_pattern(rf"{calls}{thing} off\b(?! (?:of|the|my)\b)|{takes}{thing} {calendar}")


@cache
def _lead_in() -> re.Pattern[str]:
    return fixed_pattern(rf"\A\W*(?:{lexicon.alternatives('status.lead_ins')}\W*)*")


@cache
def _phrases() -> re.Pattern[str]:
    return fixed_pattern(
        "|".join(f"(?P<{name}>{lexicon.alternatives(f'status.{name}')})" for name in _LISTS)
    )
