"""Joins each routing by the gate to what a completed review of it found."""

from datetime import date, datetime

import msgspec
from sqlalchemy import Subquery, exists, func, literal, union_all
from sqlmodel import Session, col, delete, select

from memcal_tui.archive import messages
from memcal_tui.flags import reviews
from memcal_tui.gate.thresholds import REMEMBERED_SECONDS
from memcal_tui.home import Home
from memcal_tui.store import orm
from memcal_tui.store.tables.flag_tables import BacklogRow, ReviewRow
from memcal_tui.store.tables.gate_tables import OutcomeRow, ScoreRow
from memcal_tui.store.tables.item_tables import ChangeRow, CitationRow


class Joined(msgspec.Struct):
    """One thread's messages that were reviewed on one day."""

    day: date
    at: float
    link: float = 0
    plan: float = 0
    routed: bool = False
    """False while all its messages came by a strong link, which no threshold governs."""
    claimed: bool = False
    """Dream said that it changed or made an item."""
    stands: bool = False
    """A write that cites it is in force."""
    fell: bool = False
    """A write that cites it was rejected, undone or only proposed."""

    @property
    def changed(self) -> bool:
        return self.stands or (self.claimed and not self.fell)


def record_outcome(home: Home, thread_id: int, message_ids: list[int], changed: bool) -> None:
    """Call in the transaction that completes dream's review of a thread."""
    reviewed = messages.by_ids(home.db, message_ids, hidden_too=True, chars=0)
    now = home.clock.now()
    # Plain SQL: a session for every thread would slow a long review.
    home.db.run_many(
        """INSERT INTO outcomes (message_id, at, changed) VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET changed = changed OR excluded.changed""",
        [(message.id, now, changed) for message in reviewed if message.thread_id == thread_id],
    )


def forget_old(home: Home) -> None:
    oldest = home.clock.now() - REMEMBERED_SECONDS
    with home.db.writing(), orm.session(home.db) as session:
        session.exec(delete(OutcomeRow).where(col(OutcomeRow.at) <= oldest))


def joined(home: Home, spent_through: float) -> list[Joined]:
    """The remembered routings whose review began after `spent_through`."""
    now = home.clock.now()
    reviewed = _reviewed(now - REMEMBERED_SECONDS)
    began_at = func.min(reviewed.c.at)
    query = (
        select(reviewed.c.message_id, began_at, func.max(reviewed.c.changed))
        .add_columns(col(ScoreRow.link), col(ScoreRow.plan), col(ScoreRow.linked))
        .outerjoin(ScoreRow, col(ScoreRow.message_id) == reviewed.c.message_id)
        .group_by(reviewed.c.message_id)
        .having(began_at <= now)
    )
    with orm.session(home.db) as session:
        rows = session.connection().execute(query).all()
        standing, fallen = _cited_by_writes(session, reviewed)
    thread_of = messages.threads_of_news(home.db, (row[0] for row in rows))
    found: dict[tuple[int, date], Joined] = {}
    zone = home.clock.zone
    for message_id, at, claimed, link, plan, linked in (row for row in rows if row[0] in thread_of):
        day = datetime.fromtimestamp(at, zone).date()
        routing = found.setdefault((thread_of[message_id], day), Joined(day, at))
        routing.at = min(routing.at, at)
        routing.claimed |= bool(claimed)
        routing.stands |= message_id in standing
        routing.fell |= message_id in fallen
        if not linked:
            routing.link = max(routing.link, link or 0)
            routing.plan = max(routing.plan, plan or 0)
            routing.routed = True
    return [routing for routing in found.values() if routing.routed and routing.at > spent_through]


def _reviewed(oldest: float) -> Subquery:
    """Dream's reviews and the owner's, which is complete once the message has left the backlog."""
    by_dream = select(OutcomeRow.message_id, OutcomeRow.at, OutcomeRow.changed)
    by_owner = (
        select(ReviewRow.message_id, ChangeRow.at, literal(False))
        .join(ChangeRow)
        .where(ChangeRow.writer == "owner", ChangeRow.at > oldest, ReviewRow.active)
        .where(ReviewRow.reviewer != reviews.SKIPPED)
        .where(~exists().where(col(BacklogRow.message_id) == ReviewRow.message_id))
    )
    return union_all(by_dream.where(OutcomeRow.at > oldest), by_owner).subquery()


def _cited_by_writes(session: Session, reviewed: Subquery) -> tuple[set[int], set[int]]:
    """The messages behind a write that is in force, and those behind one that is not."""
    standing, fallen = set(), set()
    for message_id, outcome, state in session.exec(
        select(CitationRow.message_id, ChangeRow.outcome, ChangeRow.state)
        .join(ChangeRow)
        .where(col(ChangeRow.kind).in_(("add", "correct")))
        .where(col(CitationRow.message_id).in_(select(reviewed.c.message_id)))
    ):
        if state in ("rejected", "undone") or outcome == "proposed":
            fallen.add(message_id)
        elif outcome == "applied":
            standing.add(message_id)
    return standing, fallen
