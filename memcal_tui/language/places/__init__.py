"""The one reader of places: what a message offers, and whether it supports a given place."""

from memcal_tui.language.addresses import find_addresses
from memcal_tui.language.places.place_offers import offered_names, offered_places
from memcal_tui.language.places.support import place_carrier
from memcal_tui.language.places.terms import distinctive_terms, street_words

__all__ = [
    "distinctive_terms",
    "find_addresses",
    "offered_names",
    "offered_places",
    "place_carrier",
    "street_words",
]
