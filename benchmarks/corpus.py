"""A seeded, invented archive: messages spread over time, some events, and a day's backlog."""

import itertools
import json
import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from memcal_tui.api import rpc
from memcal_tui.api.owner import loose_end_actions, owner_actions
from memcal_tui.api.owner.importing import import_files
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import passes
from memcal_tui.clock import DAY
from memcal_tui.home import Home
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation

COMMON = """the you and to is it we for on that at this have be are with not so just can will ok
yes no what when lol good thanks see going know think get time love sorry home work today
tomorrow tonight dinner later call""".split()
PLANS = "Dinner Lunch Poker Dentist Climbing Choir Vet Review Recital Football Haircut Hike".split()
ERRANDS = "Send the lease,Book the van,Pay the plumber,Renew the permit,Return the drill".split(",")
NEWS = (
    "Change of plan, can we move it to Friday at 7pm instead?",
    "Sorry all, I have to cancel. Could we reschedule for next week?",
    "New address for this one: we are at 14 Alder Street now.",
)
SOURCE = "jsonl"


class Corpus:
    """Words follow Zipf's law over 30,000 terms, and so does the size of threads."""

    def __init__(self, seed: int, size: int) -> None:
        self.random = random.Random(seed)
        self.size = size
        self.now = time.time()
        invented = (self._word() for _ in range(30_000))
        self.words = COMMON + list(dict.fromkeys(invented))
        self.people = [f"{self._word().title()} {self._word().title()}" for _ in range(400)]
        self.threads = [f"{self._word()} {self._word()}" for _ in range(max(120, size // 200))]
        self._word_weights = _zipf(len(self.words))
        self._thread_weights = _zipf(len(self.threads))
        self._numbers = itertools.count()

    def _word(self) -> str:
        pick = self.random.choice
        length = self.random.randint(2, 4)
        return "".join(pick("bdfgklmnprstvz") + pick("aeiou") for _ in range(length))

    def sentence(self) -> str:
        length = 3 + int(self.random.expovariate(1 / 10))
        return " ".join(self.random.choices(self.words, cum_weights=self._word_weights, k=length))

    def message(
        self, at: float, thread: str | None = None, text: str | None = None
    ) -> dict[str, object]:
        thread = thread or self.random.choices(self.threads, cum_weights=self._thread_weights)[0]
        return {
            "id": f"m{next(self._numbers)}",
            "thread": thread,
            "thread_name": thread,
            "sender": self.random.choice(self.people),
            "sent_at": datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds"),
            "text": text or self.sentence(),
            "from_me": self.random.random() < 0.2,
            "bulk": False,
        }

    def archive(self, days: int = 365) -> Iterator[dict[str, object]]:
        """`size` messages, evenly spread up to yesterday."""
        first, step = self.now - (days + 1) * DAY, days * DAY / self.size
        return (self.message(first + number * step) for number in range(self.size))


def _zipf(size: int) -> list[float]:
    return list(itertools.accumulate(1 / rank for rank in range(1, size + 1)))


def write_lines(
    path: Path, messages: Iterator[dict[str, object]] | list[dict[str, object]]
) -> Path:
    with path.open("w") as lines:
        lines.writelines(json.dumps(message) + "\n" for message in messages)
    return path


def deliver(home: Home, messages: Iterator[dict[str, object]] | list[dict[str, object]]) -> None:
    path = write_lines(home.path / "delivery.jsonl", messages)
    (result,) = import_files(home, [path], SOURCE)
    assert not result.error, result.error
    path.unlink()


def furnish(
    home: Home,
    corpus: Corpus,
    events: int = 40,
    flagged: int = 10,
    unreviewed: int = 330,
    events_a_thread: int = 1,
) -> None:
    """On top of an imported archive, which becomes history: events, flags and a backlog.

    Two events in ten clash, there is a loose end for every five, and half the flags have a lead.
    The source then becomes an empty watched folder, so that it counts as live.
    """
    source = passes.source_id(home, SOURCE, "import")
    passes.move_cutoff(home, source, corpus.now - DAY)
    threads = [f"plans {number // events_a_thread}" for number in range(events)]
    hours = 0
    for number, thread in enumerate(threads):
        hours = hours if number % 10 == 1 else corpus.random.randint(5, 700)
        # Rarely, an invented name is a word of time in some language.
        tries = (_add_event(home, corpus, thread, hours, weekly=number % 8 == 7) for _ in range(3))
        assert any(tries), "The evidence check refuses these events."
    for number in range(events // 5):
        _add_loose_end(home, corpus, number)
    first, step = corpus.now - DAY / 2, DAY / 2 / max(unreviewed, 1)
    in_plans = list(dict.fromkeys(threads[:flagged])) * 3
    chosen = itertools.chain(in_plans, itertools.repeat(None))
    news = itertools.cycle(NEWS)
    texts = (None if n % 2 or n >= len(in_plans) // 3 else next(news) for n in range(unreviewed))
    deliver(
        home, (corpus.message(first + n * step, next(chosen), text) for n, text in enumerate(texts))
    )
    (home.path / "exports").mkdir(exist_ok=True)
    home.config_path.write_text(
        f'[sources.{SOURCE}]\nkind = "folder"\npath = "{home.path}/exports"\n'
    )
    passes.succeeded(home, passes.source_id(home, SOURCE, "live"), home.clock.now())
    home.db.run("DELETE FROM unwatched_threads")
    after_ingest(home)


def _add_event(home: Home, corpus: Corpus, thread: str, hours: int, *, weekly: bool) -> bool:
    pick = corpus.random
    start = datetime.fromtimestamp(corpus.now // 3600 * 3600 + hours * 3600, UTC)
    person = pick.choice(corpus.people)
    plan = pick.choice(PLANS)
    title = f"{plan} with {person.split()[0]}"
    place = f"{pick.randint(1, 200)} {pick.choice(corpus.words[2000:]).title()} Road"
    when = f"every {start:%A}, starting {start:%d %B}" if weekly else f"on {start:%A %d %B}"
    text = f"{plan} with {person} {when} at {start:%I:%M %p} UTC, at {place}."
    deliver(home, [corpus.message(corpus.now - DAY + 60, thread, text)])
    values = {"title": title, "start": start.isoformat(), "location": place, "people": [person]}
    if weekly:
        values["recurrence"] = "FREQ=WEEKLY"
    message = home.db.value("SELECT max(id) FROM messages")
    made = write(home, Write(writer="dream", values=values, evidence=[Citation(message, text)]))
    return made.outcome == "applied"


def _add_loose_end(home: Home, corpus: Corpus, number: int) -> None:
    person = corpus.random.choice(corpus.people)
    title = f"{ERRANDS[number % len(ERRANDS)]} for {person}"
    due = datetime.fromtimestamp(corpus.now + corpus.random.randint(-2, 20) * DAY, UTC).date()
    deliver(home, [corpus.message(corpus.now - DAY + 60, f"errands {number}", f"{title}, please")])
    values = {"title": title, "kind": "waiting" if number % 3 == 2 else "todo", "due": str(due)}
    loose_end_actions.write(home, values, citing=[home.db.value("SELECT max(id) FROM messages")])


def build(path: Path, size: int, seed: int = 1, **furnishing: int) -> tuple[Home, Corpus]:
    """A whole home: `size` messages over a year, and what `furnish` adds."""
    home, corpus = Home(path), Corpus(seed, size)
    deliver(home, corpus.archive())
    furnish(home, corpus, **furnishing)
    return home, corpus


def lived_in(path: Path, scale: int, seed: int) -> tuple[Home, Corpus]:
    """`scale` times a usual home: 10,000 messages, 40 events, 50 notes and 50 turns."""
    sizes = {"events": 40 * scale, "flagged": 10 * scale, "unreviewed": 330 * scale}
    home, corpus = build(path, 10_000 * scale, seed, **sizes)
    for number in range(50 * scale):
        person, attribute = corpus.people[number // 2], ("diet", "address")[number % 2]
        owner_actions.remember(home, person, attribute, corpus.sentence()[:60], restricted=False)
        turn = {"session": f"talk {number // 10}", "turn": str(number)}
        rpc.call(home, "prefetch", turn | {"text": f"{corpus.sentence()}?"})
        rpc.call(home, "turn", turn | {"role": "assistant", "text": corpus.sentence()})
    return home, corpus
