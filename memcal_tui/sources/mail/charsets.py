"""Decodes the text of a mail by its charset label."""

import re
from contextlib import suppress

from fast_mail_parser import parse_email

from memcal_tui.sources.files.decoding import decode_text

_NO_LABEL = ("", "ascii", "us-ascii")
"""ASCII is the default that programs write without looking at the text."""
_ONLY_IN_PYTHON = re.compile(r"(cp|ibm|ms)\d+|iso-2022-kr|hz-gb-2312|utf-32(be|le)?")


def decode_labelled(data: bytes, label: str = "") -> str:
    """The label is believed. Text without a known one is decoded as a text file is.

    The MIME parser follows the Encoding Standard, as mail programs do. Python's codecs lack
    many of its labels, and the characters that Windows adds to the East Asian sets.
    """
    label = label.lower()
    if label in ("utf-8", "utf8"):  # Nearly all mail, and Python decodes it faster.
        return data.decode("utf-8-sig", "replace")
    if label in _NO_LABEL:
        return decode_text(data)
    if _ONLY_IN_PYTHON.fullmatch(label):
        with suppress(LookupError):
            return data.decode(label, "replace")
    if "2022" in label:
        # Joined pieces have two escapes in a row, which the standard counts as an error.
        data = data.replace(b"\x1b(B\x1b", b"\x1b")
    part = parse_email(b"Content-Type: text/plain; charset=%s\n\n%s" % (label.encode(), data))
    return decode_text(data) if part.warnings else part.text_plain[0]
