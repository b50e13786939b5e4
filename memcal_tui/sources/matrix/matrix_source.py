"""A Matrix account: every unencrypted room that it has joined."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from memcal_tui.clock import DAY
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.matrix.long_poll import LongPoll
from memcal_tui.sources.matrix.matrix_api import REFUSED, MatrixApi, RoomUpdate
from memcal_tui.sources.matrix.room_events import Room, RoomReader, muted_rooms
from memcal_tui.sources.records import Batch, Cursor
from memcal_tui.text import counted, inert

_SYNC_EVENTS = 50
# Only a first collection files old messages as history, so a room joined later gives few of them.
_JOINED_LATER_SECONDS = 30 * DAY
_GLANCE_SECONDS = 0.25
_SYNC_WHILE_BACKFILLING_SECONDS = 5


class _Settings(Struct, forbid_unknown_fields=True):
    url: str


class _Backfill(Struct):
    token: str
    reached: float
    floor: float


class _Position(Struct):
    user: str
    since: str = ""
    rooms: dict[str, Room] = {}
    backfills: dict[str, _Backfill] = {}
    muted: list[str] = []
    edits: dict[str, str] = {}


class MatrixSource(Source):
    secret_name = "token"

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        url = read_settings(settings, _Settings, context.name).url
        self._url = url if "://" in url else f"https://{url}"
        self._open_api: MatrixApi | None = None
        self._poll: LongPoll | None = None
        self._collected_to = ""

    @property
    def _api(self) -> MatrixApi:
        self._open_api = self._open_api or MatrixApi(self._url, self.context)
        return self._open_api

    def check(self) -> str:
        return f"{counted(len(self._api.joined()), 'room')} of {self._api.user}"

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        self._collected_to = ""
        try:
            user = self._api.user
            # Another account's position would skip this one's rooms, or be refused for ever.
            at = msgspec.convert(
                cursor if cursor.get("user") == user else {"user": user}, _Position
            )
            yield from self._sync(at)
            synced = time.monotonic()
            while at.backfills:
                yield self._backfill(at)
                if time.monotonic() - synced > _SYNC_WHILE_BACKFILLING_SECONDS:
                    yield from self._sync(at)
                    synced = time.monotonic()
            self._collected_to = at.since
        finally:
            if not self._collected_to:
                # The next pass asks for the token again, which may have been replaced.
                self.close()

    def wait(self, seconds: float) -> bool:
        if not self._collected_to:
            return super().wait(seconds)
        deadline = time.monotonic() + seconds
        while not self.context.interrupt.is_set() and (left := deadline - time.monotonic()) > 0:
            # A poll from before the last pass is left to end by itself: any news ends it too.
            poll = self._poll = self._poll or LongPoll(self._api, self._collected_to)
            if poll.ended.wait(min(left, _GLANCE_SECONDS)):
                self._poll = None
                if poll.since == self._collected_to:
                    return True
        return False

    def close(self) -> None:
        if self._poll:
            self._poll.abandon()
        if self._open_api:
            self._open_api.close()
        self._poll = self._open_api = None
        self._collected_to = ""

    def _sync(self, at: _Position) -> Iterator[Batch]:
        reply = self._api.sync(at.since, _SYNC_EVENTS)
        muted = muted_rooms(reply.account_data.events)
        if muted is not None and muted != at.muted:
            # Before any message, so that none of a muted room is ever shown.
            yield Batch(muted={room: room in muted for room in {*muted, *at.muted}})
            at.muted = muted
        for room_id, update in (reply.rooms.leave | reply.rooms.join).items():
            for batch in self._room(at, room_id, update):
                if batch.messages or batch.unreadable:
                    yield batch
        left = sorted(reply.rooms.leave.keys() - reply.rooms.join.keys())
        for room_id in left:
            at.rooms.pop(room_id, None)
            at.backfills.pop(room_id, None)
        at.since = reply.next_batch
        gaps = [
            f'encrypted room "{inert(room.title)}"'
            for room_id, room in at.rooms.items()
            if room.encrypted and room_id not in at.muted
        ]
        yield Batch(cursor=msgspec.to_builtins(at), gaps=gaps, unreadable=left)

    def _room(self, at: _Position, room_id: str, update: RoomUpdate) -> Iterator[Batch]:
        is_new = room_id not in at.rooms
        room = at.rooms.setdefault(room_id, Room())
        if heroes := update.summary.heroes:
            room.people = {user: room.people.get(user, user) for user in heroes}
        reader, timeline = self._reader(at, room_id), update.timeline
        reader.note_state([*update.state.events, *timeline.events], current=True)
        now = self.context.clock.now()
        floor = now - _JOINED_LATER_SECONDS if is_new and at.since else 0
        if timeline.limited and timeline.prev_batch:
            if not is_new:
                yield from self._gap(at, room_id, timeline.prev_batch)
            elif not room.encrypted:
                at.backfills[room_id] = _Backfill(timeline.prev_batch, now, floor)
        yield _since(reader.batch(timeline.events), floor)

    def _gap(self, at: _Position, room_id: str, stop: str) -> Iterator[Batch]:
        """What came between the last pass and the few events that a sync brings."""
        start = at.since
        while True:
            page = self._api.page(room_id, "f", start, stop)
            if page is REFUSED:
                yield Batch(unreadable=[room_id])
                return
            reader = self._reader(at, room_id)
            reader.note_state([*page.state, *page.chunk], current=False)
            yield reader.batch(page.chunk)
            if not page.end or page.end == start:
                return
            start = page.end

    def _backfill(self, at: _Position) -> Batch:
        """One page of the room that has got least far back, so that recent messages come first."""
        room_id, backfill = max(at.backfills.items(), key=lambda item: item[1].reached)
        page = self._api.page(room_id, "b", backfill.token)
        reader, events = self._reader(at, room_id), page.chunk[::-1]
        reader.note_state([*page.state, *events], current=False)
        batch = reader.batch(events, past=True)
        # The newest, since any one event can claim to be from long ago.
        times = (message.sent_at or 0 for message in batch.messages[:3])
        backfill.reached = max(times, default=backfill.reached)
        if not page.end or page.end == backfill.token or backfill.reached < backfill.floor:
            del at.backfills[room_id]
        backfill.token = page.end or ""
        batch.cursor = msgspec.to_builtins(at)
        batch.progress = len(at.rooms) - len(at.backfills), len(at.rooms)
        return _since(batch, backfill.floor)

    def _reader(self, at: _Position, room_id: str) -> RoomReader:
        return RoomReader(room_id, at.rooms[room_id], at.user, at.edits, self._api.event)


def _since(batch: Batch, floor: float) -> Batch:
    batch.messages = [message for message in batch.messages if (message.sent_at or floor) >= floor]
    return batch
