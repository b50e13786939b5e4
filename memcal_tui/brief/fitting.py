"""Fits items into the brief's room. An item and its warnings fit together or not at all."""

from collections.abc import Iterable, Sequence

from memcal_tui.archive.coverage import Coverage
from memcal_tui.brief import item_lines
from memcal_tui.brief.agenda import Agenda, AgendaEntry
from memcal_tui.brief.item_lines import NO_LEAD, BlindSpot
from memcal_tui.brief.ranking import Ranking
from memcal_tui.brief.unwatched_items import Footing
from memcal_tui.flags import counts
from memcal_tui.home import Home
from memcal_tui.text import counted

LAPSED_SHOWN = 3
_POSSIBLE_LINES = 8
_REPEATED_AT_MOST = 2
"""A blind spot that more items share is said once, after their ids."""
_UNFLAGGED = counts.Flags()


def size(lines: Sequence[str]) -> int:
    return sum(map(len, lines)) + len(lines)


class Fitting:
    def __init__(self, home: Home, ranking: Ranking, sources: list[Coverage], room: int) -> None:
        self._home, self._ranking, self.room = home, ranking, room
        self._db = home.db
        self._sources = {source.name: source for source in sources}
        self._blocks: dict[AgendaEntry, str] = {}
        self._related: list[str] = []
        self._blind: dict[BlindSpot, list[AgendaEntry]] = {}
        self._spots: dict[Footing, list[BlindSpot]] = {}
        """Most items rest on the same few sources."""
        self._says_no_lead = False
        self.shown: dict[int, bool] = {}
        """Each item, and whether it is flagged."""
        self.summed_up = 0

    def fit(self, listings: Iterable[AgendaEntry]) -> bool:
        """Adds them in order, and says whether there was room for all."""
        return all(listing.item.id in self.shown or self._add(listing) for listing in listings)

    def sum_up(self, lapsed: counts.Lapsed) -> None:
        """Past events take one line, however many are still flagged."""
        now = self._home.clock.now()
        others = [item_id for item_id in lapsed.latest if item_id not in self.shown][:LAPSED_SHOWN]
        if not others:
            return
        listings = self._home.kept(Agenda).listings(self._home, others)[1]
        count = lapsed.count - sum(
            self.shown[listing.item.id] and listing.item.has_lapsed(now) for listing in self._blocks
        )
        line = item_lines.lapsed_line([listings[item_id] for item_id in others], count)
        if size([line]) <= self.room:
            self.room -= size([line])
            self._related.append(line)
            self.summed_up = count

    def lines(self) -> list[str]:
        """The entries in order of time, then what they refer to."""
        blocks, shared = dict(self._blocks), []
        for spot, listings in self._blind.items():
            if len(listings) > _REPEATED_AT_MOST or not spot.under_one:
                ordered = sorted(listings, key=lambda listing: listing.place)
                shared.append(", ".join(one.public_id for one in ordered) + spot.after_ids)
                continue
            for listing in listings:
                blocks[listing] += spot.under_one
        entries = [blocks[one] for one in sorted(blocks, key=lambda listing: listing.place)]
        return [*entries, *self._related, *shared, *[NO_LEAD] * self._says_no_lead]

    def _add(self, listing: AgendaEntry) -> bool:
        ranking, item_id = self._ranking, listing.item.id
        flags, clashes = ranking.flags.get(item_id, _UNFLAGGED), ranking.clashes.get(item_id, {})
        named = item_id in ranking.named
        block, no_lead, possible = item_lines.entry(
            self._home, listing, flags, clashes, named=named
        )
        if listing.event and item_id in ranking.asked:
            within = listing.event.lines_within
            dates = (line for span in ranking.asked[item_id] for line in within(*span))
            block = "\n".join([block, *dict.fromkeys(dates)])
        if possible and len(self._related) >= _POSSIBLE_LINES:
            possible = ""
            block += f"\n  Possibly related: {counted(counts.total(flags.possible), 'message')}."
        needed = len(block) + 1 + len(possible) + bool(possible)
        if no_lead and not self._says_no_lead:
            needed += size([NO_LEAD])
        rests_on = listing.footing(self._db)
        if (spots := self._spots.get(rests_on)) is None:
            spots = item_lines.blind_spots(self._home, rests_on, self._sources)
            self._spots[rests_on] = spots
        for spot in spots:
            repeats = len(self._blind.get(spot, ())) < _REPEATED_AT_MOST
            needed += len(listing.public_id) + 2 + repeats * len(spot.under_one)
            if not spot.under_one and spot not in self._blind:
                needed += len(spot.after_ids)
        if needed > self.room:
            return False
        self.room -= needed
        self._blocks[listing] = block
        self._related += [possible] * bool(possible)
        self._says_no_lead |= no_lead
        self.shown[item_id] = flags.raised
        for spot in spots:
            self._blind.setdefault(spot, []).append(listing)
        return True
