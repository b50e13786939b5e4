"""Possible links to events that lapsed between a message's sending and its arrival.

A machine that slept through a plan's date must still learn that the plan was postponed.
"""

from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.profiles import profile
from memcal_tui.gate.scoring import Scored, score
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.store.database import from_json, json_list, to_json


class _Lapsed(Catalogue):
    """Fixed to the given events, each as it stood just before its lapse."""

    def __init__(self, home: Home, lapsed: list[events.Event]) -> None:
        super().__init__()
        made = (profile(home.db, event, event.lapses_at, home.clock.zone) for event in lapsed)
        self._replace([], {one.event: one for one in made})
        self.owner_terms = home.kept(Catalogue).owner_terms

    def catch_up(self, home: Home) -> int:
        return 0


def add_matches(home: Home, scored: list[Scored]) -> None:
    by_message = {one.message: one for one in scored}
    delays = home.db.value(
        f"""SELECT json_group_array(json_array(id, sent_at, arrived_at)) FROM messages m
        WHERE id IN {json_list()} AND EXISTS (
            SELECT 1 FROM items WHERE lapses_at >= m.sent_at AND lapses_at < m.arrived_at)""",
        [to_json(list(by_message))],
    )
    spans = {message_id: (sent, arrived) for message_id, sent, arrived in from_json(delays)}
    if not spans:
        return
    # An entry that was already past when it was first collected never stood in a brief.
    lapsed = events.select(
        home.db,
        """lapses_at >= ? AND lapses_at < ?
        AND (SELECT at FROM changes WHERE item_id = items.id ORDER BY id LIMIT 1) <= lapses_at""",
        [min(sent for sent, _ in spans.values()), max(arrived for _, arrived in spans.values())],
    )
    if not lapsed:
        return
    lapses = {event.id: event.lapses_at for event in lapsed}
    for late in score(home, list(spans), _Lapsed(home, lapsed))[1]:
        sent, arrived = spans[late.message]
        one = by_message[late.message]
        found = [match for match in late.matches if sent <= lapses[match.event] < arrived]
        one.matches = sorted([*one.matches, *found], key=lambda match: -match.score)
