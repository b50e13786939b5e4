"""A home on a fixed clock, with shorthand for what happens in it."""

import threading
from contextlib import contextmanager
from datetime import datetime

from memcal_tui.api import rpc
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import passes
from memcal_tui.archive.ingest.arrivals import IngestTally
from memcal_tui.archive.ingest.save import save
from memcal_tui.clock import FixedClock
from memcal_tui.engine.supervisor import Engine
from memcal_tui.home import Home
from memcal_tui.memory.events.event_kind import EVENTS
from memcal_tui.sources.records import Batch, Message
from tests.support.servers import eventually

NOON = "2027-03-04T12:00"
ZONE = "America/New_York"
SATURDAY = "2027-03-06T20:00:00-05:00"
SUNDAY = "2027-03-07T20:00:00-05:00"
OLD_PLAN = "Poker Saturday at 8 pm, my place, 14 Alder St"
NEW_PLAN = "Moving poker to Sunday 8 pm, at 9 Birch Road"


class Life:
    def __init__(self, path, now=NOON, zone=ZONE):
        self.clock = FixedClock(now, zone)
        self.home = Home(path, self.clock)
        self._delivered = 0

    def at(self, local):
        parsed = datetime.fromisoformat(local)
        return parsed.replace(tzinfo=parsed.tzinfo or self.clock.zone).timestamp()

    def configure(self, text):
        self.home.config_path.write_text(text)

    def deliver(self, *messages, source="chat", first=False, **batch):
        """Through the real ingest path, as a completed pass of a configured source."""
        path = self.home.config_path
        if source not in self.home.config.sources:
            (self.home.path / source).mkdir(exist_ok=True)
            table = f'[sources.{source}]\nkind = "folder"\npath = "{self.home.path / source}"\n'
            path.write_text((path.read_text() if path.exists() else "") + table)
        number, tally = passes.source_id(self.home, source, "live"), IngestTally()
        if not first:
            passes.succeeded(self.home, number, self.clock.now())
        save(self.home, number, Batch(list(messages), **batch), tally)
        passes.succeeded(self.home, number, self.clock.now())
        after_ingest(self.home)
        return tally

    def say(
        self, text, thread="poker group", sender="Jordan", at=None, id=None, source="chat", **more
    ):
        """Delivers one message, sent now unless `at` says otherwise, and returns its public id."""
        self._delivered += 1
        sent = self.at(at) if at else self.clock.now()
        key = id or f"m{self._delivered}"
        self.deliver(Message(key, thread, sender, sent, text, thread, **more), source=source)
        return f"M{self.home.db.value('SELECT max(id) FROM messages WHERE external_id = ?', [key])}"

    def call(self, method, **parameters):
        return rpc.call(self.home, method, parameters)

    def brief(self, **parameters):
        return self.call("brief", **parameters)["text"]

    def event(self, event):
        return self.call("event", event=event)

    def quoting(self, *messages):
        return [{"message": m, "quote": self.call("message", message=m)["text"]} for m in messages]

    def correct(self, event, *messages, reviewed=None, **values):
        evidence = self.quoting(*messages)
        return self.call("correct", event=event, set=values, evidence=evidence, reviewed=reviewed)

    def plan(self, title="Poker", start=SATURDAY, text=OLD_PLAN, thread="poker group",
             at="2027-03-01T18:00", **values):  # fmt: skip
        """An event as last night's dream left it, with nothing open. Returns its public id.

        It is taken as settled, so the text need not spell out every value.
        """
        from memcal_tui.memory.events.field_checks import checked
        from memcal_tui.memory.evidence.citations import Citation
        from memcal_tui.memory.items.claims import Claim
        from memcal_tui.memory.items.commit import commit
        from memcal_tui.memory.items.item_drafts import Draft

        if text == OLD_PLAN:
            values.setdefault("location", "14 Alder St")
        message = int(self.say(text, thread, at=at)[1:])
        said_at = min(self.at(at), self.clock.now()) if at else self.clock.now()
        given = checked({"title": title, "start": start, **values}, None, "", self.clock.zone)
        claims = [
            Claim("", field, value, said_at, message, given["start"] if field == "end" else None)
            for field, value in (
                {"status": "confirmed", "zone": self.clock.zone.key} | given
            ).items()
            if value
        ]
        cited = {"citations": [Citation(message, text)], "covers": [message]}
        with self.home.db.writing():
            result = commit(
                self.home, Draft(writer="dream", kind=EVENTS, item=None, claims=claims, **cited)
            )
        return f"E{result.item_id}"


@contextmanager
def engine_on(home):
    """A real engine in a thread, entered once its socket is up."""
    engine = Engine(home)
    thread = threading.Thread(target=engine.run)
    thread.start()
    try:
        eventually(lambda: engine.serving)
        yield engine
    finally:
        engine.stop()
        thread.join()
