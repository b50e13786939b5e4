"""A mail's tree of parts, holding the content of only those that can be read as text."""

import email
import email.message
from typing import cast

from fast_mail_parser import MimeStructureError, ParseError, PyLazyMimePart, parse_email_tree
from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIME_DEPTH
from memcal_tui.sources.mail.headers import readable

PLAIN, HTML, CALENDAR, MAIL = "text/plain", "text/html", "text/calendar", "message/rfc822"
_READABLE = frozenset({PLAIN, HTML, CALENDAR, MAIL})
_ALIASES = {"application/ics": CALENDAR, "message/global": MAIL, "text": PLAIN, "": PLAIN}
_SUFFIXES = {".ics": CALENDAR, ".eml": MAIL}
_FILE = "application/octet-stream"
_TOO_DEEP = f"its parts are nested more than {MIME_DEPTH} deep"


class Part(Struct, gc=False):
    kind: str
    content_type: str = ""
    """The whole field, with its parameters."""
    filename: str = ""
    content: bytes = b""
    children: list["Part"] = []


def _kind(declared: str, filename: str, disposition: str | None) -> str:
    """How to treat a part, whatever its sender called it."""
    kind = _SUFFIXES.get(filename[-4:].lower()) or _ALIASES.get(declared, declared)
    return _FILE if kind in (PLAIN, HTML) and disposition == "attachment" else kind


def _check_depth(depth: int) -> None:
    if depth > MIME_DEPTH:
        raise SourceError(_TOO_DEEP)


def read_parts(raw: bytes, depth: int) -> Part:
    try:
        return _strict(parse_email_tree(raw, mode="lazy"), raw, depth)
    except MimeStructureError as error:
        raise SourceError(_TOO_DEEP) from error
    except ParseError:
        # The standard parser is ten times slower, but reads what it can of damaged mail.
        return _lenient(email.message_from_bytes(raw), depth)


def _strict(node: PyLazyMimePart, raw: bytes, depth: int) -> Part:
    _check_depth(depth)
    kind = node.content_type
    if kind.startswith("multipart/"):
        if not node.children:
            raise ParseError("The boundary is missing")
        return Part(kind, children=[_strict(child, raw, depth + 1) for child in node.children])
    filename = node.filename
    kind = _kind(kind, filename, node.disposition)
    if kind not in _READABLE:
        return Part(kind, filename=readable(filename, 200))
    fields = {name.lower(): values[0] for name, values in node.headers.items()}
    if fields.get("content-transfer-encoding", "")[:1] in ("q", "Q") and not raw.isascii():
        raise ParseError("Any 8-bit bytes in quoted-printable text would be dropped")
    return Part(kind, fields.get("content-type", ""), filename, node.content or b"")


def _lenient(node: email.message.Message, depth: int) -> Part:
    _check_depth(depth)
    filename = readable(node.get_filename("").encode(errors="replace").decode(), 200)
    kind = _kind(node.get_content_type(), filename, node.get_content_disposition())
    if node.is_multipart():
        children = cast("list[email.message.Message]", node.get_payload())
        if kind == MAIL:
            return Part(kind, content=children[0].as_bytes())
        if kind.startswith("multipart/"):
            return Part(kind, children=[_lenient(child, depth + 1) for child in children])
    elif kind.startswith("multipart/"):
        kind = PLAIN
    if kind not in _READABLE:
        return Part(kind, filename=filename)
    return Part(kind, str(node.get("content-type", "")), filename, _content(node))


def _content(node: email.message.Message) -> bytes:
    if str(node.get("content-transfer-encoding", "")).strip().lower() == "base64":
        # One character left over at a cut would make the parser hand back the base64 itself.
        head, gap, rest = str(node.get_payload()).strip().partition("=")
        head = "".join(head.split())
        node.set_payload((head[:-1] if len(head) % 4 == 1 else head) + gap + rest)
    return cast("bytes | None", node.get_payload(decode=True)) or b""
