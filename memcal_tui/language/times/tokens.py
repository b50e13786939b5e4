"""Cuts text into tokens, each tagged with what it can mean in a phrase of time."""

from msgspec import Struct

from memcal_tui.language.times.vocabulary import ENGLISH, PIECE, Tags, language_of, vocabulary
from memcal_tui.text import folded

READ_CHARS = 20_000
"""Of one text. What lies beyond is not read."""
_PLAIN_MARKS = str.maketrans("’‘ʼ–—−‑〜、。", "'''----~,.")
_NO_TAGS: Tags = {}
_LOOKAHEAD = 12


class Token(Struct, frozen=True, gc=False):
    text: str
    begin: int
    end: int
    tags: Tags
    capital: bool = False

    def has(self, *tags: str) -> bool:
        return not self.tags.keys().isdisjoint(tags)

    @property
    def is_number(self) -> bool:
        return self.text[:1].isdigit() or "number" in self.tags or "ordinal" in self.tags

    @property
    def digits(self) -> int | None:
        return int(self.text) if len(self.text) <= 4 and self.text.isdecimal() else None


EDGE = Token("", -1, -1, _NO_TAGS)
"""Stands before the first token and after the last."""


class Tokens(list[Token]):
    """Padded with `EDGE`, so that a rule may look a few tokens past either end."""

    length: int
    language: str
    typed: bool
    """The text is known to be a time, so no number or abbreviation needs context."""

    def joined(self, at: int) -> bool:
        """Whether the token follows the one before with no space."""
        return self[at].begin == self[at - 1].end >= 0

    def skip(self, at: int, *tags: str) -> int:
        """Past up to three tokens with any of those tags."""
        for _ in range(3):
            at += self[at].has(*tags)
        return at

    def before(self, at: int, *tags: str) -> int:
        """The nearest earlier token, passing over up to three with any of those tags."""
        at -= 1
        for _ in range(3):
            at -= self[at].has(*tags)
        return at


def tokenise(text: str, language: str | None = None, typed: bool = False) -> Tokens:
    """Offsets are those of the folded text."""
    text = text[:READ_CHARS]
    plain = folded(text)[:READ_CHARS]
    if not plain.isascii():
        plain = plain.translate(_PLAIN_MARKS)
    # Capitals tell a name from a word, unless all is in capitals or folding moved the offsets.
    cased = len(plain) == len(text) and not text.isupper()
    matches = list(PIECE.finditer(plain))
    pieces = [match[0] for match in matches]
    tokens = Tokens()
    if language is None and (language := language_of(pieces)) != ENGLISH and cased:
        # The "La" of a restaurant's name says nothing of the sentence.
        language = language_of(
            [
                m[0]
                for m in matches
                if len(m[0]) > 3 or not (m.start() and text[m.start()].isupper())
            ]
        )
    tokens.language, tokens.typed = language or ENGLISH, typed
    words = vocabulary(tokens.language)
    known, prefixes = words.tags, words.prefixes
    at, count = 0, len(pieces)
    while at < count:
        key = phrase = pieces[at]
        last = reach = at
        while phrase in prefixes and (reach := reach + 1) < count:
            phrase = f"{phrase} {pieces[reach]}"
            if phrase in known:
                key, last = phrase, reach
        begin = matches[at].start()
        capital = cased and text[begin].isupper()
        tokens.append(Token(key, begin, matches[last].end(), known.get(key, _NO_TAGS), capital))
        at = last + 1
    tokens.length = len(tokens)
    tokens += [EDGE] * _LOOKAHEAD
    return tokens
