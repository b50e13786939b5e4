"""The current items by term and by person, kept between runs and caught up by what was touched."""

import threading
from collections.abc import Iterable
from math import inf
from typing import Any

from memcal_tui.clock import DAY
from memcal_tui.flags import touches
from memcal_tui.gate.profiles import Clue, ItemProfile, build_profile
from memcal_tui.gate.remarks import Remark
from memcal_tui.gate.text_features import terms_of
from memcal_tui.home import Home
from memcal_tui.memory.items import item_facts


class Catalogue:
    """Use through `home.kept`. Its entries are replaced, never changed, so readers need no lock."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._day: object = None
        self._now = self._first_lapse = 0.0
        self._touched = 0
        self.profiles: dict[int, ItemProfile] = {}
        self.by_term: dict[str, dict[int, Clue]] = {}
        self.by_person: dict[str, dict[int, int]] = {}
        self.by_first_name: dict[str, dict[int, int]] = {}
        self.by_thread: dict[int, dict[int, bool]] = {}
        self.by_date: dict[tuple[int, int], dict[int, bool]] = {}
        self.owner_terms: frozenset[str] = frozenset()
        self.remarks: dict[int, Remark] = {}
        """Recent messages as read against these items, to spare reading them again as context."""

    def catch_up(self, home: Home) -> int:
        """Returns the last write to the items that it now reflects."""
        db, now, zone = home.db, home.clock.now(), home.clock.zone
        day = now // DAY, zone
        with self._lock, db.reading():
            touched = touches.latest(db)
            runs_on = day == self._day and now >= self._now and touched >= self._touched
            if runs_on and touched == self._touched and now <= self._first_lapse:
                return touched
            if not runs_on:
                stale, fresh = list(self.profiles), item_facts.current(db, now)
            else:
                stale = touches.since(db, self._touched)
                stale += [old.item_id for old in self.profiles.values() if old.lapses_at < now]
                fresh = item_facts.current(db, now, self._touched)
            built = {item.id: build_profile(db, item, now, zone) for item in fresh}
            self._replace(
                [self.profiles[item_id] for item_id in self.profiles.keys() & stale], built
            )
            aliases = (term for alias in home.config.owner.aliases for term in terms_of(alias))
            self.owner_terms = frozenset(aliases).union(
                *(profile.owner_terms for profile in self.profiles.values())
            )
            self._first_lapse = min(
                (profile.lapses_at for profile in self.profiles.values()), default=inf
            )
            self.remarks = {}
            self._day, self._now, self._touched = day, now, touched
            return touched

    def _replace(self, old: list[ItemProfile], new: dict[int, ItemProfile]) -> None:
        self.profiles.update(new)
        for index, entries in (
            (self.by_term, lambda profile: profile.terms),
            (self.by_person, lambda profile: profile.people),
            (self.by_first_name, _first_names),
            (self.by_thread, lambda profile: dict.fromkeys(profile.threads, True)),
            (self.by_date, lambda profile: {(day.month, day.day): True for day in profile.days}),
        ):
            _reindex(
                index,
                ((profile.item_id, entries(profile)) for profile in old),
                ((profile.item_id, entries(profile)) for profile in new.values()),
            )
        for gone in old:
            if gone.item_id not in new:
                del self.profiles[gone.item_id]


def _first_names(profile: ItemProfile) -> dict[str, int]:
    return {key.split()[0]: role for key, role in profile.people.items() if " " in key}


def _reindex(
    index: dict[Any, Any],
    old: Iterable[tuple[int, dict[Any, Any]]],
    new: Iterable[tuple[int, dict[Any, Any]]],
) -> None:
    copies: dict[Any, dict[int, Any]] = {}
    for adding, profiles in ((False, old), (True, new)):
        for item_id, entries in profiles:
            for key, value in entries.items():
                if key not in copies:
                    copies[key] = dict(index.get(key, ()))
                if adding:
                    copies[key][item_id] = value
                else:
                    del copies[key][item_id]
    index.update(copies)
    for key in [key for key, entries in copies.items() if not entries]:
        del index[key]
