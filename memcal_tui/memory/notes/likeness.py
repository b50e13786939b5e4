"""Whether two facts say the same, or cannot both be true.

Only form is forgiven: case, accents, punctuation, articles, plurals, usual abbreviations and the
order of a list. Any other difference keeps two notes apart, so none can merge across a number,
date, name or negation.
"""

import re
import unicodedata
from functools import lru_cache

from memcal_tui.memory.notes.terms import attribute_key, stem, subject_key
from memcal_tui.text import folded

NEGATIONS = frozenset(
    """not no never none without non former formerly ex stopped nicht kein keine nie ohne pas
    jamais sans sin nunca nao niet geen не нет""".split()
)
_UNSPACED_NEGATION = re.compile("[不没沒無无非]|ない|ません|않|없")
_CONTRACTED_NOT = re.compile(r"\b(?:can['’]?t|cannot|won['’]t|\w+n['’]t|no longer)\b", re.I)
_TOKEN = re.compile(
    r"(?:(?<!\w)-)?\d+(?:[.,:/]\d+)*|[^\W\d_]+|(?<=\w)-(?!\w)|[^\w\s.,:;!?'’‘\"“”()\[\]/–—-]"
)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_LIST = re.compile(r",|&|\band\b")
_FILLER = frozenset("a an the is are do does really very at".split())
_SHORT = dict(
    pair.split(":")
    for pair in """street:st road:rd avenue:ave boulevard:blvd lane:ln drive:dr doctor:dr court:ct
    square:sq apartment:apt monday:mon tuesday:tue wednesday:wed thursday:thu friday:fri
    saturday:sat sunday:sun january:jan february:feb march:mar april:apr june:jun july:jul
    august:aug september:sep october:oct november:nov december:dec""".split()
)
_MANY_VALUED = frozenset(
    """like dislike love hate enjoy avoid prefer preference allergy intolerance medication condition
    hobby interest skill language speak child children kid son daughter sibling brother sister
    friend colleague pet own play member note fact info detail restriction requirement grandchild
    grandchildren cousin niece nephew aunt uncle parent neighbor neighbour""".split()
)
_VERBATIM = frozenset({"password", "passphrase", "passcode", "code", "key", "url", "link"})

Token = tuple[str, str, bool]
"""A word's stem, the word, and whether it has a capital, as a name would."""


def fact_key(subject: str, attribute: str, value: str) -> str:
    """Of an attribute with many values, each value has a key of its own, shared by its denial."""
    about = attribute_key(attribute)
    key = f"{subject_key(subject)}|{about}"
    if about.rpartition(" ")[2] not in _MANY_VALUED:
        return key
    return f"{key}|{' '.join(token[0] for token in _tokens(value) if token[0] not in NEGATIONS)}"


def one_subject(key: str, other: str) -> bool:
    """Whether one subject at most adds words to the other, as "Sam Lee" does to "Sam"."""
    first, second = (set(each.partition("|")[0].split()) for each in (key, other))
    return first <= second or second <= first


def outline(value: str) -> tuple[str, ...]:
    """Values that are the same have the same outline."""
    return tuple(token[0] for token in _tokens(value))


def same(key: str, one: str, other: str) -> bool:
    """For two values of one key."""
    if one == other or _is_verbatim(key):
        return one == other
    first, second = _tokens(one), _tokens(other)
    return 0 < len(first) == len(second) and _begins_with(first, second)


def disagree(key: str, one: str, other: str) -> bool:
    """For two values of one key. One that only adds detail to the other agrees with it."""
    if same(key, one, other):
        return False
    if negated(one) != negated(other) or _is_verbatim(key):
        return True
    short, long = sorted((_tokens(one), _tokens(other)), key=len)
    within = (_begins_with(long[at:], short) for at in range(len(long) - len(short) + 1))
    return not (short and any(within))


def negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(outline(text)) or bool(_UNSPACED_NEGATION.search(text))


def spelled_out(text: str) -> str:
    """With every contracted denial as "not"."""
    return _CONTRACTED_NOT.sub("not", text)


def _is_verbatim(key: str) -> bool:
    return key.split("|")[1].rpartition(" ")[2] in _VERBATIM


def _begins_with(whole: tuple[Token, ...], start: tuple[Token, ...]) -> bool:
    return all(
        a[1] == b[1] or (a[0] == b[0] and not (a[2] or b[2]))
        for a, b in zip(whole, start, strict=False)
    )


@lru_cache(maxsize=4096)
def _tokens(value: str) -> tuple[Token, ...]:
    text = _ORDINAL.sub("", spelled_out(unicodedata.normalize("NFC", value)))
    items = _LIST.split(text)
    # Sorting would part a number or a denial from what it goes with.
    if len(items) == 1 or re.search(r"\d", text) or NEGATIONS.intersection(folded(text).split()):
        return _item_tokens(text)
    return tuple(token for item in sorted(map(_item_tokens, items)) for token in item)


def _item_tokens(text: str) -> tuple[Token, ...]:
    found = _TOKEN.findall(text)
    tokens = []
    for place, written in enumerate(found, 1):
        word = folded(written)
        # The A of "Gate A" and "A positive" is no article.
        if word in _FILLER and place < len(found) and not written.isupper():
            continue
        short = _SHORT.get(word) or _SHORT.get(stem(word), "") * word.endswith("days")
        root = short or (word if word in NEGATIONS else stem(word))
        tokens.append((root, short or word, not written.islower()))
    return tuple(tokens)
