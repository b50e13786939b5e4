"""An event's lines in the brief. All outside text in them has passed through `inert`."""

from zoneinfo import ZoneInfo

from memcal_tui.freshness.agenda import Listing
from memcal_tui.freshness.flagged import Flags, ThreadCount, total
from memcal_tui.ids import event_id
from memcal_tui.plans import wording
from memcal_tui.plans.model import Occurrence, Plan, to_local
from memcal_tui.text import counted, inert

_THREADS_NAMED = 2
_OTHER_DATES = 6
_EXCEPTIONS = 4


def plan_lines(listing: Listing, zone: ZoneInfo, year: int) -> str:
    if listing.line is None:
        listing.line = _plan_lines(listing, zone, year)
    return listing.line


def flag_lines(event: int, flags: Flags, blind_spots: list[str], entry_changed: bool) -> str:
    """What must stand with the event wherever it is shown. Each line begins with its break."""
    lines = ""
    if flags.strong:
        names = ", ".join(f'"{inert(each.name, 40)}"' for each in flags.strong[:_THREADS_NAMED])
        lines += (
            f"\n  New activity: {names}{_more(flags.strong)}, "
            f"{counted(total(flags.strong), 'message')} since this plan was reviewed."
            f"\n  This plan may have changed. "
            f"Open memcal_activity E{event} before giving current details."
        )
    if flags.checked:
        checked = counted(total(flags.checked), "message")
        lines += f"\n  {checked} checked by the assistant, not yet confirmed."
    if entry_changed and not flags.strong:
        lines += "\n  Its calendar entry now says otherwise: see the open change in memcal_event."
    if blind_spots:
        lines += f"\n  It is not watched: {'; '.join(blind_spots[:3])}."
    return lines


def possible_line(event: int, threads: list[ThreadCount]) -> str:
    named = ", ".join(
        f'T{each.thread} "{inert(each.name, 40)}" ({counted(each.messages, "message")})'
        for each in threads[:_THREADS_NAMED]
    )
    return f"Possibly related: E{event} and {named}{_more(threads)}."


def _more(threads: list[ThreadCount]) -> str:
    rest = len(threads) - _THREADS_NAMED
    return f" and {counted(rest, 'more thread')}" if rest > 0 else ""


def _plan_lines(listing: Listing, zone: ZoneInfo, year: int) -> str:
    number, plan, shown = listing.event.id, listing.event.plan, listing.next
    title = inert(plan.title, 60).replace("— last confirmed", "- last confirmed")
    lines = [f"E{number} {title} — last confirmed: {_details(shown, plan, zone, year)}"]
    if shown.key in plan.overrides:
        lines[0] += f" That is {event_id(number, shown.key)}, an exception in its series."
    others = [each for each in listing.occurrences if each is not shown]
    regular = [each for each in others if each.key not in plan.overrides]
    exceptions = [each for each in others if each.key in plan.overrides]
    if regular:
        lines.append(f"  Also {_dates(regular, shown, plan, zone, year)}")
    lines += [
        f"  {event_id(number, each.key)}: {_details(each, plan, zone, year)}"
        for each in exceptions[:_EXCEPTIONS]
    ]
    if rest := exceptions[_EXCEPTIONS:]:
        lines.append(f"  {counted(len(rest), 'more occurrence')} differ: see memcal_events.")
    return "\n".join(lines)


def _details(one: Occurrence, plan: Plan, zone: ZoneInfo, year: int) -> str:
    parts = [wording.when(one.start, one.end, zone, year)]
    if one.title != plan.title:
        parts.append(f'as "{inert(one.title, 60)}"')
    if one.location:
        parts.append(inert(one.location, 100))
    text = ", ".join(parts)
    if one.status != "confirmed":
        text = f"{one.status.upper()}, {text}"
    return text if text.endswith(".") else f"{text}."


def _dates(
    regular: list[Occurrence], shown: Occurrence, plan: Plan, zone: ZoneInfo, year: int
) -> str:
    """A time is given wherever it is not that of the first line, and so is the series' place."""
    usual = to_local(shown.start, zone).time()
    dates = [
        wording.day(local, year)
        if (local := to_local(each.start, zone)).time() == usual
        else wording.when(each.start, None, zone, year)
        for each in regular[:_OTHER_DATES]
    ]
    text = "; ".join(dates)
    if rest := regular[_OTHER_DATES:]:
        text += f" and {len(rest)} more"
    if plan.location != shown.location:
        text += f", at {inert(plan.location or 'no stated place', 100)}"
    if plan.status != shown.status:
        text += f" ({plan.status})"
    return text if text.endswith(".") else f"{text}."
