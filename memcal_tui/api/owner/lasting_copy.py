"""Backups and exports outlive any timer, so they are made from a copy without such messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from memcal_tui.archive.privacy import expiries
from memcal_tui.home import Home
from memcal_tui.store.database import Database


def drop_disappearing(copy: Database, now: float) -> None:
    from memcal_tui.archive.privacy import disappearing

    with copy.writing():
        disappearing.erase_due(copy, now, until=inf)


def scrub(copy: Database, now: float) -> None:
    """For a copy whose very file is kept."""
    from memcal_tui.archive.privacy import erase

    drop_disappearing(copy, now)
    erase.finish_in_copy(copy)


@contextmanager
def lasting(home: Home) -> Iterator[Home]:
    """The home as it will be once every timer has run out, in one consistent view."""
    with home.db.reading():
        if not expiries.any_due(home.db, inf):
            yield home
            return
    with home.db.nameless_copy(home.path) as (copy, _):
        drop_disappearing(copy, home.clock.now())
        yield home.reading_from(copy)
