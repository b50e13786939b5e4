"""Brings the published calendar up to date. Each pass compares, so none can be missed."""

from contextlib import closing
from functools import cache
from typing import NamedTuple

from memcal_tui.errors import MemcalError
from memcal_tui.flags import touches
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.plans.model import Plan
from memcal_tui.publish import sent_entries
from memcal_tui.publish.publish_config import Destination, ToCalDav, ToFile
from memcal_tui.publish.selection import Selection, entry_name

OUTLET = "publish"


class EntriesBehind(MemcalError):
    """The pass went through but for some entries, so there is no reason to back off."""


class PublishReport(NamedTuple):
    entries: int
    written: int = 0
    retracted: int = 0
    edits: int = 0
    """Entries that the owner had edited or deleted."""


class Publisher:
    def __init__(self, home: Home, destination: Destination) -> None:
        self._home, self._destination = home, destination
        self._selection = Selection()
        self._published: dict[str, Plan] | None = None
        """As of the last pass, if that went through."""
        self._last_wanted: dict[str, Plan] = {}
        self._problem: str | None = None
        self._password = cache(ToCalDav.password)

    @property
    def is_behind(self) -> bool:
        return touches.latest(self._home.db) != self._selection.touched

    def follow(self) -> None:
        """After a change. One that alters no entry costs no request."""
        if self._wanted() != self._published:
            self.publish()
        elif self._problem:
            raise EntriesBehind(self._problem)

    def publish(self, *, again: bool = False) -> PublishReport:
        self._published = None
        with locked(self._home.lock_path(OUTLET)):
            self._selection.current(self._home, recheck=True)
            if isinstance(self._destination, ToFile):
                return self._to_file(self._destination, again)
            return self._to_caldav(self._destination, again)

    def _wanted(self) -> dict[str, Plan]:
        token, plans = sent_entries.token(self._home.db), self._selection.current(self._home)
        self._last_wanted = {entry_name(token, subject): plan for subject, plan in plans.items()}
        return self._last_wanted

    def _to_file(self, destination: ToFile, again: bool) -> PublishReport:
        from memcal_tui.publish import calendar_file

        path, wanted = calendar_file.checked_path(destination.path, self._home.path), self._wanted()
        is_written = calendar_file.write(path, wanted, self._home.clock.now(), again=again)
        self._published = wanted
        return PublishReport(len(wanted), len(wanted) * is_written)

    def _to_caldav(self, destination: ToCalDav, again: bool) -> PublishReport:
        from memcal_tui.publish.caldav_calendar import PublishedCalendar
        from memcal_tui.publish.caldav_pass import CalDavPass

        password = self._password(destination)
        with closing(PublishedCalendar(destination.url, destination.user, password)) as calendar:
            calendar.open(sent_entries.calendar(self._home.db))
            done = CalDavPass(self._home, calendar, self._wanted)
            done.run(again=again)
        self._published, self._problem = self._last_wanted, done.problem
        if self._problem:
            raise EntriesBehind(self._problem)
        return PublishReport(len(self._published), done.written, done.retracted, done.edits)
