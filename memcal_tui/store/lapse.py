"""The one comparison of `lapses_at`, the instant after which an item's links raise no flag."""

from memcal_tui.clock import DAY

LAPSE_SECONDS = 2 * DAY
"""How long after its last occurrence an event lapses."""
NEVER = 1e11
"""The `lapses_at` of an item that stays current until it is closed."""


def current(item: str = "e", at: str = ":now") -> str:
    """SQL for whether that row is current at an instant. Null for a merged or withdrawn item.

    `item` names a row of `items` or `title_words`. A leading `+` keeps the index out of the plan.
    """
    return f"{item}.lapses_at >= {at}"


def lapsed(item: str = "e", at: str = ":now") -> str:
    """The opposite of `current`, in a form that can use the index."""
    return f"{item}.lapses_at < {at}"
