"""A guest's answer to an invitation (RFC 5546, REPLY)."""

from memcal_tui.plans.model import SERIES, to_moment
from memcal_tui.sources.calendar.vevent import EventReader, guests
from memcal_tui.sources.files.content_lines import Component
from memcal_tui.sources.records import NO_PLAN, READ_FROM, Entry, GuestReply


def read_reply(uid: str, events: list[tuple[EventReader, Component]], sender: str) -> Entry | None:
    """Only what the mail's sender answers for themselves."""
    answers: dict[str, str] = {}
    for reader, event in events:
        guest = guests(event).get(sender)
        if guest and guest.answer:
            slot = event.first("RECURRENCE-ID")
            try:
                answers[to_moment(reader.time(slot)) if slot else SERIES] = guest.answer
            except (ValueError, OverflowError):
                continue
            revision, is_owner = reader.revision(event), reader.is_owner_address(sender)
            sequence = revision.sequence if "SEQUENCE" in event.lines else None
    if not answers:
        return None
    return Entry(uid, NO_PLAN, reply=GuestReply(sender, answers, sequence, is_owner))


def describe_reply(reply: GuestReply) -> str:
    lines = (
        f"{reply.address}: {answer}{f' for {slot}' if slot else ''}"
        for slot, answer in reply.answers.items()
    )
    return "\n".join([f"{READ_FROM}the answer to the invitation]", *lines])
