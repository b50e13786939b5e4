"""Words a catch-up's messages within a size. Each is one line, so none can forge another."""

import re
from collections.abc import Sequence

from memcal_tui.archive import activity, messages
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.home import Home
from memcal_tui.memory.outside_text import in_quotes
from memcal_tui.plans import wording
from memcal_tui.text import own_words, printable

READ_CHARS = 30_000
"""How much of a message to fetch. One that has so much is always cut."""
_GAP = "…"
_QUOTED_CHARS_KEPT = 200
_TAG_OPENING = re.compile(r"<(?=[/|]|[\w-]+[\s>])")


class Transcript:
    def __init__(self, home: Home, room: int) -> None:
        self._db, self._clock, self.room = home.db, home.clock.stopped(), room
        self._year = self._clock.today().year
        self._lines: dict[int, tuple[StoredMessage, str, str]] = {}
        """By message id, with its day and its line."""
        self._headings: set[str] = set()
        self.ids = self._lines.keys()
        self.cut: set[int] = set()

    def add(self, message: StoredMessage, marks: Sequence[str], most: int) -> bool:
        """Adds or replaces its line, with `most` characters of text, if there is room."""
        text, without_quotes = self._text(message)
        cut = len(text) > most or len(message.text) >= READ_CHARS
        marks = [*marks, *_provenance(message)]
        if cut or without_quotes:
            marks.append("cut" if cut else "quotes left out")
        local = self._clock.local(message.sent_at)
        sender = "me" if message.from_me else f'"{in_quotes(_name(message), 30)}"'
        marked = f" [{'; '.join(marks)}]" if marks else ""
        line = (
            f"M{message.id} {local.hour:02}:{local.minute:02} {sender}{marked}: "
            f'"{text[:most]}{"…" * cut}"'
        )
        day = wording.day(local, self._year)
        heading = _heading(message, day)
        former = self._lines.get(message.id)
        needed = len(line) - len(former[2]) if former else len(line) + len(_GAP) + 2
        if heading not in self._headings:
            needed += len(heading) + 1
        if needed > self.room:
            return False
        self.room -= needed
        self._headings.add(heading)
        self._lines[message.id] = message, day, line
        (self.cut.add if cut else self.cut.discard)(message.id)
        return True

    def lines(self) -> list[str]:
        """Thread by thread, in the order in which they were first added, and each by time."""
        threads: dict[int, list[tuple[StoredMessage, str, str]]] = {}
        for held in self._lines.values():
            threads.setdefault(held[0].thread_id, []).append(held)
        before = activity.previous_ids(self._db, self._lines)
        lines = []
        for of_thread in threads.values():
            last_day, last_id = None, None
            for message, day, line in sorted(of_thread, key=lambda h: (h[0].sent_at, h[0].id)):
                if last_id and before[message.id] != last_id:
                    lines.append(_GAP)
                if day != last_day:
                    lines.append(_heading(message, day))
                lines.append(line)
                last_day, last_id = day, message.id
        return lines

    def _text(self, message: StoredMessage) -> tuple[str, bool]:
        """On one line, where it can still be quoted as evidence; and whether quotes were dropped.

        A reply's long quotation repeats its thread. That of a thread's first mail does not.
        """
        text, own = message.text, own_words(message.text)
        repeats = len(text) - len(own) > _QUOTED_CHARS_KEPT and bool(
            messages.before(self._db, message.id, 1)
        )
        line = " ".join(printable(own if repeats else text).split()).replace('"', "”")
        return _TAG_OPENING.sub("‹", line), repeats


def _name(message: StoredMessage) -> str:
    """Without the address that mail puts after it."""
    return message.contact_name or message.sender.partition(" <")[0] or message.address


def _heading(message: StoredMessage, day: str) -> str:
    return f'T{message.thread_id} "{in_quotes(message.thread_name, 50)}", {day}:'


def _provenance(message: StoredMessage) -> list[str]:
    marks = ["calendar"] if message.kind == "calendar" else ["bulk"] if message.bulk else []
    if message.revises:
        marks.append(f"{'deletes' if message.deleted else 'edits'} M{message.revises}")
    return marks
