"""What the gate takes from a text: its distinctive terms, its cues and its times."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile

import msgspec

from memcal_tui.freshness.gate import cues
from memcal_tui.freshness.gate.common_words import COMMON
from memcal_tui.freshness.gate.times import AHEAD_OF, MONTH_OF, WEEKDAY_OF, Times, times_in
from memcal_tui.text import folded, is_unspaced, own_words, words

READ_CHARS = 1500
_STEM_CHARS = 7
_WORD = re.compile(r"[^\W_]+")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=(?:t|m|s|re|ll|ve|d|est|ai|eau|clock)\b)")
_ADDRESSES = re.compile(r"https?://\S+|www\.\S+|(?<!\S)[^\s@]+@\S+")
_GREETING = re.compile(r"\A[^\n\d]{1,40}[,:!]\n\s*\n")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|en|ами|ом|ой|[aeiouyаеиоуыюя])$")
_SCRIPTS = re.compile(r"[a-z0-9]+|[\u3040-\u309f]+|[\u30a0-\u30ff]+|[^a-z0-9\u3040-\u30ff]+")
_HIRAGANA = re.compile(r"[\u3040-\u309f]")
_FORMS_OF_ADDRESS = frozenset(
    words("mr mrs ms miss dr prof coach aunt auntie uncle herr frau tante onkel mme sr sra tia tio")
)
_DAYS = WEEKDAY_OF.keys() | AHEAD_OF.keys()
_UNSPACED_DAYS = sorted(filter(is_unspaced, _DAYS))
_CODE = re.compile(r"(?=.*\d)(?=.*[a-z])(?!\d+[a-z]{1,4}\d{0,2}$)[a-z\d]{5,12}|\d{6,12}")


class Reading(msgspec.Struct, frozen=True):
    terms: dict[str, str]
    """Each stem, to the word in which it came."""
    cues: int
    times: Times
    has_address: bool
    asks: bool
    words: int


def read(text: str) -> Reading:
    plain = _plain(text)
    every = _WORD.findall(plain)
    terms: dict[str, str] = {}
    found, spaced = 0, ""
    day_words = []
    for word in every:
        term, cue, starts_phrase = _meaning(word)
        found |= cue
        if term:
            terms[term] = word
        elif word in _DAYS:
            day_words.append(word)
        if starts_phrase:
            spaced = spaced or cues.LOOKALIKES.sub(" ", f" {' '.join(every)} ")
            for phrase, cue in cues.PHRASES[word]:
                if phrase in spaced:
                    found |= cue
    length = len(every)
    if not plain.isascii() and is_unspaced(plain):
        length = max(length, len(plain) // 3)
        day_words += [word for word in _UNSPACED_DAYS if word in plain]
        terms.update((piece, piece) for piece in _pieces(every))
        for entry, cue in cues.UNSPACED.items():
            found |= cue * (entry in plain)
    times = times_in(plain, day_words)
    if times.names_a_day and not cues.NOW.isdisjoint(every):
        found |= cues.Cue.CONTRAST.value
    return Reading(terms, found, times, _has_address(text), "?" in plain, length)


def body(text: str, sender: str) -> str:
    """The sender's own words, without the greeting and signature that all their mail shares."""
    text = own_words(text[: READ_CHARS * 4])[:READ_CHARS]
    if "\n" in text:
        lines = _GREETING.sub("", text).split("\n")
        name = set(name_of(sender))
        for number, line in enumerate(lines[1:], 1):
            if line == "-- " or (len(lines) - number < 9 and _signs(line, name)):
                del lines[number:]
                break
        text = "\n".join(lines)
    return _ADDRESSES.sub(" ", text) if "@" in text or "/" in text else text


@lru_cache(maxsize=4096)
def name_of(written: str) -> tuple[str, ...]:
    """Its words, without a leading "Dr" or "Frau"."""
    every = tuple(_WORD.findall(_plain(written[:100])))
    return tuple(dropwhile(_FORMS_OF_ADDRESS.__contains__, every)) or every


@lru_cache(maxsize=4096)
def terms_of(label: str) -> dict[str, str]:
    """Of a name, title or place. The result is shared: do not change it."""
    return read(label[:200]).terms


def is_code(word: str) -> bool:
    """A booking reference or the like, which nothing else shares by chance."""
    return not word.isalpha() and _CODE.fullmatch(word) is not None


def _signs(line: str, name: set[str]) -> bool:
    """A short line that is the sender's name, or holds all of it."""
    said = set(name_of(line)) if len(line) < 60 else set()
    return bool(said and name) and (said <= name or (said >= name and len(said - name) < 5))


def _plain(text: str) -> str:
    plain = folded(text)
    return _APOSTROPHE.sub("", plain) if "'" in plain or "’" in plain else plain


def _has_address(text: str) -> bool:
    for found in cues.ADDRESS.finditer(text) if re.search(r"\d", text) else ():
        last = folded(found[0].split()[-1])
        if last not in MONTH_OF and last not in _DAYS and last != "uhr":
            return True
    return False


@lru_cache(maxsize=1 << 16)
def _meaning(word: str) -> tuple[str, int, bool]:
    """Its stem if it is distinctive, its cues, and whether a phrase starts with it."""
    cue = cues.WORDS.get(word, 0)
    for length in range(4, min(len(word), 11) + 1):
        cue |= cues.STARTS.get(word[:length], 0)
    return _stem(word), cue, word in cues.PHRASES


def _stem(word: str) -> str:
    if word in COMMON or word in _DAYS or word in MONTH_OF or is_unspaced(word):
        return ""
    if not word.isalpha():
        return word if is_code(word) or (word[0].isalpha() and len(word) > 1) else ""
    if len(word) < 3:
        return ""
    singular = word.removesuffix("s") if len(word) > 3 else word
    return _ENDING.sub("", singular)[:_STEM_CHARS]


def _pieces(every: list[str]) -> Iterator[str]:
    """Where no spaces mark off words, each pair of characters stands for one."""
    for word in filter(is_unspaced, every):
        for run in _SCRIPTS.findall(word):
            if run.isascii():
                yield from filter(None, [_stem(run)])
            elif not _HIRAGANA.match(run):
                pairs = (run[at : at + 2] for at in range(len(run) - 1))
                yield from (pair for pair in pairs if pair not in COMMON and pair not in _DAYS)
