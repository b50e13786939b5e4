"""The owner's decisions, for the app and the commands. Most return the change that they made.

Each imports its writer when called: the write path loads the ORM, which no first paint waits for.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from memcal_tui.api.views import change_view
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.notes.note_model import Remembered

if TYPE_CHECKING:
    from memcal_tui.memory.notes.note_actions import Restricted

Result = TypeVar("Result")


def do(home: Home, job: Callable[[], Result]) -> Result:
    """Runs a decision, then the steps that follow every write."""
    from memcal_tui.api.steps import after_write

    result = job()
    after_write(home)
    return result


def undo(home: Home, change_id: int | None) -> str:
    """With None, the owner's last. Returns what was reversed."""
    return _undone(home, do(home, lambda: undo_change(home, change_id)))


def _undone(home: Home, undo_id: int) -> str:
    made = change_history.entry(home.db, undo_id)
    assert made.target
    return (
        f"C{made.target}: {change_view.summary(home, change_history.entry(home.db, made.target))}"
    )


def together(home: Home, *jobs: Callable[[], int | None]) -> list[int]:
    """One decision that takes several changes: all are made, or none. Returns them."""
    with home.db.writing():
        return [change_id for job in jobs if (change_id := job())]


def undo_together(home: Home, change_ids: list[int]) -> str:
    """Returns what the first of them had done."""
    steps = [partial(undo_change, home, change_id) for change_id in reversed(change_ids)]
    return _undone(home, do(home, lambda: together(home, *steps))[-1])


def reverse(job: Callable[[], object], done: str) -> str:
    job()
    return f"this: {done}"


def check_now(home: Home, source: str | None = None) -> None:
    """With no name, every source."""
    from memcal_tui.archive import passes

    passes.make_due(home, source)


def undo_change(home: Home, change_id: int | None) -> int:
    from memcal_tui.memory.items import decisions

    return decisions.undo(home, change_id)


def confirm(home: Home, change_id: int) -> int:
    from memcal_tui.memory.items import decisions

    return decisions.confirm(home, change_id)


def reject(home: Home, change_id: int) -> int:
    from memcal_tui.memory.items import decisions

    return decisions.reject(home, change_id)


def review(home: Home, message_ids: list[int], event_id: int | None) -> int | None:
    from memcal_tui.memory.items import reviewing

    return reviewing.review(home, "owner", message_ids, event_id)


def keep_in_backlog(home: Home, message_ids: list[int]) -> None:
    """Part of a decision: a review for one plan has not settled what else these hold."""
    from memcal_tui.flags import reviews

    reviews.keep_in_backlog(home.db, home.clock.now(), message_ids)


def skip(home: Home, message_ids: list[int]) -> int | None:
    from memcal_tui.memory.items import reviewing

    return reviewing.skip(home, message_ids)


def review_holes(home: Home, event_id: int, causes: Collection[str] | None = None) -> int | None:
    from memcal_tui.memory.items import reviewing

    return reviewing.review_holes(home, event_id, causes)


def link(home: Home, event_id: int, thread_id: int) -> int:
    from memcal_tui.memory.items import linking

    return linking.link(home, event_id, thread_id)


def unlink(home: Home, event_id: int, thread_id: int) -> int:

    from memcal_tui.memory.items import linking

    return linking.unlink(home, event_id, thread_id)


def merge(home: Home, kept: int, other: int) -> int:
    from memcal_tui.memory.events import merging

    return merging.merge(home, "owner", kept, other)


def keep_note(home: Home, note_id: int) -> int:
    from memcal_tui.memory.notes import note_actions

    return note_actions.keep(home, note_id)


def forget_note(home: Home, note_id: int) -> int:
    from memcal_tui.memory.notes import note_actions

    return note_actions.forget(home, note_id)


def restore_note(home: Home, note_id: int) -> int:
    from memcal_tui.memory.notes import note_actions

    return note_actions.restore(home, note_id)


def share_note(home: Home, note_id: int) -> int:
    from memcal_tui.memory.notes import note_actions

    return note_actions.unrestrict(home, note_id)


def restrict_note(home: Home, note_id: int) -> "Restricted":
    from memcal_tui.memory.notes import note_actions

    return note_actions.restrict(home, note_id)


def remember(
    home: Home,
    subject: str,
    attribute: str,
    value: str,
    *,
    restricted: bool,
    replaces: int | None = None,
) -> Remembered:
    from memcal_tui.memory.notes import remembering

    return remembering.remember(
        home, "owner", subject, attribute, value, [], restricted=restricted, replaces=replaces
    )


def revert_calibration(home: Home) -> int:
    from memcal_tui.dream import calibration

    return calibration.revert(home)
