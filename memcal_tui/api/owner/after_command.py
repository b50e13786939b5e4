"""What a command does after its write, when no engine will."""

from memcal_tui.flags import counts
from memcal_tui.home import Home


def look_through_backlog(home: Home) -> None:
    """Finds the messages that bear on the changed item. With none, the gate need not load."""
    if not home.is_held("engine") and counts.backlog_size(home.db)[0]:
        from memcal_tui.api.steps import after_ingest

        after_ingest(home)
