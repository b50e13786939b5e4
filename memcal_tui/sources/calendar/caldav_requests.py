"""The requests that are CalDAV's own. Importing this loads the caldav library."""

from caldav.elements.cdav import CalendarData, CalendarMultiGet

from memcal_tui.sources.dav_requests import DavAccount, DavService, RemoteCollection

CALDAV = DavService("The calendar server", "CalDAV")


class RemoteCalendar(RemoteCollection):
    def fetch(self, names: list[str]) -> dict[str, str]:
        return self._multiget(CalendarMultiGet, CalendarData(), names)


class CalDavAccount(DavAccount[RemoteCalendar]):
    service = CALDAV

    def _discovered(self) -> list[RemoteCalendar]:
        return [RemoteCalendar(found, CALDAV) for found in self.client.principal().get_calendars()]
