"""A mail's tree of parts, holding the content of only those that can be read."""

import re
from binascii import a2b_base64, a2b_qp
from collections.abc import Iterator
from email import message_from_bytes

from fast_mail_parser import MimeStructureError, ParseError, PyLazyMimePart, parse_email_tree
from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.limits import KIB, MIB, MIME_DEPTH
from memcal_tui.sources.mail.headers import readable

PLAIN, HTML, CALENDAR, MAIL = "text/plain", "text/html", "text/calendar", "message/rfc822"
PASS = "application/vnd.apple.pkpass"
_READABLE = frozenset({PLAIN, HTML, CALENDAR, MAIL})
PDFS = ("application/pdf", "application/x-pdf")
_OPENED_FILES = frozenset({PASS, *PDFS})
_ALIASES = {"application/ics": CALENDAR, "message/global": MAIL, "text": PLAIN, "": PLAIN}
_ALIASES |= {f"{PASS}es": PASS}
_SUFFIXES = {"ics": CALENDAR, "eml": MAIL, "pdf": PDFS[0], "pkpass": PASS, "pkpasses": PASS}
_FILE = "application/octet-stream"
_TRANSFER = "content-transfer-encoding"
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]+")
_BASE64_LINES = re.compile(rb"(?:\n[A-Za-z0-9+/]{60,}+\r?)++")
_FOOTER = re.compile(rb"\n(?:--|__)")
_LARGE_BYTES = 512 * KIB
PART_BYTES = 8 * MIB
"""Of a longer part, as it was sent, only this much of its start and end is parsed."""
FILE_BYTES = 7 * MIB
"""A PDF or pass that is longer, as it was sent, is not opened."""
_SHALLOW_BYTES = 64 * KIB
_MOST_BOUNDARIES = 1000
_ENCLOSED_TYPE = re.compile(rb"/(?i:rfc822(?<=message/rfc822))(?=[ \t]*[;\r\n])")
_TRANSFER_FIELD = re.compile(
    rb"^content-transfer-encoding(?=[ \t]*:)", re.IGNORECASE | re.MULTILINE
)
_TYPE_FIELD = re.compile(rb"^content-type[ \t]*:(.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE)
_BOUNDARY_LINE = re.compile(rb"\n--[^\n]*")
_INDENTED_PART = re.compile(rb"(\n--\S[^\n]*\n)(?=[ \t])")
_BROKEN_FIELD = re.compile(rb"^(?!--)[^\s:][^:\n]*+\n(?=[ \t])", re.MULTILINE)
_HIDDEN = "x-memcal-hidden-"
"""Put before a field's name, it keeps the parser from acting on that field."""
_HIDING_MARK = re.compile(f"{_HIDDEN}:?".encode())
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
    suffix = filename.rpartition(".")[2].lower() if "." in filename else ""
    kind = _SUFFIXES.get(suffix) or _ALIASES.get(declared, declared)
    return _FILE if kind in (PLAIN, HTML) and disposition == "attachment" and filename else kind


def read_parts(raw: bytes, depth: int) -> MimePart:
    # Past this, the parser's memory follows the parts, and its time the words squared.
    if len(raw) > _LARGE_BYTES and raw.count(b"\n--") + raw.count(b"=?") > _MOST_PIECES:
        raise SourceError(f"it has more than {_MOST_PIECES:,} parts and encoded words")
    if len(raw) > PART_BYTES:
        raw = b"\n--".join(_shortened_parts(raw))
    try:
        try:
            return _part(_tree(raw), raw, depth)
        except ParseError:
            return _read_damaged(raw, depth)
    except MimeStructureError as error:
        raise SourceError(_TOO_DEEP) from error
    except ParseError as error:
        raise SourceError("the header of one of its parts is damaged") from error


def _tree(raw: bytes) -> PyLazyMimePart:
    """The parser checks depth last, and some thousands of levels crash the process."""
    if len(raw) > _SHALLOW_BYTES:
        # Each level needs a type and a boundary of its own.
        if (
            raw.count(b"\n--") > _MOST_BOUNDARIES
            and len(_TYPE_FIELD.findall(raw)) > _MOST_BOUNDARIES
            and len(set(_BOUNDARY_LINE.findall(raw))) > _MOST_BOUNDARIES
        ):
            raise SourceError(f"{_TOO_DEEP}, or have more than {_MOST_BOUNDARIES:,} boundaries")
        # Under this name it leaves an enclosed mail unopened, until that is checked in turn.
        raw = _ENCLOSED_TYPE.sub(b"/global", raw)
    return parse_email_tree(raw, mode="lazy")


def _read_damaged(raw: bytes, depth: int) -> MimePart:
    """Repairs take time and memory, so they are spared the bulk of large attachments."""
    slim = _BASE64_LINES.sub(lambda lines: lines[0][:_LARGE_BYTES], raw)
    raw = _repaired(slim[:PART_BYTES])
    root = _part(_tree(raw), raw, depth)
    root.cut |= len(slim) > PART_BYTES
    return root


def _repaired(raw: bytes) -> bytes:
    """A damaged mail in a form that the parser accepts, with its contents left encoded."""
    hide = _HIDDEN.encode()
    raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    raw = _TRANSFER_FIELD.sub(hide + rb"\g<0>", _ENCLOSED_TYPE.sub(b"/global", raw), _MOST_PIECES)
    raw = _INDENTED_PART.sub(rb"\1\n", b"\n" * raw[:1].isspace() + raw)
    raw = _BROKEN_FIELD.sub(hide + rb":\g<0>", raw, _MOST_PIECES)
    raw = _TYPE_FIELD.sub(_with_plain_boundary, raw, _MOST_PIECES)
    # Without its type, a multipart whose boundary never comes is plain text.
    lost = set(_lost_multiparts(_tree(raw)))
    return _TYPE_FIELD.sub(lambda field: hide * (_squeezed(field[1]) in lost) + field[0], raw)


def _with_plain_boundary(field: re.Match[bytes]) -> bytes:
    """The parser misses an RFC 2231 boundary whose character set is absent or unknown."""
    if b"boundary*" not in field[1].lower() or len(field[1]) > 4 * KIB:
        return field[0]
    header = message_from_bytes(field[0])
    plain = f'Content-Type: {header.get_content_type()}; boundary="{header.get_boundary()}"'
    return plain.encode(errors="replace")


def _lost_multiparts(node: PyLazyMimePart) -> Iterator[bytes]:
    if node.content_type.startswith("multipart/") and not node.children:
        yield _squeezed(_fields(node).get("content-type", "").encode())
    for child in node.children:
        yield from _lost_multiparts(child)


def _squeezed(value: bytes) -> bytes:
    return re.sub(rb"[^!-~]", b"", value)


def _fields(node: PyLazyMimePart) -> dict[str, str]:
    return {name.lower().strip(): values[0] for name, values in node.headers.items()}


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


def _part(node: PyLazyMimePart, raw: bytes, depth: int) -> MimePart:
    if depth > MIME_DEPTH:
        raise SourceError(_TOO_DEEP)
    kind = node.content_type
    if kind.startswith("multipart/"):
        if not node.children:
            raise ParseError("The boundary is missing")
        return MimePart(kind, children=[_part(child, raw, depth + 1) for child in node.children])
    filename = node.filename
    kind = _kind(kind, filename, node.disposition)
    if kind in _OPENED_FILES:
        return MimePart(kind, filename=readable(filename, 200), content=_file_content(node))
    if kind not in _READABLE:
        return MimePart(kind, filename=readable(filename, 200))
    fields = _fields(node)
    transfer = fields.get(_TRANSFER, "").lower()
    if transfer != transfer.strip() or (transfer == "quoted-printable" and not raw.isascii()):
        raise ParseError("A padded label would go unheeded, or 8-bit bytes be dropped")
    content = node.content or b""
    if _HIDDEN.encode() in content:
        content = _HIDING_MARK.sub(b"", content)
    if hidden := fields.get(_HIDDEN + _TRANSFER):
        transfer = hidden.strip().lower()
        content = _transfer_decoded(content, transfer)
    # An enclosed mail is shortened part by part, unless its encoding hides them.
    cut = (node.encoded_size or 0) > PART_BYTES and (kind != MAIL or transfer == "base64")
    return MimePart(kind, fields.get("content-type", ""), filename, content, cut=cut)


def _file_content(node: PyLazyMimePart) -> bytes:
    """Empty if it cannot be decoded, which is no reason to repair the mail around it."""
    if (node.encoded_size or 0) > FILE_BYTES:
        return b""
    try:
        content = node.content or b""
    except ParseError:
        return b""
    return _transfer_decoded(content, _fields(node).get(_HIDDEN + _TRANSFER, "").strip().lower())


def _transfer_decoded(data: bytes, transfer: str) -> bytes:
    """Reads what it can, where the parser would refuse the whole part."""
    if transfer == "quoted-printable":
        return a2b_qp(b"\n".join(line.rstrip() for line in data.splitlines()))
    if transfer != "base64":
        return data
    # Without a list's footer, and without a lone last character, the rest can be decoded.
    runs = (_NOT_BASE64.sub(b"", run) for run in _FOOTER.split(data, 1)[0].split(b"="))
    return b"".join(a2b_base64(run[: len(run) - (len(run) % 4 == 1)] + b"==") for run in runs)
