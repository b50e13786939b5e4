"""Which entries the published calendar should hold."""

import re
from datetime import date

from msgspec.structs import asdict, replace

from memcal_tui.clock import DAY
from memcal_tui.flags import touches
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.calendar.own_calendar import is_off, own_entry
from memcal_tui.memory.items.hidden_items import rests_on_hidden
from memcal_tui.plans.model import SERIES, Occurrence, Plan
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.store import lapse
from memcal_tui.store.database import Database

KEPT_DAYS = 365
"""How long a plan that is over stays published."""

Subject = tuple[int, str]
"""An event's id, and the key of the one occurrence that the entry is, or `SERIES`."""


def entry_name(token: str, subject: Subject) -> str:
    event_id, key = subject
    return f"memcal-{token}-E{event_id}{'_' if key else ''}{key.replace(':', '_')}.ics"


def subject_of(token: str, name: str) -> Subject | None:
    """None for a resource that this home did not write."""
    found = re.fullmatch(rf"memcal-{token}-E(\d{{1,15}})(?:_([\dT_-]+))?\.ics", name)
    return (int(found[1]), (found[2] or SERIES).replace("_", ":")) if found else None


class Selection:
    """Follows `items.touched`, which every change in the log raises, and which mutes raise too."""

    def __init__(self) -> None:
        self.touched = -1
        self._day: date | None = None
        self._plans: dict[int, dict[str, Plan]] = {}

    def current(self, home: Home, *, recheck: bool = False) -> dict[Subject, Plan]:
        """`recheck` reads all that are published again: a purge touches no event that is over."""
        db, oldest = home.db, home.clock.now() - KEPT_DAYS * DAY
        with db.reading():
            touched, today = touches.latest(db), home.clock.today()
            if today != self._day or touched < self.touched:
                plans, read = {}, events.select(db, lapse.current("items", "?"), [oldest])
            else:
                stale = {*touches.since(db, self.touched), *(self._plans if recheck else ())}
                plans = {key: held for key, held in self._plans.items() if key not in stale}
                read = [event for event in events.by_ids(db, stale) if not event.has_lapsed(oldest)]
            plans |= {event.id: own for event in read if (own := _to_publish(db, event))}
        self._plans, self._day, self.touched = plans, today, touched
        return {
            (event_id, key): plan for event_id in plans for key, plan in plans[event_id].items()
        }


def _to_publish(db: Database, event: Event) -> dict[str, Plan]:
    """The whole event, or only those occurrences that the owner's calendar has wrong."""
    plan, own = event.plan, own_entry(db, event)
    if (own and not own.lacks) or rests_on_hidden(db, event):
        return {}
    is_whole = own is None or SERIES in own.lacks
    if is_whole and not is_off(plan):
        return {SERIES: replace(plan, people=[])}
    keys = own.lacks if own and not is_whole else plan.overrides
    found = (occurrence(plan, key) for key in keys)
    return {one.key: _alone(one, plan.zone) for one in found if one and not is_off(one)}


def _alone(one: Occurrence, zone: str) -> Plan:
    fields = {name: value for name, value in asdict(one).items() if name not in ("key", "people")}
    return Plan(zone=zone, **fields)
