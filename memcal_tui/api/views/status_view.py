"""The home at a glance, and how the assistant's answers were graded."""

from msgspec import Struct

from memcal_tui.api.owner import dreaming
from memcal_tui.api.views import alerts_view
from memcal_tui.api.views.time_labels import stamp
from memcal_tui.archive.turns import turn_log
from memcal_tui.archive.turns.turn_log import Turn
from memcal_tui.clock import DAY
from memcal_tui.flags import counts
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.text import counted


class GradedTurns(Struct, frozen=True):
    count: int
    latest: list[Turn]


def facts(home: Home) -> dict[str, str]:
    """By label: what is open, and when the assistant and dream last ran."""
    db, clock, now = home.db, home.clock, home.clock.now()
    raised = sum(flags.raised for flags in counts.by_item(db, now).values())
    messages, threads = counts.backlog_size(db)
    waiting = counted(len(change_history.awaiting_owner(db, now)), "change")
    last, coming, model = dreaming.last_dream(home), dreaming.next_dream(home), dreaming.model(home)
    dreamt = f"last {stamp(clock, last.began_at)} ({last.state})" if last else "none yet"
    prefetched = turn_log.last_prefetch(db)
    return {
        "Events": f"{raised:,} flagged, {waiting} for you to confirm",
        "Unreviewed": f"{counted(messages, 'message')} in {counted(threads, 'thread')}",
        "Assistant": f"last brief {stamp(clock, prefetched)}" if prefetched else "no turn yet",
        "Dream": f"{dreamt}; next {stamp(clock, coming) if coming > now else 'is due'}",
        "Model": model.described if model else "none: nothing is sent anywhere",
        **alerts_view.outlet_facts(home),
        "Home": str(home.path),
    }


def graded_turns(home: Home, days: int, most_listed: int) -> tuple[int, dict[str, GradedTurns]]:
    """Grades what is waiting. Returns the number of turns in those days, and each grade's."""
    from memcal_tui.grading import grades

    grades.grade_turns(home)
    tally = grades.tally(home.db, home.clock.now() - days * DAY)
    return tally.turns, {
        grade: GradedTurns(len(turn_ids), turn_log.load(home.db, turn_ids[:most_listed]))
        for grade, turn_ids in tally.behind.items()
    }
