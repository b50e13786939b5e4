"""Joins the gate's routings to their outcomes, and moves its thresholds by them."""

from memcal_tui.home import Home


def record_outcome(home: Home, thread: int, messages: list[int], changed: bool) -> None:
    """Call in the transaction that completes dream's review of a thread."""


def calibrate(home: Home) -> str:
    """Move at most one threshold, and say what was done and why."""
    return "Not enough data."
