"""The gate: possible links and rungs. It nominates, and never decides."""

from memcal_tui.archive import messages
from memcal_tui.clock import DAY
from memcal_tui.gate import progress, spoken_turns, thresholds
from memcal_tui.gate.thresholds import Thresholds
from memcal_tui.home import Home
from memcal_tui.memory.overrides import overrides


def warm_up(home: Home) -> None:
    """For a process that stays: load the current items now, so that no turn has to."""
    from memcal_tui.gate.scoring import score

    score(home, [])


def run(home: Home, *, briefly: bool = False) -> None:
    """Score whatever is waiting. Call outside a transaction.

    `briefly` is for when someone waits: it does the newest turns and a first look for a changed
    item, and leaves anything long to the next full run.
    """
    db, now = home.db, home.clock.now()
    state, calibrated = progress.state(db), overrides(db)
    if not thresholds.file_agrees(home, calibrated, state.overrides_file):
        thresholds.reconcile(home)
        calibrated = overrides(db)
    wanted = thresholds.in_force(thresholds.owners(home), calibrated)
    retuned = wanted != Thresholds(state.possible, state.notice)
    due = progress.due_work(db, now)
    turn_ids = messages.owner_turns(db, after_id=state.last_turn)[::-1]
    stating = spoken_turns.queue_statements(db, turn_ids)
    waiting = due.queued or due.item_touched or stating
    untidy = due.item_lapsed or now < state.tidied_at or now // DAY != state.tidied_at // DAY
    if waiting or retuned or (not briefly and (due.item_unsearched or untidy)):
        from memcal_tui.gate import work

        if retuned:
            work.retune(db, wanted)
        if briefly:
            work.first_look(home, stating, due)
        else:
            work.finish(home, due, tidy=untidy)
