"""Changes: old beside new, with who made them and on what evidence."""

from collections.abc import Sequence

from rich.cells import cell_len

from memcal_tui.api.views import time_labels
from memcal_tui.archive import pages
from memcal_tui.clock import Clock
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_history import Difference, Entry, Quote
from memcal_tui.memory.events.change_wording import worded, zone_of
from memcal_tui.screens.sheet import BLANK, Beside, Ends, Line, Prose, Row, fixed
from memcal_tui.screens.show.message_lines import sender
from memcal_tui.screens.show.plan_lines import repeats
from memcal_tui.screens.words import Words, bold, dim, good, info, italic, joined, plain, warn
from memcal_tui.text import counted, one_line

WRITERS = {"owner": "you", "assistant": "the assistant", "calendar": "the calendar"}
LABELS = {
    "start": "When",
    "end": "Ends",
    "location": "Where",
    "people": "With",
    "recurrence": "Repeats",
}
_VERBS = {
    "add": "added",
    "correct": "corrected",
    "confirm": "confirmed",
    "reject": "rejected",
    "undo": "undid",
    "merge": "merged",
    "link": "linked",
    "unlink": "unlinked",
    "review": "reviewed",
}


_ON_NOTES = {
    "remember": "wrote a note",
    "curate": "curated the notes",
    "restrict": "restricted a note",
    "unrestrict": "shared a note",
    "restore": "restored a note",
    "keep": "kept a note",
    "forget": "forgot a note",
}


def side_by_side(
    clock: Clock,
    differences: Sequence[Difference],
    zone: str | None,
    *,
    new: bool,
    onward: bool = False,
) -> list[Line]:
    """`zone` is the plan's. For a `new` plan there is no old side."""
    lines: list[Line] = []
    scope, pairs = "", worded(clock, differences, zone)
    widest = max((cell_len(pair.old) for pair in pairs), default=0)
    if onward and not any(difference.scope for difference in differences):
        lines.append(Prose(dim("earlier dates stay as they were")))
    for difference, before, after in pairs:
        if new and difference.new in (None, [], "confirmed"):
            continue
        if difference.scope != scope:
            scope = difference.scope
            day = scope and time_labels.day(clock, scope[:10])
            lines.append(Prose(dim(day and (f"from {day} on" if onward else f"only on {day}"))))
        label = dim(LABELS.get(difference.field, difference.field.title()).ljust(8))
        if difference.field == "recurrence":
            before, after = repeats(before), repeats(after)
        lines.append(
            Prose(good(after), label)
            if new
            else Beside(label, before, dim(" → "), bold(good(after)), widest)
        )
    return lines


def quoted(home: Home, evidence: Sequence[Quote], between: str = " ") -> list[Words]:
    cited = pages.fetch(home.db, [quote.message for quote in evidence], 300)
    return [
        (
            italic(f"“{one_line(quote.text or message.text, 300)}”"),
            dim(f"{between}{sender(message)}, {time_labels.stamp(home.clock, message.sent_at)}"),
        )
        for quote, message in zip(evidence, cited, strict=True)
    ]


def quotes(home: Home, evidence: Sequence[Quote]) -> list[Line]:
    return [Prose(words, dim("│ "), ruled=True) for words in quoted(home, evidence)]


def summary(home: Home, entry: Entry, *, naming: bool = True) -> str:
    """`the assistant corrected E1 Poker`; without `naming`, for the plan's own history."""
    event = events.find(home.db, entry.event) if entry.event and naming else None
    what = {
        "review": counted(len(entry.covers), "message") if entry.covers else "what went unread",
        "link": f"{entry.differences and entry.differences[0].new}",
        "unlink": f"{entry.differences and entry.differences[0].old}",
    }.get(entry.kind, f"C{entry.target}" if entry.target else "")
    if entry.kind in _ON_NOTES:
        return f"{WRITERS.get(entry.writer, entry.writer)} {_ON_NOTES[entry.kind]}"
    verb = _VERBS.get(entry.kind, entry.kind.replace("_", " "))
    if entry.outcome == "proposed":
        verb = "proposed a plan" if entry.kind == "add" else "proposed a change"
    elif entry.target and entry.kind in ("add", "correct"):
        verb = "accepted"
    plan = f"{'for ' * bool(what)}E{event.id} {one_line(event.plan.title, 60)}" if event else ""
    return " ".join(filter(None, [WRITERS.get(entry.writer, entry.writer), verb, what, plan]))


def state_of(entry: Entry) -> Words:
    states: dict[str | None, Words] = {
        "open": info("◆ awaiting you"),
        "confirmed": good("✓ confirmed"),
    }
    state = states.get(entry.state) or (entry.state and warn(entry.state))
    superseded = dim("superseded") if entry.outcome == "superseded" else None
    return joined([superseded, state])


def differences_and_why(home: Home, entry: Entry) -> list[Line]:
    """With the reason for which a proposal was not applied."""
    shown = [] if entry.kind in ("link", "unlink") else entry.differences
    zone, new = zone_of(home.db, entry), entry.kind == "add"
    lines = side_by_side(home.clock, shown, zone, new=new, onward=entry.onward)
    if entry.reason and entry.outcome == "proposed":
        lines.append(Prose(warn(entry.reason), dim("Why     ")))
    return lines


def in_full(home: Home, entry: Entry) -> list[Line]:
    reason = [Prose(dim(entry.reason))] if entry.reason and entry.outcome != "proposed" else []
    return [*differences_and_why(home, entry), *quotes(home, entry.evidence), *reason]


def change_rows(home: Home, entries: Sequence[Entry], *, naming: bool = True) -> list[Row]:
    return [row for entry in entries for row in (fixed(BLANK), _row(home, entry, naming))][1:]


def _row(home: Home, entry: Entry, naming: bool) -> Row:
    said = summary(home, entry, naming=naming)
    when = dim(f"{time_labels.stamp(home.clock, entry.at)} · C{entry.id}")
    lines = Ends(bold(said), joined([state_of(entry), when])), *in_full(home, entry)
    return Row(lines, entry.id, entry, f"C{entry.id} {plain(said)}")
