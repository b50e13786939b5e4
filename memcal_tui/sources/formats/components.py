"""The nested `BEGIN:`/`END:` lines that iCalendar and vCard share.

Values stay as text until asked for, which makes a first sync several times cheaper than a full
parse, and keeps one damaged entry from spoiling its neighbours.
"""

import quopri
import re
from collections.abc import Iterator
from pathlib import Path
from sys import intern

from msgspec import Struct

from memcal_tui import limits
from memcal_tui.errors import SourceError
from memcal_tui.sources.formats.decoding import decode

_FOLD_INSIDE_CHARACTER = re.compile(rb"\n[ \t](?=[\x80-\xbf])")
_QUOTED_HEAD = re.compile(r'((?:[^":]++|"[^"]*+")*+):(.*)', re.DOTALL)
_PARAMETER = re.compile(r'([^=;]++)(?:=((?:[^";]++|"[^"]*+")*+))?')
_ESCAPE = re.compile(r"\\([\\;,:nN\"])")
# Outlook adds a dozen others to each entry, which would double the memory needed.
_EXTENSIONS_READ = frozenset({"X-LIC-LOCATION", "X-MICROSOFT-CDO-ALLDAYEVENT", "X-WR-TIMEZONE"})
_NESTED = frozenset({"VALARM", "STANDARD", "DAYLIGHT", "VLOCATION", "VRESOURCE", "PARTICIPANT"})


class Line(Struct, frozen=True, gc=False):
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
                value = decode(raw)
        if "\\" in value:
            value = _ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], value)
        return value.strip()


class Component(Struct):
    name: str
    lines: dict[str, list[Line]] = {}
    children: list["Component"] = []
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


def components(data: bytes | str) -> list[Component]:
    """The outermost ones. A calendar's `children` are its entries and zones."""
    check_size(len(data))
    root = Component("")
    stack = [root]
    for line in _unfolded(data):
        head, colon, value = line.partition(":")
        if '"' in head and (quoted := _QUOTED_HEAD.match(line)):
            head, value = quoted.groups()
        name, _, parameters = head.partition(";")
        # Apple puts related lines of a card in a group, as in `item1.EMAIL`.
        name = name.rpartition(".")[2].upper().strip("\ufeff ")
        if name == "BEGIN":
            opened = Component(value.strip().upper())
            # Each kind has one depth, so a missing END cannot swallow what follows.
            depth = 1 if opened.name in ("VCALENDAR", "VCARD") else 2 + (opened.name in _NESTED)
            if opened.name.startswith("X-"):
                depth = 3
            del stack[depth:]
            stack[-1].children.append(opened)
            stack.append(opened)
        elif name == "END":
            for depth in range(len(stack) - 1, 0, -1):
                if stack[depth].name == value.strip().upper():
                    stack[depth].ended = True
                    del stack[depth:]
                    break
        elif colon and (name in _EXTENSIONS_READ or not name.startswith("X-")):
            stack[-1].lines.setdefault(intern(name), []).append(Line(parameters, value.strip()))
    return root.children


def _unfolded(data: bytes | str) -> Iterator[str]:
    if isinstance(data, bytes):
        if b"\0" not in data[:4]:
            data = _FOLD_INSIDE_CHARACTER.sub(b"", data.replace(b"\r\n", b"\n"))
        data = decode(data)
    text = data.replace("\r\n", "\n").replace("\r", "\n").lstrip()
    if "\n\n" in text:
        text = re.sub(r"\n\n+", "\n", text)
    text = text.replace("\n ", "").replace("\n\t", "")
    lines = (found[0] for found in re.finditer(r"[^\n]+", text))
    for line in lines:
        if line.endswith("=") and "QUOTED-PRINTABLE" in line.partition(":")[0].upper():
            parts = [line]
            while parts[-1].endswith("="):
                parts.append(next(lines, ""))
            line = "\n".join(parts)
        yield line
