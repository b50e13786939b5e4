"""Packs lists of ids into a short token, so that a read need store nothing.

A token carries a checksum. One that was altered, or made in another home, does not unpack.
"""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Collection
from itertools import accumulate, pairwise

import msgspec

from memcal_tui.archive import messages
from memcal_tui.store.database import Database

_MOST_BYTES = 1 << 20
_RAW = -15


def pack(db: Database, letter: str, *id_lists: Collection[int]) -> str:
    """The first list must hold message ids, and at least one."""
    steps = [[b - a for a, b in pairwise([0, *sorted(ids)])] for ids in id_lists]
    body = zlib.compress(msgspec.msgpack.encode(steps), 9, _RAW)
    checksum = _checksum(db, letter, body, max(id_lists[0]))
    return letter + urlsafe_b64encode(checksum + body).decode().rstrip("=")


def unpack(db: Database, letter: str, token: str) -> list[list[int]] | None:
    """The lists, each in rising order. None if `pack` did not make this token."""
    token = token.strip()
    try:
        raw = urlsafe_b64decode(f"{token[1:]}===")
        packed = zlib.decompressobj(_RAW).decompress(raw[4:], _MOST_BYTES)
        steps = msgspec.msgpack.decode(packed, type=list[list[int]])
        id_lists = [list(accumulate(of_list)) for of_list in steps]
        intact = raw[:4] == _checksum(db, letter, raw[4:], id_lists[0][-1])
    except (ValueError, IndexError, zlib.error, msgspec.DecodeError):
        return None
    as_written = token == letter + urlsafe_b64encode(raw).decode().rstrip("=")
    return id_lists if intact and as_written else None


def _checksum(db: Database, letter: str, body: bytes, message_id: int) -> bytes:
    """A message's time of arrival ties the token to this archive."""
    message = messages.get(db, message_id, hidden_too=True, chars=0)
    salt = f"{letter}{message and (message.arrived_at, message.source_id)}"
    return zlib.crc32(salt.encode() + body).to_bytes(4)
