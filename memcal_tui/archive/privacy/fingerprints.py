"""Short hashes, by which text that is not kept can be known again."""

try:
    # What hashlib offers under this name, without the milliseconds that it takes to load OpenSSL.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

DIGEST_BYTES = 8
SEALED = "\x01"
"""Starts a sealed thread key. No source's key can, since those are printable."""


def digest(text: str, key: bytes = b"") -> bytes:
    return blake2b(text.encode(errors="replace"), key=key, digest_size=DIGEST_BYTES).digest()


def fingerprint(text: str) -> int:
    return int.from_bytes(digest(text), signed=True)


def of_subject(subject: str) -> int:
    return fingerprint(subject.casefold())


def sealed(key: str) -> str:
    """A thread key without its words: a chat's key is often its name."""
    return key if key.startswith(SEALED) else f"{SEALED}{fingerprint(key) % 2**64:x}"
