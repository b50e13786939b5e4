"""Grades replies once a review has shown that a plan had changed by the time they were given."""

import msgspec

from memcal_tui.archive import incidents
from memcal_tui.archive.turns import turn_log
from memcal_tui.archive.turns.turn_log import Grade, Turn
from memcal_tui.clock import DAY
from memcal_tui.grading import reply_claims
from memcal_tui.grading.plan_changes import PlanChanges
from memcal_tui.grading.reply_claims import Exchange
from memcal_tui.home import Home
from memcal_tui.store.database import Database

STALE_SUBJECT = "changed plan"
FALSE_UPDATE_SUBJECT = "assistant"
_REGRADED_FOR = 30 * DAY
_BATCH = 100
_WORST_FIRST: tuple[Grade, ...] = ("stale", "hedged", "fresh", "cannot tell")


class GradeTally(msgspec.Struct, frozen=True):
    turns: int
    behind: dict[str, list[int]]
    """For each grade, and for `false update`, its turns from the newest."""


def grade_turns(home: Home) -> None:
    """Looks at new replies and those that a new change bears on. Idle, it writes nothing."""
    db = home.db
    _reopen(db, home.clock.now())
    while db.value("SELECT 1 FROM turns WHERE waiting"):
        with db.writing():
            waiting = db.column("SELECT id FROM turns WHERE waiting ORDER BY id LIMIT ?", [_BATCH])
            batch = turn_log.load(db, waiting)[::-1]
            moves = PlanChanges(db, min((turn.at for turn in batch), default=0))
            for turn in batch:
                _grade(home, turn, moves)
        db.give_way()


def tally(db: Database, since: float) -> GradeTally:
    behind: dict[str, list[int]] = {name: [] for name in (*_WORST_FIRST, "false update")}
    for number, grade, false_update in db.rows(
        """SELECT id, grade, false_update FROM turns
        WHERE (grade IS NOT NULL OR false_update) AND at >= ? ORDER BY id DESC""",
        [since],
    ):
        if grade:
            behind[grade].append(number)
        if false_update:
            behind["false update"].append(number)
    return GradeTally(db.value("SELECT count(*) FROM turns WHERE at >= ?", [since]), behind)


def _reopen(db: Database, now: float) -> None:
    """Turns given after the evidence of a change that was made, or taken back, since last time."""
    through = db.value("SELECT through_change FROM grading") or 0
    if not db.value("SELECT 1 FROM changes WHERE id > ? AND kind != 'review'", [through]):
        return
    with db.writing():
        earliest = db.value(
            """SELECT min(k.evidence_at) FROM changes c LEFT JOIN changes t ON t.id = c.target_id
            CROSS JOIN claims k ON k.change_id IN (c.id, c.target_id, t.target_id)
            WHERE c.id > ? AND c.kind != 'add'""",
            [through],
        )
        if earliest is not None:
            since = max(earliest, now - _REGRADED_FOR)
            db.run("UPDATE turns SET waiting = 1 WHERE at >= ? AND replies != '[]'", [since])
        db.run("INSERT OR REPLACE INTO grading SELECT 1, max(id) FROM changes")


def _grade(home: Home, turn: Turn, moves: PlanChanges) -> None:
    db = home.db
    last_message, began, ended, reported, thread = db.rows(
        """SELECT last_message, last_change, change_at_reply, reported,
            (SELECT thread_id FROM messages WHERE id = json_extract(replies, '$[0]'))
        FROM turns WHERE id = ?""",
        [turn.id],
    )[0]
    exchange = Exchange(db, turn, home.clock)
    graded = [
        (grade, event)
        for event, of_event in moves.by_then(turn.at, last_message).items()
        if (grade := reply_claims.grade(exchange, event, of_event))
    ]
    grade, event = min(graded, key=lambda pair: _WORST_FIRST.index(pair[0]), default=(None, None))
    claim = reply_claims.claim_of_update(exchange)
    # A claim that looks back ("I already moved it") may rest on a write of an earlier turn.
    written = claim and _wrote(db, 0 if reply_claims.looks_back(claim) else began, ended)
    false_update = bool(claim and not written)

    outcomes: list[tuple[incidents.Kind, str, bool]] = []
    if grade in ("stale", "fresh"):
        outcomes.append(("stale_answer", STALE_SUBJECT, grade == "stale"))
    if claim:
        outcomes.append(("false_update", FALSE_UPDATE_SUBJECT, false_update))
    for kind, subject, failed in outcomes:
        # Once a turn, however often it is graded again.
        if (mark := f"{kind}:{failed:d} ") not in reported:
            reported += mark
            if failed:
                incidents.failure(db, turn.at, kind, subject, f"T{thread}")
            else:
                incidents.success(db, turn.at, kind, subject)
    db.run(
        """UPDATE turns SET waiting = 0, grade = ?, graded_event = ?, false_update = ?, reported = ?
        WHERE id = ?""",
        [grade, event, false_update, reported, turn.id],
    )


def _wrote(db: Database, after: int, through: int) -> bool:
    return bool(
        db.value(
            """SELECT 1 FROM changes WHERE id > ? AND id <= ? AND writer = 'assistant'
            AND kind != 'review' AND outcome IN ('applied', 'unchanged')""",
            [after, through],
        )
    )
