"""JSON that is safe to print."""

import re

import msgspec

_UNESCAPED_CONTROLS = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def encoded(value: object, indent: int = -1) -> bytes:
    """JSON escapes only the first 32 controls. A terminal obeys others too."""
    text = msgspec.json.format(msgspec.json.encode(value).decode(), indent=indent)
    return _UNESCAPED_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n"
