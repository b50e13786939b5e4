"""Finds where each message of a WhatsApp export ends, though its text may hold stamps too."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.limits import MESSAGE_CHARS
from memcal_tui.sources.files.decoding import open_text
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.whatsapp import export_entries as entries
from memcal_tui.sources.whatsapp import export_stamps as stamps
from memcal_tui.text import bare_letters

_TYPED_LINES = 1000
_NOTICE_SLACK = timedelta(hours=2)
_LATE_DELIVERY = timedelta(days=2)
_CLOCKS_DIFFER = timedelta(minutes=5)
_PASTED_ENTRIES = 50


class StampedText(Struct, gc=False):
    line: int
    stamp: re.Match[str]
    text: str

    @property
    def names_sender(self) -> bool:
        return ": " in self.text.partition("\n")[0]

    @property
    def sender(self) -> str:
        return self.text.partition(": ")[0]

    @property
    def pasted_stamp(self) -> re.Match[str] | None:
        """That of a copied message with which this one opens."""
        said = self.text.partition(": ")[2]
        return self.stamp.re.search(said[:200].partition("\n")[0]) if "[" in said[:200] else None

    def spoken(self) -> tuple[str, str] | None:
        return entries.spoken(self.text, self.stamp[0].startswith(entries.MARK))


_Dated = tuple[StampedText, datetime | None]


def stamped_texts(stream: IO[bytes], unstamped: list[int]) -> Iterator[StampedText]:
    """Each stamp with the lines up to the next, cut off a little past the limit on a message.

    The numbers of the lines before the first stamp go to `unstamped`.
    """
    text = open_text(stream)
    layouts: tuple[re.Pattern[str], ...] = stamps.LAYOUTS
    style = opening = None
    lines: list[str] = []
    line_number = began = size = 0
    at_line_start = True
    while line := text.readline(MESSAGE_CHARS):
        line_number += at_line_start
        line = line.replace("\u00a0", " ")
        stamp = at_line_start and (layouts[0].match(line) or layouts[-1].match(line))
        at_line_start = line.endswith("\n")
        if stamp and style is None:
            style, layouts = stamps.style_of(stamp), (stamp.re,)
        if stamp and stamps.style_of(stamp) == style:
            if opening:
                yield StampedText(began, opening, "".join(lines))
            said = line[stamp.end() :]
            if said.endswith(":\n") and ": " not in said:
                # A message that opens with a line break, once an editor has trimmed the space.
                said = f"{said[:-1]} \n"
            opening, began, lines, size = stamp, line_number, [said], len(line)
        elif opening is None:
            unstamped += [line_number] if bare_letters(line) else []
        elif size <= MESSAGE_CHARS:
            lines.append(line)
            size += len(line)
    if opening:
        yield StampedText(began, opening, "".join(lines))


def _with_pastes(
    found: Iterator[StampedText], order: stamps.Order, zone: tzinfo
) -> Iterator[_Dated]:
    """Copied messages keep their stamps, which are older than that of the one holding them."""
    senders: set[str] = set()
    held: _Dated | None = None
    older: list[_Dated] = []
    for entry in found:
        when = stamps.wall_time(entry.stamp, order)
        if held and held[1] and when and when < held[1] and len(older) < _TYPED_LINES:
            older.append((entry, when))
            continue
        if held and older:
            yield from _joined(held, older, senders, zone)
            older = []
        elif held:
            yield held
        held = entry, when
        senders.add(entry.sender)
    if held:
        yield from _joined(held, older, senders, zone)


def _joined(held: _Dated, older: list[_Dated], senders: set[str], zone: tzinfo) -> list[_Dated]:
    """A message with the older ones that follow it, unless they were only delivered late."""
    holder, sent = held
    if not (older and sent and holder.names_sender and holder.stamp["bracket"]):
        return [held, *older]
    first, last = older[0][1] or sent, older[-1][1] or sent
    # In the hour that repeats when clocks go back, the second reading is the later one.
    behind = sent.replace(tzinfo=zone).timestamp() - first.replace(tzinfo=zone, fold=1).timestamp()
    is_foreign = sent - last > _CLOCKS_DIFFER and any(
        entry.names_sender and entry.sender not in senders for entry, _ in older
    )
    is_introduced = holder.text.rstrip().endswith(":")
    is_pasted = holder.pasted_stamp or (
        len(older) <= _PASTED_ENTRIES
        and behind
        > (_CLOCKS_DIFFER if is_foreign or is_introduced else _LATE_DELIVERY).total_seconds()
    )
    if not is_pasted or holder.spoken() is None:
        return [held, *older]
    pasted = "".join(entry.stamp[0] + entry.text for entry, _ in older)
    return [(replace(holder, text=holder.text + pasted), sent)]


def dated(
    found: Iterator[StampedText], order: stamps.Order, options: ReadOptions
) -> Iterator[_Dated]:
    """The entries that name a sender, with their times."""
    now = datetime.fromtimestamp(options.now, options.zone).replace(tzinfo=None)
    held: _Dated | None = None
    notices: list[_Dated] = []
    for entry, when in _with_pastes(found, order, options.zone):
        if entry.names_sender:
            if held:
                yield _with_typed_lines(held, notices, when or now) if notices else held
            held, notices = (entry, when), []
        elif held and len(notices) < _TYPED_LINES:
            notices.append((entry, when))
        elif entries.goes_on(entry.text):
            yield entry, when
    if held:
        yield _with_typed_lines(held, notices, now)


def _with_typed_lines(message: _Dated, notices: list[_Dated], next_time: datetime) -> _Dated:
    """A line that looks like a notice but is out of order, or goes on, belongs to the message."""
    entry, sent = message
    earliest, latest = (sent or next_time) - _NOTICE_SLACK, next_time + _NOTICE_SLACK
    typed = (
        notice.stamp[0] + notice.text
        for notice, when in notices
        if when is None or not earliest <= when <= latest or entries.goes_on(notice.text)
    )
    return replace(entry, text=entry.text + "".join(typed)), sent
