"""A chat exported from WhatsApp on Android or an iPhone: a text file, or a zip that holds one."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from memcal_tui.errors import SourceError
from memcal_tui.limits import KIB, MESSAGE_CHARS
from memcal_tui.sources.chat_messages import UNSHOWN, Found, SetAside, batched
from memcal_tui.sources.files.decoding import decode_text
from memcal_tui.sources.files.zipped import Member, check_expansion, holds, members
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Message, Span
from memcal_tui.sources.whatsapp import export_entries as entries
from memcal_tui.sources.whatsapp import export_stamps as stamps
from memcal_tui.sources.whatsapp.export_boundaries import StampedText, dated, stamped_texts
from memcal_tui.text import counted, one_line

_IPHONE_NAME = re.compile(r"_chat(?:[ -]\d+)?")
_PHONE_NUMBER = re.compile(r"\+[\d ().-]{7,}")
_OPENING_LINES = 10
_TEXT_FILES_TRIED = 10
_EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001


class _Chat(NamedTuple):
    thread: str
    title: str
    aliases: tuple[str, ...] = ()
    """Only a chat whose name is unknown has any."""


def matches(path: Path, head: bytes) -> bool:
    if path.is_dir() and entries.name_given_by_whatsapp(path):
        with members(path) as files:
            return _chat_file(files) is not None
    return holds(path, head, _chat_file) or _opens_a_chat(head)


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    with members(path) as files:
        file = _chat_file(files)
        if file is None:
            raise SourceError(f"{path.name} holds no WhatsApp chat. Export the chat again.")
        check_expansion(path, [file])
        with file.open() as stream:
            chat, order = _survey(stream, path, file, options)
        with file.open() as stream:
            opening: list[int] = []
            messages = _messages(stamped_texts(stream, opening), chat, order, options, path.name)
            found = chain(_with_spans(messages), _unread_opening(opening, chat, path.name))
            yield from batched(
                found, path, lambda: (file.size if stream.closed else stream.tell(), file.size)
            )


def _unread_opening(line_numbers: list[int], chat: _Chat, name: str) -> Iterator[SetAside]:
    if line_numbers:
        reason = f"{counted(len(line_numbers), 'line')} before the first date and time"
        yield SetAside(chat.thread, f"{name}, line {line_numbers[0]}: {reason}")


def _chat_file(files: list[Member]) -> Member | None:
    """The chat itself, rather than a text file that somebody sent in it."""

    def rank(file: Member) -> tuple[bool, bool]:
        return file.file_name != "_chat.txt", "WhatsApp" not in file.file_name

    texts = files if len(files) == 1 else [file for file in files if file.name.endswith(".txt")]
    for file in sorted(texts, key=rank)[:_TEXT_FILES_TRIED]:
        with file.open() as stream:
            if _opens_a_chat(stream.read(8 * KIB)):
                return file
    return None


def _opens_a_chat(head: bytes) -> bool:
    lines = [line for line in decode_text(head).splitlines() if line.strip()][:_OPENING_LINES]
    if not lines or re.match(r"[{]|From |[A-Z][\w-]+:", lines[0]):
        return False
    found = filter(None, (layout.match(line) for line in lines for layout in stamps.LAYOUTS))
    # A program's log has seconds before its dash, and Android's export never does.
    return any(not (stamp["second"] and stamp[0].endswith("- ")) for stamp in found)


def _survey(
    stream: IO[bytes], path: Path, file: Member, options: ReadOptions
) -> tuple[_Chat, stamps.Order]:
    """A first reading, because the last line may be the one that settles the order of dates."""
    days: list[tuple[int, str]] = []
    name = _given_name(path, file)
    senders: set[str] = set()
    first_message = None
    pasted_day = ""
    for count, entry in enumerate(stamped_texts(stream, [])):
        if count == 0:
            name = name or entries.name_in_notice(entry.text) or _chosen_name(path)
        day = entry.stamp["day"]
        # A line with no sender may be a date that somebody typed, so it is no evidence.
        if (not days or days[-1][1] != day) and entry.names_sender and day != pasted_day:
            days.append((entry.line, day))
        if day != pasted_day:
            pasted = entry.pasted_stamp if "[" in entry.text else None
            pasted_day = pasted["day"] if pasted else ""
        if name is None and (said := entry.spoken()) and said[1] not in ("", UNSHOWN):
            senders.add(said[0])
            first_message = first_message or _digest(entry.stamp[0], *said)
    order = stamps.settle_order(days, options, path.name)
    if name is not None:
        return _Chat(f"whatsapp:{entries.name_key(name)}", name), order
    people = sorted(senders)
    aliases = (f"whatsapp:{_digest(*people)}",)
    return _Chat(f"whatsapp:{first_message}", one_line(", ".join(people), 60), aliases), order


def _given_name(path: Path, file: Member) -> str | None:
    places = [Path(file.file_name), path]
    if _IPHONE_NAME.fullmatch(entries.bare_name(places[0])):
        places += [Path(file.name).parent, path.absolute().parent]
    return next(filter(None, map(entries.name_given_by_whatsapp, places)), None)


def _chosen_name(path: Path) -> str | None:
    name = entries.bare_name(path)
    return None if _IPHONE_NAME.fullmatch(name) else name


def _messages(
    found: Iterator[StampedText], chat: _Chat, order: stamps.Order, options: ReadOptions, name: str
) -> Iterator[Found]:
    """An export has no ids. Ours are made of the chat, minute, sender, text and repetition."""
    repeats: dict[str, int] = {}
    speakers: set[str] = set()
    day, previous, last_sent = 0, "", 0.0
    for entry, when in dated(found, order, options):
        if len(entry.text) >= MESSAGE_CHARS - KIB:
            reason = f"a message longer than {MESSAGE_CHARS:,} characters"
            yield SetAside(chat.thread, f"{name}, line {entry.line}: {reason}")
            continue
        if entries.is_from_chat(entry.text, chat.title):
            continue
        said = entry.spoken()
        if not said and _is_chats_own(entry, chat, speakers):
            continue
        if not (said := said or entries.marked_words(entry.text)):
            if entries.goes_on(entry.text):
                reason = "text under what reads as a notice from WhatsApp"
                yield SetAside(chat.thread, f"{name}, line {entry.line}: {reason}")
            continue
        if when is None:
            reason = f"{one_line(entry.stamp[0])} is no date and time"
            yield SetAside(chat.thread, f"{name}, line {entry.line}: {reason}")
            continue
        if when.toordinal() != day:
            day, repeats = when.toordinal(), {}
        sender, text = said
        speakers.add(entry.sender)
        content = _digest(when.isoformat("T", "minutes"), sender, " ".join(text.split()))
        repeat = repeats[content] = repeats.get(content, 0) + 1
        # Several times as fast as making it aware.
        sent_at = (when - _EPOCH - (options.zone.utcoffset(when) or timedelta())).total_seconds()
        if sent_at < last_sent - 60:
            # The hour that repeats when clocks go back. At other times `fold` changes nothing.
            sent_at = max(sent_at, when.replace(tzinfo=options.zone, fold=1).timestamp())
        address = _number(sender)
        yield Message(
            # Without a name, only the line before tells this chat's "ok" from another's.
            _digest(previous if chat.aliases else chat.thread, content, str(repeat)),
            chat.thread,
            sender,
            sent_at,
            text,
            chat.title,
            address,
            sender.casefold() in options.me or address in options.me,
            thread_aliases=chat.aliases,
        )
        if text and text != UNSHOWN:
            previous = content
        last_sent = sent_at


@lru_cache(maxsize=1024)
def _number(sender: str) -> str:
    return re.sub(r"[^+\d]", "", sender) if _PHONE_NUMBER.fullmatch(sender) else ""


def _is_chats_own(entry: StampedText, chat: _Chat, speakers: set[str]) -> bool:
    """An iPhone writes a notice under the chat's name, and it mostly opens with a member's."""
    if entry.sender in speakers or not entry.names_sender:
        return False
    opening = entry.text.partition(entries.MARK)[2].split()[:1]
    is_titled = bool(entry.stamp["bracket"]) and entries.is_named(entry.sender, chat.title)
    return is_titled or any(speaker.split()[:1] == opening for speaker in speakers)


def _with_spans(found: Iterator[Found]) -> Iterator[Found]:
    """A deleted message leaves its sender and time, and so is known by the others of that time."""
    ids: list[str] = []
    deleted: set[tuple[str, str]] = set()
    at = None
    for item in chain(found, [None]):
        if (sent_at := getattr(item, "sent_at", None)) != at:
            for thread, sender in sorted(deleted) if deleted else ():
                yield Span(thread, sender, at or 0, at or 0, frozenset(ids))
            at, ids, deleted = sent_at, [], set()
        if isinstance(item, Message):
            if not item.text:
                deleted.add((item.thread, item.sender))
                continue
            ids.append(item.id)
        if item is not None:
            yield item


def _digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=12).hexdigest()
