"""Plays a past through the real ingest and write paths, on a clock of its own. For the demo."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import messages, passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.clock import FixedClock
from memcal_tui.home import Home
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items.reviewing import review
from memcal_tui.memory.notes.remembering import remember
from memcal_tui.plans.model import Fields
from memcal_tui.sources.records import Batch, Message


class Replay:
    def __init__(self, path: Path, clock: FixedClock, sources: Iterable[str]) -> None:
        self.clock, self.home = clock, Home(path, clock)
        self._source_ids = {name: passes.source_id(self.home, name, "live") for name in sources}
        self._texts: dict[int, str] = {}

    def wind_to(self, instant: float) -> None:
        self.clock.advance(max(instant - self.clock.now(), 0))

    def deliver(self, source: str, message: Message) -> None:
        """It arrives when it was sent."""
        self.wind_to(message.sent_at or 0)
        save(self.home, self._source_ids[source], Batch([message]))
        self._texts[messages.newest_id(self.home.db)] = message.text
        after_ingest(self.home)

    def check_sources(self) -> None:
        for source_id in self._source_ids.values():
            passes.succeeded(self.home, source_id, self.clock.now())

    def write_plan(
        self,
        writer: Literal["dream", "assistant"],
        values: Fields,
        quoting: str,
        event_id: int | None = None,
    ) -> int | None:
        """Returns the event."""
        request = Write(writer=writer, values=values, evidence=self._cite(quoting), event=event_id)
        return write(self.home, request).item_id

    def note(self, subject: str, attribute: str, value: str) -> None:
        """As dream would, from the message that gives the value."""
        remember(self.home, "dream", subject, attribute, value, self._cite(value))

    def review_all(self) -> None:
        review(self.home, "dream", list(self._texts))

    def _cite(self, words: str) -> list[Citation]:
        """The first delivered line that holds the words."""
        return [
            Citation(message_id, line)
            for message_id, text in self._texts.items()
            for line in text.splitlines()
            if words in line
        ][:1]
