"""The steps of a write that are particular to events."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.language.words import words
from memcal_tui.memory import events
from memcal_tui.memory.events import Event, attribution, field_checks, onward
from memcal_tui.memory.events.event_kind import EVENTS
from memcal_tui.memory.events.support import people_support, time_support
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.events.support.event_naming import as_evidence_for
from memcal_tui.memory.evidence.asides import near_quotes, without_asides
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.items.claims import Claim
from memcal_tui.memory.items.item_drafts import Draft, ItemWrite, Result
from memcal_tui.memory.items.item_write import FieldReader, Writing
from memcal_tui.plans.model import SERIES, Fields, Plan, is_all_day, to_instant
from memcal_tui.plans.recurrence import is_series, occurrence, occurrence_key
from memcal_tui.store.database import Database, json_list, to_json

_DEPENDENTS = {"start": ("end", "recurrence", "zone"), "zone": ("start", "end", "recurrence")}


class Write(ItemWrite, kw_only=True):
    event: int | None = None
    """None adds one."""
    occurrence: str = SERIES
    onward: bool = False
    """That occurrence and all after it."""
    extra: bool = False
    """Add an occurrence at `values["start"]`, beside those that the event has."""


def write(home: Home, request: Write) -> Result:
    return _EventWriting(home, request).run()


class _EventWriting(Writing[Plan]):
    kind = EVENTS
    essential = ("start", "status")
    request: Write

    def target(self) -> Event | None:
        event, self.scope = _target(self.home.db, self.request, self.home.clock.zone)
        return event

    def checked_values(self) -> Fields:
        plan, request = self.item.plan if self.item else None, self.request
        zone = self.home.clock.zone
        return field_checks.checked(request.values, plan, self.scope, zone, onward=request.onward)

    def weigh(self, cited: list[Cited]) -> list[Cited]:
        home, by_owner = self.home, self.request.writer == "owner"
        cited = near_quotes(cited)
        self.onward = self.scope if self.request.onward else ""
        if self.item is None:
            self.values = {field: value for field, value in self.values.items() if value}
            self.item = _same_plan(home.db, self.values, cited, home.clock.zone)
            if self.item:
                del self.values["title"]
        elif self.scope == SERIES and not by_owner:
            implied = onward.implied_key(self.item.plan, self.values.get("start"), cited)
            self.scope = self.onward = implied or SERIES
        return as_evidence_for(home, self.item, cited) if self.item and not by_owner else cited

    def reader(self, draft: Draft, cited: list[Cited]) -> FieldReader:
        case_of = partial(EventCase, self.home.db, self.home.clock, draft, self.scope)
        self.values = _with_defaults(case_of(self.values, cited), self.request)
        self.case = case_of(self.values, cited)
        sound = without_asides([message for message in cited if not message.doubt])
        return partial(attribution.read, self.case.citing(sound))

    def claim_scope(self, field: str) -> tuple[str, str | None]:
        beside = None
        if field == "end":
            beside = str(self.values.get("start") or self.case.current("start"))
        elif field == "start" and self.scope and self.item:
            usual = occurrence(replace(self.item.plan, overrides={}), self.scope)
            beside = usual.start if usual else None
        return self.case.scope_of(field), beside

    def why_not(self, field: str, value: Any) -> str | None:
        return attribution.why_not(self.case, field, value)

    def dependents(self) -> Mapping[str, Sequence[str]]:
        # A weekly rule names the start's weekday, so on an existing series neither goes alone.
        return _DEPENDENTS | ({"recurrence": ("start", "end")} if self.item else {})

    def salvaged(self, doubted: list[Claim]) -> list[Claim]:
        """A new event keeps those of its people whom the messages do name."""
        return [
            replace(claim, value=readable)
            for claim in doubted
            if claim.field == "people" and self.item is None
            if (readable := people_support.readable_people(self.case, claim.value))
        ]

    def remainder(self, rest: Draft) -> Draft:
        if not (rest.onward and rest.item):
            return rest
        key = onward.first_key(rest.item, rest.onward, self.values.get("start"))
        claims = [replace(claim, scope=claim.scope and key) for claim in rest.claims]
        return replace(rest, onward=key, claims=claims)


def _with_defaults(case: EventCase, request: Write) -> Fields:
    given, owners_zone = case.given, case.clock.zone.key
    if case.event:
        gains = _gains_a_wall_clock(case.event.plan, case.scope, given)
        return {"zone": owners_zone} | given if gains else given
    zone = given.get("zone")
    if zone is None and case.cited:
        offset = datetime.fromisoformat(request.values["start"].strip()).utcoffset()
        zone = time_support.implied_zone(case, given["start"], offset)
    return {"status": "confirmed"} | given | {"zone": zone or owners_zone}


def _target(db: Database, request: Write, zone: ZoneInfo) -> tuple[Event | None, str]:
    if request.event is None:
        return None, SERIES
    surviving_id, key = events.surviving(db, request.event, request.occurrence)
    event = events.load(db, surviving_id)
    plan = event.plan
    start = request.values.get("start")
    if request.extra or (request.onward and start):
        start = field_checks.checked({"start": start}, plan, SERIES, zone)["start"]
    if request.extra:
        key = occurrence_key(plan.recurrence, str(start), plan.zone)
        if (held := occurrence(plan, key)) and held.start != start:
            raise Refusal(
                f"{event_id(surviving_id, key)} exists. Correct it, or add a separate event."
            )
        return event, key
    if request.onward and key and is_series(plan):
        return event, onward.first_key(event, key, start)
    if key and occurrence(plan, key) is None:
        raise Refusal(f"E{surviving_id} has no occurrence {key}. Use an id that 'events' returned.")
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
        f"""id IN (SELECT id FROM items WHERE starts_at = ? UNION
            SELECT k.item_id FROM citations c CROSS JOIN claims k ON k.change_id = c.change_id
            WHERE c.message_id IN {json_list()} AND k.active
            AND k.field = 'start' AND k.value = ?)""",
        [
            to_instant(given["start"], zone),
            to_json([message.message for message in cited]),
            to_json(given["start"]),
        ],
    )
    title = words(given["title"]) or given["title"]
    return next((e for e in candidates if (words(e.plan.title) or e.plan.title) == title), None)
