"""Finds the cited messages that carry a fact's value."""

import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from memcal_tui.memory import grounding
from memcal_tui.memory.evidence import Cited
from memcal_tui.memory.notes.likeness import NEGATIONS, negated, spelled_out
from memcal_tui.memory.notes.terms import stem
from memcal_tui.text import words

_CLAUSE_END = re.compile(r"[.,;:!?\n]|\bbut\b")
_DENIAL_REACH = 3
_MOST_ESSENTIAL = 6


def carriers(attribute: str, value: str, cited: Sequence[Cited], zone: ZoneInfo) -> list[Cited]:
    """Each message that carries it alone; failing that, the best of those that do so together."""
    answer = value.lower().rstrip(".")
    if answer in ("yes", "true", "no", "false"):
        value = attribute if answer in ("yes", "true") else f"not {attribute}"
    denies = negated(value)
    said = [word for word in words(spelled_out(value)) if word not in NEGATIONS] or words(value)
    names = set(words(" ".join(word for word in value.split()[1:] if word[0].isupper())))
    essential = [at for at, word in enumerate(said) if word in names or at == len(said) - 1]
    fitting = [
        each
        for each in cited
        if not each.doubt and (negated(each.text) if denies else not _denied(said, each.text))
    ]

    def carrier(among: Sequence[Cited]) -> list[Cited]:
        if not said:
            return [each for each in among if value in each.text][-1:]
        for form in (said, [stem(word) for word in said]):
            if found := _carrier(form, essential, among, zone):
                return [found]
        return []

    return [each for each in fitting if carrier([each])] or carrier(fitting)


def _carrier(
    said: list[str], essential: list[int], cited: Sequence[Cited], zone: ZoneInfo
) -> Cited | None:
    """By the rule for a place, which suits any literal value: every number and most words.

    The names and the last word must be there too: "allergic to peanuts" is not "to penicillin".
    """
    value = " ".join(said)
    found = grounding.carrier("location", value, None, cited, zone)
    without = (" ".join(said[:at] + said[at + 1 :]) for at in essential[-_MOST_ESSENTIAL:])
    if found and all(grounding.carrier("location", value, rest, cited, zone) for rest in without):
        return found.cited
    return None


def _denied(said: list[str], text: str) -> bool:
    """Whether the value comes only just after a denial: "I'm not vegetarian"."""
    mentions = []
    for clause in _CLAUSE_END.split(spelled_out(text)):
        spoken = words(clause)
        if set(said) <= set(spoken) and said:
            at = spoken.index(said[0])
            mentions.append(not NEGATIONS.isdisjoint(spoken[max(at - _DENIAL_REACH, 0) : at]))
    return bool(mentions) and all(mentions)
