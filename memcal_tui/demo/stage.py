"""Lives the invented week through the real ingest and write paths, then lets poker move."""

import json
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memcal_tui.api import rpc
from memcal_tui.api.owner import dreaming
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.clock import DAY, HOUR, MINUTE, Clock, FixedClock
from memcal_tui.config import collect_interval, editing
from memcal_tui.demo.invented_week import DemoMessage, InventedWeek
from memcal_tui.home import Home
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items.reviewing import review
from memcal_tui.memory.notes import remembering
from memcal_tui.sources.records import Batch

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
    replay = _Replay(home.path, home.clock)
    replay.last_week()
    replay.last_day()
    replay.home.close()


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


class _Replay:
    """The same home on a clock of its own, which runs from last week up to now."""

    def __init__(self, path: Path, real: Clock) -> None:
        self.week = InventedWeek(real)
        self.clock = FixedClock(real.local(self.week.now - 7 * DAY).isoformat(), real.zone.key)
        self.home = Home(path, self.clock)
        self._coming = self.week.since()
        self.sources = {name: passes.source_id(self.home, name, "live") for name in SOURCES}

    def _wind_to(self, instant: float) -> None:
        self.clock.advance(max(instant - self.clock.now(), 0))

    def _deliver(self, said: DemoMessage) -> int:
        self._wind_to(said.message.sent_at or 0)
        save(self.home, self.sources[said.source], Batch([said.message]))
        number: int = self.home.db.value("SELECT max(id) FROM messages")
        after_ingest(self.home)
        return number

    def _citing(self, words: str) -> Citation:
        found = "SELECT id, text FROM messages WHERE instr(text, ?) AND kind != 'turn'"
        number, text = self.home.db.rows(found, [words])[0]
        return Citation(number, next(line for line in text.splitlines() if words in line))

    def last_week(self) -> None:
        delivered = []
        for said in self.week.reviewed():
            delivered.append(number := self._deliver(said))
            if said.plan:
                cited = [Citation(number, max(said.message.text.splitlines(), key=len))]
                write(self.home, Write(writer="dream", values=said.plan, evidence=cited))
        review(self.home, "dream", delivered)
        for subject, attribute, value in self.week.facts():
            remembering.remember(
                self.home, "dream", subject, attribute, value, [self._citing(value)]
            )
        remembering.remember(
            self.home, "owner", "Theo", "birthday present", "a chalk bag", [], restricted=True
        )

    def last_day(self) -> None:
        now = self.week.now
        self._wind_to(now - DAY - HOUR)
        self._collect_until(now - _ASLEEP[0])
        self._wind_to(now - _ASLEEP[1])
        dreaming.dream(self.home, cause="schedule")
        self._collect_until(now - HOUR / 3)
        self._ask_about_dinner()
        self._collect_until(now)

    def _collect_until(self, end: float) -> None:
        with self.home.db.writing():
            while self.clock.now() < end:
                self._wind_to(min(self.clock.now() + max(collect_interval(), MINUTE), end))
                while self._coming and (self._coming[0].message.sent_at or 0) <= self.clock.now():
                    self._deliver(self._coming.pop(0))
                for source in self.sources.values():
                    passes.succeeded(self.home, source, self.clock.now())

    def _ask_about_dinner(self) -> None:
        """An assistant is warned, reads the message and corrects the plan."""
        home, cited = self.home, self._citing("7:45 pm")
        turn = {"session": "demo", "turn": 1}
        rpc.call(home, "prefetch", turn | {"text": "What time is dinner with Sam?"})
        event = home.db.value("SELECT id FROM items WHERE plan ->> 'title' = 'Dinner with Sam'")
        moved = {"start": self.week.on(3, 19, 45).isoformat()}
        write(home, Write(writer="assistant", values=moved, evidence=[cited], event=event))
        reply = "It has moved to 7:45 pm, still at Osteria Nella."
        rpc.call(home, "turn", turn | {"role": "assistant", "text": reply})
