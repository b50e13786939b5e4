"""Who is coming, by the answers to an invitation."""

from typing import Any

from msgspec.structs import replace

from memcal_tui.archive.ingest.calendar_order import revision_of
from memcal_tui.memory.events.calendar.entry_copies import Copy
from memcal_tui.plans.model import SERIES, Plan, Status
from memcal_tui.plans.recurrence import is_series, occurrence, occurrence_key
from memcal_tui.sources.records import ABSENT

_OWNER_STATUS: dict[str, Status] = {"accepted": "confirmed", "tentative": "tentative"}


class Attendance:
    def __init__(self, replies: list[Copy]) -> None:
        """`replies` are all that one UID has had."""
        self._latest: dict[tuple[str, str], Copy] = {}
        for copy in sorted(replies, key=lambda copy: copy.at):
            if reply := copy.entry.reply:
                self._latest |= {(reply.address, slot): copy for slot in reply.answers}

    def without_absent(self, invitation: Copy) -> Copy:
        """An organizer's copy may not have caught up with the answers."""
        entry = invitation.entry
        absent = {
            guest.name
            for address, guest in entry.guests.items()
            if (copy := self._latest.get((address, SERIES))) and copy.entry.reply
            if copy.entry.reply.answers[SERIES] in ABSENT and _stands(copy, invitation)
        }
        if not absent:
            return invitation
        plan = replace(
            entry.plan, people=[name for name in entry.plan.people if name not in absent]
        )
        return replace(invitation, entry=replace(entry, plan=plan))

    def changes(self, copy: Copy, invitation: Copy, held: Plan) -> dict[tuple[str, str], Any]:
        """The values that a reply changes, by scope and field."""
        reply, values = copy.entry.reply, dict[tuple[str, str], Any]()
        assert reply
        guest = invitation.entry.guests.get(reply.address)
        for slot, answer in reply.answers.items():
            latest = self._latest.get((reply.address, slot), copy)
            if latest.message_id != copy.message_id or not _stands(copy, invitation):
                continue
            scope = slot and occurrence_key(held.recurrence, slot, held.zone)
            now = occurrence(held, scope) if scope else held
            if now is None or now.status == "cancelled" or (scope and not is_series(held)):
                continue
            if reply.is_owner:
                field, value = "status", _OWNER_STATUS.get(answer, "declined")
                values |= {(scope, field): value} if value != now.status else {}
            elif guest and (guest.name in now.people) == (answer in ABSENT):
                values[scope, "people"] = sorted({*now.people} ^ {guest.name})
        return values


def _stands(copy: Copy, invitation: Copy) -> bool:
    """A higher SEQUENCE asks everyone anew, and a later copy may hold a later answer."""
    reply = copy.entry.reply
    assert reply
    asked = revision_of(invitation.entry, SERIES).sequence or 0
    if reply.sequence is not None and reply.sequence < asked:
        return False
    if invitation.at <= copy.at:
        return True
    guest = invitation.entry.guests.get(reply.address)
    return not (guest and guest.answer) and (reply.sequence is not None or asked == 0)
