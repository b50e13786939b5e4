"""A mail's tree of parts, holding the content of only those that can be read as text."""

import email
import email.message
import re
from binascii import a2b_base64, a2b_qp
from collections.abc import Iterator
from typing import cast

from fast_mail_parser import MimeStructureError, ParseError, PyLazyMimePart, parse_email_tree
from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.limits import KIB, MIB, MIME_DEPTH
from memcal_tui.sources.mail.headers import readable

PLAIN, HTML, CALENDAR, MAIL = "text/plain", "text/html", "text/calendar", "message/rfc822"
_READABLE = frozenset({PLAIN, HTML, CALENDAR, MAIL})
_ALIASES = {"application/ics": CALENDAR, "message/global": MAIL, "text": PLAIN, "": PLAIN}
_SUFFIXES = {".ics": CALENDAR, ".eml": MAIL}
_FILE = "application/octet-stream"
_TRANSFER = "content-transfer-encoding"
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]+")
_BASE64_LINES = re.compile(rb"(?:\n[A-Za-z0-9+/]{60,}+\r?)++")
_FOOTER = re.compile(rb"\n(?:--|__)")
_LARGE_BYTES = 512 * KIB
PART_BYTES = 8 * MIB
"""Of a longer part, as it was sent, only this much of its start and end is parsed."""
_SHALLOW_BYTES = 64 * KIB
_MOST_BOUNDARIES = 1000
_ENCLOSED_TYPE = re.compile(rb"/(?i:rfc822(?<=message/rfc822))(?=[ \t]*[;\r\n])")
_MOST_PIECES = 50_000
_TOO_DEEP = f"its parts are nested more than {MIME_DEPTH} deep"


class MimePart(Struct, gc=False):
    kind: str
    content_type: str = ""
    """The whole field, with its parameters."""
    filename: str = ""
    content: bytes = b""
    children: list["MimePart"] = []
    cut: bool = False


def _kind(declared: str, filename: str, disposition: str | None) -> str:
    """How to treat a part, whatever its sender called it."""
    kind = _SUFFIXES.get(filename[-4:].lower()) or _ALIASES.get(declared, declared)
    return _FILE if kind in (PLAIN, HTML) and disposition == "attachment" and filename else kind


def _check_depth(depth: int) -> None:
    if depth > MIME_DEPTH:
        raise SourceError(_TOO_DEEP)


def read_parts(raw: bytes, depth: int) -> MimePart:
    # Past this, the fast parser's memory follows the parts, and its time the words squared.
    if len(raw) > _LARGE_BYTES and raw.count(b"\n--") + raw.count(b"=?") > _MOST_PIECES:
        raise SourceError(f"it has more than {_MOST_PIECES:,} parts and encoded words")
    if len(raw) > PART_BYTES:
        raw = b"\n--".join(_shortened_parts(raw))
    try:
        return _strict(_tree(raw), raw, depth)
    except MimeStructureError as error:
        raise SourceError(_TOO_DEEP) from error
    except ParseError:
        # The standard parser reads what it can of damaged mail, but takes ten times the time and
        # memory, so it is spared the bulk of large attachments.
        slim = _BASE64_LINES.sub(lambda lines: lines[0][:_LARGE_BYTES], raw)
        try:
            root = _lenient(email.message_from_bytes(slim[:PART_BYTES]), depth)
        except RecursionError as error:
            raise SourceError(_TOO_DEEP) from error
        root.cut = len(slim) > PART_BYTES
        return root


def _tree(raw: bytes) -> PyLazyMimePart:
    """The fast parser checks depth last, and some thousands of levels crash the process."""
    if len(raw) > _SHALLOW_BYTES:
        if raw.count(b"\n--") > _MOST_BOUNDARIES:
            raise ParseError("It may be nested too deep for this parser")
        # Under this name it leaves an enclosed mail unopened, until that is checked in turn.
        raw = _ENCLOSED_TYPE.sub(b"/global", raw)
    return parse_email_tree(raw, mode="lazy")


def _shortened_parts(raw: bytes) -> Iterator[bytes | memoryview]:
    """The end is kept too, for the words that follow a picture embedded in HTML."""
    view, start = memoryview(raw), 0
    while start <= len(raw):
        end = raw.find(b"\n--", start) % (len(raw) + 1)
        if end - start > PART_BYTES:
            # At line ends, or with none in fours, so that base64 stays in step.
            head = start + PART_BYTES - MIB
            tail = max(end - MIB - 4 * KIB - (end - head) % 4, head)
            head, tail = (max(at, raw.find(b"\n", at, at + KIB)) for at in (head, tail))
            yield raw[start:head] + raw[tail:end]
        else:
            yield view[start:end]
        start = end + 3


def _strict(node: PyLazyMimePart, raw: bytes, depth: int) -> MimePart:
    _check_depth(depth)
    kind = node.content_type
    if kind.startswith("multipart/"):
        if not node.children:
            raise ParseError("The boundary is missing")
        return MimePart(kind, children=[_strict(child, raw, depth + 1) for child in node.children])
    filename = node.filename
    kind = _kind(kind, filename, node.disposition)
    if kind not in _READABLE:
        return MimePart(kind, filename=readable(filename, 200))
    fields = {name.lower(): values[0] for name, values in node.headers.items()}
    transfer = fields.get(_TRANSFER, "").lower()
    if transfer != transfer.strip() or (transfer == "quoted-printable" and not raw.isascii()):
        raise ParseError("A padded label would go unheeded, or 8-bit bytes be dropped")
    # An enclosed mail is shortened part by part, unless its encoding hides them.
    cut = (node.encoded_size or 0) > PART_BYTES and (kind != MAIL or transfer == "base64")
    return MimePart(kind, fields.get("content-type", ""), filename, node.content or b"", cut=cut)


def _lenient(node: email.message.Message, depth: int) -> MimePart:
    _check_depth(depth)
    filename = readable(node.get_filename("").encode(errors="replace").decode(), 200)
    kind = _kind(node.get_content_type(), filename, node.get_content_disposition())
    if node.is_multipart():
        children = cast("list[email.message.Message]", node.get_payload())
        if kind == MAIL:
            return MimePart(kind, content=children[0].as_bytes())
        if kind.startswith("multipart/"):
            return MimePart(kind, children=[_lenient(child, depth + 1) for child in children])
    elif kind.startswith("multipart/"):
        kind = PLAIN
    if kind not in _READABLE:
        return MimePart(kind, filename=filename)
    return MimePart(kind, str(node.get("content-type", "")), filename, _content(node))


def _content(node: email.message.Message) -> bytes:
    transfer = str(node.get(_TRANSFER, "")).strip().lower()
    del node[_TRANSFER]
    data = cast("bytes | None", node.get_payload(decode=True)) or b""
    if transfer == "quoted-printable":
        return a2b_qp(b"\n".join(line.rstrip() for line in data.splitlines()))
    if transfer != "base64":
        return data
    # Without a list's footer, and without a lone last character, the rest can be decoded.
    runs = (_NOT_BASE64.sub(b"", run) for run in _FOOTER.split(data, 1)[0].split(b"="))
    return b"".join(a2b_base64(run[: len(run) - (len(run) % 4 == 1)] + b"==") for run in runs)
