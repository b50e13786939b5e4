"""The places in a message, worded so that the form can offer them."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from memcal_tui.language import lexicon
from memcal_tui.language.addresses import find_addresses
from memcal_tui.language.places.passage import Passage
from memcal_tui.language.places.support import place_carrier
from memcal_tui.language.places.terms import listed
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.language.words import stop_words
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded, own_words

_READ_CHARS = 4000
_MOST_OFFERS = 12
_NAME = r"(?:(?:St|Mt|Dr)\. )?[A-ZÀ-Þ][\w'’&-]*"
_OPENS_SENTENCE = fixed_pattern(r"(?:^|[.!?:\n])\W*$")
_CHOSEN = fixed_pattern(r" (?:instead|then)\b")


def offered_places(text: str, sender: str, current: str | None) -> list[str]:
    """Those that something marks as places, except any that the message leaves."""
    text = own_words(text)[:_READ_CHARS]
    found = [match[1] for pattern in _place_patterns() for match in pattern.finditer(text)]
    places = [text[begin:end] for begin, end in find_addresses(text)]
    places += [place for place in found if not _names_a_day(place)]
    if sender.split():
        home = f"{sender.split()[0]}'s place"
        if place_carrier(home, current, [text], [sender]) is not None:
            places.append(home)
    return _other_than([current or ""], places, text)


def offered_names(text: str, known: Iterable[str]) -> list[str]:
    """Capitalised words that may name a place, though nothing says so: "Cafe Lune instead?"."""
    text, names = own_words(text)[:_READ_CHARS], []
    for run in _capitals().finditer(text):
        words = run[0].split()
        opens = _OPENS_SENTENCE.search(text[max(run.start() - 8, 0) : run.start()])
        if opens and len(words) == 1 and not _CHOSEN.match(text, run.end()):
            continue
        for is_name, part in groupby(words, _may_be_a_name):
            if is_name and (name := " ".join(part))[0].isupper():
                names.append(name)
    names = [name for name in names if not stop_words().issuperset(folded(name).split())]
    return _other_than(list(known), names, text)


def _may_be_a_name(word: str) -> bool:
    return re.split("['’]", folded(word))[0] not in listed("not_names") and not _names_a_day(word)


def _other_than(known: list[str], places: list[str], text: str) -> list[str]:
    kept: list[str] = []
    passage = Passage(text)
    for place in places:
        is_known = any(folded(place) in folded(other) for other in (*known, *kept))
        if not is_known and not _is_left(place, passage) and len(kept) < _MOST_OFFERS:
            kept.append(place)
    return kept


def _is_left(place: str, passage: Passage) -> bool:
    plain = folded(place).replace("’", "'")
    begin = passage.plain.rfind(plain)
    run = passage.run_at(begin, begin + len(plain)) if begin >= 0 else None
    return run is not None and passage.is_left(*run)


def _names_a_day(place: str) -> bool:
    return any(map(speaks_of_time, place.lstrip("0123456789").split()[:1]))


def _any_of(*lists: str) -> str:
    listed = (entry for name in lists for entry in lexicon.entries(f"place.{name}", "en"))
    return "|".join(sorted(listed, key=lambda entry: (-len(entry), entry)))


def _venue() -> str:
    return rf"(?:(?: (?!(?:at|in|on|the|and|or|is)\b)[a-z]+)?? (?:{_any_of('rooms', 'venues')})\b)?"


@cache
def _capitals() -> re.Pattern[str]:
    return fixed_pattern(rf"(?<![\w'’]){_NAME}(?: (?:(?:&|of|de|du|la) )?{_NAME})*{_venue()}")


@cache
def _place_patterns() -> list[re.Pattern[str]]:
    patterns = (
        rf"(?:\b(?:at|in|to)|@|[Ww]here:|[Ll]ocation:) (?:the )?"
        rf"({_NAME}(?: (?:{_NAME}|\d+\b))*{_venue()})",
        rf"(?<![:\d])\b(\d{{3,5}}(?: {_NAME})+)",
        rf"(?i)\b((?:{_any_of('rooms')}) (?:\d\w*|[b-hj-z]\d*|(?-i:A)\d*)\b)",
        rf"(?i)\b(\w+['’]s (?:{_any_of('homes')}|office))",
    )
    return [fixed_pattern(pattern) for pattern in patterns]
