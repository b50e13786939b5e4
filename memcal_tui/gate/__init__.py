"""The gate: possible links and rungs. It nominates, and never decides."""

from memcal_tui.clock import DAY
from memcal_tui.gate import thresholds
from memcal_tui.gate.thresholds import Chosen, Thresholds
from memcal_tui.home import Home

_STATE = """SELECT o.possible, o.notice, s.overrides_file, s.possible, s.notice, s.tidied_at,
        EXISTS (SELECT 1 FROM items WHERE lapses_at >= s.tidied_at AND lapses_at < :now),
        s.touched != (SELECT coalesce(max(touched), 0) FROM items)
        OR EXISTS (SELECT 1 FROM messages WHERE role = 'user' AND id > s.last_turn)
        OR EXISTS (SELECT 1 FROM unscored) OR EXISTS (SELECT 1 FROM unrouted),
        EXISTS (SELECT 1 FROM gate_items WHERE searched = 0)
    FROM gate_state s, overrides o"""


def warm_up(home: Home) -> None:
    """For a process that stays: load the open events now, so that no turn has to."""
    from memcal_tui.gate.scoring import score

    score(home, [])


def run(home: Home, *, briefly: bool = False) -> None:
    """Score whatever is waiting. Call outside a transaction.

    `briefly` is for when someone waits: it does the newest turns and a first look for a changed
    event, and leaves anything long to the next full run.
    """
    now = home.clock.now()
    (state,) = home.db.rows(_STATE, {"now": now})
    *moved, written, possible, notice, tidied_at, lapsed, waiting, unsearched = state
    calibrated = Chosen(*moved)
    if not thresholds.file_agrees(home, calibrated, written):
        thresholds.reconcile(home)
        calibrated = thresholds.overrides(home.db)
    wanted = thresholds.in_force(thresholds.owners(home), calibrated)
    retuned = wanted != Thresholds(possible, notice)
    untidy = lapsed or now < tidied_at or now // DAY != tidied_at // DAY
    if waiting or retuned or (not briefly and (unsearched or untidy)):
        from memcal_tui.gate import work

        if retuned:
            work.retune(home, wanted)
        if briefly:
            work.first_look(home)
        else:
            work.finish(home, tidy=untidy)
