"""Telegram Desktop's JSON export, of one chat or of a whole account."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate, islice
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import Struct

from memcal_tui.clock import DAY
from memcal_tui.errors import SourceError
from memcal_tui.sources.chat_messages import (
    UNSHOWN,
    Found,
    SetAside,
    attachment,
    batched,
    poll,
    texts_within,
)
from memcal_tui.sources.files.decoding import decode_text, open_text
from memcal_tui.sources.files.zipped import ZIP_MAGIC, Member, check_expansion, holds, members
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Message, Span

_SIGNS = re.compile(
    r'"type"\s*:\s*"(?:(?:personal|bot)_chat|saved_messages|(?:private|public)_\w*(?:group|channel))"'
    r'|"date_unixtime"\s*:|"personal_information"\s*:|"about"\s*:\s*"[^"]*Telegram'
    r'|"chats"\s*:\s*\{\s*"(?:about|list)"'
)
_OPENING = re.compile(r'\s*\{\s*"(?:name|type|id|messages|about|personal_information|chats)"')
_CHAT_PLACES = ("", "chats.list.item", "left_chats.list.item")
_DEEPEST = 100
_ESCAPED = re.compile(rb"\\.", re.DOTALL)
_NESTING = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))
_NOT_BRACKETS = bytes(set(range(256)) - set(_NESTING))
_DELETIONS_SECONDS = 365 * DAY
_SETS_TIMER = "set_messages_ttl"
_VIEW_ONCE = 2**31 - 1
# Service messages that hold a person's words or plan.
_ACTIONS = {
    "poll_append_answer": "Added to a poll",
    "poll_delete_answer": "Removed from a poll",
    "todo_append_tasks": "Added to a checklist",
}


class _Chat(Struct):
    place: str
    fields: dict[str, Any] = {}
    size: int = 0
    timer: float = 0
    """Seconds of auto-delete, as last set in what has been read of it."""

    @property
    def kind(self) -> str:
        return str(self.fields.get("type"))

    @property
    def title(self) -> str:
        return str(self.fields.get("name") or self.kind.replace("_", " "))

    @property
    def id(self) -> str:
        return str(self.fields.get("id", self.title))

    @property
    def thread(self) -> str:
        # Ids of users, groups and channels are drawn from ranges that overlap.
        return f"telegram:{self.kind.rpartition('_')[2]}:{self.id}"


class _Part(Struct):
    text: str | None = None
    href: str = ""
    type: str = ""


_Text = str | list[str | _Part] | None


class _Answer(Struct):
    text: _Text = None


class _Choices(Struct):
    """A poll, or a checklist."""

    question: _Text = None
    title: _Text = None
    answers: list[_Answer] = []


class _Item(Struct):
    id: int
    date: str = ""
    date_unixtime: float | None = None
    edited_unixtime: float | None = None
    sender: str | None = msgspec.field(name="from", default=None)
    from_id: str | int | None = None
    reply_to_message_id: int | None = None
    reply_to_peer_id: str | int | None = None
    """Set when the message answered is in another chat."""
    text: _Text = None
    rich_message: Any = None
    photo: str = ""
    file: str = ""
    file_name: str = ""
    media_type: str = ""
    place_name: str = ""
    address: str = ""
    location_information: dict[str, float] | None = None
    contact_information: dict[str, str] = {}
    poll: _Choices | None = None
    todo_list: _Choices | None = None
    action: str = ""
    actor: str | None = None
    actor_id: str | int | None = None
    option: _Text = None
    items: list[_Answer] = []
    period: float = 0
    self_destruct_period_seconds: float = 0


class _Utf8:
    """ijson reads UTF-8 only, and an editor may have saved the file as something else."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._text = open_text(stream)
        self._depth, self._in_string, self._escape = 0, False, b""

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size).encode(errors="replace")
        self._follow_nesting(chunk)
        return chunk

    def _follow_nesting(self, chunk: bytes) -> None:
        """ijson spells out the path to each value, which takes memory in the square of this."""
        bare = _ESCAPED.sub(b"", self._escape + chunk)
        self._escape = b"\\" * bare.endswith(b"\\")
        parts = bare.split(b'"')
        brackets = b"".join(parts[self._in_string :: 2]).translate(None, _NOT_BRACKETS)
        depths = [*accumulate(map(_NESTING.__getitem__, brackets), initial=self._depth)]
        self._depth, self._in_string = depths[-1], self._in_string ^ (len(parts) % 2 == 0)
        if max(depths) > _DEEPEST:
            import ijson

            raise ijson.JSONError("nested too deeply")


def matches(path: Path, head: bytes) -> bool:
    if path.is_dir():
        return "Export" in path.name and (path / "result.json").is_file()
    if head.startswith(ZIP_MAGIC):
        return holds(path, head, _result)
    text = decode_text(head)
    is_json_lines = re.match(r"\s*\{.*\}\s*\n\{", text)
    return bool(_OPENING.match(text) and _SIGNS.search(text) and not is_json_lines)


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    with members(path) as files:
        file = files[0] if len(files) == 1 else _result(files)
        if file is None:
            raise SourceError(f"{path.name} has no result.json. Export from Telegram as JSON.")
        check_expansion(path, [file])
        chats, owner, is_whole = _outline(file, path)
        position = 0

        def messages(chat: _Chat, items: Iterator[Any], stream: IO[bytes]) -> Iterator[Found]:
            nonlocal position
            for item in islice(items, chat.size if chat.place else None):
                position = max(position, stream.tell())
                if message := _message(item, chat, owner, options, path):
                    yield message

        def found() -> Iterator[Found]:
            for place in dict.fromkeys(chat.place for chat in chats):
                with file.open() as stream:
                    items = _items(stream, place, path)
                    for chat in (chat for chat in chats if chat.place == place):
                        yield from _with_spans(messages(chat, items, stream), chat, options.now)
            if not is_whole:
                raise _damaged(path)

        yield from batched(found(), path, lambda: (position, file.size))


def _with_spans(found: Iterable[Found], chat: _Chat, now: float) -> Iterator[Found]:
    """An export shows a deletion only by what it lacks.

    It can be limited to some dates or to the owner's messages, so only the times and senders in it
    count. A supergroup's can be of one topic, and tells nothing.
    """
    ids: dict[str, set[str]] = defaultdict(set)
    first, last = float("inf"), 0.0
    is_complete = not chat.kind.endswith("supergroup")
    for item in found:
        yield item
        if not isinstance(item, Message):
            is_complete = False
        elif item.sent_at and item.sent_at > now - _DELETIONS_SECONDS:
            ids[item.sender].add(item.id)
            first, last = min(first, item.sent_at), max(last, item.sent_at)
    if is_complete:
        # A sender's name can change, so each span holds the ids of all.
        present = frozenset().union(*ids.values())
        yield from (Span(chat.thread, sender, first, last, present) for sender in ids)


def _result(files: list[Member]) -> Member | None:
    return next((file for file in files if file.file_name == "result.json"), None)


def _outline(file: Member, path: Path) -> tuple[list[_Chat], str, bool]:
    """Each chat's name and length, the owner's id, and whether the JSON was sound so far.

    Knowing these, a second reading can leave the building of messages to ijson's C code.
    """
    import ijson

    chats: list[_Chat] = []
    owner = ""
    root = chat = _Chat("")
    messages_at = {f"{place}.messages".lstrip("."): place for place in _CHAT_PLACES}
    item_at = "messages.item"
    with file.open() as stream:
        try:
            # Without `use_float`, a number of thousands of digits crashes ijson's C code.
            for prefix, event, value in ijson.parse(_Utf8(stream), use_float=True):
                if prefix == item_at:
                    chat.size += event not in ("map_key", "end_map", "end_array")
                elif prefix.startswith(item_at):
                    continue
                elif event == "start_map" and prefix in _CHAT_PLACES[1:]:
                    chat, item_at = _Chat(prefix), f"{prefix}.messages.item"
                elif event == "start_array" and prefix in messages_at:
                    chats.append(chat)
                    if chat is root and len(root.fields) == 3:
                        break
                elif prefix == "personal_information.user_id":
                    owner = str(value)
                elif (key := prefix.removeprefix(f"{chat.place}.")) in ("name", "type", "id"):
                    chat.fields[key] = value
        except (ijson.JSONError, UnicodeError):
            return chats, owner, False
    if not chats and not owner:
        raise SourceError(f"{path.name} holds no Telegram chats. Export them again, as JSON.")
    return chats, owner, True


def _items(stream: IO[bytes], place: str, path: Path) -> Iterator[Any]:
    import ijson

    try:
        yield from ijson.items(_Utf8(stream), f"{place}.messages.item".lstrip("."), use_float=True)
    except (ijson.JSONError, UnicodeError) as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> SourceError:
    return SourceError(
        f"{path.name} is cut short or is not valid JSON. "
        "Let Telegram finish the export, or export again, and then import it."
    )


def _message(
    raw: Any, chat: _Chat, owner: str, options: ReadOptions, path: Path
) -> Message | SetAside | None:
    is_service = isinstance(raw, dict) and raw.get("type") == "service"
    if is_service and str(raw.get("action")) not in (*_ACTIONS, _SETS_TIMER):
        return None
    kind, title, thread = chat.kind, chat.title, chat.thread
    try:
        item = msgspec.convert(raw, _Item, strict=False)
        sent_at = item.date_unixtime or _local_time(item.date, options)
        if not 0 < max(sent_at, item.edited_unixtime or 0) < 1e10:
            raise ValueError("its date is out of range")
    except ValueError as error:
        message_id = raw.get("id") if isinstance(raw, dict) else "without an id"
        return SetAside(thread, f"{path.name}, {title}, message {message_id}: {error}")
    if item.action == _SETS_TIMER:
        chat.timer = item.period
        return None
    user = str(item.from_id or item.actor_id or "").removeprefix("user")
    sender = item.sender or item.actor or "Deleted account"
    # A private chat's id is the other person's.
    own_side = kind in ("personal_chat", "bot_chat") and chat.id.isdigit() and user != chat.id
    answered = None if item.reply_to_peer_id else item.reply_to_message_id
    return Message(
        f"{thread}:{item.id}",
        thread,
        sender,
        sent_at,
        _text(item) or UNSHOWN,
        thread_name=title,
        address=f"telegram:{user}" if user else "",
        from_me=(bool(user) and (own_side or user == owner))
        or kind == "saved_messages"
        or sender.casefold() in options.me,
        bulk=kind.endswith("channel"),
        edited_at=item.edited_unixtime,
        replies_to=f"{thread}:{answered}" if answered else "",
        expires_at=_expiry(item, chat, sent_at),
    )


def _expiry(item: _Item, chat: _Chat, sent_at: float) -> float | None:
    """A picture's own timer starts when it is opened, which an export does not tell."""
    if item.self_destruct_period_seconds == _VIEW_ONCE:
        return sent_at
    timers = [timer for timer in (chat.timer, item.self_destruct_period_seconds) if timer > 0]
    return sent_at + min(timers) if timers else None


def _local_time(text: str, options: ReadOptions) -> float:
    """Exports from before 2022 give only the time on the exporting computer's clock."""
    when = datetime.fromisoformat(text)
    return when.replace(tzinfo=when.tzinfo or options.zone).timestamp()


def _text(item: _Item) -> str:
    lines = [_joined(item.text), " ".join(texts_within(item.rich_message))]
    if item.poll:
        options = (_joined(answer.text) for answer in item.poll.answers)
        lines.append(poll(_joined(item.poll.question), options))
    if item.todo_list:
        lines.append(f"Checklist: {_joined(item.todo_list.title)}")
        lines += [f"- {_joined(task.text)}" for task in item.todo_list.answers]
    if item.action in _ACTIONS:
        added = _joined(item.option) or ", ".join(_joined(task.text) for task in item.items)
        lines.append(f"{_ACTIONS[item.action]}: {added}")
    if item.location_information or item.place_name:
        point = ", ".join(map(str, (item.location_information or {}).values()))
        lines.append(
            f"Location: {', '.join(filter(None, (item.place_name, item.address))) or point}"
        )
    if item.contact_information:
        lines.append(f"Contact: {' '.join(filter(None, item.contact_information.values()))}")
    if item.photo or item.file or item.media_type:
        lines.append(attachment("" if item.media_type else item.file_name))
    return "\n".join(filter(None, lines))


def _joined(text: _Text) -> str:
    parts = text if isinstance(text, list) else [text or ""]
    return "".join(part if isinstance(part, str) else _marked_up(part) for part in parts).strip()


def _marked_up(part: _Part) -> str:
    if part.type == "strikethrough":
        return f"~~{part.text}~~"
    return f"{part.text} ({part.href})" if part.href else part.text or ""
