"""Counts the gate's right and wrong links on invented weeks."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tests.support import weeks

SETS = {"Sample weeks": weeks.FOLDER, "Further weeks": weeks.FOLDER / "further"}
"""The rules were tuned on both."""


def tally(week: weeks.Week) -> Counter[str]:
    """Counts of (event, thread) pairs outside the events' own threads, and of threads by rung."""
    db, day = week.home.db, week.scenario["day"]
    own = set(db.rows("SELECT item_id, thread_id FROM links"))
    about = {(week.events[key], week.thread(m["id"])) for m in day for key in m["about"]}
    nominated = set(db.rows("SELECT item_id, thread_id FROM flag_counts WHERE link = 'possible'"))
    flagged = set(db.column("SELECT thread_id FROM flag_counts WHERE link != 'checked'"))
    notice = set(db.column("SELECT thread_id FROM open_threads WHERE rung = 'notice'"))
    plans = {week.thread(message["id"]) for message in day if message["new_plan"]}
    return Counter(
        about=len(about - own),
        nominated=len(nominated),
        right=len(nominated & about),
        plans=len(plans),
        plans_seen=len(plans & (flagged | notice)),
        notice=len(notice),
        noise=len(notice - plans),
    )


def quality(files: Iterable[Path]) -> Counter[str]:
    total: Counter[str] = Counter()
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            week = weeks.load(file, Path(folder))
            total += tally(week)
            week.home.close()
    return total
