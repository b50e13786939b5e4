"""Completes the word being typed from the messages at hand, so that a place need not be copied."""

import re
from collections.abc import Iterable

from textual.suggester import Suggester

from memcal_tui.text import printable

_RUN = re.compile(r"\w[\w'’&-]*(?: \w[\w'’&-]*)*")
_READ_CHARS = 2000


class WordCompleter(Suggester):
    def __init__(self, texts: Iterable[str]) -> None:
        """The likeliest text comes first."""
        super().__init__(use_cache=False, case_sensitive=True)
        runs = (run for text in texts for run in _RUN.findall(printable(text[:_READ_CHARS])))
        self._pairs = [
            pair
            for words in map(str.split, runs)
            for pair in zip(["", *words], words, strict=False)
        ]
        """Each word after the one before it."""

    async def get_suggestion(self, value: str) -> str | None:
        return self.completed(value)

    def completed(self, value: str) -> str | None:
        """A word that follows the same word in the talk is best, and then a capitalised one."""
        *before, begun = value.lower().split(" ")
        last = before[-1] if before else None
        fitting = [
            (earlier.lower() == last, word[0].isupper() and bool(earlier), word)
            for earlier, word in self._pairs
            if len(word) > len(begun) and word[: len(begun)].lower() == begun
        ]
        best = max(fitting, key=lambda fit: fit[:2], default=None)
        if best is None or not (begun or best[0]):
            return None
        # The owner's own capitals stay, and a name's are supplied.
        stem, word = value[: len(value) - len(begun)], best[2]
        return stem + word if best[1] else value + word[len(begun) :]
