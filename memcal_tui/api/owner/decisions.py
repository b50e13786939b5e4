"""Runs in the writer's thread: a decision with the steps that follow it, and its reversal."""

from collections.abc import Callable, Collection

from memcal_tui.api.steps import after_write
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.screens.show.change_lines import summary


def do(home: Home, job: Callable[[], object]) -> object:
    result = job()
    after_write(home)
    return result


def undo(home: Home, change: int | None) -> str:
    """With None, the owner's last. Returns what was reversed."""
    made = change_history.entry(home.db, undo_change(home, change))
    after_write(home)
    assert made.target
    return f"C{made.target}: ", summary(home, change_history.entry(home.db, made.target))


def reverse(job: Callable[[], object], done: str) -> str:
    job()
    return f"this: {done}"


def check_now(home: Home, source: str | None = None) -> None:
    """With no name, every source."""
    from memcal_tui.archive import passes

    passes.make_due(home, source)


# The write path loads the ORM, so each of these imports it here, off the UI loop.


def undo_change(home: Home, change: int | None) -> int:
    from memcal_tui.memory.items import decisions

    return decisions.undo(home, change)


def confirm(home: Home, change: int) -> int:
    from memcal_tui.memory.items import decisions

    return decisions.confirm(home, change)


def reject(home: Home, change: int) -> int:
    from memcal_tui.memory.items import decisions

    return decisions.reject(home, change)


def review(home: Home, messages: list[int], event: int | None) -> int | None:
    from memcal_tui.memory.items import reviewing

    return reviewing.review(home, "owner", messages, event)


def review_holes(home: Home, event_id: int, causes: Collection[str]) -> int | None:
    from memcal_tui.memory.items import reviewing

    return reviewing.review_holes(home, event_id, causes)


def link(home: Home, event: int, thread: int) -> int:
    from memcal_tui.memory.events import merging

    return merging.link(home, event, thread)


def unlink(home: Home, event: int, thread: int) -> int:
    from memcal_tui.memory.events import merging

    return merging.unlink(home, event, thread)


def merge(home: Home, kept: int, other: int) -> int:
    from memcal_tui.memory.events import merging

    return merging.merge(home, "owner", kept, other)
