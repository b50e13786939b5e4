"""Whether two facts say the same, or cannot both be true.

Only form is forgiven: case, accents, punctuation, articles, plurals, usual abbreviations and the
order of a list. Any other difference keeps two notes apart, so none can merge across a number,
date, name or negation.
"""

from memcal_tui.language import facts
from memcal_tui.language.facts import FactToken, value_tokens
from memcal_tui.language.words import is_plural_of


def one_subject(key: str, other: str) -> bool:
    """Whether one subject at most adds words to the other, as "Sam Lee" does to "Sam"."""
    first, second = (set(text.partition("|")[0].split()) for text in (key, other))
    return first <= second or second <= first


def outline(value: str) -> tuple[str, ...]:
    """Values that are the same have the same outline."""
    return tuple(token.stem for token in value_tokens(value))


def same(key: str, one: str, other: str) -> bool:
    """For two values of one key."""
    if one == other or facts.is_verbatim(key):
        return one == other
    first, second = value_tokens(one), value_tokens(other)
    return 0 < len(first) == len(second) and _begins_with(first, second)


def disagree(key: str, one: str, other: str) -> bool:
    """For two values of one key. One that only adds detail to the other agrees with it."""
    if same(key, one, other):
        return False
    if facts.is_negated(one) != facts.is_negated(other) or facts.is_verbatim(key):
        return True
    short, long = sorted((value_tokens(one), value_tokens(other)), key=len)
    within = (_begins_with(long[at:], short) for at in range(len(long) - len(short) + 1))
    return not (short and any(within))


def _begins_with(whole: tuple[FactToken, ...], start: tuple[FactToken, ...]) -> bool:
    return all(_same_word(one, other) for one, other in zip(whole, start, strict=False))


def _same_word(one: FactToken, other: FactToken) -> bool:
    if one.word == other.word:
        return True
    singular, plural = sorted((one.word, other.word), key=len)
    return is_plural_of(plural, singular) and not (one.capital or other.capital)
