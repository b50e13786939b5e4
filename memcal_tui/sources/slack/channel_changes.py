"""Finds what is new, edited or gone in one Slack conversation, which Slack does not announce."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from memcal_tui.clock import DAY, HOUR
from memcal_tui.sources.chat_messages import Found, SetAside, sorted_out
from memcal_tui.sources.records import Batch, Message
from memcal_tui.sources.slack.slack_api import SlackApi, SlackRefusal
from memcal_tui.sources.slack.slack_messages import (
    Post,
    User,
    message_of,
    post_of,
    thread_key,
    withdrawal,
)

WATCHED_SECONDS = 7 * DAY
_SWEPT_SECONDS = 90 * DAY
_FREE_SECONDS = 89 * DAY
_SWEEP_EVERY_SECONDS = 6 * HOUR
_PAGE = 999

Seen = dict[str, int]
"""Checksums of posts, by their `ts`."""


class Replies(Struct):
    latest: str = "0"
    seen: Seen = {}


class Channel(Struct):
    start: float
    """Passes list what was posted since. It trails the last one by a week."""
    checked: float = 0
    seen: Seen = {}
    threads: dict[str, Replies] = {}
    older: str = ""
    """While history is being read, the `ts` that it has gone back to."""
    swept: float = 0
    """When older messages and quiet threads were last searched for edits."""


class ChannelReader:
    """Changes `state` only once the batches that the change stands for have been taken."""

    def __init__(
        self,
        api: SlackApi,
        channel: str,
        title: str,
        state: Channel,
        user: Callable[[str], User],
        me: frozenset[str],
    ) -> None:
        self._api, self._id, self._title, self._state = api, channel, title, state
        self._user, self._me = user, me

    def recent(self, now: float, stirred: dict[str, float], cited: list[str]) -> Iterator[Batch]:
        """`stirred` gives the time of the last reply in threads that a search has turned up.

        `cited` holds the `ts` of each post that an item rests on.
        """
        state = self._state
        seen: Seen = {}
        parents: dict[str, Post] = {}
        for page in self._history(oldest=f"{state.start:.6f}"):
            yield self._changes(page, state.seen, seen)
            parents |= {post.ts: post for post in self._posts(page)}
        gone = [stamp for stamp in state.seen.keys() - seen.keys() if float(stamp) > state.start]
        yield Batch([withdrawal(self._id, stamp) for stamp in sorted(gone)])

        sweep = now - state.swept >= _SWEEP_EVERY_SECONDS
        if sweep and state.checked:
            yield from self._late_edits(now)
            yield sorted_out(
                self._cited(stamp, now) for stamp in cited if float(stamp) <= state.start
            )

        for stamp in sorted({*parents, *stirred, *state.threads}):
            known = state.threads.get(stamp, Replies())
            parent = parents.get(stamp)
            if (
                (parent and (parent.latest_reply or "0") != known.latest)
                or (parent and (parent.reply_count or 0) != len(known.seen))
                or stirred.get(stamp, 0) > float(known.latest)
                or (stamp in gone and known.seen)
                # An edit of a reply shows nowhere else, and most come soon after the reply.
                or (known.seen and (sweep or float(known.latest) > state.checked - HOUR))
            ):
                replies = Replies()
                floor = 0 if parent else state.start
                yield from self._thread(stamp, known, replies, floor)
                state.threads[stamp] = replies

        state.start = max(state.start, now - WATCHED_SECONDS)
        state.checked = now
        state.swept = now if sweep else state.swept
        state.seen = {stamp: mark for stamp, mark in seen.items() if float(stamp) > state.start}
        state.threads = {
            stamp: replies
            for stamp, replies in state.threads.items()
            if float(replies.latest) > state.start
        }

    def _late_edits(self, now: float) -> Iterator[Batch]:
        """Edits of messages that passes no longer list."""
        state = self._state
        oldest = max(min(now, state.checked) - _SWEPT_SECONDS, 0)
        for page in self._history(oldest=f"{oldest:.6f}", latest=f"{state.start + 1:.6f}"):
            yield sorted_out(
                self._message(post)
                for post in self._posts(page)
                if post.edited and float(post.edited.ts) >= (state.swept or state.checked) - HOUR
            )

    def _cited(self, stamp: str, now: float) -> Message | None:
        """The post, if it was ever edited or is gone."""
        try:
            reply = self._api.call("conversations.replies", channel=self._id, ts=stamp, limit=1)
        except SlackRefusal as refusal:
            if refusal.code != "thread_not_found":
                raise
            # A free workspace hides what is older.
            return withdrawal(self._id, stamp) if float(stamp) > now - _FREE_SECONDS else None
        for post in self._posts(reply.get("messages") or []):
            if post.ts == stamp and (post.edited or post.subtype == "tombstone"):
                return self._message(post)
        return None

    def _message(self, post: Post) -> Message | None:
        return message_of(post, self._id, self._title, self._user, self._me, topics=True)

    def older(self) -> Iterator[Batch]:
        """The next page of history, with its threads."""
        page = next(filter(None, self._history(latest=self._state.older, limit=200)), [])
        yield self._changes(page, {}, {})
        posts = list(self._posts(page))
        for post in posts:
            if post.reply_count:
                yield from self._thread(post.ts, Replies(), Replies(), 0)
        earlier = [post.ts for post in posts if float(post.ts) < float(self._state.older)]
        self._state.older = min(earlier, key=float, default="")

    def _history(self, limit: int = _PAGE, **span: str) -> Iterator[list[Any]]:
        pages = self._api.pages(
            "conversations.history", "messages", channel=self._id, limit=limit, **span
        )
        return (page[::-1] for page in pages)

    def _thread(self, parent: str, known: Replies, now: Replies, floor: float) -> Iterator[Batch]:
        """Replies from before `floor` were read in their day, and may since have been forgotten."""
        try:
            for page in self._api.pages(
                "conversations.replies", "messages", channel=self._id, ts=parent, limit=_PAGE
            ):
                replies = [raw for raw in page if not _has_stamp(raw, parent)]
                batch = self._changes(replies, known.seen, now.seen)
                batch.messages = [
                    message
                    for message in batch.messages
                    if (message.edited_at or message.sent_at or floor) >= floor
                ]
                yield batch
                now.latest = max([now.latest, *(p.ts for p in self._posts(replies))], key=float)
        except SlackRefusal as refusal:
            if refusal.code != "thread_not_found":
                raise
        gone = sorted(known.seen.keys() - now.seen.keys())
        yield Batch([withdrawal(self._id, stamp) for stamp in gone])

    def _posts(self, page: list[Any]) -> Iterator[Post]:
        return (post for raw in page if isinstance(post := post_of(raw, self._title), Post))

    def _changes(self, page: list[Any], before: Seen, seen: Seen) -> Batch:
        found: list[Found | None] = []
        for raw in page:
            post = post_of(raw, self._title)
            if isinstance(post, str):
                stamp, content = _stamp_of_damaged(raw), post
            else:
                cards = [card.words for card in post.attachments if not card.is_preview]
                cards += post.laid_out
                content = ascii((post.text, post.subtype, post.edited, post.files, cards))
                stamp = post.ts
            seen[stamp] = zlib.crc32(content.encode(errors="replace"))
            if before.get(stamp) == seen[stamp]:
                continue
            if isinstance(post, str):
                found.append(SetAside(thread_key(self._id), post))
            else:
                found.append(self._message(post))
        return sorted_out(found)


def _has_stamp(raw: Any, stamp: str) -> bool:
    return isinstance(raw, dict) and raw.get("ts") == stamp


def _stamp_of_damaged(raw: Any) -> str:
    """Kept among those seen, so that it is set aside once and not taken for deleted."""
    stamp_only = post_of({"ts": raw.get("ts")} if isinstance(raw, dict) else raw, "")
    return "0" if isinstance(stamp_only, str) else stamp_only.ts
