"""Plays a chat that people wrote against invented events that have its speakers as their people.

It reads REALTALK's files (github.com/danny911kr/REALTALK), which are not part of the project.
"""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

from tests.support.weeks import Json

_PLANS = (
    ("Dinner with {}", "Osteria Nella", 19),
    ("Coffee with {}", "Bluebird Cafe", 10),
    ("{}'s birthday party", "41 Larch Street", 20),
    ("Hike", "Eagle Ridge trailhead", 9),
    ("Movie night", "Rialto Cinema", 20),
    ("Book club", "Central Library", 18),
    ("Yoga class", "Ember Studio", 8),
    ("Concert", "The Fillmore", 21),
    ("Poker", "14 Alder St", 20),
    ("Brunch", "Marigold", 11),
    ("Project meeting", "Room 4B", 14),
    ("Tennis", "Riverside courts", 17),
)
_EVENTS = 5


def scenarios(file: Path, *, linked: bool = False) -> Iterator[Json]:
    """A week for every calendar week of the chat. No message of its `day` is about an event.

    In every second week the first speaker is the owner. With `linked`, the events rest on the chat.
    """
    chat = json.loads(file.read_text("utf-8"))
    said = sorted(
        (
            (_sent_at(line["date_time"]), line["speaker"], line["clean_text"])
            for name, session in chat.items()
            if name.startswith("session_") and isinstance(session, list)
            for line in session
        ),
        key=lambda line: line[0],
    )
    first, second = dict.fromkeys(speaker for _, speaker, _ in said)
    for (_, week), lines in groupby(said, lambda line: line[0].isocalendar()[:2]):
        owner, name = (first, second) if week % 2 else ("", "friends")
        day = [
            _message(f"d{position}", name, speaker, at, text, owner)
            for position, (at, speaker, text) in enumerate(lines)
        ]
        people = [second] if owner else [first, second]
        yield _with_events(day, people, random.Random(f"{file.name} {week}"), name * linked)


def _with_events(day: list[Json], people: list[str], chance: random.Random, thread: str) -> Json:
    began, now = (datetime.fromisoformat(day[end]["sent_at"]) for end in (0, -1))
    history, events = [], []
    for position, (title, place, hour) in enumerate(chance.sample(_PLANS, _EVENTS)):
        key, host = f"h{position}", chance.choice(people)
        start = (now + timedelta(chance.randint(-1, 12))).replace(hour=hour, minute=0, second=0)
        title = title.format(host)
        text = f"{title} on {start:%A, %B} {start.day} at {start:%H:%M}, {place}"
        history.append(_message(key, thread or key, host, began - timedelta(3), text, ""))
        values = {"title": title, "start": start.isoformat(), "location": place, "people": people}
        events.append({"key": key, "evidence": [key], **values})
    scenario = {"tz": "UTC", "now": now.isoformat(), "history": history, "events": events}
    return scenario | {"day": day, "after": []}


def _message(key: str, thread: str, sender: str, at: datetime, text: str, owner: str) -> Json:
    return {
        "id": key,
        "source": "chat",
        "thread": thread,
        "thread_name": thread,
        "sender": sender,
        "sent_at": at.isoformat(),
        "text": text,
        "from_me": sender == owner,
        "bulk": False,
        "about": [],
        "new_plan": False,
    }


def _sent_at(written: str) -> datetime:
    return datetime.strptime(written, "%d.%m.%Y, %H:%M:%S").replace(tzinfo=UTC)
