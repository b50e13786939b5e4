"""The form in which the search index holds punctuation. Changing it needs a migration."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise

BLOCK = 512
"""A message's block is its id divided by this."""
_BLANKED = bytes(32 if bytes([code]).isalnum() else code for code in range(256))


def signs_in(text: str) -> set[str]:
    """Each sign, and each pair of neighbouring ASCII signs."""
    # Blanking letters as bytes is fast, and leaves little to go through.
    rest = b" ".join(set(text.encode(errors="replace").translate(_BLANKED).split())).decode()
    pairs = (pair for run in set(re.findall("[!-~]{2,}", rest)) for pair in pairwise(run))
    singles = (sign for sign in set(rest) if not (sign.isalnum() or sign.isspace()))
    return {*singles, *map("".join, pairs)}


def signs_by_block(messages: Iterable[tuple[int, str, str]]) -> list[tuple[str, int]]:
    """For messages' ids, texts and subjects, given in order of id."""
    found = []
    for block, in_block in groupby(messages, lambda message: message[0] // BLOCK):
        _, texts, subjects = zip(*in_block, strict=True)
        found += [(signs, block) for signs in sorted(signs_in(" ".join(texts + subjects)))]
    return found
