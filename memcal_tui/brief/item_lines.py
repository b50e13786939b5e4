"""An item's entry in the brief, with its flags. Outside text passes through `outside_text`."""

from typing import NamedTuple

from memcal_tui.archive.coverage import Coverage
from memcal_tui.brief import unwatched_items
from memcal_tui.brief.agenda import AgendaEntry, WordedItem
from memcal_tui.brief.unwatched_items import Footing
from memcal_tui.flags.counts import Flags, ThreadCount, total
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.outside_text import bare, in_quotes
from memcal_tui.plans import wording
from memcal_tui.plans.model import own_zone
from memcal_tui.text import counted

_THREADS_NAMED = 2
_PROPOSALS = 2
_PROPOSED_VALUES = 4
_BY_CALENDAR = "A copy of its calendar entry now says otherwise. "
_CLASHES_NAMED = 3
_MARKED_DATES = 2
NO_LEAD = '"No lead" means that word rules found none: catch up before giving details that matter.'


class BlindSpot(NamedTuple):
    under_one: str
    """A line for one item's entry, with its break. Empty for what is only ever said once."""
    after_ids: str
    """The same, to follow the ids of several."""


def entry(
    home: Home, listing: AgendaEntry, flags: Flags, clashes: dict[str, list[str]], *, named: bool
) -> WordedItem:
    """A flag without a lead is a few words on the first line, unless the turn `named` the item."""
    state = flags, clashes, named, listing.moves(home.db, home.clock.now())
    worded = listing.worded
    if worded is None or worded[0] != state:
        possible = _possible_line(listing.public_id, flags.possible) if flags.possible else ""
        made = WordedItem(*_entry(home, listing, flags, clashes, named), possible)
        worded = listing.worded = state, made
    return worded[1]


def _entry(
    home: Home, listing: AgendaEntry, flags: Flags, clashes: dict[str, list[str]], named: bool
) -> tuple[str, bool]:
    marks, lines = _schedule_marks(home, listing, clashes)
    if differs := listing.own_calendar(home):
        lines.append(differs)
    leads = sum(thread.leads for thread in flags.strong)
    in_full = bool(flags.raised and (named or leads or flags.holes or flags.proposals))
    no_lead = bool(flags.strong and not (flags.possible or leads))
    if in_full:
        lines += _warning_lines(home, listing, flags, leads, no_lead)
    else:
        if flags.possible:
            marks.insert(0, "It may have changed: see below.")
        if flags.strong:
            marks.insert(0, f"New activity ({total(flags.strong):,}){', no lead' * no_lead}.")
    if flags.checked:
        checked = counted(total(flags.checked), "message")
        lines.append(f"{checked} checked by the assistant, not yet confirmed.")
    if not (marks or lines):
        return listing.lines, False
    first, line_break, rest = listing.lines.partition("\n")
    below = "".join(f"\n  {line}" for line in lines)
    return " ".join([first, *marks]) + line_break + rest + below, no_lead


def blind_spots(home: Home, rests_on: Footing, sources: dict[str, Coverage]) -> list[BlindSpot]:
    """Why a change to an item could pass unseen."""
    found = []
    if spots := unwatched_items.blind_spots(rests_on, sources):
        why = f"not watched: {'; '.join(spots[:3])}."
        found.append(BlindSpot(f"\n  It is {why}", f" are {why}"))
    if age := unwatched_items.file_age(rests_on, home.clock):
        found.append(BlindSpot(f"\n  Its file was {age}.", f" rest on a file {age}."))
    if lag := unwatched_items.link_lag(rests_on, sources):
        found.append(BlindSpot("", f": watched {lag}."))
    return found


def _warning_lines(
    home: Home, listing: AgendaEntry, flags: Flags, leads: int, no_lead: bool
) -> list[str]:
    noun = "plan" if listing.event else listing.kind.stored.name.replace("_", " ")
    lines = []
    if flags.strong:
        threads, messages = _leads_first(flags.strong), total(flags.strong)
        names = ", ".join(f'"{in_quotes(one.name, 40)}"' for one in threads[:_THREADS_NAMED])
        of_them = ", no lead" if no_lead else ""
        if leads:
            of_them = f", {leads:,} of them {'a lead' if leads == 1 else 'leads'}"
        lines.append(
            f"New activity: {names}{_more(threads)}, {counted(messages, 'message')} "
            f"since this {noun} was reviewed{', a lead' if leads == messages == 1 else of_them}."
        )
    if flags.proposals:
        lines += _proposal_lines(home, listing, flags.proposals)
    if flags.holes:
        lines.append(f"Unread: {'; '.join(flags.hole_causes)}.")
    if flags.strong or flags.possible or flags.proposals:
        tool = "memcal_catch_up" if flags.strong or flags.possible else listing.kind.tool
        remedy = f"Open {tool} {listing.public_id} before giving current details."
    else:
        remedy = "Say so: only the owner can check it."
    return [*lines, f"This {noun} may have changed. {remedy}"]


def _schedule_marks(
    home: Home, listing: AgendaEntry, clashes: dict[str, list[str]]
) -> tuple[list[str], list[str]]:
    """Moves and clashes: those for the end of the first line, and lines for other occurrences."""
    if listing.event is None:
        return [], []
    clock, plan, shown = home.clock, listing.item.plan, listing.event.next
    said: dict[str, list[str]] = {}
    for key, move in listing.moves(home.db, clock.now()).items():
        former = wording.when(
            move.former_start, None, clock.zone, listing.seen.today.year, own_zone(plan)
        )
        said.setdefault(key or shown.key, []).append(f"Moved from {former}.")
    for key, others in clashes.items():
        more = " and more" if len(others) > _CLASHES_NAMED else ""
        said.setdefault(key, []).append(f"Clashes with {', '.join(others[:_CLASHES_NAMED])}{more}.")
    marks = said.pop(shown.key, [])
    lines = [f"{event_id(listing.item.id, key)}: {' '.join(said[key])}" for key in sorted(said)]
    if rest := lines[_MARKED_DATES:]:
        lines[_MARKED_DATES:] = [f"Moves or clashes on {counted(len(rest), 'more date')}."]
    return marks, lines


def lapsed_line(named: list[AgendaEntry], count: int) -> str:
    """One line for them all, and with no dates, so that it offers no old plan."""
    names = ", ".join(f"{one.public_id} {bare(one.item.plan.title, 40)}" for one in named)
    rest = f" and {count - len(named):,} more" if count > len(named) else ""
    return (
        f"Past their dates with news unreviewed, so they may have changed: {names}{rest} "
        "(memcal_events, flagged=true)."
    )


def _possible_line(public_id: str, threads: list[ThreadCount]) -> str:
    threads = _leads_first(threads)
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


def _leads_first(threads: list[ThreadCount]) -> list[ThreadCount]:
    return sorted(threads, key=lambda thread: not thread.leads)


def _more(threads: list[ThreadCount]) -> str:
    rest = len(threads) - _THREADS_NAMED
    return f" and {counted(rest, 'more thread')}" if rest > 0 else ""
