"""Lives the invented week through the real ingest and write paths, then lets poker move."""

import json
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memcal_tui.api import rpc
from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import dreaming, loose_end_actions, owner_actions
from memcal_tui.api.replay import Replay
from memcal_tui.api.views import header_state, review_queue
from memcal_tui.clock import DAY, HOUR, MINUTE, Clock, FixedClock
from memcal_tui.config import collect_interval, editing
from memcal_tui.demo.invented_week import InventedWeek
from memcal_tui.home import Home
from memcal_tui.sources.records import Message

SOURCES = ("mail", "chat", "calendar")
POKER_SECONDS = 6
_ASLEEP = 13 * HOUR, 9 * HOUR
"""How long ago the invented laptop was shut and opened, which leaves a gap in the coverage."""


@contextmanager
def staged() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="memcal-demo-", ignore_cleanup_errors=True) as folder:
        home = Home(folder)
        furnish(home)
        arrival = threading.Timer(POKER_SECONDS, move_poker, [home])
        arrival.start()
        try:
            yield home
        finally:
            arrival.cancel()
            arrival.join()
            home.close()


def furnish(home: Home) -> None:
    with editing(home.config_path) as document:
        document["sources"] = {
            name: {"kind": "folder", "path": str(_folder(home, name))} for name in SOURCES
        }
        # So that tonight's dream is never due while the demo is being watched.
        document["dream"] = {"at": f"{home.clock.local(home.clock.now() - _ASLEEP[1]):%H:%M}"}
    story = _Story(home.path, home.clock)
    story.last_week()
    story.last_day()
    # So that the first alert is for what arrives while the owner watches.
    header_state.take_alert(story.home)
    story.home.close()


def move_poker(home: Home) -> None:
    """Drops the messages into the watched folder, where the engine finds them."""
    lines = [
        {"id": f"moved-{m.id}", "thread": m.thread, "thread_name": m.thread_name}
        | {"sender": m.sender, "text": m.text, "sent_at": home.clock.local(m.sent_at).isoformat()}
        for said in InventedWeek(home.clock).poker_change()
        if (m := said.message).sent_at
    ]
    (_folder(home, "chat") / "poker.jsonl").write_text("\n".join(map(json.dumps, lines)) + "\n")


def _folder(home: Home, source: str) -> Path:
    folder = home.path / "exports" / source
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class _Story(Replay):
    """The demo's home from last week up to now."""

    def __init__(self, path: Path, real: Clock) -> None:
        self.week = InventedWeek(real)
        clock = FixedClock(real.local(self.week.now - 7 * DAY).isoformat(), real.zone.key)
        super().__init__(path, clock, SOURCES)
        self._coming = self.week.since()
        self._event_ids: dict[str, int | None] = {}

    def deliver(self, source: str, message: Message) -> None:
        """A calendar entry goes into the folder, or the running demo would find it gone."""
        if source != "calendar":
            super().deliver(source, message)
            return
        self.wind_to(message.sent_at or 0)
        file = _folder(self.home, source) / f"{message.id}.ics"
        file.write_text(message.text)
        os.utime(file, (self.clock.now() - MINUTE,) * 2)
        with closing(Collector(self.home, self.home.config.sources[source])) as collector:
            collector.collect()

    def last_week(self) -> None:
        for said in self.week.reviewed():
            self.deliver(said.source, said.message)
            if said.plan:
                line = max(said.message.text.splitlines(), key=len)
                self._event_ids[said.plan["title"]] = self.write_plan("dream", said.plan, line)
            elif "lease" in said.message.text:
                loose_end_actions.from_message(self.home, review_queue.newest_message(self.home))
        self.review_all()
        for fact in self.week.facts():
            self.note(*fact)
        owner_actions.remember(
            self.home, "Theo", "birthday present", "a chalk bag", restricted=True
        )

    def last_day(self) -> None:
        now = self.week.now
        self.wind_to(now - DAY - HOUR)
        self._collect_until(now - _ASLEEP[0])
        self.wind_to(now - _ASLEEP[1])
        dreaming.dream(self.home, cause="schedule")
        self._collect_until(now - HOUR / 3)
        self._ask_about_dinner()
        self._collect_until(now)

    def _collect_until(self, end: float) -> None:
        with self.home.db.writing():
            while self.clock.now() < end:
                self.wind_to(min(self.clock.now() + max(collect_interval(), MINUTE), end))
                while self._coming and (self._coming[0].message.sent_at or 0) <= self.clock.now():
                    said = self._coming.pop(0)
                    self.deliver(said.source, said.message)
                self.check_sources()

    def _ask_about_dinner(self) -> None:
        """An assistant is warned, reads the message and corrects the plan."""
        turn = {"session": "demo", "turn": 1}
        rpc.call(self.home, "prefetch", turn | {"text": "What time is dinner with Sam?"})
        moved = {"start": self.week.on(3, 19, 45).isoformat()}
        self.write_plan("assistant", moved, "7:45 pm", self._event_ids["Dinner with Sam"])
        reply = "It has moved to 7:45 pm, still at Osteria Nella."
        rpc.call(self.home, "turn", turn | {"role": "assistant", "text": reply})
