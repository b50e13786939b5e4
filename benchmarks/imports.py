"""`memcal import` of JSON Lines, as a whole process, against a raw SQLite insert with FTS5."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks.corpus import Corpus, write_lines
from benchmarks.measure import report, report_amount, run_memcal
from memcal_tui.store.driver import sqlite3


def raw_insert(lines: Path, target: Path, timer: Callable[[], float] = time.perf_counter) -> float:
    """One transaction into one table and its index. Reading and parsing are not counted."""
    taken = 0.0
    with closing(sqlite3.connect(target)) as db, lines.open() as file:
        db.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            CREATE TABLE m (id INTEGER PRIMARY KEY, key, thread, sender, sent_at, text);
            CREATE VIRTUAL TABLE f USING fts5(text, content=m, content_rowid=id);"""
        )
        while chunk := file.readlines(50_000_000):
            parsed = map(json.loads, chunk)
            rows = [(m["id"], m["thread"], m["sender"], m["sent_at"], m["text"]) for m in parsed]
            began = timer()
            db.executemany("INSERT INTO m VALUES (NULL, ?, ?, ?, ?, ?)", rows)
            taken += timer() - began
        began = timer()
        db.execute("INSERT INTO f (rowid, text) SELECT id, text FROM m")
        db.commit()
    return taken + timer() - began


def import_archive(home: Path, corpus: Corpus) -> None:
    """Times it, and leaves the archive in the home."""
    with tempfile.TemporaryDirectory() as scratch:
        lines = write_lines(Path(scratch, "archive.jsonl"), corpus.archive())
        raw = raw_insert(lines, Path(scratch, "raw.db"))
        run_memcal(home, "brief")
        seconds, megabytes = run_memcal(home, "import", str(lines))
    report(f"import ({corpus.size / seconds:,.0f} a second)", seconds, raw, "raw insert", 4)
    report_amount("import, peak memory", megabytes, "MB", 250)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        import_archive(Path(home), Corpus(options.seed, options.messages))


if __name__ == "__main__":
    main()
