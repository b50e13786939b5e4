"""Every chat of every network that Beeper Desktop is signed in to."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

import msgspec
from msgspec import Struct

from memcal_tui.clock import DAY, MINUTE
from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.beeper.beeper_api import BeeperApi, BeeperChat, Refused
from memcal_tui.sources.beeper.beeper_messages import split_id
from memcal_tui.sources.beeper.chat_changes import ChatPlace, ChatReader
from memcal_tui.sources.records import Batch, Cursor
from memcal_tui.text import counted, inert

_JOINED_LATER_SECONDS = 30 * DAY
_COMPARED_EVERY_SECONDS = MINUTE
_SAVED_EVERY_SECONDS = 5
_POLL_SECONDS = 2


class _Settings(Struct, forbid_unknown_fields=True):
    url: str = "http://localhost:23373"


class _Position(Struct):
    first: bool = True
    chats: dict[str, ChatPlace] = {}


class BeeperSource(Source):
    secret_name = "token"

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._url = read_settings(settings, _Settings, context.name).url
        self._api: BeeperApi | None = None
        self._latest: dict[str, tuple[float | None, str]] = {}
        self._polled, self._woken = 0.0, False

    def check(self) -> str:
        with closing(BeeperApi(self._url, self.context)) as api:
            chats = [chat for chat in api.chats() if not chat.merge]
        networks = inert(", ".join(sorted({chat.network for chat in chats})), 200)
        return f"Would read {counted(len(chats), 'chat')}{f' on {networks}' * bool(networks)}."

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        self._api = self._api or BeeperApi(self._url, self.context)
        woken, self._woken = self._woken, False
        reading = _Pass(self._api, msgspec.convert(cursor, _Position), self.context)
        yield from reading.batches(only_stirred=woken)
        self._latest = {key: chat.latest for key, chat in reading.listed.items()}

    def wait(self, seconds: float) -> bool:
        """One small request to the app on this machine shows whether a message has come."""
        until = time.monotonic() + seconds
        while self._api and not self.context.interrupt.is_set():
            if time.monotonic() >= self._polled + _POLL_SECONDS:
                self._polled = time.monotonic()
                try:
                    chats = self._api.busiest_chats()
                except SourceError:
                    return True
                if any(self._latest.get(chat.id) != chat.latest for chat in chats):
                    self._woken = True
                    return True
            if time.monotonic() >= until:
                return False
            self.context.interrupt.wait(min(until, self._polled + _POLL_SECONDS) - time.monotonic())
        return super().wait(max(until - time.monotonic(), 0))

    def close(self) -> None:
        if self._api:
            self._api.close()
        self._api = None


class _Pass:
    def __init__(self, api: BeeperApi, at: _Position, context: Context) -> None:
        self._api, self._at, self._context = api, at, context
        self.listed: dict[str, BeeperChat] = {}
        self._refused: set[str] = set()
        self._saved = time.monotonic()

    def batches(self, *, only_stirred: bool) -> Iterator[Batch]:
        places = self._at.chats
        yield from self._recent(only_stirred)
        listed = time.monotonic()
        for done, key in enumerate(keys := list(places)):
            while key in places and places[key].older is not None and key not in self._refused:
                yield from self._read(key, self._reader(key).history(), (done, len(keys)))
                if time.monotonic() - listed > MINUTE:
                    yield from self._recent(only_stirred=True)
                    listed = time.monotonic()
        yield Batch(cursor=msgspec.to_builtins(self._at), gaps=self._gaps())

    def _recent(self, only_stirred: bool) -> Iterator[Batch]:
        at, clock = self._at, self._context.clock
        yield from self._list()
        now = clock.now()
        cited = defaultdict(list)
        for chat_id, message_id in map(split_id, self._context.relied_on()):
            cited[chat_id].append(message_id)
        for key, chat in self.listed.items():
            if key not in at.chats and at.first and not chat.merge:
                at.chats[key] = ChatPlace(self._context.history_before, older="")
            elif key not in at.chats and not chat.merge:
                at.chats[key] = ChatPlace(now - _JOINED_LATER_SECONDS)
        at.first = at.first and not at.chats
        for key, place in at.chats.items():
            fresh = (place.checked or 0) > now - _COMPARED_EVERY_SECONDS
            quiet = only_stirred and fresh and place.latest == self.listed[key].latest
            if not quiet:
                yield from self._read(key, self._reader(key).recent(now, cited[key]))

    def _list(self) -> Iterator[Batch]:
        self.listed = {chat.id: chat for chat in self._api.chats()}
        # A chat that gets a message while the list is paged jumps to a page already read.
        for key in self._at.chats.keys() - self.listed.keys():
            try:
                self.listed[key] = self._api.chat(key)
            except Refused as refusal:
                if refusal.status != 404:
                    raise
                del self._at.chats[key]
                yield Batch(unreadable=[key])
        with_messages = (key for key, chat in self.listed.items() if not chat.merge)
        yield Batch(muted={key: self._is_muted(key) for key in with_messages})

    def _read(
        self, key: str, batches: Iterator[Batch], progress: tuple[int, int] | None = None
    ) -> Iterator[Batch]:
        try:
            for batch in batches:
                batch.progress = progress
                yield batch
        except Refused:
            self._refused.add(key)
        # The cursor covers every chat, and reading one again doubles nothing.
        if time.monotonic() - self._saved > _SAVED_EVERY_SECONDS:
            yield Batch(cursor=msgspec.to_builtins(self._at))
            self._saved = time.monotonic()

    def _gaps(self) -> list[str]:
        gaps = [
            f"{inert(account.network or 'a network')} is not connected in Beeper "
            f"({inert(account.status.replace('_', ' '))})"
            for account in self._api.accounts()
            if account.status != "connected"
        ]
        for key in self._at.chats:
            if key in self._refused and not self._is_muted(key):
                gaps.append(f'"{inert(self.listed[key].name, 60)}" cannot be read')
        return gaps

    def _is_muted(self, key: str) -> bool:
        chat = self.listed[key]
        merged = self.listed.get(chat.merged_into or "")
        return bool(chat.is_muted or (merged and merged.is_muted))

    def _reader(self, key: str) -> ChatReader:
        return ChatReader(self._api, self.listed[key], self._at.chats[key], self._context.clock)
