"""The calendars of a Microsoft account, kept in step by Graph's delta links."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, ClassVar
from zlib import crc32

import msgspec
from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.oauth.access_tokens import AccessTokens
from memcal_tui.sources.oauth.oauth_client import OAuthSettings
from memcal_tui.sources.outlook.calendar_changes import CalendarChanges, CalendarPlace
from memcal_tui.sources.outlook.graph_api import GraphApi, GraphCalendar, GraphDenied
from memcal_tui.sources.outlook.graph_events import EmailAddress
from memcal_tui.sources.records import Batch, Cursor, withdrawal
from memcal_tui.text import counted, inert


class _Settings(OAuthSettings, frozen=True):
    url: str = "https://graph.microsoft.com/v1.0"
    calendars: tuple[str, ...] = ()


class _Position(Struct):
    calendars: dict[str, CalendarPlace] = {}
    me: int = 0
    """A digest of who the owner is, on which an entry's people depend."""
    listed: bool = False
    """Whether a pass has ever seen all that the window holds."""


class OutlookSource(Source):
    oauth_scopes: ClassVar[Mapping[str, str]] = {
        "microsoft": "https://graph.microsoft.com/Calendars.Read"
    }

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._settings = read_settings(settings, _Settings, context.name)
        self._tokens = AccessTokens(self._settings, self.oauth_scopes, context)

    def check(self) -> str:
        with self._api() as api:
            owner, chosen = self._chosen(api.calendars())
        whose = inert(owner.address or "the account")
        return f"Would read {counted(len(chosen), 'calendar')} of {whose}: {_names(chosen)}."

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        at, gaps = msgspec.convert(cursor, _Position), []
        if at.me != (me := crc32(ascii(sorted(self.context.me)).encode())):
            at.me = me
            for place in at.calendars.values():
                place.link = ""
        with self._api() as api:
            owner, chosen = self._chosen(api.calendars())
            for calendar in chosen:
                place = at.calendars.setdefault(calendar.id, CalendarPlace())
                try:
                    for batch in CalendarChanges(
                        api, calendar, place, owner, self.context
                    ).batches():
                        batch.cursor = msgspec.to_builtins(at)
                        yield batch
                except GraphDenied as denied:
                    # A link that is refused for any reason must not be followed for ever.
                    place.link = ""
                    gaps.append(f"The calendar '{_names([calendar])}' cannot be read. {denied}")
                if place.refused:
                    count = counted(len(place.refused), "item")
                    gaps.append(
                        f"The calendar '{_names([calendar])}' lists {count} that it does not give."
                    )
        last = self._departures(at, chosen, gaps)
        last.cursor = None if at == msgspec.convert(cursor, _Position) else msgspec.to_builtins(at)
        yield last

    def _departures(self, at: _Position, chosen: list[GraphCalendar], gaps: list[str]) -> Batch:
        left = [event for place in at.calendars.values() for event in place.left]
        for key in at.calendars.keys() - {calendar.id for calendar in chosen}:
            left += at.calendars.pop(key).held.values()
        for place in at.calendars.values():
            place.left = []
        held = {event.uid for place in at.calendars.values() for event in place.held.values()}
        gone = {event.uid for event in left}
        if not (at.listed or gaps):
            # With no cursor to compare, only a current event's entry is sure to be in the window.
            gone.update(self.context.relied_on())
            at.listed = True
        return Batch(
            [withdrawal(uid) for uid in sorted(gone - held)],
            gaps=gaps,
            unreadable=sorted({event.uid for event in left if event.is_occurrence} & held),
        )

    def _api(self) -> closing[GraphApi]:
        return closing(GraphApi(self._settings.url, self._tokens, self.context))

    def _chosen(self, calendars: list[GraphCalendar]) -> tuple[EmailAddress, list[GraphCalendar]]:
        """Unless some are named: the owner's own, and not holidays, birthdays or colleagues'."""
        default = next((calendar for calendar in calendars if calendar.is_default_calendar), None)
        if default is None:
            raise SourceError("Microsoft Graph lists no default calendar. It will be tried again.")
        owner = default.owner or EmailAddress()
        wanted = {name.casefold() for name in self._settings.calendars}
        if not wanted:
            own = [one for one in calendars if one.can_edit and _owner(one) == _owner(default)]
            return owner, own if default in own else [default, *own]
        if missing := wanted - {(calendar.name or "").casefold() for calendar in calendars}:
            raise SourceError(
                f"Outlook has no calendar named '{inert(min(missing))}', but {_names(calendars)}. "
                f"Fix calendars under [sources.{self.context.name}] in config.toml."
            )
        return owner, [one for one in calendars if (one.name or "").casefold() in wanted]


def _owner(calendar: GraphCalendar) -> str:
    return ((calendar.owner and calendar.owner.address) or "").casefold()


def _names(calendars: list[GraphCalendar]) -> str:
    return inert(", ".join(calendar.name or "unnamed" for calendar in calendars), 300)
