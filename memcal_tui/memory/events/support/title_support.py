"""Reads a new title for an event that has one."""

from memcal_tui.language import lexicon
from memcal_tui.language.negation import has_negation, is_denied
from memcal_tui.language.stance import has_question_mark
from memcal_tui.language.words import sentences, stems, stop_words, words
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.cited import Carrier, Unread
from memcal_tui.memory.evidence.naming import any_plan_stems, occasion_stems
from memcal_tui.text import folded, is_unspaced

_REACH_CHARS = 200


def read_title(case: EventCase, title: str) -> Carrier | Unread:
    for message in reversed(case.cited):
        for sentence in sentences(folded(message.text)):
            if _renames(case, sentence, title):
                return Carrier(message)
    return Unread("the cited messages do not give it this title")


def _renames(case: EventCase, sentence: str, title: str) -> bool:
    """A word of naming, then the title. "Is now" and the like must also name the event."""
    assert case.event
    if has_question_mark(sentence) and not lexicon.pattern("status.polite").search(sentence):
        return False
    if swap := lexicon.pattern("people.replaced").search(sentence):
        new, wanted = _content(sentence[: swap.start()]), _content(title)
        old = _content(sentence[swap.end() :])
        if wanted and new[-len(wanted) :] == wanted and old == _content(case.current("title")):
            return not has_negation(sentence)
    for name in ("renames", "becomes"):
        for cue in lexicon.pattern(f"people.{name}").finditer(sentence):
            rest = sentence[cue.end() : cue.end() + _REACH_CHARS]
            if is_denied(sentence, *cue.span()) or not _ends_with_title(case, rest, title):
                continue
            if lexicon.pattern("people.is_called").search(cue[0]) and not _is_the_plan(
                case, sentence[: cue.start()]
            ):
                continue
            is_occasion = not occasion_stems().isdisjoint(stems(title))
            if name == "renames" or (is_occasion and case.is_named_in(sentence)):
                return True
    return False


def _is_the_plan(case: EventCase, subject: str) -> bool:
    """What "is called" something may be a dog or a bar."""
    filler = set(stems(" ".join(lexicon.entries("status.filler"))))
    known = set(_content(case.current("title"))) | any_plan_stems() | occasion_stems() | filler
    return set(_content(subject.rpartition(",")[2])) <= known


def _ends_with_title(case: EventCase, rest: str, title: str) -> bool:
    """The title must be all that follows the cue, apart from words for the event as it was."""
    if is_unspaced(title):
        return folded(title) in rest
    clause = lexicon.pattern("people.title_ends").split(rest, maxsplit=1)[0]
    wanted = _content(title)
    old = set(_content(case.current("title"))) | any_plan_stems()
    for text in (rest, clause, clause.partition(",")[0]):
        said = _content(text)
        lead, tail = said[: -len(wanted)], said[-len(wanted) :]
        if wanted and tail == wanted and set(lead) <= old | set(_content("name title")):
            return True
    return False


def _content(text: str) -> list[str]:
    return stems(" ".join(word for word in words(text) if word not in stop_words()))
