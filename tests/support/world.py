"""Three true plans and a to-do, and the files through which news of them reaches watched folders.

It knows nothing of the product. Each message carries a word of its own, by which a leak is found.
"""

import json
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

SOURCES = ("chat", "mail", "calendar")
GUEST = "Kit"


def address(name):
    return f"{name.lower()}@example.org"


@dataclass
class Plan:
    title: str
    source: str
    host: str
    start: datetime
    is_task: bool = False
    """Then it is due on the day of `start`, and dropped when it is cancelled."""
    cancelled: bool = False
    news: list["Said"] = field(default_factory=list, repr=False)


@dataclass
class Said:
    word: str
    key: str
    """Shared by a message and its edits."""
    plan: Plan
    sender: str
    at: float
    text: str = ""
    values: dict = field(default_factory=dict)
    """What a careful reader would write from it."""


class World:
    def __init__(self, root, clock):
        self.root, self.clock = root, clock
        self.said: list[Said] = []
        self._copies: list[str] = []
        self._files = 0
        for folder in ("chat", "calendar", "mail/cur", "mail/new", "mail/.Trash/cur"):
            (root / folder).mkdir(parents=True)
        self.plans = {
            "poker": Plan("Poker", "chat", "Jordan", self._evening(2)),
            "dinner": Plan("Dinner", "mail", "Sam", self._evening(12)),
            "dentist": Plan("Dentist", "calendar", "Clinic", self._evening(25)),
            "lease": Plan("Lease", "chat", "Robin", self._evening(6), is_task=True),
        }
        for plan in self.plans.values():
            self._announce(plan, "is on", "new")

    def move(self, plan, days, way):
        start = self._evening(days)
        plan.start = start + timedelta(days=start == plan.start)
        self._announce(plan, "is moved to", way)

    def cancel(self, plan, way):
        plan.cancelled = True
        self._announce(plan, "", way)

    def chatter(self, plan, sender):
        """In a mail, its word is in the subject too, which may come to name the thread."""
        said = self._say(plan, sender)
        said.text = f"haha {said.word}"
        self._send(said, subject=f"Re: {plan.title} {said.word}")

    def old_copy(self, pick, forwarded):
        """An earlier form of the calendar entry, from a guest or dropped into the folder."""
        entry = self._copies[pick % len(self._copies)]
        if forwarded:
            bare = "".join(line for line in entry.splitlines(True) if "DESCRIPTION" not in line)
            self._invitation("REQUEST", bare)
        else:
            self._write(f"calendar/copy {self._next_file()}.ics", _calendar("PUBLISH", entry))

    def foreign_cancellation(self):
        """It claims to be the organizer's and the newest, but a guest sends it."""
        self._invitation("CANCEL", self._entry(self.plans["dentist"], 999, "CANCELLED", ""))

    def export_again(self):
        """The programs that write the files are still running."""
        for path in self.root.rglob("*"):
            os.utime(path, (self.clock.now(),) * 2)

    def _evening(self, days):
        today = self.clock.local(self.clock.now())
        return today.replace(hour=20, minute=0, second=0) + timedelta(days=days)

    def _say(self, plan, sender):
        self.clock.advance(60)
        word = f"zq{len(self.said):03}x"
        self.said.append(Said(word, word, plan, sender, self.clock.now()))
        return self.said[-1]

    def _announce(self, plan, verb, way):
        """`odd` news is an edit in a chat, lands in the trash, or is an entry's deletion."""
        said = self._say(plan, plan.host)
        if plan.is_task and plan.cancelled:
            said.text = f"No need to send the lease, sorry. {said.word}"
            said.values = {"status": "dropped"}
        elif plan.is_task:
            said.text = f"Please send the lease by {plan.start:%B} {plan.start.day}. {said.word}"
            said.values = {"due": str(plan.start.date())}
        elif plan.cancelled:
            said.text = f"{plan.title} is cancelled, sorry. {said.word}"
            said.values = {"status": "cancelled"}
        else:
            said.text = f"{plan.title} {verb} {plan.start:%B} {plan.start.day} at 8 pm. {said.word}"
            said.values = {"start": plan.start.isoformat()}
        if plan.source == "calendar":
            said.key, said.values = "dentist", {}
            self._publish(plan, said, deleted=plan.cancelled and way == "odd")
        elif plan.source == "chat" and way == "odd":
            said.key = plan.news[-1].key
            self._send(said)
        else:
            subject = f"Re: {plan.title}" if plan.news else plan.title
            self._send(said, subject, ".Trash/" if way == "odd" else "")
        plan.news.append(said)

    def _send(self, said, subject="", folder=""):
        plan = said.plan
        if plan.source == "mail":
            parent = f"References: <{plan.news[0].at}@example.org>\n" if plan.news else ""
            head = f"Subject: {subject}\nMessage-ID: <{said.at}@example.org>\n{parent}"
            self._mail(said.sender, head, said.text, folder)
            return
        first = next(other for other in self.said if other.key == said.key)
        line = {
            "id": str(first.at),
            "thread": plan.title.lower(),
            "thread_name": f"{plan.title.lower()} group",
            "sender": said.sender,
            "sent_at": self.clock.local(first.at).isoformat(),
            "text": said.text,
        }
        if first is not said:
            line["edited_at"] = self.clock.local(said.at).isoformat()
        self._write("chat/chat.jsonl", json.dumps(line) + "\n", "a")

    def _mail(self, sender, head, body, folder=""):
        date = format_datetime(self.clock.local(self.clock.now()))
        name = f"mail/{folder}cur/{int(self.clock.now())}.{self._next_file()}:2,S"
        self._write(name, f"From: {sender} <{address(sender)}>\nDate: {date}\n{head}\n{body}\n")

    def _invitation(self, method, entry):
        self.clock.advance(60)
        head = (
            f"Subject: Fwd: Dentist\nMessage-ID: <{self.clock.now()}@example.org>\n"
            f"Content-Type: text/calendar; method={method}\n"
        )
        self._mail(GUEST, head, _calendar(method, entry))

    def _publish(self, plan, said, deleted):
        status = "CANCELLED" if plan.cancelled else "CONFIRMED"
        entry = self._entry(plan, len(plan.news), status, said.word)
        if not deleted:
            self._copies.append(entry)
        # A calendar that suddenly empties is taken for a failure.
        other = "BEGIN:VEVENT\nUID:past\nSUMMARY:Fair\nDTSTART:20200101T120000Z\nEND:VEVENT\n"
        self._write("calendar/calendar.ics", _calendar("PUBLISH", other + entry * (not deleted)))

    def _entry(self, plan, sequence, status, word):
        stamp = f"{datetime.fromtimestamp(self.clock.now(), UTC):%Y%m%dT%H%M%SZ}"
        return (
            f"BEGIN:VEVENT\nUID:dentist@example.org\nSUMMARY:{plan.title}\nSTATUS:{status}\n"
            f"DTSTART;TZID={self.clock.zone.key}:{plan.start:%Y%m%dT%H%M%S}\n"
            f"SEQUENCE:{sequence}\nDTSTAMP:{stamp}\nLAST-MODIFIED:{stamp}\n"
            f"ORGANIZER:mailto:{address(plan.host)}\nDESCRIPTION:Ref {word}\nEND:VEVENT\n"
        )

    def _next_file(self):
        self._files += 1
        return self._files

    def _write(self, name, text, mode="w"):
        with open(self.root / name, mode) as file:
            file.write(text)
        os.utime(self.root / name, (self.clock.now(),) * 2)


def _calendar(method, entries):
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nMETHOD:{method}\n{entries}END:VCALENDAR\n"
