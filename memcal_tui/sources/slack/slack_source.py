"""A Slack workspace through a user token: every conversation that the owner is in."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from memcal_tui.clock import DAY, HOUR, MINUTE
from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.records import Batch, Cursor
from memcal_tui.sources.slack.channel_changes import WATCHED_SECONDS, Channel, ChannelReader
from memcal_tui.sources.slack.slack_api import SlackApi, SlackRefusal
from memcal_tui.sources.slack.slack_messages import Conversation, Stamp, User, thread_key
from memcal_tui.text import counted, inert

Shape = TypeVar("Shape")

_KINDS = "public_channel,private_channel,mpim,im"
_JOINED_LATER_SECONDS = 30 * DAY
_RECENT_WHILE_BACKFILLING_SECONDS = 5 * MINUTE
_UNREADABLE = ("channel_not_found", "not_in_channel", "access_denied")
_PARENT = re.compile(r"[?&]thread_ts=([0-9]+\.[0-9]+)")
_SEARCH_PAGES = 100
_LATE_REPLIES = f"replies to messages more than {WATCHED_SECONDS // DAY} days old"


class _Settings(Struct, forbid_unknown_fields=True):
    url: str = "https://slack.com/api"


class _Position(Struct):
    searched: float
    """When the last complete pass began."""
    first: bool = True
    channels: dict[str, Channel] = {}


class _Match(Struct):
    ts: Stamp
    channel: Conversation
    permalink: str = ""


class _Paging(Struct):
    pages: int = 0


class _Results(Struct):
    matches: list[_Match] = []
    paging: _Paging = msgspec.field(default_factory=_Paging)


class SlackSource(Source):
    secret_name = "token"

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._url = read_settings(settings, _Settings, context.name).url

    def check(self) -> str:
        with closing(SlackApi(self._url, self.context)) as api:
            account = api.call("auth.test")
            found = counted(len(_conversations(api)), "conversation")
        return f"{found} of {inert(str(account.get('user')))} in {inert(str(account.get('team')))}"

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        at = msgspec.convert(cursor, _Position) if cursor else _Position(self.context.clock.now())
        with closing(SlackApi(self._url, self.context)) as api:
            for batch in _Pass(api, at, self.context).batches():
                if batch != Batch():
                    yield batch


class _Pass:
    def __init__(self, api: SlackApi, at: _Position, context: Context) -> None:
        self._api, self._at, self._context = api, at, context
        self._me = context.me | {str(api.call("auth.test").get("user_id")).casefold()}
        self._conversations = {
            conversation.id: conversation for conversation in _conversations(api)
        }
        self._user = cache(self._fetch_user)
        self._unreadable: set[str] = set()
        self._search_ran_out = False

    def batches(self) -> Iterator[Batch]:
        channels = self._at.channels
        for left in channels.keys() - self._conversations.keys():
            del channels[left]
            # Left or archived: whatever rests on it is no longer followed.
            yield Batch(unreadable=[thread_key(left)], cursor=self._cursor())
        cut = self._context.history_before
        if not self._at.first:
            cut = self._context.clock.now() - _JOINED_LATER_SECONDS
        for joined in self._conversations.keys() - channels.keys():
            # `latest` and `oldest` both leave out the very instant, so the two spans overlap.
            channels[joined] = Channel(cut, older=f"{cut + 1:.6f}" if self._at.first else "")
        self._at.first = False
        yield from self._recent()
        listed = time.monotonic()
        while behind := [
            key for key, state in channels.items() if state.older and key not in self._unreadable
        ]:
            key = max(behind, key=lambda channel_id: float(channels[channel_id].older))
            yield from self._read(key, self._reader(key).older())
            yield Batch(
                cursor=self._cursor(), progress=(len(channels) - len(behind), len(channels))
            )
            if time.monotonic() - listed > _RECENT_WHILE_BACKFILLING_SECONDS:
                yield from self._recent()
                listed = time.monotonic()

    def _recent(self) -> Iterator[Batch]:
        at, began = self._at, self._context.clock.now()
        gaps = []
        try:
            stirred = self._stirred_threads()
        except SourceError as error:
            if error.retry_after is not None:
                raise
            # Slack calls this method legacy, and may refuse it in ways that it has not yet named.
            code = error.code if isinstance(error, SlackRefusal) else "no answer"
            why = "add the user scope search:read" if code == "missing_scope" else f"search: {code}"
            stirred, gaps = {}, [f"{_LATE_REPLIES} ({inert(why)})"]
        if self._search_ran_out:
            self._search_ran_out = False
            yield Batch(unreadable=[thread_key(key) for key in at.channels])
        cited: dict[str, list[str]] = defaultdict(list)
        for message_id in self._context.relied_on():
            thread, _, stamp = message_id.rpartition(":")
            cited[thread].append(stamp)
        # Those longest unchecked go first, so that a pass cut short starves none.
        for key in sorted(
            at.channels, key=lambda channel_id: (at.channels[channel_id].checked, channel_id)
        ):
            changed = False
            recent = self._reader(key).recent(began, stirred.get(key, {}), cited[thread_key(key)])
            for batch in self._read(key, recent):
                changed = changed or batch != Batch()
                yield batch
            if changed:
                yield Batch(cursor=self._cursor())
        if not gaps:
            at.searched = began
        gaps += [f'"{inert(self._title(key))}" cannot be read' for key in sorted(self._unreadable)]
        yield Batch(cursor=self._cursor(), gaps=gaps)

    def _stirred_threads(self) -> dict[str, dict[str, float]]:
        """Each conversation's threads with late replies, which no listing of its history shows."""
        stirred: dict[str, dict[str, float]] = defaultdict(dict)
        # The index lags, and `after` leaves out its own day, in the owner's zone at Slack.
        since = self._at.searched - HOUR
        query = f"after:{datetime.fromtimestamp(since - 2 * DAY, UTC):%Y-%m-%d}"
        for page in range(1, _SEARCH_PAGES + 1):
            reply = self._api.call(
                "search.messages", query=query, sort="timestamp", count=100, page=page
            )
            results = _shaped(reply.get("messages"), _Results)
            for match in results.matches:
                if float(match.ts) < since:
                    return stirred
                if (parent := _PARENT.search(match.permalink)) and parent[1] != match.ts:
                    stirred[match.channel.id].setdefault(parent[1], float(match.ts))
            if page >= results.paging.pages:
                return stirred
        self._search_ran_out = True
        return stirred

    def _read(self, key: str, batches: Iterator[Batch]) -> Iterator[Batch]:
        try:
            yield from batches
        except SlackRefusal as refusal:
            if refusal.code not in _UNREADABLE:
                raise
            self._unreadable.add(key)

    def _reader(self, key: str) -> ChannelReader:
        state = self._at.channels[key]
        return ChannelReader(self._api, key, self._title(key), state, self._user, self._me)

    def _title(self, key: str) -> str:
        return self._conversations[key].title(self._user)

    def _cursor(self) -> Cursor:
        cursor: Cursor = msgspec.to_builtins(self._at)
        return cursor

    def _fetch_user(self, user_id: str) -> User:
        try:
            return _shaped(self._api.call("users.info", user=user_id).get("user"), User)
        except SlackRefusal as refusal:
            if refusal.code not in ("user_not_found", "user_not_visible"):
                raise
            return User(user_id)


def _conversations(api: SlackApi) -> list[Conversation]:
    pages = api.pages(
        "users.conversations", "channels", types=_KINDS, exclude_archived="true", limit=200
    )
    return [_shaped(raw, Conversation) for page in pages for raw in page]


def _shaped(raw: Any, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(raw, shape)
    except msgspec.ValidationError as error:
        raise SourceError(
            f"Slack answered in a form that is not known ({error}). Update memcal."
        ) from None
