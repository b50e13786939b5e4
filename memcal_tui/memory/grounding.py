"""Finds the cited message that carries a value. Its time becomes the value's evidence time."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.memory.evidence import Cited
from memcal_tui.plans import timewords
from memcal_tui.plans.model import is_all_day, to_local
from memcal_tui.text import folded, is_unspaced, words

_FILLER = frozenset(
    "the a an at of in on to and near s st street rd road ave avenue av blvd boulevard ln lane dr "
    "drive ct court pl place sq square way hwy apt apartment unit suite ste flat floor fl room rm "
    "no house home new old n e w de la le el del der die das am im str".split()
)
_STATUS_WORDS = {
    "cancelled": r"cancel|\boff\b|scrap|postpon|not happening|no \w+ th|abgesagt|annul|fallt aus",
    "declined": r"can.?t|cannot|won.?t|not (going|coming|attend)|skip|\bout\b|declin|\bpass\b",
    "tentative": r"maybe|might|tentativ|pencil|not sure|probably|tbd|tbc",
    "confirmed": r"confirm|back on|still on|\bis on\b|definite|booked|bestatig",
}


class Carrier(msgspec.Struct, frozen=True):
    cited: Cited
    firm: bool
    """It spells the value out, so it can also renew a value that the event already has."""


def carrier(
    field: str, value: Any, current: Any, cited: Sequence[Cited], zone: ZoneInfo
) -> Carrier | None:
    """None if no message plausibly carries it. `cited` is oldest first."""
    if not cited:
        return None
    if field in ("start", "end") and value:
        return _of_time(value, current, cited, zone)
    if field == "location" and value:
        return _of_place(value, current, cited)
    if field == "recurrence" and value:
        found = _newest(cited, lambda each: timewords.speaks_of_time(each.text))
        return Carrier(found, firm=False) if found else None
    if field == "status":
        if found := _newest(cited, lambda each: re.search(_STATUS_WORDS[value], folded(each.text))):
            return Carrier(found, firm=False)
    elif field in ("title", "people") and value:
        named = set(words(value if field == "title" else " ".join(value))) - _FILLER
        named -= set(words(str(current or "")))
        if found := _newest(cited, lambda each: named.intersection(words(each.text))):
            return Carrier(found, firm=False)
    says_something = _newest(
        cited, lambda each: len(words(each.text)) > 2 or is_unspaced(each.text)
    )
    return Carrier(says_something or cited[-1], firm=False)


def _newest(cited: Sequence[Cited], test: Callable[[Cited], object]) -> Cited | None:
    return next(filter(test, reversed(cited)), None)


def _of_time(
    moment: str, current: str | None, cited: Sequence[Cited], zone: ZoneInfo
) -> Carrier | None:
    new = to_local(moment, zone)
    old = to_local(current, zone) if current else None

    def parts(each: Cited) -> set[str]:
        said = datetime.fromtimestamp(each.at, zone)
        day = {"day"} if timewords.names_day(each.text, new, said) else set()
        return day | ({"clock"} if timewords.names_clock(each.text, new) else set())

    whole = {"day"} if is_all_day(moment) else {"day", "clock"}
    same = {"day": old and old.date() == new.date(), "clock": old and old.time() == new.time()}
    changed = {part for part in whole if not same[part]} or whole
    named = {each: parts(each) & whole for each in cited}
    found = (
        _newest(cited, lambda each: changed <= named[each])
        or _newest(cited, lambda each: changed & named[each])
        or _newest(cited, lambda each: timewords.speaks_of_time(each.text))
    )
    return Carrier(found, firm=named[found] == whole) if found else None


def _of_place(place: str, current: str | None, cited: Sequence[Cited]) -> Carrier | None:
    """Every new number must be there, and at least half of the new words."""
    terms = _terms(place) - _FILLER or _terms(place)
    fresh = terms - _terms(current or "") or terms
    said = {each: _present(fresh, each.text) for each in cited}
    found = set().union(*said.values(), *(_present(fresh, each.setting) for each in cited))
    numbers = {term for term in fresh if term.isdigit()}
    names = fresh - numbers
    if not fresh or not numbers <= found or 2 * len(names & found) < len(names):
        return None
    if numbers and not _keeps_number_with_name(place, cited):
        return None
    best = max(reversed(cited), key=lambda each: len(said[each]))
    if not said[best]:
        best = max(reversed(cited), key=lambda each: len(_present(fresh, each.setting)))
    return Carrier(best, firm=_present(terms, best.text) == terms)


def _keeps_number_with_name(place: str, cited: Sequence[Cited]) -> bool:
    """False for "8 Birch Road" from "8 pm at 9 Birch Road"."""
    said = folded(" ".join(each.text for each in cited))
    for number, name in re.findall(r"\b(\d+) ([^\W\d_]{3,})", folded(place)):
        before_name = re.findall(rf"\b(\d+) {re.escape(name)}\b", said)
        if before_name and number not in before_name:
            return False
    return True


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\d+|[^\W\d_]+", folded(text)))


def _present(terms: set[str], text: str) -> set[str]:
    there, plain = _terms(text), folded(text)
    # Inside a word too, for endings and for scripts without spaces.
    partial = (
        term for term in terms if (len(term) > 3 or is_unspaced(term)) and not term.isdigit()
    )
    return (terms & there).union(term for term in partial if term in plain)
