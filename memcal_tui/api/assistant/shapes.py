"""The public JSON forms, with times in the owner's zone."""

from collections.abc import Iterable, Sequence
from typing import Any

from memcal_tui.api.assistant.operation import Json
from memcal_tui.archive.pages import Archived, MessagePage
from memcal_tui.brief.render import Brief
from memcal_tui.clock import Clock
from memcal_tui.flags.counts import Flags, total
from memcal_tui.ids import event_id
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.events import Event
from memcal_tui.plans.model import SERIES, Occurrence, to_iso


def instant(clock: Clock, at: float | None) -> str | None:
    return None if at is None else clock.local(at).isoformat(timespec="seconds")


def brief(clock: Clock, rendered: Brief) -> Json:
    return {
        "text": rendered.text,
        "rendered_at": instant(clock, rendered.rendered_at),
        "checked_through": instant(clock, rendered.checked_through),
        "unreviewed": rendered.unreviewed,
    }


def message_ids(ids: Iterable[int]) -> list[str]:
    return [f"M{message_id}" for message_id in ids]


def event(
    clock: Clock, of: Event, one: Occurrence, flags: Flags | None, clashes: Sequence[str] = ()
) -> Json:
    flags = flags or Flags()
    stamps = of.stamps[SERIES] | of.stamps.get(one.key, {})
    return {
        "id": event_id(of.id, one.key),
        "version": of.version,
        "title": one.title,
        "start": to_iso(one.start, clock.zone),
        "end": one.end and to_iso(one.end, clock.zone),
        "location": one.location,
        "people": one.people,
        "status": one.status,
        "recurrence": of.plan.recurrence,
        "zone": of.plan.zone,
        "free": one.free,
        "clashes": list(clashes),
        "new": total(flags.strong),
        "possible": total(flags.possible),
        "leads": flags.leads,
        "checked": total(flags.checked),
        "holes": flags.hole_causes,
        "proposals": [f"C{change_id}" for change_id in flags.proposals],
        "evidence_at": {
            field: instant(clock, stamp.at) for field, stamp in stamps.items() if field != "zone"
        },
        "reviewed_at": instant(clock, of.reviewed_at),
    }


def change(clock: Clock, entry: LogEntry) -> Json:
    def value(field: str, stored: Any) -> Any:
        if isinstance(stored, dict):
            return "as in the series"
        is_moment = field in ("start", "end", "due", "remind_at") and isinstance(stored, str)
        return to_iso(stored, clock.zone) if is_moment else stored

    return {
        "id": f"C{entry.id}",
        "at": instant(clock, entry.at),
        "writer": entry.writer,
        "kind": entry.kind,
        "outcome": entry.outcome,
        "state": entry.state,
        "reason": entry.reason,
        "onward": entry.onward,
        "target": entry.target and f"C{entry.target}",
        "fields": [
            {
                "field": difference.field,
                "occurrence": difference.scope or None,
                "old": value(difference.field, difference.old),
                "new": value(difference.field, difference.new),
            }
            for difference in entry.differences
            if difference.field != "zone" or entry.kind != "add"
        ],
        "evidence": [
            {"message": f"M{quote.message}", "quote": quote.text}
            for quote in entry.evidence
            if not quote.hidden
        ],
    }


def message(clock: Clock, archived: Archived) -> Json:
    shape = {
        "id": f"M{archived.id}",
        "source": archived.source,
        "external_id": archived.external_id,
        "thread": f"T{archived.thread}",
        "thread_name": archived.thread_name,
        "sender": archived.sender,
        "from_me": archived.from_me,
        "sent_at": instant(clock, archived.sent_at),
        "arrived_at": instant(clock, archived.arrived_at),
        "text": archived.text,
        "truncated": archived.truncated,
        "revises": archived.revises and f"M{archived.revises}",
    }
    where_it_applies = {
        "kind": archived.kind != "message" and archived.kind,
        "role": archived.role,
        "address": archived.address,
        "deleted": archived.deleted,
        "history": archived.history,
        "bulk": archived.bulk,
    }
    return shape | {name: value for name, value in where_it_applies.items() if value}


def page(clock: Clock, found: MessagePage) -> Json:
    shape: Json = {
        "messages": [message(clock, archived) for archived in found.messages],
        "next": found.next,
        "omitted": found.omitted,
    }
    if found.context:
        shape["context"] = [message(clock, archived) for archived in found.context]
    if not found.omitted_is_exact:
        shape["omitted_is_lower_bound"] = True
    return shape
