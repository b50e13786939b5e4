"""A message with its sender, times and edits."""

import re

from rich.cells import set_cell_size

from memcal_tui.api.views import message_view, time_labels
from memcal_tui.api.views.row_types import Archived
from memcal_tui.clock import Clock
from memcal_tui.screens.sheet import Ends, Line, Prose
from memcal_tui.screens.styled_text import Key, Words, accent, bold, dim, joined, struck, warn
from memcal_tui.text import counted, one_line

_QUOTED = re.compile(r"((?:^[ \t]*>.*\n?)+)", re.MULTILINE)
_SHORT_QUOTE = 2
_NAME_CHARS = 12
CONTEXT_CHARS = 240


def byline(clock: Clock, message: Archived, *, arrival: bool = False) -> Words:
    marks = message_view.marks(clock, message, arrival=arrival)
    marks = [time_labels.stamp(clock, message.sent_at), *marks]
    return joined(warn(mark) if mark in ("edited", "deleted") else dim(mark) for mark in marks)


def is_short(message: Archived) -> bool:
    """Whether it fits beside its time and sender, as a chat message does."""
    plain = not (message.revises or message.hidden or message.bulk or "\n" in message.text.strip())
    return plain and len(message.text) <= CONTEXT_CHARS


def short_name(message: Archived) -> str:
    return shortened(message_view.sender(message))


def shortened(name: str) -> str:
    return one_line(name if len(name) <= _NAME_CHARS else name.partition(" ")[0], _NAME_CHARS)


def chat_line(
    clock: Clock, message: Archived, text: Words, mark: Words, rule: Words, name_width: int
) -> Line:
    """Its further lines stand behind the rule too."""
    name = set_cell_size(short_name(message), name_width)
    hour = time_labels.hours(clock, message.sent_at).rjust(len("12:30 pm"))
    return Prose(text, (mark, dim(hour), " ", accent(name), "  "), rule=rule)


def context_lines(clock: Clock, message: Archived, tag: Words = "") -> list[Line]:
    stamp = time_labels.stamp(clock, message.sent_at)
    sent = byline(clock, message) if message.hidden or message.expires_at else dim(stamp)
    return [
        Ends((dim("│ "), bold(dim(message_view.sender(message))), "  ", sent), tag),
        Prose(dim(one_line(message.text, CONTEXT_CHARS)), dim("│ "), ruled=True),
    ]


def full_lines(
    clock: Clock,
    message: Archived,
    rule: Words,
    tag: Words,
    was: str | None = None,
    *,
    arrival: bool = False,
) -> list[Line]:
    """Every line of the text stands behind the rule, so none can pass for one of the app's."""
    rest: Words = (dim(" … "), Key("open"), dim(" shows the rest")) if message.truncated else ""
    lines: list[Line] = [
        Ends(
            (
                rule,
                bold(message_view.sender(message)),
                "  ",
                byline(clock, message, arrival=arrival),
            ),
            tag,
        ),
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
