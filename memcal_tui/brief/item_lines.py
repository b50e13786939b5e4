"""The brief's lines about an item's flags. Outside text passes through `outside_text`."""

from memcal_tui.archive.coverage import Coverage
from memcal_tui.brief import unwatched_items
from memcal_tui.brief.agenda import AgendaEntry
from memcal_tui.flags.counts import Flags, ThreadCount, total
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.outside_text import bare, in_quotes
from memcal_tui.text import counted

_THREADS_NAMED = 2
_PROPOSALS = 2
_PROPOSED_VALUES = 4
_BY_CALENDAR = "A copy of its calendar entry now says otherwise. "


def flag_lines(home: Home, listing: AgendaEntry, flags: Flags, sources: dict[str, Coverage]) -> str:
    """What must stand with the item wherever it is shown. Each line begins with its break."""
    lines = []
    if flags.strong:
        names = ", ".join(f'"{in_quotes(one.name, 40)}"' for one in flags.strong[:_THREADS_NAMED])
        lines.append(
            f"New activity: {names}{_more(flags.strong)}, "
            f"{counted(total(flags.strong), 'message')} since this plan was reviewed."
        )
    if flags.proposals:
        lines += _proposal_lines(home, listing, flags.proposals)
    if flags.holes:
        lines.append(f"Unread: {'; '.join(flags.hole_causes)}.")
    if flags.strong or flags.proposals:
        tool = "memcal_activity" if flags.strong else listing.kind.tool
        lines.append(
            f"This plan may have changed. Open {tool} {listing.public_id} "
            "before giving current details."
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


def lapsed_line(named: list[AgendaEntry], count: int) -> str:
    """One line for them all, and with no dates, so that it offers no old plan."""
    names = ", ".join(f"{one.public_id} {bare(one.item.plan.title, 40)}" for one in named)
    rest = f" and {count - len(named):,} more" if count > len(named) else ""
    return (
        f"Past their dates with news unreviewed, so they may have changed: {names}{rest} "
        "(memcal_events, flagged=true)."
    )


def possible_line(public_id: str, threads: list[ThreadCount]) -> str:
    named = ", ".join(
        f'T{one.thread} "{in_quotes(one.name, 40)}" ({counted(one.messages, "message")})'
        for one in threads[:_THREADS_NAMED]
    )
    return f"Possibly related: {public_id} and {named}{_more(threads)}."


def _proposal_lines(home: Home, listing: AgendaEntry, proposals: list[int]) -> list[str]:
    kind, plan = listing.kind, listing.item.plan
    newest = change_history.listed(home.db, _PROPOSALS, change_ids=proposals)
    lines = []
    for entry in newest:
        changed = {(one.scope, one.field) for one in entry.differences}
        values = [
            f"{one.field} {kind.proposed_words(plan, one.field, one.new, home.clock)}"
            + (f" for {one.scope[:10]}" if one.scope else "")
            for one in entry.differences
            # A field that only follows its anchor, as an end its start, says nothing new.
            if (one.scope, kind.anchors.get(one.field)) not in changed
        ]
        if rest := values[_PROPOSED_VALUES:]:
            values[_PROPOSED_VALUES:] = [f"and {len(rest)} more"]
        if entry.onward:
            values.append("for this and all following")
        origin = _BY_CALENDAR if entry.writer == "calendar" else ""
        lines.append(f"{origin}Proposed, not confirmed (C{entry.id}): {'; '.join(values)}.")
    if len(proposals) > len(newest):
        lines.append(f"{counted(len(proposals) - len(newest), 'earlier proposal')} also open.")
    return lines


def _more(threads: list[ThreadCount]) -> str:
    rest = len(threads) - _THREADS_NAMED
    return f" and {counted(rest, 'more thread')}" if rest > 0 else ""
