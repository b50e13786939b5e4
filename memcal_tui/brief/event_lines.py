"""An event's lines in the brief. All outside text in them has passed through `outside`."""

from datetime import datetime
from zoneinfo import ZoneInfo

from memcal_tui.archive.coverage import Coverage
from memcal_tui.brief import unwatched_items
from memcal_tui.brief.agenda import Listing
from memcal_tui.clock import Clock
from memcal_tui.flags.counts import Flags, ThreadCount, total
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.memory.events.field_wording import field_value
from memcal_tui.memory.outside_text import bare, in_quotes
from memcal_tui.plans import wording
from memcal_tui.plans.model import Occurrence, Plan, own_zone, to_local
from memcal_tui.store.database import from_json, json_list, to_json
from memcal_tui.text import counted

_THREADS_NAMED = 2
_OTHER_DATES = 6
_EXCEPTIONS = 4
_PROPOSALS = 2
_PROPOSED_VALUES = 4


def plan_lines(listing: Listing, zone: ZoneInfo, year: int) -> str:
    if listing.line is None:
        listing.line = _plan_lines(listing, zone, year)
    return listing.line


def flag_lines(home: Home, listing: Listing, flags: Flags, sources: dict[str, Coverage]) -> str:
    """What must stand with the event wherever it is shown. Each line begins with its break."""
    lines, event = [], listing.event
    if flags.strong:
        names = ", ".join(f'"{in_quotes(one.name, 40)}"' for one in flags.strong[:_THREADS_NAMED])
        lines.append(
            f"New activity: {names}{_more(flags.strong)}, "
            f"{counted(total(flags.strong), 'message')} since this plan was reviewed."
        )
    if flags.proposals:
        lines += _proposal_lines(home, event.plan, flags.proposals)
    if flags.holes:
        lines.append(f"Unread: {'; '.join(flags.hole_causes)}.")
    if flags.strong or flags.proposals:
        tool = "memcal_activity" if flags.strong else "memcal_event"
        lines.append(
            f"This plan may have changed. Open {tool} E{event.id} before giving current details."
        )
    elif flags.holes:
        lines.append("This plan may have changed. Say so: only the owner can check it.")
    if flags.checked:
        checked = counted(total(flags.checked), "message")
        lines.append(f"{checked} checked by the assistant, not yet confirmed.")
    rests_on = listing.footing(home.db)
    if blind_spots := unwatched_items.blind_spots(rests_on, sources):
        lines.append(f"It is not watched: {'; '.join(blind_spots[:3])}.")
    if age := unwatched_items.file_age(rests_on, home.clock):
        lines.append(f"Its file was {age}.")
    return "".join(f"\n  {line}" for line in lines)


def lapsed_line(named: list[Listing], count: int) -> str:
    """One line for them all, and with no dates, so that it offers no old plan."""
    names = ", ".join(f"E{one.event.id} {bare(one.event.plan.title, 40)}" for one in named)
    rest = f" and {count - len(named):,} more" if count > len(named) else ""
    return (
        f"Past their dates with news unreviewed, so they may have changed: {names}{rest} "
        "(memcal_events, flagged=true)."
    )


def possible_line(event: int, threads: list[ThreadCount]) -> str:
    named = ", ".join(
        f'T{one.thread} "{in_quotes(one.name, 40)}" ({counted(one.messages, "message")})'
        for one in threads[:_THREADS_NAMED]
    )
    return f"Possibly related: E{event} and {named}{_more(threads)}."


def _proposal_lines(home: Home, plan: Plan, proposals: list[int]) -> list[str]:
    newest = home.db.rows(
        f"""SELECT id, writer, onward, differences FROM changes WHERE id IN {json_list()}
        ORDER BY id DESC LIMIT {_PROPOSALS}""",
        [to_json(proposals)],
    )
    lines = []
    for change_id, writer, onward, stored in newest:
        differences = from_json(stored)
        values = [
            _proposed(home.clock, plan, scope, field, new)
            for scope, field, _, new in differences
            # An end that only follows its start says nothing new.
            if field != "end" or not any(other[:2] == [scope, "start"] for other in differences)
        ]
        if rest := values[_PROPOSED_VALUES:]:
            values[_PROPOSED_VALUES:] = [f"and {len(rest)} more"]
        if onward:
            values.append("for this and all following")
        origin = "A copy of its calendar entry now says otherwise. " if writer == "calendar" else ""
        lines.append(f"{origin}Proposed, not confirmed (C{change_id}): {'; '.join(values)}.")
    if len(proposals) > len(newest):
        lines.append(f"{counted(len(proposals) - len(newest), 'earlier proposal')} also open.")
    return lines


def _proposed(clock: Clock, plan: Plan, scope: str, field: str, value: object) -> str:
    if field in ("start", "end") and isinstance(value, str):
        text = wording.when(value, None, clock.zone, clock.today().year, own_zone(plan))
    else:
        text = f'"{in_quotes(field_value(field, value, clock), 80)}"'
    return f"{field} {text}" + (f" for {scope[:10]}" if scope else "")


def _more(threads: list[ThreadCount]) -> str:
    rest = len(threads) - _THREADS_NAMED
    return f" and {counted(rest, 'more thread')}" if rest > 0 else ""


def _plan_lines(listing: Listing, zone: ZoneInfo, year: int) -> str:
    number, plan, shown = listing.event.id, listing.event.plan, listing.next
    title = bare(plan.title, 60)
    lines = [f"E{number} {title} — last confirmed: {_details(shown, plan, zone, year)}"]
    if shown.key in plan.overrides:
        lines[0] += f" That is {event_id(number, shown.key)}, an exception in its series."
    others = [one for one in listing.occurrences if one is not shown]
    regular = [one for one in others if one.key not in plan.overrides]
    exceptions = [one for one in others if one.key in plan.overrides]
    if regular:
        lines.append(f"  Also {_dates(regular, shown, plan, zone, year)}")
    lines += [
        f"  {event_id(number, one.key)}: {_details(one, plan, zone, year)}"
        for one in exceptions[:_EXCEPTIONS]
    ]
    if rest := exceptions[_EXCEPTIONS:]:
        lines.append(f"  {counted(len(rest), 'more occurrence')} differ: see memcal_events.")
    return "\n".join(lines)


def _details(one: Occurrence, plan: Plan, zone: ZoneInfo, year: int) -> str:
    parts = [wording.when(one.start, one.end, zone, year, own_zone(plan))]
    if one.title != plan.title:
        parts.append(f'as "{in_quotes(one.title, 60)}"')
    if one.location:
        parts.append(bare(one.location, 100))
    text = ", ".join(parts)
    if one.status != "confirmed":
        text = f"{one.status.upper()}, {text}"
    return text if text.endswith(".") else f"{text}."


def _dates(
    regular: list[Occurrence], shown: Occurrence, plan: Plan, zone: ZoneInfo, year: int
) -> str:
    """A time is given wherever it is not that of the first line, and so is the series' place."""

    def clocks(one: Occurrence) -> tuple[datetime, datetime]:
        there = wording.differing_zone(one.start, zone, own_zone(plan))
        return to_local(one.start, there or zone), to_local(one.start, zone)

    usual = [local.time() for local in clocks(shown)]
    dates = [
        wording.day(clocks(one)[0], year)
        if [local.time() for local in clocks(one)] == usual
        else wording.when(one.start, None, zone, year, own_zone(plan))
        for one in regular[:_OTHER_DATES]
    ]
    text = "; ".join(dates)
    if rest := regular[_OTHER_DATES:]:
        text += f" and {len(rest)} more"
    if plan.location != shown.location:
        text += f", at {bare(plan.location or 'no stated place', 100)}"
    if plan.status != shown.status:
        text += f" ({plan.status})"
    return text if text.endswith(".") else f"{text}."
