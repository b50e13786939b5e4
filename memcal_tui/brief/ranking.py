"""The order in which items get room in the brief."""

from collections.abc import Collection, Iterator
from datetime import date, timedelta
from itertools import takewhile

from memcal_tui.brief.agenda import Agenda, AgendaEntry
from memcal_tui.flags import counts
from memcal_tui.flags.counts import Flags
from memcal_tui.home import Home
from memcal_tui.memory.items.day_window import midnight

_SOON = timedelta(days=3)
"""Today and the next two days."""
_OVERDUE_FIRST = 3
"""A pile of old to-dos must not crowd out tomorrow."""
_LONGEST_NAMING = timedelta(days=9)
"""A month names too much to go before the leads."""


class Ranking:
    """Use inside `db.reading()`."""

    def __init__(
        self, home: Home, titled: list[int], days: list[tuple[date, date]], lapsed: counts.Lapsed
    ) -> None:
        """`titled` and `days` are what the turn names."""
        clock, agenda = home.clock.stopped(), home.kept(Agenda)
        now = clock.now()
        agenda.listings(home, ())
        self.asked: dict[int, list[tuple[float, float]]] = {}
        """The spans of named days in which each item falls."""
        by_day: list[AgendaEntry] = []
        by_month: list[AgendaEntry] = []
        for first, after in days:
            span = midnight(first, clock.zone), midnight(after, clock.zone)
            for listing in agenda.within(home, *span):
                self.asked.setdefault(listing.item.id, []).append(span)
                (by_day if after - first <= _LONGEST_NAMING else by_month).append(listing)
        also = [*titled, *self.asked, *lapsed.with_hole_or_proposal]
        self.flags: dict[int, Flags] = counts.of_current(home.db, now, also)
        raised = [item_id for item_id, flags in self.flags.items() if flags.raised]
        self._in_window, self._wanted = agenda.listings(home, {*raised, *titled, *self.asked})
        self.clashes = agenda.clashes()
        named = [self._wanted[item_id] for item_id in titled if item_id in self._wanted] + by_day
        self.named = {listing.item.id for listing in named}

        self._flagged = [self._wanted[item_id] for item_id in raised if item_id in self._wanted]
        horizon = midnight(clock.today() + _SOON, clock.zone)
        soon = [*takewhile(lambda one: one.seen.order < (False, horizon), self._in_window)]
        urgent = [one for one in soon if not one.overdue]
        urgent += [one for one in soon if one.overdue][-_OVERDUE_FIRST:]
        self._without_lead: list[AgendaEntry] = []
        for listing in self._flagged:
            flags = self.flags[listing.item.id]
            pressing = flags.possible or flags.holes or flags.proposals or flags.leads
            (urgent if pressing else self._without_lead).append(listing)
        self.first = [*named, *_soonest_first(urgent), *by_month]
        """These go before the notes. An item may come more than once."""
        self._unlisted = lapsed.count - sum(one.item.has_lapsed(now) for one in self._flagged)
        self._outside = [one for one in self._wanted.values() if not one.seen.in_window]
        self._not_events = [one for one in self._in_window + self._outside if not one.event]

    def rest(self) -> Iterator[AgendaEntry]:
        yield from _soonest_first(self._without_lead)
        yield from self._in_window

    def left_out(self, shown: Collection[int], summed_up: int) -> tuple[int, int, int, int]:
        """Flagged events, other events, loose ends, and how many of those are flagged."""
        flagged = [one for one in self._flagged if one.item.id not in shown]
        flagged_loose = sum(not one.event for one in flagged)
        loose = sum(one.item.id not in shown for one in self._not_events)
        left = len(self._in_window) + len(self._outside) - len(shown) - loose
        flagged_events = len(flagged) - flagged_loose
        return (
            flagged_events + self._unlisted - summed_up,
            left - flagged_events,
            loose,
            flagged_loose,
        )


def _soonest_first(listings: list[AgendaEntry]) -> list[AgendaEntry]:
    return sorted(listings, key=lambda listing: listing.seen.order)
