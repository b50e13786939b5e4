"""Archives files through the one ingest path."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import passes, source_rows
from memcal_tui.archive.ingest.arrivals import IngestTally
from memcal_tui.archive.ingest.save import save
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.sources.files.detect import detect, read_file
from memcal_tui.sources.read_options import DateOrder, ReadOptions
from memcal_tui.sources.records import Batch

_LARGE_BATCH = 8000
_LARGE_BATCH_CHARS = 2_000_000


class Imported(msgspec.Struct):
    path: Path
    source: str = ""
    tally: IngestTally = msgspec.field(default_factory=IngestTally)
    error: str | None = None


def import_files(
    home: Home,
    paths: Sequence[Path],
    source: str | None = None,
    me: Sequence[str] = (),
    date_order: DateOrder | None = None,
    on_progress: Callable[[Path, float], None] | None = None,
) -> list[Imported]:
    """A file that cannot be read does not stop the others."""
    options = ReadOptions(
        home.clock.zone, home.clock.now(), home.config.owner.names(*me), date_order
    )
    results = [Imported(path) for path in paths]
    for result in results:
        try:
            _import(home, result, source, options, on_progress)
        except MemcalError as error:
            result.error = str(error)
    with home.db.writing():
        for name in {result.source for result in results if result.source}:
            # A first import that stopped halfway is still the first when it is tried again.
            attempts = [result for result in results if result.source == name]
            done = not any(attempt.error for attempt in attempts) and any(
                attempt.tally.new or attempt.tally.known for attempt in attempts
            )
            source_rows.end_import(home.db, name, done=done)
    after_ingest(home)
    return results


def _import(
    home: Home,
    result: Imported,
    source: str | None,
    options: ReadOptions,
    on_progress: Callable[[Path, float], None] | None,
) -> None:
    kind = detect(result.path)
    name, source_id = source or kind, None
    if not source and name in home.config.sources:
        name += " import"
    # Large transactions are faster, but a running engine's turns would wait for them.
    size = 1 if home.is_held("engine") else _LARGE_BATCH
    for batch in _at_least(size, read_file(result.path, options, kind)):
        origin = "live" if name in home.config.sources else "import"
        source_id = source_id or passes.source_id(home, name, origin)
        result.source = name
        done, total = batch.progress or (0, 0)
        # These describe a live source's own passes, and an import may share its name.
        batch.cursor = batch.gaps = batch.progress = None
        shares_name = source_rows.get(home.db, source_id).origin == "live"
        batch.written_at = None if shares_name else result.path.stat().st_mtime
        save(home, source_id, batch, result.tally, imported=True)
        if on_progress and total:
            on_progress(result.path, done / total)
    tally = result.tally
    if tally.set_aside and not (
        tally.new or tally.known or tally.revised or tally.excluded or tally.contacts
    ):
        raise MemcalError(f"Nothing in it could be read. {tally.problems[0]}")


def _at_least(size: int, batches: Iterator[Batch]) -> Iterator[Batch]:
    """Joins batches. What was read before a failure is still given."""
    joined, chars = Batch(), 0
    try:
        for batch in batches:
            joined.add(batch)
            joined.progress = batch.progress
            chars += sum(len(message.text) for message in batch.messages)
            if len(joined.messages) + len(joined.set_aside) >= size or chars > _LARGE_BATCH_CHARS:
                yield joined
                joined, chars = Batch(), 0
    except MemcalError:
        if joined.messages or joined.unreadable:
            yield joined
        raise
    yield joined
