"""Tells whether a line repeats some other text, however that was wrapped or punctuated."""

from collections.abc import Callable, Iterable
from functools import cached_property

from memcal_tui.language.words import words
from memcal_tui.text import spaced_letters

LEFT_OUT = "> […]"
_RUN = 3
_TELLING_RUNS = 3


class Passages:
    """The runs of up to three words in some texts."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = texts

    @cached_property
    def _runs(self) -> set[int]:
        """Made on first use: most purges and threads have no quote to compare."""
        return {run for text in self._texts for run in _all_runs(text)}

    def __bool__(self) -> bool:
        return bool(self._runs)

    def add(self, text: str) -> None:
        self._runs.update(_all_runs(text))

    def hold_all_of(self, line: str) -> bool:
        return self._runs.issuperset(_line_runs(line))

    def hold_most_of(self, line: str) -> bool:
        runs = _line_runs(line)
        return bool(runs) and 2 * self._count(runs) >= len(runs)

    def surely_hold(self, line: str) -> bool:
        """Too much of the line for chance, even among unrelated messages."""
        runs = _runs(_tokens(line), _RUN)
        return self._count(runs) >= max(_TELLING_RUNS, 0.8 * len(runs))

    def hold_part_of(self, line: str) -> bool:
        """Five words on end, in a line that may say much else."""
        streak = 0
        for run in _line_runs(line):
            streak = streak + 1 if run in self._runs else 0
            if streak == _TELLING_RUNS:
                return True
        return False

    def _count(self, runs: list[int]) -> int:
        return sum(map(self._runs.__contains__, runs))


def is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def without_lines(text: str, leave_out: Callable[[str], bool], mark: str = LEFT_OUT) -> str:
    """One mark stands for each stretch of lines that is left out."""
    kept: list[str] = []
    for line in text.split("\n"):
        if line != mark and not leave_out(line):
            kept.append(line)
        elif kept[-1:] != [mark]:
            kept.append(mark)
    return "\n".join(kept)


def _tokens(text: str) -> list[str]:
    return words(spaced_letters(text) or text)


def _runs(tokens: list[str], length: int) -> list[int]:
    return list(map(hash, zip(*[tokens[start:] for start in range(length)], strict=False)))


def _all_runs(text: str) -> list[int]:
    tokens = _tokens(text)
    return [run for length in range(1, _RUN + 1) for run in _runs(tokens, length)]


def _line_runs(line: str) -> list[int]:
    tokens = _tokens(line)
    return _runs(tokens, min(_RUN, len(tokens)))
