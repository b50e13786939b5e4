"""How people say that a plan has changed, or propose one. The words are the `[gate]` lists."""

import re
from collections.abc import Iterator
from enum import IntFlag, auto
from functools import cache

from memcal_tui.language import lexicon
from memcal_tui.precomputed import fixed_pattern, precomputed
from memcal_tui.text import is_unspaced


class Cue(IntFlag):
    CHANGE = auto()
    """Says outright that something is moved or off."""
    REGRET = auto()
    CONTRAST = auto()
    """Sets one arrangement against another."""
    OBSTACLE = auto()
    ARRANGEMENT = auto()
    """Speaks of where or how something is held."""
    NEGATION = auto()
    INVITATION = auto()
    OUTING = auto()
    """A kind of occasion."""
    NO_PLAN = auto()
    """The past, a deadline or a delivery: dated, yet nothing to attend."""
    WEEKEND = auto()
    NEXT_WEEK = auto()
    PERIOD = auto()
    """Any other loose stretch of time."""
    DAYPART = auto()
    AGREEMENT = auto()
    """Accepts a proposal, or closes the matter."""
    WITHDRAWAL = auto()
    """Someone will not come."""
    TOGETHER = auto()
    """Speaks of or to the group."""
    OTHERS = auto()
    """Speaks of the writer's own affairs, or a third person's."""


_STATUS_LISTS = ("cancelled", "cancels", "postponed", "declined", "declined_for_self")
_SHARED_LISTS = {
    Cue.CHANGE: [f"status.{name}" for name in _STATUS_LISTS],
    Cue.WITHDRAWAL: ["status.declined_for_self"],
    Cue.NEGATION: ["negation.words"],
    Cue.OTHERS: ["gate.someone"],
}
_Cues = dict[str, int]
_Phrases = dict[str, dict[str, list[tuple[str, int]]]]


class CueTable:
    """Each entry's cues, arranged so that a text is read in one pass over its words."""

    def __init__(self) -> None:
        self.words, self.starts, self.unspaced, self.phrases = _arranged()
        self.heads = {start[:4] for start in self.starts}
        """A word that has none of these first letters has none of `starts`."""
        lookalikes = "|".join(map(re.escape, sorted(lexicon.entries("gate.lookalikes"))))
        self.lookalikes = fixed_pattern(f" (?:{lookalikes}) (?!town)")


@precomputed
def _arranged() -> tuple[_Cues, _Cues, _Cues, _Phrases]:
    """Phrases go by their first word and their second, each with a space at both ends."""
    words: _Cues = {}
    starts: _Cues = {}
    unspaced: _Cues = {}
    phrases: _Phrases = {}
    for entry, cue in _entries():
        if " " in entry and not is_unspaced(entry):
            first, second = entry.split()[:2]
            phrases.setdefault(first, {}).setdefault(second, []).append((f" {entry} ", cue))
        else:
            table = unspaced if is_unspaced(entry) else starts if entry.endswith("*") else words
            table[entry.rstrip("*")] = table.get(entry.rstrip("*"), 0) | cue
    return words, starts, unspaced, phrases


def _entries() -> Iterator[tuple[str, int]]:
    for name, cue in Cue.__members__.items():
        for listed in (f"gate.{name.lower()}", *_SHARED_LISTS.get(cue, ())):
            for entry in lexicon.entries(listed) - lexicon.entries("gate.too_common"):
                yield entry.replace("'", ""), cue.value


@cache
def cue_table() -> CueTable:
    return CueTable()
