"""Adds and corrects events, for the owner, an assistant and dream alike."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.language.words import words
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_log import Writer
from memcal_tui.memory.events import Event, field_checks, onward
from memcal_tui.memory.events.attribution import attribute
from memcal_tui.memory.events.support import people_support, time_support
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.events.support.event_naming import as_evidence_for
from memcal_tui.memory.evidence import citations
from memcal_tui.memory.evidence.asides import near_quotes
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.evidence.known_messages import require_known
from memcal_tui.memory.items.commit import commit, propose
from memcal_tui.memory.items.item_drafts import Draft, Result
from memcal_tui.plans.model import SERIES, Fields, Plan, is_all_day, to_instant
from memcal_tui.plans.recurrence import is_series, occurrence, occurrence_key
from memcal_tui.store.database import Database, json_list, to_json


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
    db = home.db
    with db.writing():
        by_form = request.writer == "owner" and not request.evidence
        event, scope = _target(db, request, home.clock.zone)
        given = _checked_values(home, request, event, scope)
        cited = (
            [] if by_form else near_quotes(citations.check(db, request.evidence, request.writer))
        )
        require_known(db, request.reviewed, request.writer)
        runs_onward = request.onward and scope != SERIES
        if event is None:
            given = {field: value for field, value in given.items() if value}
            if event := _same_plan(db, given, cited, home.clock.zone):
                del given["title"]
        elif scope == SERIES and request.writer != "owner":
            scope = onward.implied_key(event.plan, given.get("start"), cited) or SERIES
            runs_onward = scope != SERIES
        if event and request.writer != "owner":
            cited = as_evidence_for(home, event, cited)
        draft = Draft(
            writer=request.writer,
            event=event,
            claims=[],
            citations=[Citation(message.message, message.quote) for message in cited],
            covers=sorted({message.message for message in cited}.union(request.reviewed)),
            reason=request.reason,
            onward=scope if runs_onward else "",
        )
        case = EventCase(db, home.clock, draft, scope, given, cited)
        case = EventCase(db, home.clock, draft, scope, _with_defaults(case, request), cited)
        doubts = attribute(case)
        altering = any(draft.alters(claim) for claim in draft.claims)
        if event and altering and request.version not in (None, event.version):
            raise Outdated(event)
        if altering and (doubts or request.only_propose):
            return _propose(home, case, doubts, whole=request.only_propose)
        if event and (request.only_propose or (cited and all(message.doubt for message in cited))):
            return Result("unchanged", event.id, None)
        return commit(home, _without_strangers(draft, cited))


def _checked_values(home: Home, request: Write, event: Event | None, scope: str) -> Fields:
    plan = event.plan if event else None
    return field_checks.checked(request.values, plan, scope, home.clock.zone, onward=request.onward)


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


def _propose(home: Home, case: EventCase, doubts: dict[str, str], *, whole: bool) -> Result:
    """Propose the doubted fields, after applying the others where they can stand alone."""
    draft = case.draft
    reason = "; ".join(dict.fromkeys(doubts.values())) or draft.reason
    doubted = [claim for claim in draft.claims if claim.field in doubts]
    sound = [claim for claim in draft.claims if claim.field not in doubts]
    incomplete = draft.event is None and not doubts.keys().isdisjoint(("start", "status"))
    if whole or incomplete or not any(map(draft.alters, sound)):
        return propose(home, replace(draft, reason=reason))
    if draft.event is None and "people" in doubts:
        listed = next(claim for claim in doubted if claim.field == "people")
        if readable := people_support.readable_people(case, listed.value):
            sound.append(replace(listed, value=readable))
    done = commit(home, replace(_without_strangers(draft, case.cited), claims=sound, clears=False))
    assert done.event
    rest = replace(draft, event=events.load(home.db, done.event), claims=doubted, reason=reason)
    if draft.onward and rest.event:
        rest.onward = onward.first_key(rest.event, draft.onward, case.given.get("start"))
        rest.claims = [replace(claim, scope=claim.scope and rest.onward) for claim in doubted]
    proposed = propose(home, rest)
    if done.outcome != "applied":
        return replace(proposed, superseded=done.superseded)
    applied = (claim.field for claim in sound if draft.alters(claim) and claim.field not in doubts)
    kept = tuple(field for field in applied if field not in done.superseded)
    return replace(proposed, applied=kept, applied_change=done.change, superseded=done.superseded)


def _without_strangers(draft: Draft, cited: Sequence[Cited]) -> Draft:
    """A citation would link the stranger's thread, and so tie whatever they write next."""
    untied = {message.message for message in cited if message.untied}
    return replace(draft, citations=[c for c in draft.citations if c.message not in untied])


def _target(db: Database, request: Write, zone: ZoneInfo) -> tuple[Event | None, str]:
    if request.event is None:
        return None, SERIES
    number, key = events.surviving(db, request.event, request.occurrence)
    event = events.load(db, number)
    plan = event.plan
    start = request.values.get("start")
    if request.extra or (request.onward and start):
        start = field_checks.checked({"start": start}, plan, SERIES, zone)["start"]
    if request.extra:
        key = occurrence_key(plan.recurrence, str(start), plan.zone)
        if (held := occurrence(plan, key)) and held.start != start:
            raise Refusal(f"{event_id(number, key)} exists. Correct it, or add a separate event.")
        return event, key
    if request.onward and key and is_series(plan):
        return event, onward.first_key(event, key, start)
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
        f"""id IN (SELECT id FROM items WHERE starts_at = ? UNION
            SELECT k.item_id FROM citations c CROSS JOIN claims k ON k.change_id = c.change_id
            WHERE c.message_id IN {json_list()} AND k.active AND k.field = 'start' AND k.value = ?)""",
        [
            to_instant(given["start"], zone),
            to_json([each.message for each in cited]),
            to_json(given["start"]),
        ],
    )
    title = words(given["title"]) or given["title"]
    return next((e for e in candidates if (words(e.plan.title) or e.plan.title) == title), None)
