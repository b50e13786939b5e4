"""Merges two events into one."""

from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.flags import reviews
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change import Change, Writer
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.events import Event
from memcal_tui.plans.model import SERIES, Plan, is_all_day, to_instant, to_local
from memcal_tui.plans.recurrence import is_series, nearest, occurrences
from memcal_tui.store.database import Database, json_list, to_json


def merge(home: Home, writer: Writer, kept: int, other: int, reason: str | None = None) -> int:
    """Make two events one; both ids go on resolving. A single event joins a series, not so back."""
    db = home.db
    with db.writing():
        first, second = events.load(db, kept), events.load(db, other)
        if first.id == second.id:
            raise Refusal(f"E{kept} and E{other} are already one event.")
        if is_series(second.plan) and not is_series(first.plan):
            first, second = second, first
        if writer != "owner" and owner_parted(db, first.id, second.id):
            raise Refusal(f"The owner undid the merge of E{first.id} and E{second.id}.")
        single = is_series(first.plan) and not is_series(second.plan)
        key = _occurrence_for(first.plan, second.plan) if single else SERIES
        differences = to_json([[key, "merged", f"E{second.id}", f"E{first.id}"]])
        with changing(
            home, writer, "merge", item_id=first.id, reason=reason, differences=differences
        ) as change:
            if writer != "owner":
                _drop_vaguer_claims(change, first, second, home.clock.zone)
            change.set("items", second.id, "merged_key", key)
            change.set("items", second.id, "merged_into", first.id)
            for review_id in reviews.ids_for_item(db, second.id):
                change.set("reviews", review_id, "item_id", first.id)
        return change.id


def _occurrence_for(series: Plan, single: Plan) -> str:
    zone = ZoneInfo(series.zone)
    at = to_instant(single.start, zone)
    near = occurrences(series, at - 4 * DAY, at + 4 * DAY, zone)
    if not near:
        raise Refusal("The series has no occurrence within four days of the single event.")
    return min(near, key=lambda one: abs(to_instant(one.start, zone) - at)).key


def _drop_vaguer_claims(change: Change, kept: Event, other: Event, zone: ZoneInfo) -> None:
    """The newest claim wins the fold, but hearing of a plan again must not rename or blur it."""
    for event, rival in ((kept, other), (other, kept)):
        plan = event.plan
        if is_series(plan) and not is_series(rival.plan):
            continue
        beside = nearest(rival.plan, to_instant(plan.start, zone), zone)
        same_day = to_local(plan.start, zone).date() == to_local(beside.start, zone).date()
        lacks_hour = same_day and is_all_day(plan.start) and not is_all_day(beside.start)
        vaguer = {
            "title": event is other,
            "start": lacks_hour,
            "end": lacks_hour,
            "zone": plan.zone == zone.key and rival.plan.zone not in (zone.key, "UTC"),
            "status": same_day and (plan.status, beside.status) == ("tentative", "confirmed"),
        }
        change.deactivate(
            "claims",
            f"""item_id IN {json_list()} AND scope = '' AND field IN {json_list()}
            AND (SELECT writer FROM changes WHERE id = change_id) = 'dream'""",
            [
                to_json(list(events.family(change.db, event.id))),
                to_json([field for field, yields in vaguer.items() if yields]),
            ],
        )


def owner_parted(db: Database, first: int, second: int) -> bool:
    """Whether the owner undid a merge of these two, or of events that have joined them since."""
    one, other = ({f"E{member}" for member in events.family(db, head)} for head in (first, second))
    undone = db.rows(
        f"""SELECT differences ->> '$[0][2]', differences ->> '$[0][3]' FROM changes
        WHERE item_id IN {json_list()} AND kind = 'merge' AND state = 'undone'""",
        [to_json([int(public[1:]) for public in one | other])],
    )
    return any(one & set(pair) and other & set(pair) for pair in undone)
