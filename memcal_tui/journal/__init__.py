"""A Git repository that follows the change log: one file an item or note, one commit a change.

Importing this loads no Git library.
"""

from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.memory.changes.following import JOURNAL
from memcal_tui.store.database import Database


def behind(db: Database) -> int | None:
    """The newest change that has a snapshot, if the journal has yet to reach it."""
    return JOURNAL.behind(db)


def catch_up(home: Home, *, verify: bool = False, rebuild: bool = False) -> list[str]:
    """Commit what is new. Returns whatever the owner should know, such as a repair."""
    from memcal_tui.journal import git_follower

    with locked(home.lock_path("journal")):
        return git_follower.follow(home, verify=verify, rebuild=rebuild)
