"""The owner's last word on a change: confirm, reject, undo. Each is a change itself."""

from memcal_tui.archive import incidents
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import WRITES, LogEntry
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.changes.undoing import withdraw
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.commit import commit, draft_of
from memcal_tui.memory.notes import note_store

_REMEMBER = "remember"


def confirm(home: Home, change_id: int) -> int:
    """Apply a proposal, or stand behind a change that was applied. Returns the new change."""
    with home.db.writing():
        target = _undecided(home, change_id, "confirmed")
        if target.kind == _REMEMBER:
            return _confirm_note(home, change_id)
        if target.outcome == "proposed":
            made = commit(home, draft_of(home.db, change_id, "owner")).change
            assert made
            return made
        item_id = _item_of(home, target)
        with changing(home, "owner", "confirm", item_id=item_id, target_id=change_id) as change:
            change.set("changes", change_id, "state", "confirmed")
            change.reviews(target.covers, item_id)
            incidents.success(change.db, change.now, "rejected_write", target.writer)
        return change.id


def reject(home: Home, change_id: int, *, mark_reviewed: bool = False) -> int:
    """Restore the old values and reopen what the change covered, unless it is marked reviewed."""
    with home.db.writing():
        target = _undecided(home, change_id, "rejected")
        item_id = _item_of(home, target)
        with changing(home, "owner", "reject", item_id=item_id, target_id=change_id) as change:
            withdraw(change, target, item_id)
            change.set("changes", change_id, "state", "rejected")
            if target.writer in ("assistant", "dream"):
                incidents.failure(
                    change.db, change.now, "rejected_write", target.writer, f"C{change_id}"
                )
            if mark_reviewed:
                change.reviews(target.covers, None if target.kind == "add" else item_id)
        return change.id


def undo(home: Home, change_id: int | None = None) -> int:
    """Reverse a change; by default, the owner's last. Undoing an undo does the change again."""
    with home.db.writing():
        change_id = change_id or home.db.value(
            """SELECT id FROM changes WHERE writer = 'owner' AND kind != 'undo'
            AND coalesce(state, '') NOT IN ('undone', 'rejected') ORDER BY id DESC LIMIT 1"""
        )
        if change_id is None:
            raise Refusal("You have made no change to undo. Name one, such as C17.")
        target = change_history.entry(home.db, change_id)
        if target.state in ("undone", "rejected"):
            raise Refusal(
                f"C{change_id} is already {target.state}. Undo that decision to restore it."
            )
        if target.outcome == "proposed" and target.state == "confirmed":
            raise Refusal(f"C{change_id} is a proposal. Undo the change that applied it.")
        item_id = _item_of(home, target)
        with changing(home, "owner", "undo", item_id=item_id, target_id=change_id) as change:
            withdraw(change, target, item_id)
            change.set("changes", change_id, "state", "undone")
        return change.id


def _confirm_note(home: Home, change_id: int) -> int:
    from memcal_tui.memory.notes import note_actions  # It loads the ORM.

    notes = note_store.of_change(home.db, change_id)
    if not notes:
        raise Refusal(f"C{change_id} added no evidence. Confirm the note with 'memcal note keep'.")
    with changing(home, "owner", "confirm", target_id=change_id) as change:
        note_actions.stand_behind(change, note_store.load(home.db, notes[0].id, for_owner=True))
        change.set("changes", change_id, "state", "confirmed")
    return change.id


def _undecided(home: Home, change_id: int, decision: str) -> LogEntry:
    target = change_history.entry(home.db, change_id)
    if target.kind not in (*WRITES, _REMEMBER):
        raise Refusal(
            f"C{change_id} is not a correction, so it cannot be {decision}. Undo it instead."
        )
    accepted = target.outcome == "proposed" and target.state == "confirmed"
    if accepted or target.state in (decision, "rejected", "undone", "outdated"):
        raise Refusal(f"C{change_id} is already {target.state}. There is nothing to decide.")
    return target


def _item_of(home: Home, target: LogEntry) -> int | None:
    return item_store.surviving(home.db, target.item_id)[0] if target.item_id else None
