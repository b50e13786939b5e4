"""When a room's messages disappear: by the room's retention, or by a bridge's timer.

Each holds only for what is sent under it, so no moderator can erase what is already archived.
"""

from typing import Any

from msgspec import Struct

RETENTION = "m.room.retention"
"""MSC1763, in milliseconds as Synapse reads it."""
BRIDGE_TIMER = "com.beeper.disappearing_timer"
"""Set by the mautrix bridges: on each message that they carry in, and as the room's state."""
SELF_DESTRUCT = "org.matrix.self_destruct_after"
_LENGTH_KEYS = {RETENTION: "max_lifetime", BRIDGE_TIMER: "timer"}


class _TimerChange(Struct, array_like=True):
    at: float
    before: float | None
    after: float | None


class RoomTimers(Struct, omit_defaults=True):
    """All in seconds."""

    by_type: dict[str, list[_TimerChange]] = {}

    def note(self, event: dict[str, Any]) -> None:
        """A state event of either type."""
        kind, at = event["type"], _seconds(event, "origin_server_ts") or 0
        unsigned = event.get("unsigned")
        former = unsigned.get("prev_content") if isinstance(unsigned, dict) else None
        by_time = {change.at: change for change in self.by_type.get(kind, ())}
        change = by_time.setdefault(at, _TimerChange(at, None, None))
        # One event can come twice, and only in a timeline does it tell what it replaced.
        change.before = change.before or _seconds(former, _LENGTH_KEYS[kind])
        change.after = _seconds(event.get("content"), _LENGTH_KEYS[kind])
        self.by_type[kind] = [by_time[time] for time in sorted(by_time)]

    def expiry(self, sent_at: float, content: dict[str, Any], *, past: bool) -> float | None:
        """A timer that starts on reading is counted from sending, which is never later."""
        if BRIDGE_TIMER in content:
            timer = _seconds(content[BRIDGE_TIMER], "timer")
        else:
            # What the owner sends from a Matrix client has no timer of its own.
            timer = self._in_force(BRIDGE_TIMER, sent_at, past)
        lengths = timer, self._in_force(RETENTION, sent_at, past)
        ends = [sent_at + seconds for seconds in lengths if seconds]
        return min(filter(None, [*ends, _seconds(content, SELF_DESTRUCT)]), default=None)

    def _in_force(self, kind: str, sent_at: float, past: bool) -> float | None:
        """History is read backwards, so the next change is known sooner than the last."""
        changes = self.by_type.get(kind, [])
        if earlier := [change for change in changes if change.at <= sent_at]:
            return earlier[-1].after
        return changes[0].before if past and changes else None


def _seconds(content: Any, key: str) -> float | None:
    value = content.get(key) if isinstance(content, dict) else None
    return value / 1000 if isinstance(value, int | float) and 0 < value < 2**53 else None
