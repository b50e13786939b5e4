"""Reads a location in the cited messages."""

from memcal_tui.language import lexicon, places
from memcal_tui.language.negation import is_denied
from memcal_tui.language.words import words
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.cited import Carrier, Unread
from memcal_tui.text import folded, inert

_PLACES_NAMED = 3


def read_location(case: EventCase, place: str | None) -> Carrier | Unread:
    current = case.current("location")
    if place is None:
        return _read_removal(case, current or "")
    texts = [message.text for message in case.cited]
    settings = [message.setting for message in case.cited]
    index = places.place_carrier(place, current, texts, settings)
    if index is not None:
        spelled_out = places.distinctive_terms(place) <= places.distinctive_terms(texts[index])
        return Carrier(case.cited[index], firm=spelled_out)
    read = [
        found
        for message in reversed(case.cited)
        for found in places.offered_places(message.text, message.sender, current)
    ]
    if not read:
        return Unread("this location cannot be read in the cited messages")
    named = " or ".join(f'"{inert(found)}"' for found in read[:_PLACES_NAMED])
    return Unread(f"the cited messages give the location as {named}")


def _read_removal(case: EventCase, current: str) -> Carrier | Unread:
    """The place is said to be open again ("venue TBD"), or the present one is ruled out."""
    terms = places.distinctive_terms(current)
    for message in reversed(case.cited):
        plain = folded(message.text)
        named = terms and terms <= set(words(plain))
        spans = [(at := plain.find(term), at + len(term)) for term in terms] if named else []
        if lexicon.pattern("status.no_place").search(plain) or any(
            is_denied(plain, *span) for span in spans
        ):
            return Carrier(message)
    return Unread("the cited messages do not say that it has no location now")
