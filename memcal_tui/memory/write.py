"""Adds and corrects events, for the owner, an assistant and dream alike."""

from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.memory import events, evidence, values
from memcal_tui.memory.attribution import attribute
from memcal_tui.memory.commit import commit, propose
from memcal_tui.memory.drafts import Draft, Result
from memcal_tui.memory.events import Event
from memcal_tui.memory.evidence import Citation, Cited
from memcal_tui.memory.log import Writer
from memcal_tui.memory.messages import require_known
from memcal_tui.plans.model import SERIES, Fields, Plan, is_all_day, to_instant
from memcal_tui.plans.recurrence import is_series, occurrence, occurrence_key
from memcal_tui.store.database import Database, each, to_json
from memcal_tui.text import words


class Write(msgspec.Struct, kw_only=True):
    writer: Writer
    values: Fields
    """As in the contract: times are ISO 8601 with an offset, or bare dates."""
    evidence: list[Citation] = []
    """Only the owner may give none, or an empty quote."""
    event: int | None = None
    """None adds one."""
    occurrence: str = SERIES
    onward: bool = False
    """That occurrence and all after it."""
    extra: bool = False
    """Add an occurrence at `values["start"]`, beside those that the event has."""
    reviewed: list[int] = []
    version: int | None = None
    reason: str | None = None
    """The rule behind it, for the log."""
    only_propose: bool = False


class Outdated(Refusal):
    """The writer had not seen the event's current version."""

    def __init__(self, event: Event) -> None:
        super().__init__(
            f"E{event.id} has changed and is now at version {event.version}. Nothing was written. "
            "Look at its current state, and write again if that is still needed."
        )
        self.event = event


def write(home: Home, request: Write) -> Result:
    db, zone = home.db, home.clock.zone
    with db.writing():
        event, scope = _target(db, request, zone)
        given = values.checked(request.values, event.plan if event else None, scope, zone)
        by_form = request.writer == "owner" and not request.evidence
        cited = [] if by_form else evidence.check(db, request.evidence, request.writer)
        require_known(db, request.reviewed, request.writer)
        if event is None:
            given = {field: value for field, value in given.items() if value}
            event = _same_plan(db, given, cited, zone)
            given = given if event else {"status": "confirmed", "zone": zone.key} | given
        elif _gains_a_wall_clock(event.plan, scope, given):
            given["zone"] = zone.key
        draft = Draft(
            writer=request.writer,
            event=event,
            claims=[],
            citations=[Citation(each.message, each.quote) for each in cited],
            covers=sorted({each.message for each in cited}.union(request.reviewed)),
            reason=request.reason,
        )
        doubts = attribute(db, draft, scope, given, cited, zone)
        altering = any(draft.alters(claim) for claim in draft.claims)
        if event and altering and request.version not in (None, event.version):
            raise Outdated(event)
        if altering and (doubts or request.only_propose):
            draft.reason = "; ".join(doubts) or request.reason
            return propose(home, draft)
        if event and (request.only_propose or (cited and all(each.doubt for each in cited))):
            return Result("unchanged", event.id, None)
        return commit(home, draft)


def _target(db: Database, request: Write, zone: ZoneInfo) -> tuple[Event | None, str]:
    if request.event is None:
        return None, SERIES
    number, key = events.surviving(db, request.event, request.occurrence)
    event = events.load(db, number)
    plan = event.plan
    if request.extra:
        start = values.checked({"start": request.values.get("start")}, plan, SERIES, zone)["start"]
        key = occurrence_key(plan.recurrence, start, plan.zone)
        if (held := occurrence(plan, key)) and held.start != start:
            raise Refusal(f"{event_id(number, key)} exists. Correct it, or add a separate event.")
        return event, key
    if key and occurrence(plan, key) is None:
        raise Refusal(f"E{number} has no occurrence {key}. Use an id that 'events' returned.")
    return event, key if is_series(plan) else SERIES


def _gains_a_wall_clock(plan: Plan, scope: str, given: Fields) -> bool:
    """An entry in UTC or all-day names no zone. Once it repeats at a time, it needs the owner's."""
    timed = not is_all_day(given.get("start") or plan.start)
    starts_repeating = given.get("recurrence") and not plan.recurrence
    newly = starts_repeating or (plan.recurrence and is_all_day(plan.start))
    return bool(plan.zone == "UTC" and scope == SERIES and timed and newly)


def _same_plan(db: Database, given: Fields, cited: list[Cited], zone: ZoneInfo) -> Event | None:
    """An event of this title that starts then, or did so when added from this evidence."""
    candidates = events.select(
        db,
        f"""id IN (SELECT id FROM events WHERE starts_at = ? UNION
            SELECT k.event_id FROM citations c CROSS JOIN claims k ON k.change_id = c.change_id
            WHERE c.message_id IN {each()} AND k.active AND k.field = 'start' AND k.value = ?)""",
        [
            to_instant(given["start"], zone),
            to_json([each.message for each in cited]),
            to_json(given["start"]),
        ],
    )
    title = words(given["title"]) or given["title"]
    return next((e for e in candidates if (words(e.plan.title) or e.plan.title) == title), None)
