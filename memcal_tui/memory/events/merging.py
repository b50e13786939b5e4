"""Merges events, and links and unlinks threads."""

from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_log import Change, Writer, changing
from memcal_tui.memory.events import Event
from memcal_tui.plans.model import SERIES, Plan, is_all_day, to_instant, to_local
from memcal_tui.plans.recurrence import is_series, nearest, occurrences
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.tables import insert
from memcal_tui.store.tables.item_tables import CitationRow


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
            for review in db.column(
                """SELECT r.id FROM changes c CROSS JOIN reviews r ON r.change_id = c.id
                WHERE c.item_id = :other AND r.item_id = :other""",
                {"other": second.id},
            ):
                change.set("reviews", review, "item_id", first.id)
        return change.id


def link(home: Home, event: int, thread: int) -> int:
    """Make the thread a strong link, from its first unreviewed message or else from now on."""
    db = home.db
    with db.writing():
        event = events.load(db, event).id
        if db.value("SELECT 1 FROM links WHERE thread_id = ? AND item_id = ?", [thread, event]):
            raise Refusal(f"T{thread} is already linked to E{event}.")
        first_open = db.value(
            """SELECT coalesce(
                (SELECT min(message_id) FROM flags WHERE item_id = ? AND thread_id = ?2),
                (SELECT min(message_id) FROM backlog WHERE thread_id = ?2))""",
            [event, thread],
        )
        anchor = first_open or db.value(
            "SELECT id FROM messages WHERE thread_id = ? ORDER BY sent_at DESC LIMIT 1", [thread]
        )
        if db.value("SELECT kind FROM messages WHERE id = ?", [anchor]) in (None, "turn"):
            raise Refusal(f"T{thread} is not a thread of outside messages, so it cannot be linked.")
        differences = to_json([[SERIES, "linked", None, f"T{thread}"]])
        with changing(home, "owner", "link", item_id=event, differences=differences) as change:
            link_from(change, event, anchor)
            change.reviews([] if first_open else [anchor], event)
        return change.id


def link_from(change: Change, event: int, message: int) -> None:
    row = CitationRow(change_id=change.id, item_id=event, message_id=message, quote="", active=True)
    insert(change.db, row)
    change.alters(event)


def unlink(home: Home, event: int, thread: int) -> int:
    """The thread stops flagging the event, until new evidence cites it. The values stay."""
    db = home.db
    with db.writing():
        event = events.load(db, event).id
        if not db.value("SELECT 1 FROM links WHERE thread_id = ? AND item_id = ?", [thread, event]):
            raise Refusal(f"T{thread} is not linked to E{event}.")
        differences = to_json([[SERIES, "linked", f"T{thread}", None]])
        with changing(home, "owner", "unlink", item_id=event, differences=differences) as change:
            change.deactivate(
                "citations",
                f"""item_id IN {json_list()}
                AND (SELECT thread_id FROM messages WHERE id = message_id) = ?""",
                [to_json(list(events.family(db, event))), thread],
            )
        return change.id


def _occurrence_for(series: Plan, single: Plan) -> str:
    zone = ZoneInfo(series.zone)
    at = to_instant(single.start, zone)
    near = occurrences(series, at - 4 * DAY, at + 4 * DAY, zone)
    if not near:
        raise Refusal("The series has no occurrence within four days of the single event.")
    return min(near, key=lambda each: abs(to_instant(each.start, zone) - at)).key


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
    one, other = ({f"E{member}" for member in events.family(db, n)} for n in (first, second))
    undone = db.rows(
        f"""SELECT differences ->> '$[0][2]', differences ->> '$[0][3]' FROM changes
        WHERE item_id IN {json_list()} AND kind = 'merge' AND state = 'undone'""",
        [to_json([int(public[1:]) for public in one | other])],
    )
    return any(one & set(pair) and other & set(pair) for pair in undone)
