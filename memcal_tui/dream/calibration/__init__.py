"""Joins the gate's routings to their outcomes, and moves its thresholds by them."""

from msgspec.structs import replace

from memcal_tui import gate
from memcal_tui.dream.calibration import explanation
from memcal_tui.dream.calibration.assessment import assess, override_history
from memcal_tui.dream.calibration.outcomes import forget_old, record_outcome
from memcal_tui.errors import Refusal
from memcal_tui.gate import thresholds
from memcal_tui.home import Home
from memcal_tui.memory.overrides import Chosen, overrides

__all__ = ["assess", "calibrate", "record_outcome", "report", "revert"]


def calibrate(home: Home) -> str:
    """Move at most one threshold, and say in one line what was done and why."""
    thresholds.reconcile(home)
    forget_old(home)
    found = assess(home)
    if not (move := found.move):
        return explanation.verdict(found)
    db = home.db
    with db.writing():
        if max((change.id or 0 for change, _ in override_history(db)), default=None) != found.after:
            return "The thresholds were changed meanwhile, so nothing was moved."
        moved = replace(overrides(db), **{move.name: move.new})
        grounds = explanation.grounds(move)
        reason = f"calibrate: {move.name} {move.old:.2f} to {move.new:.2f}, {grounds}"
        change_id = thresholds.set_overrides(home, "dream", moved, reason)
    gate.run(home)
    return f"Moved {explanation.step(move)} (C{change_id}): {grounds}."


def report(home: Home) -> str:
    """The thresholds, the joined routings on each rung, and what `calibrate` would do and why."""
    thresholds.reconcile(home)
    return explanation.report(assess(home))


def revert(home: Home) -> int:
    """Drop every override, as one change that can be undone. Returns its id."""
    thresholds.reconcile(home)
    with home.db.writing():
        if overrides(home.db) == Chosen():
            raise Refusal("Calibration has moved no threshold, so there is nothing to revert.")
        change_id = thresholds.set_overrides(home, "owner", Chosen(), "calibration reverted")
    gate.run(home)
    return change_id
