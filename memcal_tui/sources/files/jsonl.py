"""JSON Lines: one message a line, the open door for any other source."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui import limits
from memcal_tui.errors import SourceError
from memcal_tui.sources.batches import is_full
from memcal_tui.sources.files.decoding import encoding_of, open_text
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Message
from memcal_tui.text import one_line

_ESCAPE = re.compile(r"(\\ud[89ab]..\\ud[c-f]..|\\\\)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_ARRAY = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
_THREAD = re.compile(rb'"thread"\s*:\s*("(?:[^"\\]|\\.){1,1000}"|\d{1,30})')
LINE_BYTES = 16 * limits.MIB
"""Room for the longest text with every character escaped."""
_BATCH_BYTES = 256 * limits.KIB
# A number outside these is more likely 20270304, or milliseconds, than seconds since 1970.
_PLAUSIBLE_SECONDS = 1e8, 1e10
_RULES = ("mute", "exclude")
_REMEMBERED_IDS = 100_000


class _Line(msgspec.Struct, gc=False):
    id: str | int
    thread: str | int | None = None
    sender: str | int | None = None
    sent_at: str | float | None = None
    text: str | None = None
    thread_name: str | None = None
    address: str | int | None = None
    from_me: bool | None = None
    bulk: bool | None = None
    edited_at: str | float | None = None
    expires_at: str | float | None = None
    deleted: bool | None = None
    thread_rule: Any = None
    sender_rule: Any = None
    recipients: Any = None
    replies_to: Any = None


# Not strict, so that 0, 1, "true" and "false" pass as booleans.
_decode = msgspec.json.Decoder(_Line, strict=False).decode


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    return LineReader(path, options).batches(growing=False)


class LineReader:
    """After each batch, `offset` and `lines` say where a later reader can resume."""

    def __init__(self, path: Path, options: ReadOptions, offset: int = 0, lines: int = 0) -> None:
        self._path, self._options = path, options
        self.offset, self.lines = offset, lines
        self._last_texts: dict[int, int] = {}
        """The hash of each recent id to that of its last text."""
        self._forms: dict[int, int] = {}
        """How many texts such an id has had, if more than one."""

    def batches(self, *, growing: bool) -> Iterator[Batch]:
        """In a `growing` file, a last line that is only half written is left for later."""
        size = self._path.stat().st_size
        batch, line_number, batch_start = Batch(), self.lines, self.offset
        with self._path.open("rb") as file:
            # UTF-16, as PowerShell writes, and bare CRs need a decoder, which cannot resume.
            head = file.read(64 * limits.KIB)
            if _ARRAY.match(head):
                raise SourceError(
                    f"{one_line(self._path.name)} is one JSON array. Write one message a line, "
                    "as jq -c '.[]' does."
                )
            decoded = b"\0" in head[:4] or (b"\r{" in head and b"\n" not in head)
            file.seek(0 if decoded else self.offset)
            text = open_text(file) if decoded else None
            for line, taken in _lines(text or file):
                ended = line.endswith(b"\n")
                line_number += 1
                try:
                    if message := self._message(line, taken):
                        batch.messages.append(message)
                except (ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
                    if growing and not ended and not _is_whole(line):
                        break
                    where = f"{self._path.name}, line {line_number}"
                    batch.set_aside.append(one_line(f"{where}: {error}", 400))
                    batch.unreadable += _thread_of(line)
                line_number -= not ended
                if not decoded:
                    self.offset, self.lines = self.offset + taken, line_number
                if is_full(batch, self.offset - batch_start, _BATCH_BYTES):
                    batch.progress = min(file.tell(), size), size
                    yield batch
                    batch, batch_start = Batch(), self.offset
        batch.progress = size, size
        yield batch

    def _message(self, line: bytes, length: int) -> Message | None:
        if length >= LINE_BYTES:
            raise ValueError(f"it is longer than {LINE_BYTES // limits.MIB} MiB")
        try:
            given = _decode(line)
        except (UnicodeDecodeError, msgspec.DecodeError):
            # Files that were joined have a byte-order mark at the start of each part.
            if not (bare := line.removeprefix(b"\xef\xbb\xbf").strip()):
                return None
            given = self._decoded_slowly(bare)
        if given.id == "":
            raise ValueError("`id` is empty")
        if not given.deleted and (given.text is None or given.thread in (None, "")):
            raise ValueError(f"`{'text' if given.text is None else 'thread'}` is missing")
        zone, me = self._options.zone, self._options.me
        sender, address = str(given.sender or ""), str(given.address or "")
        from_me = given.from_me
        if not from_me and me:
            from_me = sender.casefold() in me or address.casefold() in me
        message_id, text, replies_to = str(given.id), given.text or "", given.replies_to
        # By position, which is twice as fast. The keys that most files lack are set afterwards.
        message = Message(
            message_id,
            "" if given.thread is None else str(given.thread),
            sender or address,
            _instant(given.sent_at, zone),
            text,
            given.thread_name or "",
            address,
            from_me or False,
            given.bulk or False,
            None if given.edited_at is None else _instant(given.edited_at, zone),
            given.deleted or False,
        )
        message.forms = self._count_form(message_id, None if given.deleted else text)
        if given.expires_at is not None:
            message.expires_at = _instant(given.expires_at, zone)
        if given.thread_rule in _RULES:
            message.thread_rule = given.thread_rule
        if given.sender_rule in _RULES:
            message.sender_rule = given.sender_rule
        if given.recipients:
            message.recipients = _recipients(given.recipients)
        if replies_to is not None and isinstance(replies_to, str | int):
            message.replies_to = str(replies_to)
        return message

    def _count_form(self, message_id: str, text: str | None) -> int:
        if len(self._last_texts) >= _REMEMBERED_IDS:
            self._last_texts.clear()
            self._forms.clear()
        key, form = hash(message_id), hash(text)
        if self._last_texts.setdefault(key, form) != form:
            self._last_texts[key] = form
            self._forms[key] = self._forms.get(key, 1) + 1
        return self._forms.get(key, 1)

    def _decoded_slowly(self, line: bytes) -> _Line:
        try:
            text = line.decode()
        except UnicodeDecodeError:
            text = line.decode(self._code_page, "replace")
        # JavaScript writes half of an emoji where it cuts a string, which msgspec refuses.
        return _decode(_ESCAPE.sub(lambda found: found[1] or "\ufffd", text))

    @cached_property
    def _code_page(self) -> str:
        with self._path.open("rb") as file:
            return encoding_of(file)


def _lines(file: IO[bytes] | IO[str]) -> Iterator[tuple[bytes, int]]:
    """Each line with its length. Of one that is past the limit, only the end is kept."""
    part, skipped = partial(file.readline, LINE_BYTES), 0
    while given := part():
        line = given.encode() if isinstance(given, str) else given
        if len(given) == LINE_BYTES and not line.endswith(b"\n"):
            skipped += len(line)
        else:
            yield line, skipped + len(line)
            skipped = 0
    if skipped:
        yield b"", skipped


def _recipients(given: Any) -> tuple[str, ...]:
    """These keys were once free for any use, so a value of another type is ignored."""
    listed = given if isinstance(given, list) else [given]
    return tuple(recipient for recipient in listed if isinstance(recipient, str))


def _thread_of(line: bytes) -> list[str]:
    """Of a line that cannot be read, if it shows one."""
    try:
        return [str(msgspec.json.decode(found[1]))] if (found := _THREAD.search(line)) else []
    except (ValueError, msgspec.DecodeError):
        return []


def _is_whole(line: bytes) -> bool:
    try:
        return isinstance(msgspec.json.decode(line), dict)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return False


def _instant(given: str | float | None, zone: ZoneInfo) -> float | None:
    """A time that names no offset is on the owner's clock."""
    if given is None or given == "":
        return None
    if isinstance(given, str):
        try:
            parsed = datetime.fromisoformat(given.strip().upper())
            return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).timestamp()
        except ValueError:
            pass
    elif _PLAUSIBLE_SECONDS[0] < given < _PLAUSIBLE_SECONDS[1]:
        return given
    raise ValueError(
        f"the time '{one_line(str(given), 40)}' is not ISO 8601, such as "
        "2027-03-04T11:00:00-05:00, or a number of seconds since 1970"
    )
