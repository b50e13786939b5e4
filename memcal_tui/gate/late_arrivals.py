"""Possible links to items that lapsed between a message's sending and its arrival.

A machine that slept through a plan's date must still learn that the plan was postponed.
"""

from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.profiles import build_profile
from memcal_tui.gate.scoring import Scored, score
from memcal_tui.home import Home
from memcal_tui.memory.items import item_facts
from memcal_tui.memory.items.item_facts import ItemFacts


class _LapsedCatalogue(Catalogue):
    """Fixed to the given items, each as it stood just before its lapse."""

    def __init__(self, home: Home, lapsed: list[ItemFacts]) -> None:
        super().__init__()
        db, zone = home.db, home.clock.zone
        self._replace(
            [], {item.id: build_profile(db, item, item.lapses_at, zone) for item in lapsed}
        )
        self.owner_terms = home.kept(Catalogue).owner_terms

    def catch_up(self, home: Home) -> int:
        return 0


def add_matches(home: Home, batch: list[Scored]) -> None:
    delays = {scored.message_id: scored.delay for scored in batch if scored.delay}
    if not delays:
        return
    sent, arrived = zip(*delays.values(), strict=True)
    if not (lapsed := item_facts.lapsed_between(home.db, min(sent), max(arrived))):
        return
    lapses = {item.id: item.lapses_at for item in lapsed}
    by_message = {scored.message_id: scored for scored in batch}
    for late in score(home, list(delays), _LapsedCatalogue(home, lapsed))[1]:
        sent_at, arrived_at = delays[late.message_id]
        scored = by_message[late.message_id]
        found = [match for match in late.matches if sent_at <= lapses[match.item_id] < arrived_at]
        scored.matches = sorted([*scored.matches, *found], key=lambda match: -match.score)
