"""The table `event_reminders`. A loose end keeps its reminder among its own fields."""

from datetime import timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from memcal_tui.memory import events
from memcal_tui.plans.model import to_local
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json


class Reminder(NamedTuple):
    at: float
    """When it is due; or, with `seconds_before`, when it was set."""
    seconds_before: int | None = None
    """On the owner's wall clock, before each occurrence, wherever that moves."""

    def due_for(self, start: str, zone: ZoneInfo) -> float:
        if self.seconds_before is None:
            return self.at
        return (to_local(start, zone) - timedelta(seconds=self.seconds_before)).timestamp()


def get(db: Database, event_id: int) -> Reminder | None:
    """Its own, or that of an event which was merged into it."""
    row = db.row(
        f"SELECT at, seconds_before FROM event_reminders WHERE event_id IN {json_list()}",
        [to_json(list(events.family(db, event_id)))],
    )
    return Reminder(*row) if row else None


def put(db: Database, event_id: int, reminder: Reminder | None) -> None:
    with db.writing():
        family = to_json(list(events.family(db, event_id)))
        db.run(f"DELETE FROM event_reminders WHERE event_id IN {json_list()}", [family])
        if reminder:
            db.run("INSERT INTO event_reminders VALUES (?, ?, ?)", [event_id, *reminder])


def current(db: Database, now: float) -> list[tuple[int, Reminder]]:
    """Those that may yet be due, each with the id under which it was set."""
    rows = db.rows(
        f"""SELECT r.event_id, r.at, r.seconds_before FROM event_reminders r
        CROSS JOIN items i ON i.id = r.event_id WHERE {lapse.current("i", "?1")}
        OR i.merged_into IS NOT NULL OR (r.seconds_before IS NULL AND r.at > i.lapses_at)""",
        [now],
    )
    return [(event_id, Reminder(*rest)) for event_id, *rest in rows]
