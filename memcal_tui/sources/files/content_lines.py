"""The nested `BEGIN:`/`END:` lines that iCalendar and vCard share.

Values stay as text until asked for, which makes a first sync several times cheaper than a full
parse, and keeps one damaged entry from spoiling its neighbours.
"""

import io
import quopri
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from sys import intern

from msgspec import Struct

from memcal_tui import limits
from memcal_tui.errors import SourceError
from memcal_tui.sources.files.decoding import decode_text, open_text

_FOLD_INSIDE_CHARACTER = re.compile(rb"\r?\n[ \t](?=[\x80-\xbf])")
_QUOTED_HEAD = re.compile(r'((?:[^":]++|"[^"]*+")*+):(.*)', re.DOTALL)
# Some leave out the quotes around a zone such as "(UTC+01:00) Amsterdam".
_BARE_ZONE_HEAD = re.compile(r"([^:]*TZID=\(?(?:UTC|GMT)[+-]\d\d?:\d\d[^:]*):(\d{8}.*)")
_PARAMETER = re.compile(r'([^=;]++)(?:=((?:[^";]++|"[^"]*+")*+))?')
_ESCAPE = re.compile(r"\\([\\;,:nN\"])")
ALL_DAY_MARKS = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-FUNAMBOL-ALLDAY")
OWN_PROPERTY = "X-MEMCAL-MARKS"
"""On each entry that memcal has published."""
# Outlook adds a dozen others to each entry, which would double the memory needed.
_EXTENSIONS_READ = frozenset({"X-LIC-LOCATION", "X-WR-TIMEZONE", OWN_PROPERTY, *ALL_DAY_MARKS})
_ZONE_PARTS = frozenset({"VTIMEZONE", "STANDARD", "DAYLIGHT"})
_LINE_CHARS = 2 * limits.MESSAGE_CHARS
"""Only an embedded file is longer. The rest of such a line is dropped."""
_NESTED = frozenset({"VALARM", "STANDARD", "DAYLIGHT", "VLOCATION", "VRESOURCE", "PARTICIPANT"})


class Line(Struct, frozen=True, gc=False, array_like=True):
    parameters: str
    value: str

    def parameter(self, name: str) -> str:
        for key, value in _PARAMETER.findall(self.parameters):
            if key.strip().upper() == name:
                return str(value).replace('"', "").strip()
        return ""

    @property
    def text(self) -> str:
        value = self.value
        if "QUOTED-PRINTABLE" in self.parameters.upper():
            raw = quopri.decodestring(value.encode(errors="replace"))
            try:
                value = raw.decode(self.parameter("CHARSET"), "replace")
            except (LookupError, ValueError):
                value = decode_text(raw)
        if "\\" in value:
            value = _ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], value)
        return value.strip()


class Component(Struct, array_like=True):
    name: str
    lines: dict[str, list[Line]] = {}
    children: list["Component"] = []
    """Only zones and their rules."""
    ended: bool = False

    def all(self, name: str) -> list[Line]:
        return self.lines.get(name, [])

    def first(self, name: str) -> Line | None:
        """The first such line that has a value."""
        for line in self.lines.get(name, ()):
            if line.value:
                return line
        return None

    def text(self, name: str) -> str:
        line = self.first(name)
        return line.text if line else ""


def load(path: Path) -> bytes:
    check_size(path.stat().st_size)
    return path.read_bytes()


def check_size(size: int) -> None:
    if size > limits.CALENDAR_BYTES:
        raise SourceError(
            f"A calendar or address book can be at most {limits.CALENDAR_BYTES // limits.MIB} MiB. "
            "Export a smaller part of it."
        )


def components(data: bytes | str) -> Iterator[tuple[Component, Component]]:
    """Each one as soon as all its lines are read, after the one that it lies in."""
    check_size(len(data))
    stack = [Component("")]

    def close(depth: int) -> Iterator[tuple[Component, Component]]:
        while len(stack) > depth:
            yield stack[-2], stack.pop()

    for line in _unfolded(data):
        head, colon, value = line.partition(":")
        spans_colon = _QUOTED_HEAD if '"' in head else _BARE_ZONE_HEAD if "TZID" in head else None
        if spans_colon and (whole := spans_colon.match(line)):
            head, value = whole.groups()
        name, _, parameters = head.partition(";")
        # Apple puts related lines of a card in a group, as in `item1.EMAIL`.
        name = name.rpartition(".")[2].upper().strip("\ufeff ")
        if name == "BEGIN":
            opened = Component(value.strip().upper())
            # Each kind has one depth, so a missing END cannot swallow what follows.
            depth = 1 if opened.name in ("VCALENDAR", "VCARD") else 2 + (opened.name in _NESTED)
            yield from close(3 if opened.name.startswith("X-") else depth)
            if opened.name in _ZONE_PARTS:
                stack[-1].children.append(opened)
            stack.append(opened)
        elif name == "END":
            for depth in range(len(stack) - 1, 0, -1):
                if stack[depth].name == value.strip().upper():
                    stack[depth].ended = True
                    yield from close(depth)
                    break
        elif colon and (name in _EXTENSIONS_READ or not name.startswith("X-")):
            stack[-1].lines.setdefault(intern(name), []).append(Line(parameters, value.strip()))
    yield from close(1)


def _unfolded(data: bytes | str) -> Iterator[str]:
    if isinstance(data, bytes) and b"\0" not in data[:4]:
        data = _FOLD_INSIDE_CHARACTER.sub(b"", data)
    text = open_text(io.BytesIO(data)) if isinstance(data, bytes) else io.StringIO(data, None)
    held, unfinished = "", False
    for piece in iter(partial(text.readline, _LINE_CHARS), ""):
        line = piece.rstrip("\n")
        if unfinished or (len(held) >= _LINE_CHARS and line.startswith((" ", "\t"))):
            pass
        elif line.startswith((" ", "\t")):
            held += line[1:]
        elif held.rstrip().endswith("=") and "QUOTED-PRINTABLE" in held[: held.find(":")].upper():
            # Spaces may follow a soft line break (RFC 2045, 6.7).
            held = f"{held.rstrip()}\n{line}" if line and len(held) < _LINE_CHARS else held
        elif line:
            yield held
            held = line
        unfinished = line == piece
    yield held
