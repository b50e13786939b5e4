"""The header's state: the engine, the last brief that an assistant got, and dream."""

from memcal_tui.api.views import time_labels
from memcal_tui.api.views.header_state import HeaderState
from memcal_tui.clock import Clock
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.show.source_sheets import progress_bar
from memcal_tui.screens.styled_text import Words, bad, dim, good, info, joined, warn

_ENGINE: dict[bool | None, Words] = {
    True: good("● collecting"),
    False: good("◐ collecting elsewhere"),
    None: warn("○ not collecting"),
}


def header_line(app: Shell) -> Words:
    if (state := app.header) is None:
        return ""
    clock, at = app.home.clock, state.prefetched_at
    briefed = (dim("assistant briefed "), time_labels.short(clock, at)) if at else None
    dream = _dream(clock, state)
    if app.dreaming:
        step, share = app.dreaming
        dream = info(f"↻ {step} "), "" if share is None else progress_bar(share, 8)
    return joined([_ENGINE[app.engine.serving if app.engine else None], briefed, dream])


def _dream(clock: Clock, state: HeaderState) -> Words:
    if state.is_dreaming:
        return info("↻ dreaming")
    due = state.next_dream_at
    coming = time_labels.hours(clock, due) if due > clock.now() else "now"
    if state.last_dream_at is None:
        return dim("first dream "), coming
    at = time_labels.short(clock, state.last_dream_at)
    last = bad(f"✗ dream {at} failed") if state.dream_failed else (dim("dream "), at)
    return last, dim(", next "), coming
