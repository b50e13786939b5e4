"""Text from bytes, under the charset labels that mail programs really write."""

import re
from contextlib import suppress

import webencodings

from memcal_tui.sources.files import decoding

_UNINFORMATIVE = frozenset({"", "ascii", "us-ascii", "utf-8", "utf8", "unknown-8bit"})
# Windows programs write these labels and mean the larger sets.
_SUPERSETS = {"gbk": "gb18030", "shift_jis": "cp932", "iso-2022-jp": "iso2022_jp_ext"}
_MAIL_ONLY = {"utf-7": "utf-7", "unicode-1-1-utf-7": "utf-7", "iso-2022-kr": "iso2022_kr"}
_OTHER_SCRIPT = re.compile(r"[\udc80-\udcff]{4}")


def decode(data: bytes, label: str = "") -> str:
    label = label.lower()
    if label in _UNINFORMATIVE or not data.isascii():
        # Nothing else passes for UTF-8 by chance, whereas wrong labels are common.
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
        if decoding.is_utf_8(data):
            label = ""  # As when a list adds its footer in the charset that the label names.
    if label in _MAIL_ONLY:
        return data.decode(_MAIL_ONLY[label], "replace").encode(errors="replace").decode()
    encoding = None if label in _UNINFORMATIVE else webencodings.lookup(label)
    if encoding is None or encoding.name == "replacement":
        # A few stray bytes are Western accents, and too little for a detector to go on.
        if _OTHER_SCRIPT.search(data.decode("utf-8", "surrogateescape")):
            return decoding.decode(data)
        return data.decode("utf-8", decoding.STRAY)
    if encoding.name in _SUPERSETS:
        return data.decode(_SUPERSETS[encoding.name], "replace")
    text: str = webencodings.decode(data, encoding)[0]
    return text
