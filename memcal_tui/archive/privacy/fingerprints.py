"""Short hashes, by which text that is not kept can be known again."""

SEALED = "\x01"
"""Starts a sealed thread key. No source's key can, since those are printable."""


def fingerprint(text: str) -> int:
    # Loading OpenSSL takes milliseconds, which a turn that hashes nothing should not pay.
    from hashlib import blake2b

    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def of_subject(subject: str) -> int:
    return fingerprint(subject.casefold())


def sealed(key: str) -> str:
    """A thread key without its words: a chat's key is often its name."""
    return key if key.startswith(SEALED) else f"{SEALED}{fingerprint(key) % 2**64:x}"
