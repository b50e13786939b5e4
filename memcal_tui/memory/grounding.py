"""Finds the cited message that carries a value. Its time becomes the value's evidence time."""

import re
from collections.abc import Callable, Collection, Sequence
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
_PLEASANTRIES = frozenset(
    "ok okay k kk yes yeah yep sure fine cool great good sounds thanks thank you thx ty got it "
    "noted lol haha perfect nice danke merci gracias vale ja oui si".split()
)
_SOMEONES_HOME = frozenset(
    "home house place flat apartment my our at s and mom mum dad parents grandma grandpa".split()
)
_TERM = re.compile(r"\d+|[^\W\d_]+")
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
    field: str,
    value: Any,
    current: Any,
    cited: Sequence[Cited],
    zone: ZoneInfo,
    spent: Collection[int] = (),
) -> Carrier | None:
    """None if no message plausibly carries it.

    `cited` is oldest first, and `spent` are the messages behind the event's present values.
    """
    if not cited:
        return None
    if field in ("start", "end") and value:
        return _of_time(value, current, cited, zone)
    if field == "location" and value:
        # An invitation rarely says that it is to someone's home.
        unsaid = current is None and _terms(value) <= _SOMEONES_HOME
        return _of_place(value, current, cited) or (Carrier(cited[0], False) if unsaid else None)
    if field == "recurrence" and value:
        found = _newest(cited, lambda each: timewords.speaks_of_time(each.text))
    else:
        # What is left of "Is poker cancelled? I forget." must not carry the answer.
        whole = [each for each in cited if not each.barred or current is None]
        found = _of_words(field, value, current, cited) or _first_to_say_something(whole, spent)
        found = found or (whole[0] if whole and value else None)
    return Carrier(found, firm=False) if found else None


def changed_parts(moment: str, current: str | None, zone: ZoneInfo) -> set[str]:
    """Of `day` and `clock`. All that the moment has, if it is new or the same."""
    whole = _parts(moment)
    if current is None:
        return whole
    new, old = to_local(moment, zone), to_local(current, zone)
    same = {"day": old.date() == new.date(), "clock": old.time() == new.time()}
    return {part for part in whole if not same[part]} or whole


def named_parts(moment: str, text: str, at: float, zone: ZoneInfo) -> set[str]:
    local = to_local(moment, zone)
    named = {
        "day": timewords.names_day(text, local, datetime.fromtimestamp(at, zone)),
        "clock": timewords.names_clock(text, local),
    }
    return {part for part in _parts(moment) if named[part]}


def _parts(moment: str) -> set[str]:
    return {"day"} if is_all_day(moment) else {"day", "clock"}


def _newest(cited: Sequence[Cited], test: Callable[[Cited], object]) -> Cited | None:
    return next(filter(test, reversed(cited)), None)


def _of_words(field: str, value: Any, current: Any, cited: Sequence[Cited]) -> Cited | None:
    if field == "status":
        return _newest(cited, lambda each: re.search(_STATUS_WORDS[value], folded(each.text)))
    if field not in ("title", "people") or not value:
        return None
    named = set(words(value if field == "title" else " ".join(value))) - _FILLER
    named -= set(words(str(current or "")))
    return _newest(cited, lambda each: named.intersection(words(each.text)))


def _first_to_say_something(cited: Sequence[Cited], spent: Collection[int]) -> Cited | None:
    """The oldest, so that a later "sounds good" lends nothing; but not the plan being changed."""
    saying = [each for each in cited if not each.text or set(words(each.text)) - _PLEASANTRIES]
    return next(
        (each for each in saying if each.message not in spent), saying[0] if saying else None
    )


def _of_time(
    moment: str, current: str | None, cited: Sequence[Cited], zone: ZoneInfo
) -> Carrier | None:
    local, changed = to_local(moment, zone), changed_parts(moment, current, zone)
    named = {each: named_parts(moment, each.text, each.at, zone) for each in cited}

    def vaguely(each: Cited) -> bool:
        """As "an hour later" does, or a time in another zone."""
        denies = current and not named[each] and timewords.rules_out(each.text, local)
        only_asks = each.barred and timewords.speaks_of_time(each.barred)
        return timewords.speaks_of_time(each.text) and not (denies or only_asks)

    found = (
        _newest(cited, lambda each: changed <= named[each])
        or _newest(cited, lambda each: changed & named[each])
        or _newest(cited, vaguely)
    )
    return Carrier(found, firm=named[found] == _parts(moment)) if found else None


def _of_place(place: str, current: str | None, cited: Sequence[Cited]) -> Carrier | None:
    """Every new number must be there, and most new words; or half, with a number or the first."""
    terms = distinctive_terms(place)
    fresh = terms - _terms(current or "") or terms
    said = {each: _present(fresh, each.text) for each in cited}
    found = set().union(*said.values(), *(_present(fresh, each.setting) for each in cited))
    numbers = {term for term in fresh if term.isdigit()}
    names = [
        term for term in dict.fromkeys(_TERM.findall(folded(place))) if term in fresh - numbers
    ]
    surplus = 2 * len(found - numbers) - len(names)
    if not fresh or not numbers <= found or surplus < 0:
        return None
    if not (_keeps_number_with_name(place, cited) if numbers else surplus or names[0] in found):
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


def distinctive_terms(place: str) -> set[str]:
    return _terms(place) - _FILLER or _terms(place)


def _terms(text: str) -> set[str]:
    return set(_TERM.findall(folded(text)))


def _present(terms: set[str], text: str) -> set[str]:
    there, plain = _terms(text), folded(text)
    return (terms & there).union(
        term
        for term in terms
        if not term.isdigit() and (len(term) > 3 or is_unspaced(term))
        if term in plain or (len(term) > 5 and _same_word(term, there))
    )


def _same_word(term: str, there: set[str]) -> bool:
    """A long word may be cut short, or inflected: "Hauptstr." and "в Москве"."""
    return any(
        term.startswith(other[:-1]) or other.startswith(term[:-1])
        for other in there
        if len(other) > 5
    )
