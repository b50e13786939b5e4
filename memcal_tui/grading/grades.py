"""Grades replies once a review has shown that a plan had changed by the time they were given."""

import msgspec

from memcal_tui.archive import incidents, messages
from memcal_tui.archive.turns import turn_log
from memcal_tui.archive.turns.turn_log import Grade, Turn, TurnGrade, UngradedTurn
from memcal_tui.clock import DAY
from memcal_tui.grading import reply_claims
from memcal_tui.grading.plan_changes import PlanChanges
from memcal_tui.grading.reply_claims import Exchange
from memcal_tui.home import Home
from memcal_tui.memory.changes import corrections, recent_changes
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
    while turn_log.ungraded(db, 1):
        with db.writing():
            waiting = turn_log.ungraded(db, _BATCH)
            batch = turn_log.load(db, list(waiting))[::-1]
            changes = PlanChanges(db, min((turn.at for turn in batch), default=0))
            for turn in batch:
                _grade(home, turn, waiting[turn.id], changes)
        db.give_way()


def tally(db: Database, since: float) -> GradeTally:
    behind: dict[str, list[int]] = {name: [] for name in (*_WORST_FIRST, "false update")}
    for graded in turn_log.grades_since(db, since):
        if graded.grade:
            behind[graded.grade].append(graded.turn_id)
        if graded.false_update:
            behind["false update"].append(graded.turn_id)
    return GradeTally(turn_log.count_since(db, since), behind)


def _reopen(db: Database, now: float) -> None:
    """Turns given after the evidence of a change that was made, or taken back, since last time."""
    through = db.value("SELECT through_change FROM grading") or 0
    if not corrections.any_after(db, through):
        return
    with db.writing():
        if (earliest := corrections.earliest_evidence(db, through)) is not None:
            turn_log.grade_again(db, max(earliest, now - _REGRADED_FOR))
        db.run("INSERT OR REPLACE INTO grading VALUES (1, ?)", [recent_changes.last_change_id(db)])


def _grade(home: Home, turn: Turn, ungraded: UngradedTurn, changes: PlanChanges) -> None:
    db, reported = home.db, ungraded.reported
    exchange = Exchange(db, turn, home.clock)
    graded = [
        (grade, event_id)
        for event_id, of_event in changes.by_then(turn.at, ungraded.last_message).items()
        if (grade := reply_claims.grade(exchange, event_id, of_event))
    ]
    grade, event_id = min(
        graded, key=lambda pair: _WORST_FIRST.index(pair[0]), default=(None, None)
    )
    claim = reply_claims.claim_of_update(exchange)
    # A claim that looks back ("I already moved it") may rest on a write of an earlier turn.
    began = 0 if claim and reply_claims.looks_back(claim) else ungraded.last_change
    written = claim and corrections.assistant_wrote(db, began, ungraded.change_at_reply)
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
                reply = messages.get(db, turn.replies[0], hidden_too=True, chars=0)
                incidents.failure(db, turn.at, kind, subject, f"T{reply and reply.thread_id}")
            else:
                incidents.success(db, turn.at, kind, subject)
    turn_log.record_grade(db, TurnGrade(turn.id, grade, event_id, false_update), reported)
