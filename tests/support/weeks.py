"""Puts an invented week into a home, through the real ingest and write path.

A week's `history` establishes its `events` and has been reviewed; its `day` has arrived since.
"""

import json
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.clock import FixedClock
from memcal_tui.home import Home
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import decisions
from memcal_tui.memory.items.reviewing import review
from memcal_tui.sources.records import Batch, Message
from tests.support.folders import DATA

FOLDER = DATA / "weeks"
LIVES = DATA / "lives"
"""The same shape, but busy: most events rest on a few group chats."""
Json = dict[str, Any]


class Week:
    """A home in which the history is reviewed and the events stand. `deliver` brings the day."""

    def __init__(self, file: Path | Json, home_path: Path) -> None:
        self.scenario: Json = read(file) if isinstance(file, Path) else file
        self.clock = FixedClock(self.scenario["now"], self.scenario["tz"])
        self.home = Home(home_path, self.clock)
        self.messages: dict[str, int] = {}
        """The scenario's message ids, to their numbers in the archive."""
        self.events: dict[str, int] = {}
        """The scenario's event keys, to their numbers."""
        history = self.scenario["history"]
        self.clock.set(max(history, key=_sent_at)["sent_at"])
        self._add_sources()
        self._archive(history)
        texts = {message["id"]: message["text"] for message in history}
        for event in self.scenario["events"]:
            self._establish(event, texts)
        review(self.home, "dream", list(self.messages.values()))
        after_ingest(self.home)

    def deliver(self, messages: Iterable[Json] | None = None) -> None:
        """At the scenario's `now`: these messages or, by default, the whole day."""
        self.clock.set(self.scenario["now"])
        self._archive(self.scenario["day"] if messages is None else messages)
        after_ingest(self.home)

    def thread(self, message: str) -> int:
        """The number of the thread that holds one of the scenario's messages."""
        found = "SELECT thread_id FROM messages WHERE id = ?"
        return int(self.home.db.value(found, [self.messages[message]]))

    def _add_sources(self) -> None:
        """Each is an empty watched folder, so that it counts as live."""
        every = self.scenario["history"] + self.scenario["day"]
        self._sources = {}
        with self.home.config_path.open("a") as config:
            for name in sorted({message["source"] for message in every}):
                folder = self.home.path / name
                folder.mkdir(exist_ok=True)
                config.write(f'\n[sources.{name}]\nkind = "folder"\npath = "{folder}"\n')
                self._sources[name] = passes.source_id(self.home, name, "live")
                passes.succeeded(self.home, self._sources[name], self.clock.now())

    def _archive(self, messages: Iterable[Json]) -> None:
        for message in messages:
            save(self.home, self._sources[message["source"]], Batch([_record(message)]))
            self.messages[message["id"]] = self.home.db.value(
                "SELECT max(id) FROM messages WHERE source_id = ? AND external_id = ?",
                [self._sources[message["source"]], message["id"]],
            )
        for source in self._sources.values():
            passes.succeeded(self.home, source, self.clock.now())

    def _establish(self, event: Json, texts: dict[str, str]) -> None:
        """As dream would. What the evidence does not spell out, the owner confirms."""
        values = {name: value for name, value in event.items() if name not in ("key", "evidence")}
        evidence = [Citation(self.messages[key], texts[key]) for key in event["evidence"]]
        result = write(self.home, Write(writer="dream", values=values, evidence=evidence))
        assert result.change
        change = result.change
        if result.outcome == "proposed":
            change = decisions.confirm(self.home, change)
        made = "SELECT item_id FROM changes WHERE id = ?"
        self.events[event["key"]] = self.home.db.value(made, [change])


def read(file: Path) -> Json:
    scenario: Json = json.loads(file.read_text("utf-8"))
    return scenario


def load(file: Path | Json, home_path: Path) -> Week:
    """The whole scenario, with its day unreviewed."""
    week = Week(file, home_path)
    week.deliver()
    return week


def _record(message: Json) -> Message:
    return Message(
        id=message["id"],
        thread=message["thread"],
        sender=message["sender"],
        sent_at=_sent_at(message),
        text=message["text"],
        thread_name=message["thread_name"],
        from_me=message["from_me"],
        bulk=message["bulk"],
    )


def _sent_at(message: Json) -> float:
    return datetime.fromisoformat(message["sent_at"]).timestamp()
