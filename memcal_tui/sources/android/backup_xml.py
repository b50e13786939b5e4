"""The elements of a backup, whose XML can be gigabytes long and is seldom quite valid."""

import re
from collections.abc import Iterator
from typing import TextIO
from xml.parsers import expat

from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.limits import KIB, MIB

_CHUNK_CHARS = 256 * KIB
_LONGEST_TAG = 8 * MIB
_DEEPEST = 16
_MOST_CHILDREN = 2000
_OPEN_FILE = re.compile(
    r"""<part(?:\s++[\w:-]++=(?:"[^"]*+"|'[^']*+'))*?\s++data=["'](?=[^"']*+$)"""
)
_REFERENCE = r"&#(?:[0-9]{1,8}|x[0-9a-fA-F]{1,8});"
# A pattern that opens with plain text is sought far faster.
_REFERENCES = re.compile(f"{_REFERENCE}(?:{_REFERENCE})*+")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class BackupElement(Struct):
    """A message, or a part or address within one. Fields written as `null` are left out."""

    tag: str
    line: int
    fields: dict[str, str]
    children: list["BackupElement"] = []


def elements(text: TextIO, name: str) -> Iterator[BackupElement]:
    """Each child of the root. Those before a fault are still given."""
    parser = expat.ParserCreate("utf-8")
    opened: list[BackupElement] = []
    whole: list[BackupElement] = []

    def damaged(why: str) -> SourceError:
        return SourceError(
            f"{name} is cut off or damaged at line {parser.CurrentLineNumber:,} ({why}). "
            "Copy it from the phone again, or make a new backup."
        )

    def start(tag: str, given: dict[str, str]) -> None:
        # A person can write "null" too.
        fields = {
            key: value
            for key, value in given.items()
            if key != "data" and (value != "null" or key == "body")
        }
        opened.append(BackupElement(tag, parser.CurrentLineNumber, fields))
        if len(opened) > 2:
            opened[1].children.append(opened[-1])
            if len(opened) > _DEEPEST or len(opened[1].children) > _MOST_CHILDREN:
                raise damaged("a message does not end")

    def end(_: str) -> None:
        element = opened.pop()
        if len(opened) == 1:
            whole.append(element)

    def refuse_doctype(*_: object) -> None:
        raise SourceError(
            f"{name} has a DOCTYPE, which SMS Backup & Restore never writes. "
            "Import the app's own file."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = refuse_doctype
    held, chunk = "", text.read(_CHUNK_CHARS).lstrip()
    while True:
        # No value holds a bare "<", so a cut before one splits no pair of references.
        held += chunk
        cut = max(held.rfind("<"), 0) if chunk else len(held)
        ready, held = held[:cut], held[cut:]
        try:
            parser.Parse(_FORBIDDEN.sub("", _REFERENCES.sub(_mended, ready)), not chunk)
        except expat.ExpatError as error:
            yield from whole
            raise damaged(expat.ErrorString(error.code)) from None
        yield from whole
        whole.clear()
        if not chunk:
            return
        # The parser would hold a video's base64 whole.
        if file := _OPEN_FILE.match(held):
            held = file[0]
        if len(held) > _LONGEST_TAG:
            raise damaged("a message does not end")
        chunk = text.read(_CHUNK_CHARS)


def _mended(references: re.Match[str]) -> str:
    """The app writes an emoji as its two UTF-16 halves, which XML forbids."""
    numbers = references[0][2:-1].split(";&#")
    codes = (int(number[1:], 16) if number[0] == "x" else int(number) for number in numbers)
    halves = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    joined = halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return "".join(f"&#{ord(character)};" for character in _FORBIDDEN.sub("", joined))
