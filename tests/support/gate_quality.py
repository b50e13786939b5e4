"""Counts the gate's right and wrong links and leads on invented weeks and lives."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from memcal_tui.flags.leads import open_leads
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
    return _tally_leads(week) + Counter(
        messages=len(day),
        links=db.value("SELECT count(*) FROM flags WHERE link = 'possible'"),
        about=len(about - own),
        nominated=len(nominated),
        right=len(nominated & about),
        plans=len(plans),
        plans_seen=len(plans & (flagged | notice)),
        notice=len(notice),
        noise=len(notice - plans),
    )


def _tally_leads(week: weeks.Week) -> Counter[str]:
    """Counts of (message, event) pairs, and of events."""
    day, after = week.scenario["day"], week.scenario.get("after", [])
    leads = {(lead.message_id, lead.item_id) for lead in open_leads(week.home.db)}
    about = {(week.messages[m["id"]], week.events[key]) for m in day for key in m["about"]}
    settling = {
        (max(week.messages[key] for key in change["evidence"]), week.events[change["event"]])
        for change in after
        if change.get("event") in week.events
    }
    changed = {event for _, event in settling}
    unmentioned = set(week.events.values()) - {event for _, event in about}
    return Counter(
        leads=len(leads),
        leads_right=len(leads & about),
        changed=len(changed),
        changed_led=len(changed & {event for _, event in leads & about}),
        settling=len(settling),
        settling_led=len(settling & leads),
        unmentioned=len(unmentioned),
        unmentioned_led=len(unmentioned & {event for _, event in leads}),
    )


def quality(files: Iterable[Path | weeks.Json]) -> Counter[str]:
    total: Counter[str] = Counter()
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            week = weeks.load(file, Path(folder))
            total += tally(week)
            week.home.close()
    return total
