"""Matrix's forms of base64 and of signed JSON."""

import base64
import json
from typing import Any


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode().rstrip("=")


def from_base64(text: str | bytes) -> bytes:
    """With or without padding."""
    return base64.b64decode((text.encode() if isinstance(text, str) else text) + b"==")


def signed_part(value: dict[str, Any]) -> bytes:
    """The canonical JSON that a signature covers."""
    covered = {key: value[key] for key in value.keys() - {"signatures", "unsigned"}}
    return json.dumps(covered, ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode()
