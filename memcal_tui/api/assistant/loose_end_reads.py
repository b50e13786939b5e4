"""Lists loose ends, and gives their public JSON form."""

from typing import Annotated

from memcal_tui.api.assistant import shapes
from memcal_tui.api.assistant.operation import Json, Parameters, about, operation
from memcal_tui.clock import Clock
from memcal_tui.flags import counts
from memcal_tui.flags.counts import Flags, total
from memcal_tui.home import Home
from memcal_tui.memory import loose_ends as stored
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.loose_ends import LooseEnd, LooseEndKind
from memcal_tui.plans.model import SERIES, to_iso

_CLOSED_SHOWN = 50


class LooseEndsParameters(Parameters):
    kind: LooseEndKind | None = None
    closed: Annotated[bool | None, about("Also those lately closed.")] = None


@operation(LooseEndsParameters, read_only=True)
def loose_ends(home: Home, given: LooseEndsParameters) -> Json:
    """List open to-dos, things waited for and unsettled plans, soonest due first."""
    db, clock = home.db, home.clock.stopped()
    with db.reading():
        found = stored.still_open(db, clock.zone)
        found += stored.closed(db, _CLOSED_SHOWN) if given.closed else []
        flags = counts.by_item(db, clock.now())
    wanted = (end for end in found if given.kind in (None, end.plan.kind))
    return {"loose_ends": [shape(clock, end, flags.get(end.id)) for end in wanted]}


def with_history(home: Home, item_id: int, most_changes: int) -> Json:
    db, clock = home.db, home.clock
    with db.reading():
        end = stored.load(db, item_id)
        flags = counts.by_item(db, clock.now(), end.id).get(end.id)
        changes = change_history.of_item(db, end.id, most_changes)
    public = [shapes.change(clock, entry) for entry in changes if entry.is_public]
    return shape(clock, end, flags) | {"changes": public}


def shape(clock: Clock, end: LooseEnd, flags: Flags | None) -> Json:
    matter, flags = end.plan, flags or Flags()
    return {
        "id": f"L{end.id}",
        "version": end.version,
        "kind": matter.kind,
        "title": matter.title,
        "due": matter.due and to_iso(matter.due, clock.zone),
        "overdue": stored.is_overdue(matter, clock.now(), clock.zone),
        "remind_at": matter.remind_at and to_iso(matter.remind_at, clock.zone),
        "who": matter.who,
        "event": matter.event,
        "status": matter.status,
        "new": total(flags.strong),
        "possible": total(flags.possible),
        "leads": flags.leads,
        "checked": total(flags.checked),
        "holes": flags.hole_causes,
        "proposals": [f"C{change_id}" for change_id in flags.proposals],
        "evidence_at": {
            field: shapes.instant(clock, stamp.at) for field, stamp in end.stamps[SERIES].items()
        },
        "reviewed_at": shapes.instant(clock, end.reviewed_at),
    }
