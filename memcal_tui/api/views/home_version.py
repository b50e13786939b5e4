"""A cheap test of whether anything that a view shows may have changed."""

from memcal_tui.clock import MINUTE
from memcal_tui.home import Home
from memcal_tui.store.driver import sqlite3


def home_version(home: Home) -> object:
    """It differs after another connection's write, an edit of the config, or a new minute."""
    try:
        config = home.config_path.exists() and home.config_path.stat().st_mtime_ns
        return home.db.outside_commits(), config, home.clock.now() // MINUTE
    except (OSError, sqlite3.Error):
        # It counts as a change, so that the screen's own read names the cause.
        return object()
