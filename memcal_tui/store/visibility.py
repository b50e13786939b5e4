"""The one rule of what is hidden from assistants, models and flags."""

MUTED, PURGED = 1, 2
"""Values of `messages.hidden`. The owner can still read a muted message."""

THREAD_HIDDEN = "coalesce(t.rule != 'unmute', t.platform_muted)"
"""SQL for whether thread `t` is muted or excluded."""


def visible(message: str = "m", *, to_owner: bool = False) -> str:
    """SQL for whether that row of `messages` may be read."""
    return f"{message}.hidden != {PURGED}" if to_owner else f"NOT {message}.hidden"
