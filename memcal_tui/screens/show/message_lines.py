"""A message with its sender, times and edits."""

import re

from memcal_tui.api.views import message_view, time_labels
from memcal_tui.api.views.row_types import Archived
from memcal_tui.clock import Clock
from memcal_tui.screens.sheet import Ends, Line, Prose
from memcal_tui.screens.styled_text import Key, Words, bold, dim, joined, struck, warn
from memcal_tui.text import counted, one_line

_QUOTED = re.compile(r"((?:^[ \t]*>.*\n?)+)", re.MULTILINE)
_SHORT_QUOTE = 2
CONTEXT_CHARS = 240


def byline(clock: Clock, message: Archived) -> Words:
    marks = [time_labels.stamp(clock, message.sent_at), *message_view.marks(clock, message)]
    return joined(warn(mark) if mark in ("edited", "deleted") else dim(mark) for mark in marks)


def context_lines(clock: Clock, message: Archived, tag: Words = "") -> list[Line]:
    sent = dim(time_labels.stamp(clock, message.sent_at))
    return [
        Ends((dim("│ "), bold(dim(message_view.sender(message))), "  ", sent), tag),
        Prose(dim(one_line(message.text, CONTEXT_CHARS)), dim("│ "), ruled=True),
    ]


def full_lines(
    clock: Clock, message: Archived, rule: Words, tag: Words, was: str | None = None
) -> list[Line]:
    """Every line of the text stands behind the rule, so none can pass for one of the app's."""
    rest: Words = (dim(" … "), Key("open"), dim(" shows the rest")) if message.truncated else ""
    lines: list[Line] = [
        Ends((rule, bold(message_view.sender(message)), "  ", byline(clock, message)), tag),
        Prose((_body(message.text), rest), rule, ruled=True),
    ]
    if was:
        lines.append(Prose((dim("was: "), struck(one_line(was, CONTEXT_CHARS))), rule, ruled=True))
    return lines


def _body(text: str) -> Words:
    """Blank lines are dropped, and long quoted history is folded."""
    parts = _QUOTED.split(re.sub(r"\n\s*\n", "\n", text.strip()))
    return tuple(_folded(part) if place % 2 else part for place, part in enumerate(parts))


def _folded(quoted: str) -> Words:
    lines = len(quoted.splitlines())
    if lines <= _SHORT_QUOTE:
        return dim(quoted)
    return dim(f"> {counted(lines, 'quoted line')}" + "\n" * quoted.endswith("\n"))
