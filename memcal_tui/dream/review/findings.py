"""Checks one thing that a model said, and sends it through the write path."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui import ids
from memcal_tui.archive import messages
from memcal_tui.dream.review import answer_schema, merge_guard, prompt_events
from memcal_tui.dream.review.plan_similarity import is_off, named_alike
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events, loose_ends
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence import citations
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items.item_drafts import AlreadyRejected, ItemWrite, Result
from memcal_tui.memory.loose_ends import unsettled
from memcal_tui.memory.loose_ends.loose_end_write import write_loose_end
from memcal_tui.memory.notes import remembering
from memcal_tui.plans.model import Fields, Plan, to_instant
from memcal_tui.plans.recurrence import is_series

_TURNED_DOWN = "the owner turned this down"
_WEEKDAY = re.compile(r"^[A-Za-z]{3} ")


class Shown(msgspec.Struct, frozen=True):
    """A model may name only what its call held."""

    messages: set[int]
    events: set[int]
    draft: bool = False


def apply(home: Home, finding: answer_schema.Finding, shown: Shown) -> Result:
    """Raises Refusal, having written nothing."""
    try:
        return _apply(home, finding, shown)
    except (ValueError, ArithmeticError, LookupError) as error:
        # A saved answer that could never be applied would block every later review.
        raise Refusal("It has a value that cannot be used.") from error


def _apply(home: Home, finding: answer_schema.Finding, shown: Shown) -> Result:
    cited = [Citation(ids.number(quote.message, "M"), quote.quote) for quote in finding.evidence]
    if unseen := {quote.message for quote in cited} - shown.messages:
        raise Refusal(f"M{min(unseen)} was not in the prompt.")
    with home.db.writing():
        citations.check(home.db, cited, "dream")
        if isinstance(finding, answer_schema.Fact):
            return _remember(home, finding, cited)
        if isinstance(finding, answer_schema.SameEvent):
            return _merge(home, finding, shown, cited)
        if isinstance(finding, answer_schema.OfLooseEnd):
            return _write_loose_end(home, finding, shown, cited)
        request = _request(home, finding, shown)
        request.evidence = cited
        # A calendar's exact values are not for a model to overwrite from the entry's own text.
        request.only_propose = shown.draft or _all_calendar(home, cited)
        request.reason = f"draft: {request.reason}" if shown.draft else request.reason
        result = _write(home, request)
        if isinstance(finding, answer_schema.NewEvent) and result.item_id and not shown.draft:
            _settle(home, finding.settles, result.item_id, shown)
        return result


def _settle(home: Home, public: str, event_id: int, shown: Shown) -> None:
    """A wrong id here is no reason to lose the event."""
    with suppress(Refusal):
        unsettled.became(home, loose_ends.load(home.db, _loose_end(public, shown)), event_id)


def _write_loose_end(
    home: Home, finding: answer_schema.OfLooseEnd, shown: Shown, cited: list[Citation]
) -> Result:
    given: Fields
    item_id: int | None
    if isinstance(finding, answer_schema.LooseEndUpdate):
        item_id, reason = _loose_end(finding.loose_end, shown), "loose end changed"
        given = {pair.field: pair.value for pair in finding.set}
    elif isinstance(finding, answer_schema.Unsettled):
        item_id = _loose_end(finding.loose_end, shown) if finding.loose_end.strip() else None
        # Saying again what a listed one is adds the messages to it.
        kind = loose_ends.load(home.db, item_id).plan.kind if item_id else "unsettled"
        given, reason = {"kind": kind} | ({} if item_id else {"title": finding.title}), "unsettled"
    else:
        item_id, reason = None, "new loose end"
        given = {field: getattr(finding, field) for field in ("kind", "title", "due", "who")}
        with suppress(Refusal):
            given["event"] = ids.event_id(*_event(finding.event, shown))
    request = ItemWrite(
        writer="dream",
        values={field: _value(field, value, home.clock.zone) for field, value in given.items()},
        evidence=cited,
        reason=f"draft: {reason}" if shown.draft else reason,
        only_propose=shown.draft,
    )
    try:
        return write_loose_end(home, request, item_id)
    except AlreadyRejected:
        return Result("unchanged", item_id, None, _TURNED_DOWN)


def _loose_end(public: str, shown: Shown) -> int:
    if (item_id := ids.number(public, "L")) not in shown.events:
        raise Refusal(f"L{item_id} was not in the prompt.")
    return item_id


def _request(
    home: Home,
    finding: answer_schema.NewEvent
    | answer_schema.Correction
    | answer_schema.NewOccurrence
    | answer_schema.NotAttending,
    shown: Shown,
) -> Write:
    values: Fields
    if isinstance(finding, answer_schema.NewEvent):
        values = _values(_given(finding), home.clock.zone)
        if twin := _twin(home, values, shown):
            values = {field: values[field] for field in _open_to_news(twin.plan) if field in values}
        event = twin.id if twin else None
        return Write(writer="dream", values=values, event=event, reason="new event")
    event, key = _event(finding.event, shown)
    zone = prompt_events.zone_of(home, events.load(home.db, event).plan)
    if isinstance(finding, answer_schema.NewOccurrence):
        values = _values(_given(finding), zone)
        return Write(
            writer="dream", values=values, event=event, extra=True, reason="new occurrence"
        )
    if isinstance(finding, answer_schema.NotAttending):
        values, reason = {"status": "declined"}, "owner not attending"
    else:
        values = _values({given.field: given.value for given in finding.set}, zone)
        reason = "correction"
    onward = finding.onward and bool(key)
    if key and not onward:
        # One date has no zone of its own, though its time may have been given in another.
        values.pop("zone", None)
    return Write(
        writer="dream", values=values, event=event, occurrence=key, onward=onward, reason=reason
    )


def _write(home: Home, request: Write) -> Result:
    """A value that the owner turned down counts as no change."""
    try:
        return write(home, request)
    except AlreadyRejected as rejected:
        dropped = {*rejected.fields, *(["end"] if "start" in rejected.fields else [])}
        rest = {field: value for field, value in request.values.items() if field not in dropped}
        if request.event is None or request.extra or not rest or rest == request.values:
            return Result("unchanged", request.event, None, _TURNED_DOWN)
        return _write(home, msgspec.structs.replace(request, values=rest))


def _remember(home: Home, fact: answer_schema.Fact, cited: list[Citation]) -> Result:
    words = fact.subject, fact.attribute, fact.value
    noted = remembering.remember(
        home, "dream", *words, cited, reason="durable fact", corrects=fact.corrects
    )
    return Result(noted.outcome, None, noted.change, noted.reason)


def _merge(
    home: Home, finding: answer_schema.SameEvent, shown: Shown, cited: list[Citation]
) -> Result:
    first, second = (_event(public, shown)[0] for public in (finding.event, finding.other))
    return merge_guard.join(home, first, second, [quote.message for quote in cited])


def _event(public: str, shown: Shown) -> tuple[int, str]:
    event_id, key = ids.event_and_key(public)
    if event_id not in shown.events:
        raise Refusal(f"E{event_id} was not in the prompt.")
    return event_id, key


def _given(finding: answer_schema.NewEvent | answer_schema.NewOccurrence) -> Fields:
    given = msgspec.structs.asdict(finding).items()
    no_values = ("evidence", "event", "settles")
    return {field: value for field, value in given if value and field not in no_values}


def _values(given: Fields, usual_zone: ZoneInfo) -> Fields:
    """Times are on the clock of the zone given with them. The usual zone is no news."""
    name = given.pop("zone", "").strip() or usual_zone.key
    try:
        zone = ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Refusal("Its zone is not an IANA name, such as Europe/London.") from None
    values = {field: _value(field, value, zone) for field, value in given.items()}
    return values if name == usual_zone.key else values | {"zone": name}


def _value(field: str, value: Any, zone: ZoneInfo) -> Any:
    if field == "people" and isinstance(value, str):
        return value.split(",")
    if field in ("start", "end", "due") and len(value := _WEEKDAY.sub("", value.strip())) > 10:
        # The offset on that date is ours to work out: models get daylight saving wrong.
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or zone).isoformat()
    return value


def _twin(home: Home, values: Fields, shown: Shown) -> events.Event | None:
    """An event at that very time, if one of the two titles only adds words to the other."""
    try:
        at = to_instant(values["start"], home.clock.zone)
        title = values["title"]
    except (KeyError, ValueError, OverflowError):
        return None
    for event in events.select(home.db, "starts_at = ?", [at]):
        # A model that saw it called off, and still adds it, means a plan that is on.
        seen_off = event.id in shown.events and is_off(event.plan)
        if named_alike(title, event.plan.title) and not seen_off:
            return event
    return None


def _open_to_news(plan: Plan) -> list[str]:
    """Hearing of a plan again neither renames it, nor unsettles it, nor changes a whole series."""
    if is_series(plan):
        return ["start"]
    return ["start", "end", "location", "recurrence", *["status"] * (plan.status == "tentative")]


def _all_calendar(home: Home, cited: list[Citation]) -> bool:
    found = messages.by_ids(home.db, (quote.message for quote in cited), hidden_too=True, chars=0)
    return all(message.kind == "calendar" for message in found)
