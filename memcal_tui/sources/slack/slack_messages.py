"""Slack's messages, users and conversations, which are alike in an export and in its API."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from memcal_tui.sources.chat_messages import UNSHOWN, attachment, texts_within
from memcal_tui.sources.records import Message

Stamp = Annotated[str, Meta(pattern=r"^[0-9]{1,10}(\.[0-9]{1,9})?$")]

_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_NOTICE = re.compile(
    r"(?:channel|group)_|bot_(?:add|remove|enable|disable)|(?:un)?pinned_item|reminder_add"
    r"|message_changed|huddle_thread|sh_room_|tabbed_canvas|app_conversation_"
)
_TOPICS = ("channel_topic", "channel_purpose", "group_topic", "group_purpose")


class UserProfile(Struct):
    real_name: str | None = None
    display_name: str | None = None
    name: str | None = None
    email: str | None = None


class User(Struct):
    id: str
    name: str | None = None
    real_name: str | None = None
    profile: UserProfile = msgspec.field(default_factory=UserProfile)

    @property
    def shown(self) -> str:
        profile = self.profile
        return profile.real_name or self.real_name or profile.display_name or self.name or self.id

    def is_among(self, names: frozenset[str]) -> bool:
        own = (self.id, self.name, self.shown, self.profile.display_name, self.profile.email)
        return any(name and name.casefold() in names for name in own)


class Conversation(Struct):
    id: str
    name: str = ""
    members: list[str] = []
    user: str = ""
    """The other person in a direct conversation."""
    is_mpim: bool = False

    def title(self, user: Callable[[str], User]) -> str:
        if self.name and not (self.is_mpim or self.name.startswith("mpdm-")):
            return f"#{self.name}"
        people = [user(member).shown for member in self.members or filter(None, [self.user])]
        handles = re.sub(r"^mpdm-|-\d+$", "", self.name).split("--")
        return ", ".join(people or handles) or self.id


class _Edit(Struct):
    ts: Stamp


class _Extra(Struct):
    """A file, or a card that an app or a shared message adds."""

    name: str | None = None
    title: str | None = None
    text: str | None = None
    fallback: str | None = None
    from_url: str | None = None
    original_url: str | None = None
    is_share: bool = False
    pretext: str | None = None
    fields: Any = None
    blocks: Any = None

    @property
    def is_preview(self) -> bool:
        return bool(self.from_url or self.original_url) and not self.is_share

    @property
    def words(self) -> str:
        """An app's fallback is often only "[no preview available]"; a share's names its author."""
        fields = [
            ": ".join(str(field[part]) for part in ("title", "value") if field.get(part))
            for field in (self.fields if isinstance(self.fields, list) else ())
            if isinstance(field, dict)
        ]
        parts = (self.pretext, self.title, self.text, *fields, *texts_within(self.blocks))
        shown = "\n".join(filter(None, parts))
        return (self.fallback or shown) if self.is_share or not shown else shown


class Post(Struct):
    ts: Stamp
    text: str | None = None
    user: str | None = None
    username: str | None = None
    subtype: str | None = None
    bot_id: str | None = None
    bot_profile: UserProfile | None = None
    user_profile: UserProfile | None = None
    edited: _Edit | None = None
    deleted_ts: Stamp | None = None
    original_ts: Stamp | None = None
    thread_ts: str | None = None
    latest_reply: Stamp | None = None
    reply_count: int | None = None
    files: list[_Extra] = []
    attachments: list[_Extra] = []
    blocks: Any = None

    @property
    def laid_out(self) -> list[str]:
        """The words of an app's poll or event. Rich text only repeats `text`."""
        blocks = [
            block
            for block in (self.blocks if isinstance(self.blocks, list) else ())
            if not (self.text and isinstance(block, dict) and block.get("type") == "rich_text")
        ]
        return [words for words in texts_within(blocks) if words not in (self.text or "")]


def post_of(raw: Any, title: str) -> Post | str:
    """The post, or the reason to set it aside."""
    try:
        return msgspec.convert(raw, Post, strict=False)
    except msgspec.ValidationError as error:
        stamp = raw.get("ts") if isinstance(raw, dict) else None
        return f"{title}, message {stamp or 'without a time'}: {error}"


def thread_key(channel: str) -> str:
    return f"slack:{channel}"


def withdrawal(channel: str, stamp: str, when: float | None = None) -> Message:
    thread = thread_key(channel)
    return Message(f"{thread}:{stamp}", thread, "", None, "", edited_at=when, deleted=True)


def message_of(
    post: Post,
    channel: str,
    title: str,
    user: Callable[[str], User],
    me: frozenset[str],
    *,
    topics: bool = False,
) -> Message | None:
    """The thread is the whole conversation, so that a reply flags a plan made beside it."""
    if post.subtype == "tombstone":
        return withdrawal(channel, post.ts)
    if post.subtype == "message_deleted":
        return withdrawal(channel, post.deleted_ts or post.original_ts or post.ts, float(post.ts))
    if _NOTICE.match(post.subtype or "") and not (topics and post.subtype in _TOPICS):
        return None
    author = user(post.user) if post.user else User("")
    if author.shown == author.id:
        given = post.user_profile or post.bot_profile or UserProfile()
        author = User(author.id, post.username or given.name, profile=given)
    thread = thread_key(channel)
    return Message(
        f"{thread}:{post.ts}",
        thread,
        author.shown or "App",
        float(post.ts),
        _text(post, user) or UNSHOWN,
        thread_name=title,
        address=author.profile.email or author.id,
        from_me=author.is_among(me),
        bulk=post.subtype == "bot_message" or bool(post.bot_id and post.bot_profile),
        edited_at=float(post.edited.ts) if post.edited else None,
        replies_to="" if post.thread_ts in (None, post.ts) else f"{thread}:{post.thread_ts}",
    )


def _text(post: Post, user: Callable[[str], User]) -> str:
    def readable(markup: re.Match[str]) -> str:
        target, label = markup.groups()
        if target[0] == "@":
            person = user(target[1:])
            return f"@{label if label and person.shown == person.id else person.shown}"
        if target[0] == "#":
            return f"#{label or target[1:]}"
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and label not in target else label or target

    # A link's preview arrives a moment later, and would pass for an edit.
    cards = (card.words for card in post.attachments if not (post.text and card.is_preview))
    text = _MARKUP.sub(readable, "\n".join(filter(None, (post.text, *post.laid_out, *cards))))
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    files = (attachment(file.name or file.title or "") for file in post.files)
    return "\n".join([text, *files]).strip()
