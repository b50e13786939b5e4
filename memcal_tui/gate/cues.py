"""How people say that a plan has changed, or propose one. The words are the `[gate]` lists."""

import re
from enum import IntFlag, auto
from functools import cache

from memcal_tui.language import lexicon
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
}


class CueTable:
    """Each entry's cues, arranged so that a text is read in one pass over its words."""

    def __init__(self) -> None:
        self.words: dict[str, int] = {}
        self.starts: dict[str, int] = {}
        self.phrases: dict[str, dict[str, list[tuple[str, int]]]] = {}
        """By their first word and their second, each with a space at both ends."""
        self.unspaced: dict[str, int] = {}
        lookalikes = "|".join(map(re.escape, lexicon.entries("gate.lookalikes")))
        self.lookalikes = re.compile(f" (?:{lookalikes}) (?!town)")
        for name, cue in Cue.__members__.items():
            for listed in (f"gate.{name.lower()}", *_SHARED_LISTS.get(cue, ())):
                for entry in lexicon.entries(listed) - lexicon.entries("gate.too_common"):
                    self._add(entry.replace("'", ""), cue.value)

    def _add(self, entry: str, cue: int) -> None:
        if not entry.isascii() and is_unspaced(entry):
            table = self.unspaced
        elif " " in entry:
            first, second = entry.split()[:2]
            self.phrases.setdefault(first, {}).setdefault(second, []).append((f" {entry} ", cue))
            return
        else:
            table = self.starts if entry.endswith("*") else self.words
        table[entry.rstrip("*")] = table.get(entry.rstrip("*"), 0) | cue


@cache
def cue_table() -> CueTable:
    return CueTable()
