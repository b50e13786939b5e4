"""The owner's last word on a change: confirm, reject, undo. Each is a change itself."""

from memcal_tui.archive import incidents
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import Entry
from memcal_tui.memory.changes.change_log import Change, changing
from memcal_tui.memory.items.commit import commit, draft_of
from memcal_tui.memory.notes import note_actions, note_store
from memcal_tui.store.database import json_list, to_json

_WRITES = ("add", "correct")
_REMEMBER = "remember"


def confirm(home: Home, number: int) -> int:
    """Apply a proposal, or stand behind a change that was applied. Returns the new change."""
    with home.db.writing():
        target = _undecided(home, number, "confirmed")
        if target.kind == _REMEMBER:
            return _confirm_note(home, number)
        if target.outcome == "proposed":
            made = commit(home, draft_of(home.db, number, "owner")).change
            assert made
            return made
        event = _event_of(home, target)
        with changing(home, "owner", "confirm", item_id=event, target_id=number) as change:
            change.set("changes", number, "state", "confirmed")
            change.reviews(target.covers, event)
            incidents.success(change.db, change.now, "rejected_write", target.writer)
        return change.id


def reject(home: Home, number: int, *, mark_reviewed: bool = False) -> int:
    """Restore the old values and reopen what the change covered, unless it is marked reviewed."""
    with home.db.writing():
        target = _undecided(home, number, "rejected")
        event = _event_of(home, target)
        with changing(home, "owner", "reject", item_id=event, target_id=number) as change:
            _withdraw(change, target, event)
            change.set("changes", number, "state", "rejected")
            if target.writer in ("assistant", "dream"):
                incidents.failure(
                    change.db, change.now, "rejected_write", target.writer, f"C{number}"
                )
            if mark_reviewed:
                change.reviews(target.covers, None if target.kind == "add" else event)
        return change.id


def undo(home: Home, number: int | None = None) -> int:
    """Reverse a change; by default, the owner's last. Undoing an undo does the change again."""
    with home.db.writing():
        number = number or home.db.value(
            """SELECT id FROM changes WHERE writer = 'owner' AND kind != 'undo'
            AND coalesce(state, '') NOT IN ('undone', 'rejected') ORDER BY id DESC LIMIT 1"""
        )
        if number is None:
            raise Refusal("You have made no change to undo. Name one, such as C17.")
        target = change_history.entry(home.db, number)
        if target.state in ("undone", "rejected"):
            raise Refusal(f"C{number} is already {target.state}. Undo that decision to restore it.")
        if target.outcome == "proposed" and target.state == "confirmed":
            raise Refusal(f"C{number} is a proposal. Undo the change that applied it.")
        event = _event_of(home, target)
        with changing(home, "owner", "undo", item_id=event, target_id=number) as change:
            _withdraw(change, target, event)
            change.set("changes", number, "state", "undone")
        return change.id


def _confirm_note(home: Home, number: int) -> int:
    note = home.db.value("SELECT note_id FROM note_evidence WHERE change_id = ?", [number])
    if note is None:
        raise Refusal(f"C{number} added no evidence. Confirm the note with 'memcal note keep'.")
    with changing(home, "owner", "confirm", target_id=number) as change:
        note_actions.stand_behind(change, note_store.load(home.db, note, for_owner=True))
        change.set("changes", number, "state", "confirmed")
    return change.id


def _undecided(home: Home, number: int, decision: str) -> Entry:
    target = change_history.entry(home.db, number)
    if target.kind not in (*_WRITES, _REMEMBER):
        raise Refusal(
            f"C{number} is not a correction, so it cannot be {decision}. Undo it instead."
        )
    accepted = target.outcome == "proposed" and target.state == "confirmed"
    if accepted or target.state in (decision, "rejected", "undone", "outdated"):
        raise Refusal(f"C{number} is already {target.state}. There is nothing to decide.")
    return target


def _event_of(home: Home, target: Entry) -> int | None:
    return events.surviving(home.db, target.event)[0] if target.event else None


def _withdraw(change: Change, target: Entry, event: int | None) -> None:
    db = change.db
    if target.kind not in _WRITES or target.outcome == "proposed":
        change.reverse(target.id)
        return
    # A later writer who only agreed with the value must not keep it alive.
    echoes = db.rows(
        """SELECT echo.id, echo.message_id FROM claims k
        CROSS JOIN claims echo ON echo.item_id IN (k.item_id, :event) AND echo.id > k.id
        CROSS JOIN changes c ON c.id = echo.change_id
        WHERE k.change_id = :change AND k.active AND NOT k.reaffirms AND echo.active
        AND echo.reaffirms AND c.writer != 'owner'
        AND (echo.scope, echo.field, echo.value) = (k.scope, k.field, k.value)
        AND NOT EXISTS (SELECT 1 FROM claims again WHERE again.item_id = echo.item_id
            AND again.id > k.id AND again.active AND NOT again.reaffirms
            AND (again.scope, again.field, again.value) = (k.scope, k.field, k.value))""",
        {"change": target.id, "event": event},
    )
    change.reverse(target.id)
    for claim, _ in echoes:
        change.set("claims", claim, "active", 0)
    if target.writer == "owner":
        return
    reopened = target.covers + [message for _, message in echoes]
    change.deactivate(
        "reviews",
        f"""message_id IN {json_list()} AND coalesce(item_id = ?, 1) AND (reviewer != 'owner'
        OR change_id IN (SELECT id FROM changes WHERE target_id = ? AND kind = 'confirm'))""",
        [to_json(reopened), event, target.id],
    )
