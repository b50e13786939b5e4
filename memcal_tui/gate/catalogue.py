"""The open events by term and by person, kept between runs and caught up by what was touched."""

import threading
from collections.abc import Iterable
from math import inf
from typing import Any

from memcal_tui.clock import DAY
from memcal_tui.gate.profiles import Clue, ItemProfile, profile
from memcal_tui.gate.text_features import terms_of
from memcal_tui.home import Home
from memcal_tui.memory import events


class Catalogue:
    """Use through `home.kept`. Its entries are replaced, never changed, so readers need no lock."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._day: object = None
        self._now = self._first_lapse = 0.0
        self._touched = 0
        self.profiles: dict[int, ItemProfile] = {}
        self.by_term: dict[str, dict[int, Clue]] = {}
        self.by_person: dict[str, dict[int, float]] = {}
        self.by_first_name: dict[str, dict[int, float]] = {}
        self.by_thread: dict[int, dict[int, bool]] = {}
        self.by_date: dict[tuple[int, int], dict[int, bool]] = {}
        self.owner_terms: frozenset[str] = frozenset()

    def catch_up(self, home: Home) -> int:
        """Returns the last write to the events that it now reflects."""
        db, now, zone = home.db, home.clock.now(), home.clock.zone
        day = now // DAY, zone
        with self._lock, db.reading():
            touched: int = db.value("SELECT coalesce(max(touched), 0) FROM items")
            runs_on = day == self._day and now >= self._now and touched >= self._touched
            if runs_on and touched == self._touched and now <= self._first_lapse:
                return touched
            if not runs_on:
                stale, fresh = list(self.profiles), events.select(db, "lapses_at >= ?", [now])
            else:
                stale = db.column("SELECT id FROM items WHERE touched > ?", [self._touched])
                stale += [n for n, each in self.profiles.items() if each.lapses_at < now]
                fresh = events.select(db, "touched > ? AND +lapses_at >= ?", [self._touched, now])
            made = {event.id: profile(db, event, now, zone) for event in fresh}
            self._replace([self.profiles[n] for n in set(stale) if n in self.profiles], made)
            aliases = (term for alias in home.config.owner.aliases for term in terms_of(alias))
            self.owner_terms = frozenset(aliases).union(
                *(each.owner_terms for each in self.profiles.values())
            )
            self._first_lapse = min(
                (each.lapses_at for each in self.profiles.values()), default=inf
            )
            self._day, self._now, self._touched = day, now, touched
            return touched

    def _replace(self, old: list[ItemProfile], new: dict[int, ItemProfile]) -> None:
        self.profiles.update(new)
        for index, entries in (
            (self.by_term, lambda each: each.terms),
            (self.by_person, lambda each: each.people),
            (self.by_first_name, _first_names),
            (self.by_thread, lambda each: dict.fromkeys(each.threads, True)),
            (self.by_date, lambda each: {(day.month, day.day): True for day in each.days}),
        ):
            _reindex(
                index,
                ((each.event, entries(each)) for each in old),
                ((each.event, entries(each)) for each in new.values()),
            )
        for gone in old:
            if gone.event not in new:
                del self.profiles[gone.event]


def _first_names(made: ItemProfile) -> dict[str, float]:
    return {key.split()[0]: weight for key, weight in made.people.items() if " " in key}


def _reindex(
    index: dict[Any, Any],
    old: Iterable[tuple[int, dict[Any, Any]]],
    new: Iterable[tuple[int, dict[Any, Any]]],
) -> None:
    copies: dict[Any, dict[int, Any]] = {}
    for adding, profiles in ((False, old), (True, new)):
        for event, entries in profiles:
            for key, value in entries.items():
                if key not in copies:
                    copies[key] = dict(index.get(key, ()))
                if adding:
                    copies[key][event] = value
                else:
                    del copies[key][event]
    index.update(copies)
    for key in [key for key, entries in copies.items() if not entries]:
        del index[key]
