"""Joins each routing by the gate to what a completed review of it found."""

from datetime import date

import msgspec

from memcal_tui.home import Home
from memcal_tui.store.database import to_json

# The owner's review is complete once the message has left the backlog.
_REVIEWED = """SELECT message_id, min(at) AS at, max(changed) AS changed FROM (
        SELECT message_id, at, changed FROM outcomes
        UNION ALL SELECT r.message_id, c.at, 0
        FROM changes c CROSS JOIN reviews r ON r.change_id = c.id
        WHERE c.writer = 'owner' AND c.at > :oldest AND r.active
        AND NOT EXISTS (SELECT 1 FROM backlog b WHERE b.message_id = r.message_id))
    GROUP BY 1"""
_WRITES = """FROM citations q CROSS JOIN changes c ON c.id = q.change_id
    WHERE q.message_id = m.id AND c.kind IN ('add', 'correct')"""
_JOINED = f"""SELECT m.thread_id, r.at, r.changed,
        EXISTS (SELECT 1 {_WRITES} AND c.outcome = 'applied'
            AND coalesce(c.state, '') NOT IN ('rejected', 'undone')),
        EXISTS (SELECT 1 {_WRITES}
            AND (c.state IN ('rejected', 'undone') OR c.outcome = 'proposed')),
        coalesce(s.link, 0), coalesce(s.plan, 0), s.linked
    FROM ({_REVIEWED}) r CROSS JOIN messages m ON m.id = r.message_id
    LEFT JOIN scores s ON s.message_id = m.id
    WHERE r.at > :oldest AND r.at <= :now
    AND m.kind = 'message' AND NOT m.hidden AND NOT m.history"""


class Joined(msgspec.Struct):
    """One thread's messages that were reviewed on one day."""

    day: date
    at: float
    link: float = 0
    plan: float = 0
    routed: bool = False
    """False while all its messages came by a strong link, which no threshold governs."""
    claimed: bool = False
    """Dream said that it changed or made an event."""
    stands: bool = False
    """A write that cites it is in force."""
    fell: bool = False
    """A write that cites it was rejected, undone or only proposed."""

    @property
    def changed(self) -> bool:
        return self.stands or (self.claimed and not self.fell)


def record_outcome(home: Home, thread: int, messages: list[int], changed: bool) -> None:
    """Call in the transaction that completes dream's review of a thread."""
    home.db.run(
        """INSERT INTO outcomes (message_id, at, changed)
        SELECT m.id, ?3, ?4 FROM json_each(?2) CROSS JOIN messages m ON m.id = value
        WHERE m.thread_id = ?1 ON CONFLICT DO UPDATE SET changed = changed OR excluded.changed""",
        [thread, to_json(messages), home.clock.now(), changed],
    )


def joined(home: Home, oldest: float, spent_through: float) -> list[Joined]:
    """The routings whose review began after `spent_through`."""
    found: dict[tuple[int, date], Joined] = {}
    for thread, at, claimed, stands, fell, link, plan, linked in home.db.rows(
        _JOINED, {"oldest": oldest, "now": home.clock.now()}
    ):
        day = home.clock.local(at).date()
        one = found.setdefault((thread, day), Joined(day, at))
        one.at = min(one.at, at)
        one.claimed |= bool(claimed)
        one.stands |= bool(stands)
        one.fell |= bool(fell)
        if not linked:
            one.link, one.plan, one.routed = max(one.link, link), max(one.plan, plan), True
    return [one for one in found.values() if one.routed and one.at > spent_through]
