"""Each way in erases the messages that have expired before it reads, so that none is shown."""

from contextlib import suppress

from memcal_tui.archive.privacy import expiries
from memcal_tui.home import Home
from memcal_tui.store.driver import sqlite3

_BRIEF_WAITS_SECONDS = 0.5


def erase_expired(home: Home) -> None:
    """One lookup in an index when nothing is due."""
    db, now = home.db, home.clock.now()
    if expiries.any_due(db, now):
        from memcal_tui.archive.privacy import disappearing

        with db.writing():
            disappearing.erase_due(db, now)


def erase_before_brief(home: Home) -> None:
    """A brief has no message's text, so it is given even when nothing can be written."""
    with suppress(sqlite3.OperationalError), home.db.waiting_at_most(_BRIEF_WAITS_SECONDS):
        erase_expired(home)


def erase_before_turn(home: Home) -> None:
    """Only a proposal could show anything of a message there. The rest need not delay a turn."""
    if expiries.any_due(home.db, home.clock.now(), cited=True):
        erase_before_brief(home)


def has_work(home: Home) -> bool:
    db, now = home.db, home.clock.now()
    return expiries.any_due(db, now) or expiries.rewrite_is_due(db, now)


def erase_from_files(home: Home) -> None:
    """For work that no turn waits on."""
    if has_work(home):
        from memcal_tui.archive.privacy import erase

        erase_expired(home)
        erase.finish(home, patient=False)
