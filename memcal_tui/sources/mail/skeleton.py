"""Downloads a large mail without the attachments that are never opened."""

from collections.abc import Iterator
from typing import Any

from imapclient import IMAPClient

from memcal_tui.limits import MIB, MIME_DEPTH
from memcal_tui.sources.mail.message import READ_BYTES
from memcal_tui.sources.mail.mime import FILE_BYTES

WHOLE_BYTES = MIB
"""Up to this size, one request for everything costs less than picking parts."""

_SECTIONS = 200


def section(answer: dict[bytes, Any], name: str) -> bytes | None:
    key = f"BODY[{name}]".encode()
    content = answer.get(key) or answer.get(key + b"<0>")
    return content if isinstance(content, bytes) else None


def fetch_skeleton(client: IMAPClient, uid: int) -> bytes:
    """The mail with its files left empty. LookupError means that it must be taken whole."""
    structure = client.fetch([uid], ["BODYSTRUCTURE"])[uid][b"BODYSTRUCTURE"]
    try:
        layout = ["HEADER", *_layout(structure, "", 0)]
    except (TypeError, AttributeError, ValueError) as error:
        raise LookupError("The structure is malformed") from error
    names = [piece for piece in layout if isinstance(piece, str)]
    if len(names) > _SECTIONS:
        raise LookupError("Too many parts for one request")
    answer = client.fetch([uid], [f"BODY.PEEK[{name}]" for name in names])[uid]
    return b"".join(
        (answer[f"BODY[{piece}]".encode()] or b"") if isinstance(piece, str) else piece
        for piece in layout
    )


def _layout(node: Any, path: str, depth: int) -> Iterator[str | bytes]:
    """A multipart's body: section names to fetch, between the boundary lines."""
    if not node.is_multipart or depth > MIME_DEPTH or _text_bytes(node) > READ_BYTES:
        raise LookupError("Not a mail whose parts can be picked")
    pairs = zip(node[2][::2], node[2][1::2], strict=True)
    boundary = {name.lower(): value for name, value in pairs}[b"boundary"]
    for number, child in enumerate(node[0], 1):
        yield b"--" + boundary + b"\r\n"
        yield f"{path}{number}.MIME"
        if child.is_multipart:
            yield from _layout(child, f"{path}{number}.", depth + 1)
        elif _text_bytes(child):
            yield f"{path}{number}"
        yield b"\r\n"
    yield b"--" + boundary + b"--\r\n"


def _text_bytes(node: Any) -> int:
    """The size of what may be text, an invitation, a pass, a PDF or an enclosed mail."""
    if node.is_multipart:
        return sum(map(_text_bytes, node[0]))
    described = repr(node).lower()
    if (node[1].lower().endswith(b"pdf") or ".pdf" in described) and node[0].lower() != b"message":
        return int(node[6]) if int(node[6]) <= FILE_BYTES else 0
    readable = node[0].lower() in (b"text", b"message") or node[1].lower() == b"ics"
    # An encoded name hides its ending.
    if node[1].lower() == b"octet-stream" and "=?" in described and int(node[6]) <= FILE_BYTES:
        return int(node[6])
    is_named = any(suffix in described for suffix in (".ics", ".eml", ".pkpass"))
    return int(node[6]) if readable or is_named else 0
