"""Checks one thing that a model said, and sends it through the write path."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

from memcal_tui import ids
from memcal_tui.dream.review import answers
from memcal_tui.dream.review.likeness import alike, title_words
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import arrange, events, evidence, notes
from memcal_tui.memory.drafts import AlreadyRejected, Result
from memcal_tui.memory.evidence import Citation
from memcal_tui.memory.write import Write, write
from memcal_tui.plans.model import Fields, Plan, to_instant
from memcal_tui.plans.recurrence import is_series
from memcal_tui.store.database import each, to_json

_TURNED_DOWN = "the owner turned this down"
_WEEKDAY = re.compile(r"^[A-Za-z]{3} ")


class Shown(msgspec.Struct, frozen=True):
    """A model may name only what its call held."""

    messages: set[int]
    events: set[int]
    draft: bool = False


def apply(home: Home, finding: answers.Finding, shown: Shown) -> Result:
    """Raises Refusal, having written nothing."""
    try:
        return _apply(home, finding, shown)
    except (ValueError, ArithmeticError, LookupError) as error:
        # A saved answer that could never be applied would block every later review.
        raise Refusal("It has a value that cannot be used.") from error


def _apply(home: Home, finding: answers.Finding, shown: Shown) -> Result:
    cited = [Citation(ids.number(each.message, "M"), each.quote) for each in finding.evidence]
    if unseen := {each.message for each in cited} - shown.messages:
        raise Refusal(f"M{min(unseen)} was not in the prompt.")
    with home.db.writing():
        evidence.check(home.db, cited, "dream")
        if isinstance(finding, answers.Fact):
            return _remember(home, finding, cited)
        if isinstance(finding, answers.SameEvent):
            return _merge(home, finding, shown, cited)
        request = _request(home, finding, shown)
        request.evidence = cited
        # A calendar's exact values are not for a model to overwrite from the entry's own text.
        request.only_propose = shown.draft or _all_calendar(home, cited)
        request.reason = f"draft: {request.reason}" if shown.draft else request.reason
        return _write(home, request)


def _request(
    home: Home,
    finding: answers.NewEvent | answers.Correction | answers.NewOccurrence | answers.NotAttending,
    shown: Shown,
) -> Write:
    values: Fields
    if isinstance(finding, answers.NewEvent):
        values = _values(home, finding)
        if twin := _twin(home, values, shown):
            values = {field: values[field] for field in _open_to_news(twin.plan) if field in values}
        event = twin.id if twin else None
        return Write(writer="dream", values=values, event=event, reason="new event")
    event, key = _event(finding.event, shown)
    if isinstance(finding, answers.NewOccurrence):
        values = _values(home, finding)
        return Write(
            writer="dream", values=values, event=event, extra=True, reason="new occurrence"
        )
    if isinstance(finding, answers.NotAttending):
        values, reason = {"status": "declined"}, "owner not attending"
    else:
        values = {each.field: _value(home, each.field, each.value) for each in finding.set}
        reason = "correction"
    return Write(writer="dream", values=values, event=event, occurrence=key, reason=reason)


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


def _remember(home: Home, fact: answers.Fact, cited: list[Citation]) -> Result:
    words = fact.subject, fact.attribute, fact.value
    noted = notes.remember(home, "dream", *words, cited, reason="durable fact")
    return Result(noted.outcome, None, noted.change, noted.reason)


def _merge(home: Home, finding: answers.SameEvent, shown: Shown, cited: list[Citation]) -> Result:
    named = (
        events.load(home.db, _event(each, shown)[0]) for each in (finding.event, finding.other)
    )
    kept, other = sorted(named, key=lambda event: event.id)
    if kept.id == other.id:
        return Result("unchanged", kept.id, None)
    if not alike(kept.plan, other.plan, home.clock.now(), home.clock.zone):
        raise Refusal(f"E{kept.id} and E{other.id} are too unlike to be merged by a model.")
    reason = f"same event ({', '.join(dict.fromkeys(f'M{each.message}' for each in cited))})"
    try:
        return Result("applied", kept.id, arrange.merge(home, "dream", kept.id, other.id, reason))
    except Refusal as refusal:
        return Result("unchanged", kept.id, None, str(refusal))


def _event(public: str, shown: Shown) -> tuple[int, str]:
    number, key = ids.event_and_key(public)
    if number not in shown.events:
        raise Refusal(f"E{number} was not in the prompt.")
    return number, key


def _values(home: Home, finding: answers.NewEvent | answers.NewOccurrence) -> Fields:
    given = msgspec.structs.asdict(finding).items()
    return {
        field: _value(home, field, value)
        for field, value in given
        if value and field not in ("evidence", "event")
    }


def _value(home: Home, field: str, value: Any) -> Any:
    if field == "people" and isinstance(value, str):
        return value.split(",")
    if field in ("start", "end") and len(value := _WEEKDAY.sub("", value.strip())) > 10:
        # The offset on that date is ours to work out: models get daylight saving wrong.
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or home.clock.zone).isoformat()
    return value


def _twin(home: Home, values: Fields, shown: Shown) -> events.Event | None:
    """An event at that very time, if one of the two titles only adds words to the other."""
    try:
        at = to_instant(values["start"], home.clock.zone)
        title = title_words(values["title"])
    except (KeyError, ValueError, OverflowError):
        return None
    for event in events.select(home.db, "starts_at = ?", [at]):
        fewer, more = sorted((title, title_words(event.plan.title)), key=len)
        # A model that saw it called off, and still adds it, means a plan that is on.
        seen_off = event.id in shown.events and event.plan.status in ("cancelled", "declined")
        if fewer and fewer <= more and not seen_off:
            return event
    return None


def _open_to_news(plan: Plan) -> list[str]:
    """Hearing of a plan again neither renames it, nor unsettles it, nor changes a whole series."""
    if is_series(plan):
        return ["start"]
    return ["start", "end", "location", "recurrence", *["status"] * (plan.status == "tentative")]


def _all_calendar(home: Home, cited: list[Citation]) -> bool:
    others = f"SELECT 1 FROM messages WHERE id IN {each()} AND kind != 'calendar'"
    return not home.db.value(others, [to_json([each.message for each in cited])])
