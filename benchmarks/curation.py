"""Curation at 5,000 to 20,000 notes, and what that many add to a brief."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.measure import median, report, report_amount, samples
from memcal_tui.archive import incidents, passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.brief.render import render
from memcal_tui.clock import DAY, FixedClock
from memcal_tui.dream.curation import curate
from memcal_tui.home import Home
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.remembering import remember
from memcal_tui.sources.records import Batch, Message

SIZES = (5_000, 10_000, 20_000)
_GIVEN = "Sam Mia Omar Lena Beth Jordan Ravi Ines Tomas Yuki".split()
_ATTRIBUTES = ("address", "office", "gym", "school", "parking", "dentist", "bakery", "garage")
_STREETS = "Birch Alder Elm Oak Maple Cedar Willow Rowan Hazel Aspen".split()
_TURNS = {
    "a question": "What is Sam Family120's address, and where is my parking?",
    "2,000 characters": " ".join([*_GIVEN, *_ATTRIBUTES, *_STREETS, *map(str, range(600))])[:2000],
}


def _facts(count: int) -> list[tuple[str, str, str]]:
    """A tenth repeat an earlier one in other words, and a twentieth contradict one."""
    chance, facts = random.Random(6), list[tuple[str, str, str]]()
    for number in range(count):
        if number % 20 in (5, 10, 15):
            subject, attribute, value = facts[-1]
            value = f"1{value}" if number % 20 == 15 else value.replace("Road", "Rd.")
        else:
            person = number // len(_ATTRIBUTES)
            subject = f"{_GIVEN[person % len(_GIVEN)]} Family{person}"
            attribute = _ATTRIBUTES[number % len(_ATTRIBUTES)]
            value = f"{chance.randint(1, 400)} {chance.choice(_STREETS)} Road"
        facts.append((subject, attribute, value))
    return facts


@contextmanager
def _home_with(count: int) -> Iterator[tuple[Home, FixedClock]]:
    """Written through the write path over 225 days and never curated: a fifth have faded."""
    clock = FixedClock("2027-01-01T12:00", "UTC")
    with tempfile.TemporaryDirectory() as folder:
        home, facts = Home(folder, clock), _facts(count)
        said = [Message(f"m{n}", "chat", "Sam", None, fact[2]) for n, fact in enumerate(facts)]
        said.append(Message("own", "chat", "Riley", None, "Thanks.", from_me=True))
        save(home, passes.source_id(home, "chat", "import"), Batch(said))
        with home.db.writing():
            for number, fact in enumerate(facts, 1):
                clock.advance(225 * DAY / count)
                remember(home, "dream", *fact, [Citation(number, fact[2])])
                if number % 20 == 0:
                    source, run = f"feed {number % 200}", f"run {number}"
                    incidents.failure(home.db, clock.now(), "source_failure", source, run)
        yield home, clock
        home.close()


def main() -> None:
    taken = {}
    for count in SIZES:
        with _home_with(count) as (home, clock):
            lines: list[str] = []
            (taken[count],) = samples(lambda: lines.extend(curate(home)), 1)  # noqa: B023
            work = f"Curate {count:,} notes ({len(lines):,} changes)"
            report_amount(work, taken[count], "s", 5)
            if count == SIZES[-1]:
                _measure_largest(home, clock)
    baseline = taken[SIZES[0]] * SIZES[-1] / SIZES[0]
    report("Growth to 20,000 notes", taken[SIZES[-1]], baseline, "linear from 5,000", 1.3)


def _measure_largest(home: Home, clock: FixedClock) -> None:
    report_amount("Curate them again", median(partial(curate, home), 1), "s", 5)
    plain = median(partial(render, home), 200)
    for name, turn in _TURNS.items():
        took = median(partial(render, home, turn), 200)
        report(f"Brief with 20,000 notes, {name}", took, plain, "a brief with no turn", None)
    search = median(partial(note_store.search, home.db, "sam address"), 20)
    report_amount("Search 20,000 notes", search * 1000, "ms")
    clock.advance(1000 * DAY)
    report_amount("Archive all that are left at once", median(partial(curate, home), 1), "s", 5)


if __name__ == "__main__":
    main()
