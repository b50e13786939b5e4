"""Public ids: `E42`, `E42@2027-03-06`, `L5`, `M310`, `T9`, `C17`, `N3`."""

import re

from memcal_tui.errors import Refusal
from memcal_tui.text import one_line

_NOUNS = {
    "E": "an event",
    "L": "a loose end",
    "M": "a message",
    "T": "a thread",
    "C": "a change",
    "N": "a note",
}
_EVENT = re.compile(r"(.*?)(?:@(\d{4}-\d\d-\d\d(?:T\d\d:\d\d)?))?", re.DOTALL)


def number(public: str, letter: str) -> int:
    if not re.fullmatch(rf"{letter}[0-9]{{1,15}}", public.strip(), re.IGNORECASE):
        raise Refusal(
            f"'{one_line(public, 40)}' is not {_NOUNS[letter]} id. Try one like {letter}42."
        )
    return int(public.strip()[1:])


def is_loose_end(public: str) -> bool:
    return public.strip()[:1] in ("L", "l")


def event_and_key(public: str) -> tuple[int, str]:
    """The event's number, and the occurrence's key or an empty string."""
    match = _EVENT.fullmatch(public.strip())
    assert match
    return number(match[1], "E"), match[2] or ""


def event_id(event: int, key: str = "") -> str:
    return f"E{event}@{key}" if key else f"E{event}"
