"""The assistant's writes. The write path loads the ORM, so it is imported on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

from memcal_tui import ids, limits
from memcal_tui.api.assistant import reads
from memcal_tui.api.assistant.operation import Json, Parameters, about, operation
from memcal_tui.api.steps import after_write
from memcal_tui.archive import incidents
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.loose_ends import LooseEndKind, LooseEndStatus
from memcal_tui.plans.model import Status

if TYPE_CHECKING:
    from memcal_tui.memory.evidence.citations import Citation

Moment = Annotated[str, about("ISO 8601 with an offset, or a bare date for all-day.")]
Rule = Annotated[str, about("An RRULE such as FREQ=WEEKLY;BYDAY=SA.")]
Zone = Annotated[str, about("IANA, if it takes place in another zone than the owner's.")]
MessageIds = Annotated[list[str], about("Ids such as M310.", max_length=limits.REVIEW_MESSAGES)]


class EvidenceParameter(Parameters):
    message: Annotated[str, about("A message such as M310.")]
    quote: Annotated[str, about("Its words that give the value, copied exactly.")]


Evidence = Annotated[
    list[EvidenceParameter],
    about("Outside messages, or the owner's own statements. Never your own words.", max_length=50),
]


class Stale(Refusal):
    """Carries the event as it is now."""

    def __init__(self, message: str, current: Json) -> None:
        super().__init__(f"{message} Current state: {msgspec.json.encode(current).decode()}")
        self.current = current


class AddParameters(Parameters):
    title: str
    start: Moment
    evidence: Evidence
    end: Moment | None = None
    location: str | None = None
    people: list[str] | None = None
    status: Status | None = None
    recurrence: Rule | None = None
    zone: Zone | None = None


@operation(AddParameters)
def add(home: Home, given: AddParameters) -> Json:
    """Record a new plan, quoting the messages that give it. Check memcal_events first: a plan that
    moved needs memcal_correct instead. A value that the messages do not give is only
    proposed to the owner."""
    values = msgspec.structs.asdict(given)
    del values["evidence"]
    present = {name: value for name, value in values.items() if value is not None}
    return _write(home, given.evidence, values=present)


class TrackParameters(Parameters):
    kind: LooseEndKind
    title: str
    evidence: Evidence
    due: Moment | None = None
    remind_at: str | None = None
    who: str | None = None
    event: Annotated[str | None, about("The event that it is for.")] = None


@operation(TrackParameters)
def track(home: Home, given: TrackParameters) -> Json:
    """Open a loose end, quoting its messages: the owner's todo, something they are waiting for, or
    an unsettled plan. memcal_correct changes it, or closes it with status done or dropped."""
    values = msgspec.structs.asdict(given)
    del values["evidence"]
    return _write(home, given.evidence, loose_end=True, values=values)


class Settable(Parameters):
    title: str | UnsetType = UNSET
    start: Moment | UnsetType = UNSET
    end: Moment | UnsetType | None = UNSET
    location: str | UnsetType | None = UNSET
    people: list[str] | UnsetType = UNSET
    status: Literal[Status, LooseEndStatus] | UnsetType = UNSET
    recurrence: Rule | UnsetType | None = UNSET
    zone: Zone | UnsetType = UNSET
    due: str | UnsetType | None = UNSET
    remind_at: str | UnsetType | None = UNSET
    who: str | UnsetType | None = UNSET
    kind: str | UnsetType = UNSET
    event: str | UnsetType | None = UNSET


class CorrectParameters(Parameters):
    event: reads.EventId
    set: Annotated[Settable, about("Only the fields that changed. A moved start keeps the length.")]
    evidence: Evidence
    reviewed: Annotated[MessageIds | None, about("Other messages that you read for this.")] = None
    version: Annotated[int | None, about("Refuse if the event has changed since this.")] = None
    onward: Annotated[bool, about("That occurrence and all after it.")] = False


@operation(CorrectParameters)
def correct(home: Home, given: CorrectParameters) -> Json:
    """Change an event, quoting every message that gives a part of the change. For a series, E42
    changes every date and E42@2027-03-06 just that one. Tell the owner of an update only if
    `outcome` is applied: superseded means newer evidence stands, and proposed means that it waits
    for the owner."""
    loose_end = ids.is_loose_end(given.event)
    event, key = (ids.number(given.event, "L"), "") if loose_end else ids.event_and_key(given.event)
    return _write(
        home,
        given.evidence,
        loose_end=loose_end,
        values=msgspec.to_builtins(given.set),
        event=event,
        occurrence=key,
        reviewed=[ids.number(message, "M") for message in given.reviewed or ()],
        version=given.version,
        onward=given.onward,
    )


class ReviewParameters(Parameters):
    messages: MessageIds
    event: reads.EventId | None = None


@operation(ReviewParameters)
def review(home: Home, given: ReviewParameters) -> Json:
    """Say that you have read exactly these messages and that they change nothing for the event.
    This clears its flag, so name only messages that you have read in full."""
    from memcal_tui.memory.items.reviewing import review as record

    messages = {ids.number(message, "M") for message in given.messages}
    event = None if given.event is None else kinds.resolve(home.db, given.event)[0].id
    record(home, "assistant", messages, event)
    after_write(home)
    return {"reviewed": len(messages)}


@contextmanager
def counting_refusals(home: Home) -> Iterator[None]:
    db, now = home.db, home.clock.now()
    try:
        yield
    except Refusal:
        with db.writing():
            incidents.failure(
                db, now, "refused_write", "assistant", incidents.conversation(db, now)
            )
        raise
    with db.writing():
        incidents.success(db, now, "refused_write", "assistant")


def citations_of(evidence: list[EvidenceParameter]) -> list["Citation"]:
    from memcal_tui.memory.evidence.citations import Citation

    return [Citation(ids.number(cited.message, "M"), cited.quote) for cited in evidence]


def _write(
    home: Home, evidence: list[EvidenceParameter], *, loose_end: bool = False, **details: Any
) -> Json:
    from memcal_tui.memory.events.event_write import Write, write
    from memcal_tui.memory.items.item_drafts import Outdated
    from memcal_tui.memory.loose_ends.loose_end_write import write_loose_end

    citations = citations_of(evidence)
    try:
        with counting_refusals(home):
            request = Write(writer="assistant", evidence=citations, **details)
            result = (
                write_loose_end(home, request, request.event) if loose_end else write(home, request)
            )
    except Outdated as refusal:
        public_id = ids.event_id(refusal.item.id, details["occurrence"])
        current = reads.event(home, {"event": f"L{refusal.item.id}" if loose_end else public_id})
        del current["changes"]
        raise Stale(str(refusal), current) from refusal
    after_write(home)
    shape: Json = {
        "outcome": result.outcome,
        "loose_end" if loose_end else "event": result.item_id
        and kinds.public_id(home.db, result.item_id),
        "change": result.change and f"C{result.change}",
    }
    if result.reason:
        what = "The rest was not applied" if result.applied else "Not applied"
        shape["reason"] = (
            f"{what}: {result.reason}. Try again with the right value or more evidence, "
            "or leave it for the owner to confirm in memcal."
        )
    if result.applied:
        shape["applied"] = list(result.applied)
    if result.superseded:
        shape["superseded"] = list(result.superseded)
    return shape
