"""A Matrix account: every room that it has joined."""

import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, nullcontext
from typing import Any

import msgspec
from msgspec import Struct

from memcal_tui.clock import DAY, MINUTE
from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.matrix.decryption import UndecryptedEvent
from memcal_tui.sources.matrix.encryption import Encryption, KeySettings
from memcal_tui.sources.matrix.long_poll import LongPoll
from memcal_tui.sources.matrix.matrix_api import REFUSED, GivenToken, MatrixApi, RoomUpdate, Sync
from memcal_tui.sources.matrix.own_device import OwnDevice
from memcal_tui.sources.matrix.recovery import decoded_key
from memcal_tui.sources.matrix.room_events import Room, RoomReader, muted_rooms
from memcal_tui.sources.matrix.sign_in import PasswordSignIn
from memcal_tui.sources.records import Batch, Cursor
from memcal_tui.text import counted, inert

_SYNC_EVENTS = 50
_MOST_SYNCS = 100
# Only a first collection files old messages as history, so a room joined later gives few of them.
_JOINED_LATER_SECONDS = 30 * DAY
_GLANCE_SECONDS = 0.25
_SYNC_WHILE_BACKFILLING_SECONDS = 5
# The owner's own client puts a key in the backup within seconds, and no sync tells of that.
_BACKUP_RETRY_SECONDS = 5
_BACKUP_WATCHED_SECONDS = 2 * MINUTE
# Old messages often have no key anywhere, and must not be named as a gap for ever.
_GAP_SECONDS = 30 * DAY


class _Settings(KeySettings, forbid_unknown_fields=True):
    url: str
    user: str = ""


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
    keys: str = ""
    """The device's session state, encrypted under a key in the vault."""
    waiting: dict[str, UndecryptedEvent] = {}
    backup: str = ""
    """Names the backup key with which history was read."""
    export_read: bool = False
    timers_read: bool = False
    """A sync does not repeat a room's timer to a position that was saved without it."""


class MatrixSource(Source):
    secret_name = "token"

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._settings = given = read_settings(settings, _Settings, context.name)
        self._url = (given.url if "://" in given.url else f"https://{given.url}").rstrip("/")
        fix = f"Fix [sources.{context.name}] in config.toml."
        if (given.recovery_key_command or given.key_export) and not given.user:
            raise SourceError(f"Encrypted rooms need user and a password, not a token. {fix}")
        if decoded_key(given.recovery_key_command):
            raise SourceError(
                "config.toml must not hold the recovery key. Set recovery_key_command to a "
                "command that prints it, such as 'pass show matrix-recovery'."
            )
        if given.key_export and not given.key_export_command:
            raise SourceError(f"key_export needs key_export_command, for its passphrase. {fix}")
        self._open_api: MatrixApi | None = None
        self._password: PasswordSignIn | None = None
        self._encryption: Encryption | None = None
        self._poll: LongPoll | None = None
        self._collected_to = ""
        self._retry_at = float("inf")

    @classmethod
    def secret_name_for(cls, settings: Mapping[str, Any]) -> str:
        return "password" if settings.get("user") else "token"

    @property
    def _api(self) -> MatrixApi:
        if self._open_api is None:
            context, user = self.context, self._settings.user
            self._password = PasswordSignIn(self._url, user, context) if user else None
            sign_in = self._password or GivenToken(context.secret())
            self._open_api = MatrixApi(self._url, context, sign_in)
        return self._open_api

    def check(self) -> str:
        api, password = self._api, self._password
        with password.trial() if password else nullcontext(False) as is_new:
            says = f"{counted(len(api.joined()), 'room')} of {api.user}"
            if password is None:
                return says
            recovered = self._settings.unread_recovery(api, password.login)
            if is_new:
                self._settings.exported_keys()
            if not (recovered or password.login.recovered_with):
                says += ". Without recovery_key_command, some encrypted messages stay closed"
        return f"{says}. {self.context.vault.notice()}".strip()

    def sign_out(self) -> None:
        if self._settings.user:
            password = PasswordSignIn(self._url, self._settings.user, self.context)
            if password.has_device():
                with closing(MatrixApi(self._url, self.context, password)) as api:
                    api.post("logout", {})

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        self._collected_to = ""
        try:
            user = self._api.user
            # Another account's position would skip this one's rooms, or be refused for ever.
            at = msgspec.convert(
                cursor if cursor.get("user") == user else {"user": user}, _Position
            )
            self._set_up_encryption(at)
            self._read_missed_timers(at)
            yield from self._sync(at)
            synced = time.monotonic()
            while at.backfills:
                yield self._backfill(at)
                if time.monotonic() - synced > _SYNC_WHILE_BACKFILLING_SECONDS:
                    yield from self._sync(at)
                    synced = time.monotonic()
            if self._settings.key_export and not at.export_read:
                at.export_read = True
                yield self._committing(at, Batch())
            self._plan_retry(at)
            self._collected_to = at.since
        finally:
            self._encryption = None
            if not self._collected_to:
                # The next pass asks for the token again, which may have been replaced.
                self.close()

    def wait(self, seconds: float) -> bool:
        if not self._collected_to:
            return super().wait(seconds)
        deadline = time.monotonic() + seconds
        while not self.context.interrupt.is_set() and (left := deadline - time.monotonic()) > 0:
            if time.monotonic() >= self._retry_at:
                self._retry_at = float("inf")
                return True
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

    def _set_up_encryption(self, at: _Position) -> None:
        if self._password is None:
            return
        exported = {} if at.export_read else self._settings.exported_keys()
        device = OwnDevice(self._api, self._password.login, self.context.vault, at.keys)
        self._encryption = Encryption(self._api, self._password, self._settings, device, exported)
        if at.backup != self._encryption.backup_digest:
            at.backup, now = self._encryption.backup_digest, self.context.clock.now()
            for room_id, room in at.rooms.items():
                if room.encrypted and at.backup:
                    unfinished = at.backfills.get(room_id)
                    floor = unfinished.floor if unfinished else now - _JOINED_LATER_SECONDS
                    at.backfills[room_id] = _Backfill(at.since, now, floor)

    def _read_missed_timers(self, at: _Position) -> None:
        for room_id in () if at.timers_read else at.rooms:
            self._reader(at, room_id).note_state(self._api.room_state(room_id), current=True)
        at.timers_read = True

    def _plan_retry(self, at: _Position) -> None:
        now = self.context.clock.now()
        ages = (abs(now - waiting.sent_at) for waiting in at.waiting.values())
        expected = at.backup and any(age < _BACKUP_WATCHED_SECONDS for age in ages)
        self._retry_at = time.monotonic() + (_BACKUP_RETRY_SECONDS if expected else float("inf"))

    def _sync(self, at: _Position) -> Iterator[Batch]:
        """A server hands over its queue of keys in parts, so one reply may not be enough."""
        for remaining in reversed(range(_MOST_SYNCS)):
            reply = self._api.sync(at.since, _SYNC_EVENTS)
            batch = yield from self._read_sync(at, reply)
            untold = [waiting for waiting in at.waiting.values() if not waiting.told]
            is_last = not (untold and reply.to_device.events and remaining)
            if is_last:
                batch.unreadable += sorted({waiting.room for waiting in untold})
                for waiting in untold:
                    waiting.told = True
            yield self._committing(at, batch)
            if self._encryption:
                self._encryption.device.after_commit(reply)
            if is_last:
                return

    def _committing(self, at: _Position, batch: Batch) -> Batch:
        """The keys that a position has passed are saved in the same transaction."""
        if self._encryption:
            self._encryption.decryptor.trim()
            at.keys = self._encryption.device.sealed()
        batch.cursor, batch.gaps = msgspec.to_builtins(at), self._gaps(at)
        return batch

    def _gaps(self, at: _Position) -> list[str]:
        recent = self.context.clock.now() - _GAP_SECONDS
        closed = Counter(event.room for event in at.waiting.values() if event.sent_at > recent)
        gaps = []
        for room_id, room in at.rooms.items():
            if room_id in at.muted:
                continue
            if closed[room_id]:
                count = counted(closed[room_id], "message")
                gaps.append(f'no key yet for {count} in encrypted room "{inert(room.title)}"')
            elif room.encrypted and not self._encryption:
                gaps.append(f'encrypted room "{inert(room.title)}"')
        return gaps

    def _read_sync(self, at: _Position, reply: Sync) -> Generator[Batch, None, Batch]:
        """Returns the batch that is to carry the cursor."""
        if self._encryption:
            self._encryption.begin(reply, at.waiting, self.context.clock.now())
        muted = muted_rooms(reply.account_data.events)
        if muted is not None and muted != at.muted:
            # Before any message, so that none of a muted room is ever shown.
            yield Batch(muted={room: room in muted for room in {*muted, *at.muted}})
            at.muted = muted
        for room_id, update in (reply.rooms.leave | reply.rooms.join).items():
            for batch in self._room(at, room_id, update):
                if batch.messages or batch.unreadable:
                    yield batch
        openable = self._encryption.decryptor.openable() if self._encryption else {}
        for room_id, event_ids in openable.items():
            yield self._retry(at, room_id, event_ids)
        left = sorted(reply.rooms.leave.keys() - reply.rooms.join.keys())
        for room_id in left:
            at.rooms.pop(room_id, None)
            at.backfills.pop(room_id, None)
        for event_id in [key for key, event in at.waiting.items() if event.room in left]:
            del at.waiting[event_id]
        at.since = reply.next_batch
        return Batch(unreadable=left)

    def _retry(self, at: _Position, room_id: str, event_ids: list[str]) -> Batch:
        """Each is fetched as it now stands, with its last edit."""
        reader = self._reader(at, room_id)
        reader.names = self._api.members(room_id)
        for event_id in event_ids:
            at.waiting.pop(event_id, None)
        events = [self._api.event(room_id, event_id) for event_id in event_ids]
        batch = reader.batch(list(filter(None, events)))
        if not all(events):
            batch.unreadable.append(room_id)
        return batch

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
            elif self._encryption or not room.encrypted:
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
        times = [message.sent_at or 0 for message in batch.messages[:3]]
        if not times:
            ids = (str(event.get("event_id")) for event in events if isinstance(event, dict))
            times = [at.waiting[event_id].sent_at for event_id in ids if event_id in at.waiting][:3]
        backfill.reached = max(times, default=backfill.reached)
        if not page.end or page.end == backfill.token or backfill.reached < backfill.floor:
            del at.backfills[room_id]
        backfill.token = page.end or ""
        batch.progress = len(at.rooms) - len(at.backfills), len(at.rooms)
        return self._committing(at, _since(batch, backfill.floor))

    def _reader(self, at: _Position, room_id: str) -> RoomReader:
        decryptor = self._encryption.decryptor if self._encryption else None
        return RoomReader(room_id, at.rooms[room_id], at.user, at.edits, self._api.event, decryptor)


def _since(batch: Batch, floor: float) -> Batch:
    batch.messages = [message for message in batch.messages if (message.sent_at or floor) >= floor]
    return batch
