"""Reads numbers, and judges from the next word whether one counts something."""

from memcal_tui.language.times.tokens import Tokens

_SYMBOLS = frozenset('%$€£¥°#+*=×"')
_PREFIXES = _SYMBOLS - {'"', "*"}
_FOLLOWERS = (
    *("follower", "agrees", "at", "about", "on", "to", "until", "or", "and", "instead", "left"),
    *("weekday", "weekday_short", "ahead", "next", "this", "part", "negation", "refusal"),
    *(
        "turn",
        "for",
        "in",
        "zone",
        "same",
        "the",
        "cue",
        "neutral",
        "of",
        "from",
        "personal",
        "now",
        "unavailable",
        "start_noun",
    ),
)


def cardinal(tokens: Tokens, at: int) -> tuple[int, int] | None:
    """A number in digits or words, and the index after it."""
    if (digits := tokens[at].digits) is not None:
        return digits, at + 1
    if "number" not in tokens[at].tags:
        return None
    return _with_units(tokens, at, "number") or (int(tokens[at].tags["number"]), at + 1)


def ordinal(tokens: Tokens, at: int) -> tuple[int, int] | None:
    token = tokens[at]
    if token.digits is not None:
        return (token.digits, at + 2) if tokens[at + 1].has("ordinal_suffix") else None
    if "ordinal" in token.tags:
        return int(token.tags["ordinal"]), at + 1
    return _with_units(tokens, at, "ordinal") if "number" in token.tags else None


def _with_units(tokens: Tokens, at: int, tag: str) -> tuple[int, int] | None:
    """ "Twenty-four", "treinta y uno"."""
    tens = int(tokens[at].tags["number"])
    at += 1 + tokens[at + 1].has("dash", "plus")
    if tens in (20, 30, 40, 50) and 0 < (units := int(tokens[at].tags.get(tag, 0))) < 10:
        return tens + units, at + 1
    return None


def is_marked(tokens: Tokens, at: int) -> bool:
    """Whether what a number is attached to makes it a price or a code."""
    before = tokens[at - 1]
    if before.text in _PREFIXES:
        return True
    lettered = before.text.isalpha() and before.text.isascii() and not before.tags
    return lettered and tokens.joined(at) and not follows_iso_date(tokens, at)


def follows_iso_date(tokens: Tokens, at: int) -> bool:
    return tokens[at - 1].text == "t" and tokens[at - 2].text.count("-") == 2


def stands_alone(tokens: Tokens, after: int) -> bool:
    """Whether the token after a number is one that never names what the number counts."""
    token = tokens[after]
    if token.text in _SYMBOLS or token.has("counted", "unit"):
        return False
    if not token.text[:1].isalnum():
        return not (token.has("dash") and tokens[after + 1].has("counted", "unit"))
    if tokens.joined(after) and token.text.isascii():
        return False
    return token.has(*_FOLLOWERS)


def counts_something(tokens: Tokens, after: int) -> bool:
    """Whether a number is plainly a count or a house number."""
    if stands_alone(tokens, after):
        return False
    token = tokens[after]
    if not token.text[:1].isalpha() or token.has("counted", "unit") or tokens.joined(after):
        return True
    # German capitalises every noun, and there too a noun after a number is what it counts.
    return token.capital or any(near.has("street") for near in tokens[after : after + 3])
