"""A CalDAV account, kept in step by sync tokens or, failing those, by ETags."""

from collections.abc import Generator, Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar
from zlib import crc32

import msgspec
from msgspec.structs import replace

from memcal_tui.errors import SourceError
from memcal_tui.sources.calendar.calendar_reader import CalendarReader
from memcal_tui.sources.dav_source import DavSettings, DavSource
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Cursor, withdrawal
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.sources.calendar.caldav_requests import CalDavAccount, RemoteCalendar

_FETCHED_TOGETHER = 500


class _Settings(DavSettings, frozen=True):
    calendars: tuple[str, ...] = ()


class _Resource(msgspec.Struct, array_like=True):
    etag: str | None
    uids: list[str]
    unreadable: dict[str, str] = {}


class _Known(msgspec.Struct):
    token: str | None = None
    resources: dict[str, _Resource] = {}


class _State(msgspec.Struct):
    calendars: dict[str, _Known] = {}
    left: list[str] = []
    """UIDs that lost a resource. Only a whole pass tells a deletion from a move."""
    listed: bool = False
    """Whether a pass has ever seen all that the account holds."""


class CalDavSource(DavSource["RemoteCalendar"]):
    oauth_scopes: ClassVar[Mapping[str, str]] = {
        "google": "https://www.googleapis.com/auth/calendar.readonly"
    }
    settings_shape, noun, choice_setting = _Settings, "calendar", "calendars"

    def account_class(self) -> type["CalDavAccount"]:
        from memcal_tui.sources.calendar.caldav_requests import CalDavAccount

        return CalDavAccount

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        from memcal_tui.sources.dav_requests import Unreadable

        state, gaps = msgspec.convert(cursor, _State), []
        calendars = self._collections()
        for calendar in self._chosen(calendars):
            name = f"The calendar '{one_line(calendar.name, 60)}'"
            try:
                if withheld := (yield from self._sync(calendar, state)):
                    gaps.append(f"{name} lists {counted(withheld, 'item')} that it does not give.")
            except Unreadable as error:
                gaps.append(f"{name} cannot be read. {error}")
        for path in state.calendars.keys() - {calendar.path for calendar in calendars}:
            state.left += _uids(state.calendars.pop(path))
        held = {uid for known in state.calendars.values() for uid in _uids(known)}
        withdrawn, state.left = sorted(set(state.left) - held), []
        all_uids = None if state.listed or gaps else sorted(held)
        state.listed |= not gaps
        changed = state != msgspec.convert(cursor, _State)
        yield Batch(
            [withdrawal(uid) for uid in withdrawn],
            cursor=msgspec.to_builtins(state) if changed else None,
            gaps=gaps,
            all_uids=all_uids,
        )

    def _sync(self, calendar: "RemoteCalendar", state: _State) -> Generator[Batch, None, int]:
        """Returns how many resources were listed but not given. They are asked for again."""
        known = state.calendars.setdefault(calendar.path, _Known())
        resources = known.resources
        listed = calendar.listing(known.token)
        for name in listed.gone(resources):
            state.left += resources.pop(name).uids
        stale = listed.stale(resources)
        clock, me = self.context.clock, self.context.me | {self._settings.user.casefold()}
        options, withheld = ReadOptions(clock.zone, clock.now(), me), 0
        for at in range(0, len(stale), _FETCHED_TOGETHER):
            names, batch = stale[at : at + _FETCHED_TOGETHER], Batch()
            fetched = calendar.fetch(names)
            for name in names:
                if name not in fetched:
                    withheld += 1
                    continue
                before = resources.get(name, _Resource(None, []))
                after, problems = _read(fetched[name], options, name, before, batch)
                batch.set_aside += (f"{one_line(calendar.name)}: {why}" for why in problems)
                state.left += set(before.uids) - set(after.uids)
                after.etag, resources[name] = listed.etags[name], after
            batch.cursor = msgspec.to_builtins(state)
            if len(stale) > _FETCHED_TOGETHER:
                batch.progress = at + len(names), len(stale)
            yield batch
        if not withheld:
            known.token = listed.token
        return withheld


def _read(
    data: str, options: ReadOptions, name: str, before: _Resource, batch: Batch
) -> tuple[_Resource, list[str]]:
    """Adds a resource's entries to the batch. Returns what it now holds, and its problems."""
    try:
        reading = CalendarReader(data, options, one_line(name))
    except SourceError as error:
        uids, unreadable, problems = [], {}, [str(error)]
    else:
        batch.messages += (replace(message, current=True) for message in reading.messages())
        uids, unreadable, problems = sorted(reading.uids), reading.unreadable, reading.problems
    if problems and not uids:
        uids = before.uids
        unreadable = dict.fromkeys(uids, f"{crc32(data.encode(errors='replace')):x}")
    batch.unreadable += (uid for uid in unreadable if unreadable[uid] != before.unreadable.get(uid))
    return _Resource(None, uids, unreadable), problems


def _uids(known: _Known) -> list[str]:
    return [uid for resource in known.resources.values() for uid in resource.uids]
