"""The assistant's writes. The write path is slow to load, so it is imported on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

from memcal_tui import ids, limits
from memcal_tui.api.assistant import reads, shapes
from memcal_tui.api.assistant.operation import (
    BadParameters,
    Json,
    Parameters,
    Stale,
    about,
    operation,
)
from memcal_tui.api.steps import after_write
from memcal_tui.archive import incidents
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.loose_ends import LooseEndKind, LooseEndStatus
from memcal_tui.plans.model import Status

if TYPE_CHECKING:
    from memcal_tui.memory.evidence.citations import Citation
    from memcal_tui.memory.items.receipts import Settlement

Moment = Annotated[str, about("ISO 8601 with offset, or a date.")]
Rule = Annotated[str, about("An RRULE.")]
Zone = Annotated[str, about("IANA, if not the owner's.")]
MessageIds = Annotated[list[str], msgspec.Meta(max_length=limits.REVIEW_MESSAGES)]


class EvidenceParameter(Parameters):
    message: str
    quote: Annotated[str, about("Its exact words.")]


Evidence = Annotated[
    list[EvidenceParameter],
    about("Outside messages or the owner's statements, never your words.", max_length=50),
]


class AddParameters(Parameters):
    title: str
    start: Moment
    evidence: Evidence
    end: str | None = None
    location: str | None = None
    people: list[str] | None = None
    status: Status | None = None
    recurrence: Rule | None = None
    zone: Zone | None = None


@operation(AddParameters)
def add(home: Home, given: AddParameters) -> Json:
    """Record a new plan, quoting the messages (M310) that give it. A plan
    that moved needs memcal_correct instead."""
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
    end: str | UnsetType | None = UNSET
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
    set: Annotated[Settable, about("Only what changed. A moved start keeps the length.")]
    evidence: Evidence
    receipt: str | None = None
    reviewed: Annotated[MessageIds | None, about("Other messages read.")] = None
    version: Annotated[int | None, about("Refuse if changed since.")] = None
    onward: Annotated[bool, about("That occurrence and all after it.")] = False


@operation(CorrectParameters)
def correct(home: Home, given: CorrectParameters) -> Json:
    """Change an event or loose end, quoting every message that gives a part of the change. In a
    series, E42 is every date. Report an update only if `outcome` is applied. With `receipt`, other
    plans are settled too, except those in `still_flagged`."""
    loose_end = ids.is_loose_end(given.event)
    event, key = (ids.number(given.event, "L"), "") if loose_end else ids.event_and_key(given.event)
    return _write(
        home,
        given.evidence,
        loose_end=loose_end,
        values=msgspec.to_builtins(given.set),
        event=event,
        receipt=given.receipt,
        occurrence=key,
        reviewed=[ids.number(message, "M") for message in given.reviewed or ()],
        version=given.version,
        onward=given.onward,
    )


class ReviewParameters(Parameters):
    receipt: str | None = None
    messages: MessageIds | None = None
    event: str | None = None


@operation(ReviewParameters)
def review(home: Home, given: ReviewParameters) -> Json:
    """Say that messages you read change nothing, which clears their flags. Give the `receipt` from
    memcal_catch_up, or `event` and `messages`."""
    from memcal_tui.memory.items import receipts, reviewing

    if (given.receipt and given.messages) or not (given.receipt or given.messages is not None):
        raise BadParameters("Give either 'messages' or the 'receipt' from 'catch_up', not both.")
    item_id = None if given.event is None else kinds.resolve(home.db, given.event)[0].id
    if given.receipt:
        reviewed = receipts.review(home, given.receipt, item_id)
    else:
        reviewed = {ids.number(message, "M") for message in given.messages or ()}
        reviewing.review(home, "assistant", reviewed, item_id)
    after_write(home)
    return {"reviewed": len(reviewed)}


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
    home: Home,
    evidence: list[EvidenceParameter],
    *,
    loose_end: bool = False,
    receipt: str | None = None,
    **details: Any,
) -> Json:
    from memcal_tui.memory.events.event_write import Write, write
    from memcal_tui.memory.items import receipts
    from memcal_tui.memory.items.item_drafts import Outdated, Result
    from memcal_tui.memory.loose_ends.loose_end_write import write_loose_end

    citations = citations_of(evidence)
    try:
        with counting_refusals(home):
            request = Write(writer="assistant", evidence=citations, **details)

            def run(request: Write) -> Result:
                if loose_end:
                    return write_loose_end(home, request, request.event)
                return write(home, request)

            if receipt:
                result, settled = receipts.correct(home, receipt, request, details["event"], run)
            else:
                result, settled = run(request), None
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
    return shape | (_settled(home, settled) if settled else {})


def _settled(home: Home, settled: "Settlement") -> Json:
    def public(item_id: int) -> str:
        return kinds.public_id(home.db, item_id)

    shape: Json = {"reviewed_for": [public(item_id) for item_id in sorted(settled.reviewed)]}
    if settled.open_leads:
        shape["still_flagged"] = {
            public(item_id): shapes.message_ids(leads)
            for item_id, leads in sorted(settled.open_leads.items())
        }
        shape["note"] = (
            "These have leads that this correction did not address. With the same receipt, "
            "correct each that changed, then call review for the rest."
        )
    if settled.uncited_leads:
        shape["uncited_leads"] = shapes.message_ids(settled.uncited_leads)
        shape["check"] = (
            "These leads of this plan were cleared uncited. Is any part of the change in them?"
        )
    return shape
