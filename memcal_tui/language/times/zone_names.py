"""Finds the time zones that a text names."""

import re
from functools import cache

from memcal_tui.language.times.numbers import follows_iso_date
from memcal_tui.language.times.tokens import Tokens, tokenise
from memcal_tui.language.times.vocabulary import PIECE, valued
from memcal_tui.text import folded

_OFFSET = re.compile(r"(\d\d?)(?::?(\d\d))?")
_LONGEST_NAME = 4


def named_zones(text: str) -> list[str]:
    """IANA names for the cities, countries and zone labels in it, in order."""
    tokens, found = tokenise(text), []
    at = 0
    while at < tokens.length:
        token, place = tokens[at], _place(tokens, at)
        named = token.capital or text.islower() or text.isupper()
        if len(token.text) == 2:
            named = text[token.begin : token.end].isupper()
        if place and named:
            found.append(place[0])
            at = place[1]
            continue
        # "ET" and "central" are zones only beside a time.
        timed = tokens[at - 1].has("meridiem", "named_hour") or tokens[at - 1].text[-1:].isdigit()
        plain = token.text.endswith(" time") or (len(token.text) in (3, 4) and token.capital)
        if token.has("zone") and (timed or plain):
            found.append(label_zone(token.text))
        at += 1
    return list(dict.fromkeys(found))


def zone_at(tokens: Tokens, at: int) -> tuple[str, int] | None:
    """A zone named right after a time, as `TimeOfDay.zone` has it, and the index after it."""
    bracket = tokens[at].text == "("
    at += bracket
    token, found = tokens[at], None
    if token.text in ("utc", "gmt") and tokens[at + 1].text in ("+", "-") and tokens.joined(at + 1):
        found = _offset(tokens, at + 1)
    if follows_iso_date(tokens, at - 1) and tokens.joined(at):
        if token.text == "z":
            return "utc", at + 1
        found = _offset(tokens, at)
    # In French, "et" and "est" are everyday words.
    if not found and token.has("zone") and (token.capital or tokens.language != "fr"):
        # "At 3 Central Ave".
        if tokens[at + 1].has("street") or (
            len(token.text) > 4 and tokens[at + 1].capital and not tokens[at + 1].tags
        ):
            return None
        found = token.text, at + 1
    elif not found and token.has("time_of"):
        found = _place(tokens, at + 1)
    elif not found and any(near.has("zone_word") for near in tokens[at + 1 : at + _LONGEST_NAME]):
        place = _place(tokens, at)
        found = (place[0], place[1] + 1) if place and tokens[place[1]].has("zone_word") else None
    return found and (found[0], found[1] + (bracket and tokens[found[1]].text == ")"))


def _offset(tokens: Tokens, at: int) -> tuple[str, int] | None:
    sign, size = tokens[at].text, _OFFSET.fullmatch(tokens[at + 1].text)
    if sign not in ("+", "-") or not size or int(size[1]) > 14:
        return None
    return f"{sign}{int(size[1]):02}{int(size[2] or 0) % 60:02}", at + 2


def label_zone(label: str) -> str:
    """The IANA name for a label such as "est"."""
    return _iana_names()[_labels()[label]]


def _place(tokens: Tokens, at: int) -> tuple[str, int] | None:
    places = _places()
    for after in range(at + _LONGEST_NAME, at, -1):
        if tokens[after - 1].text and (
            zone := places.get(" ".join(t.text for t in tokens[at:after]))
        ):
            return zone, after
    return None


def _rows(name: str) -> list[list[str]]:
    from pkgutil import get_data

    lines = (get_data("tzdata", f"zoneinfo/{name}") or b"").decode().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@cache
def _iana_names() -> dict[str, str]:
    return {row[2].lower(): row[2] for row in _rows("zone.tab")} | {"utc": "UTC"}


def _key(name: str) -> str:
    return " ".join(PIECE.findall(folded(name.replace("_", " "))))


@cache
def _labels() -> dict[str, str]:
    return {_key(label): zone for label, zone in valued("zone")}


@cache
def _places() -> dict[str, str]:
    """The tz database's cities and its countries with one zone, then the `cities` lists."""
    by_country: dict[str, list[str]] = {}
    places = {}
    for country, _, zone, *_ in _rows("zone.tab"):
        by_country.setdefault(country, []).append(zone)
        places[_key(zone)] = zone
        if not zone.startswith("Antarctica") and zone.count("/") == 1:
            places[_key(zone.rpartition("/")[2])] = zone
    for country, name in _rows("iso3166.tab"):
        if len(zones := by_country.get(country, [])) == 1:
            places[_key(name)] = zones[0]
    places.update((_key(name), _iana_names().get(zone, "")) for name, zone in valued("cities"))
    return places
