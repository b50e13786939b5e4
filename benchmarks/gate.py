"""The gate's speed. `benchmarks.leads` measures its quality."""

import statistics
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from benchmarks import backlog, corpus, measure
from memcal_tui import gate
from memcal_tui.archive import passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.archive.turns import own_messages
from memcal_tui.home import Home
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.sources.records import Batch, Message


def _archive(home: Home, messages: Iterable[Message]) -> float:
    """Seconds that ingest takes, without the steps after it."""
    source, batch = passes.source_id(home, "arrivals", "import"), Batch(list(messages))
    return measure.median(lambda: save(home, source, batch), 1)


def _invented(made: corpus.Corpus, count: int) -> Iterator[Message]:
    for _ in range(count):
        line = {key: str(value) for key, value in made.message(made.now).items()}
        thread = line["thread"]
        yield Message(line["id"], thread, line["sender"], made.now, line["text"], thread)


def _lifelike(made: corpus.Corpus, count: int) -> Iterator[Message]:
    """From the events' people."""
    text = backlog.lifelike(made)
    for message in _invented(made, count):
        message.text = text()
        yield message


def _a_message(work: str, home: Home, messages: Iterable[Message], most: float | None) -> None:
    batch = list(messages)
    ingest = _archive(home, batch) / len(batch)
    taken = measure.median(lambda: gate.run(home), 1) / len(batch)
    measure.report(f"gate, a message: {work}", taken, ingest, "its ingest", None)
    if most:
        measure.report_amount("  the same", taken * 1000, "ms", most)


def _after(home: Home, prepare: Callable[[int], object], *, briefly: bool) -> float:
    """The median time of the run that follows each preparation."""
    taken = []
    for number in range(21):
        prepare(number)
        taken += measure.samples(lambda: gate.run(home, briefly=briefly), 1)
    return statistics.median(taken)


def speed(folder: Path, unreviewed: int) -> None:
    empty, made = Home(folder / "empty"), corpus.Corpus(7, 10_000)
    _a_message("no open event", empty, _invented(made, 10_000), None)
    home, made = corpus.build(folder / "busy", 10_000, seed=7, events=200)
    _a_message("200 events, invented words", home, _invented(made, 5000), 0.3)
    _a_message("200 events, the weeks' texts", home, _lifelike(made, 5000), 0.3)
    lone = _after(home, lambda _: _archive(home, _lifelike(made, 1)), briefly=False)
    _a_message(f"{unreviewed:,} unreviewed", home, _invented(made, unreviewed), 0.3)

    def speak(number: int) -> None:
        own_messages.archive(
            home, "turns", "session", str(number), "user", "Poker is on Sunday now."
        )

    def correct(number: int) -> None:
        values = {"location": f"{number} {made.words[100 + number].title()} Road"}
        write(home, Write(writer="owner", event=number + 1, values=values))

    for work, taken in (
        ("nothing to do", measure.median(lambda: gate.run(home), 1001)),
        ("a batch of one", lone),
        ("after a turn", _after(home, speak, briefly=True)),
        (f"after a correction, {unreviewed:,} unreviewed", _after(home, correct, briefly=True)),
        ("the full search for those 21 corrections", measure.median(lambda: gate.run(home), 1)),
    ):
        measure.report(f"gate, {work}", taken, measure.bare(), "bare", None)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch), 100_000)


if __name__ == "__main__":
    main()
