"""When a room's messages disappear: by the room's retention, or by a bridge's timer."""

from typing import Any

from msgspec import Struct

RETENTION = "m.room.retention"
"""MSC1763. The room's latest policy holds for all its messages, old ones too."""
BRIDGE_TIMER = "com.beeper.disappearing_timer"
"""Set by the mautrix bridges: on each message that they carry in, and as the room's state."""
_SELF_DESTRUCT = "org.matrix.self_destruct_after"


class _TimerChange(Struct, array_like=True):
    at: float
    before: float | None
    after: float | None


class RoomTimers(Struct, omit_defaults=True):
    """All in seconds."""

    lifetime: float | None = None
    changes: list[_TimerChange] = []

    def note(self, event: dict[str, Any], *, current: bool) -> None:
        """A state event of either type."""
        if event["type"] == RETENTION:
            if current:
                self.lifetime = _seconds(event.get("content"), "max_lifetime")
            return
        at = _seconds(event, "origin_server_ts") or 0
        unsigned = event.get("unsigned")
        former = unsigned.get("prev_content") if isinstance(unsigned, dict) else None
        by_time = {change.at: change for change in self.changes}
        change = by_time.setdefault(at, _TimerChange(at, None, None))
        # One event can come twice, and only in a timeline does it tell what it replaced.
        change.before = change.before or _seconds(former, "timer")
        change.after = _seconds(event.get("content"), "timer")
        self.changes = [by_time[time] for time in sorted(by_time)]

    def expiry(self, sent_at: float, content: dict[str, Any], *, past: bool) -> float | None:
        """A timer that starts on reading is counted from sending, which is never later."""
        # What the owner sends from a Matrix client has no timer of its own.
        own = BRIDGE_TIMER in content
        timer = _seconds(content[BRIDGE_TIMER], "timer") if own else self._timer_at(sent_at, past)
        ends = [sent_at + seconds for seconds in (timer, self.lifetime) if seconds]
        return min(filter(None, [*ends, _seconds(content, _SELF_DESTRUCT)]), default=None)

    def _timer_at(self, sent_at: float, past: bool) -> float | None:
        """History is read backwards, so the next change is known sooner than the last."""
        if earlier := [change for change in self.changes if change.at <= sent_at]:
            return earlier[-1].after
        return self.changes[0].before if past and self.changes else None


def _seconds(content: Any, key: str) -> float | None:
    value = content.get(key) if isinstance(content, dict) else None
    return value / 1000 if isinstance(value, int | float) and 0 < value < 2**53 else None
