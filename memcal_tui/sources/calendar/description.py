"""An entry in readable lines. They depend on neither today's date nor the order of a file."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from memcal_tui.plans import wording
from memcal_tui.plans.model import Fields, is_all_day, shifted_end, to_local
from memcal_tui.sources.records import ABSENT, Entry

_MOST_CHANGES = 200


def describe(entry: Entry, zone: ZoneInfo) -> str:
    """Times are shown in `zone`, and say so."""
    plan = entry.plan
    lines = [f"Title: {plan.title}"]
    if not entry.partial:
        lines.append(f"When: {_when(plan.start, plan.end, zone)}")
        if plan.recurrence:
            lines.append(f"Repeats: {plan.recurrence}")
        if plan.location:
            lines.append(f"Place: {plan.location}")
        if plan.people:
            lines.append(f"People: {', '.join(plan.people)}")
        if absent := sorted(g.name for g in entry.guests.values() if g.answer in ABSENT):
            lines.append(f"Declined: {', '.join(absent)}")
        lines.append(f"Status: {plan.status}")
        if plan.free:
            lines.append("Shown as: free")
    for key, fields in list(plan.overrides.items())[:_MOST_CHANGES]:
        slot = to_local(key, ZoneInfo(plan.zone))
        time = "" if is_all_day(key) else f", {wording.time_of_day(slot)}"
        lines.append(f"Occurrence of {wording.day(slot)}{time}: {_change(entry, fields, zone)}")
    if len(plan.overrides) > _MOST_CHANGES:
        lines.append(f"Other changed occurrences: {len(plan.overrides) - _MOST_CHANGES:,}")
    return "\n".join(lines)


def _change(entry: Entry, fields: Fields, zone: ZoneInfo) -> str:
    said = []
    if "start" in fields:
        usual_end = shifted_end(entry.plan.start, entry.plan.end, fields["start"])
        said.append(_when(fields["start"], fields.get("end", usual_end), zone))
    elif "end" in fields:
        said.append(f"ends {_when(fields['end'], None, zone)}" if fields["end"] else "no end")
    if fields.get("title", entry.plan.title) != entry.plan.title:
        said.append(f"titled {fields['title']}")
    if "location" in fields:
        said.append(f"at {fields['location']}" if fields["location"] else "no place")
    if "people" in fields:
        said.append(f"with {', '.join(fields['people']) or 'nobody else'}")
    if "status" in fields:
        said.append(fields["status"])
    if "free" in fields:
        said.append(f"shown as {'free' if fields['free'] else 'busy'}")
    return "; ".join(said)


def _when(start: str, end: str | None, zone: ZoneInfo) -> str:
    said = wording.when(start, end, zone)
    if is_all_day(start):
        return said
    if end and to_local(end, zone) - to_local(start, zone) <= timedelta(days=1):
        said += f" to {wording.time_of_day(to_local(end, zone))}"
    return f"{said} ({zone.key})"
