"""Finds the IANA zone of a booked place. Markup gives at most an offset."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from memcal_tui.sources.bookings.legs import Whereabouts
from memcal_tui.sources.calendar.zones import FAMILIAR
from memcal_tui.text import folded

_WORD = re.compile(r"[^\W\d]+")
_CITY_WORDS = 3


def zone_at(place: Whereabouts, time: datetime, owner: ZoneInfo) -> ZoneInfo:
    """The best hinted zone whose clock agrees with the time's offset, if it has one."""
    offset, countries = time.utcoffset(), _zones_by_country()
    known = _zones_by_city().values()
    airport = _airport_zones().get(place.airport) if place.airport else None
    certain = list(filter(None, (place.zone if place.zone in known else None, airport)))
    national = countries.get(place.country, [])
    cities = [name for name in _cities(place.words) if not national or name in national]
    usual = [owner.key, *FAMILIAR]
    in_country = [name for name in usual if name in national] + national
    if offset is None:
        # A town's name alone is too weak to say what a time means: there are many Londons.
        hinted = certain + cities * bool(national) + in_country
        return ZoneInfo(hinted[0]) if hinted else owner
    hinted = certain + cities + in_country
    # Many write every time in UTC, wherever it is.
    in_utc = offset == timedelta(0)
    hours = round(offset / timedelta(hours=1))
    fixed = [f"Etc/GMT{-hours:+}"] if abs(hours) <= 12 else []
    for name in hinted if in_utc else [*hinted, *usual, *fixed, *known]:
        if time.astimezone(ZoneInfo(name)).utcoffset() == offset or name in certain:
            return ZoneInfo(name)
    return ZoneInfo(in_country[0] if in_utc and in_country else "UTC")


def _cities(words: str) -> Iterator[str]:
    """The zones that are named after a town in these words. An address ends with its town."""
    tokens, zones = _WORD.findall(folded(words)), _zones_by_city()
    for end in range(len(tokens), 0, -1):
        for start in range(max(end - _CITY_WORDS, 0), end):
            if zone := zones.get("_".join(tokens[start:end])):
                yield zone


@cache
def _airport_zones() -> dict[str, str]:
    import airportsdata

    return {code: airport["tz"] for code, airport in airportsdata.load("IATA").items()}


@cache
def _zones_by_country() -> dict[str, list[str]]:
    zones: dict[str, list[str]] = {}
    for line in files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            country, _, name, *_ = line.split("\t")
            zones.setdefault(country, []).append(name)
    return zones


@cache
def _zones_by_city() -> dict[str, str]:
    names = (name for zones in _zones_by_country().values() for name in zones)
    return {name.rpartition("/")[2].lower(): name for name in names}
