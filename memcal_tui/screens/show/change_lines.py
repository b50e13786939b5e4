"""Changes: old beside new, with who made them and on what evidence."""

from collections.abc import Sequence

from rich.cells import cell_len

from memcal_tui.api.views import change_view, plan_history, time_labels
from memcal_tui.api.views.change_view import WordedField
from memcal_tui.api.views.message_view import sender
from memcal_tui.api.views.row_types import LogEntry, Quote
from memcal_tui.home import Home
from memcal_tui.screens.sheet import BLANK, Beside, Ends, Line, Prose, Row, fixed
from memcal_tui.screens.styled_text import Words, bold, dim, good, info, italic, joined, warn
from memcal_tui.text import one_line

_QUOTE_CHARS = 300


def side_by_side(fields: Sequence[WordedField], *, new: bool) -> list[Line]:
    """For a `new` plan there is no old side."""
    lines: list[Line] = []
    scope, widest = "", max((cell_len(field.old) for field in fields), default=0)
    for field in fields:
        if field.scope != scope:
            scope = field.scope
            lines.append(Prose(dim(scope)))
        label = dim(field.label.ljust(8))
        lines.append(
            Prose(good(field.new), label)
            if new
            else Beside(label, field.old, dim(" → "), bold(good(field.new)), widest)
        )
    return lines


def quoted(home: Home, evidence: Sequence[Quote], between: str = " ") -> list[Words]:
    cited = plan_history.cited_messages(home, evidence, _QUOTE_CHARS)
    return [
        (
            italic(f"“{one_line(quote.text or message.text, _QUOTE_CHARS)}”")
            if quote.text or message.text
            else dim("(erased)"),
            dim(f"{between}{sender(message)}, {time_labels.stamp(home.clock, message.sent_at)}"),
        )
        for quote, message in zip(evidence, cited, strict=True)
    ]


def quotes(home: Home, evidence: Sequence[Quote]) -> list[Line]:
    return [Prose(words, dim("│ "), ruled=True) for words in quoted(home, evidence)]


def state_of(entry: LogEntry) -> Words:
    states: dict[str | None, Words] = {
        "open": info("◆ awaiting you"),
        "confirmed": good("✓ confirmed"),
    }
    state = states.get(entry.state) or (entry.state and warn(entry.state))
    superseded = dim("superseded") if entry.outcome == "superseded" else None
    return joined([superseded, state])


def differences_and_why(home: Home, entry: LogEntry) -> list[Line]:
    """With the reason for which a proposal was not applied."""
    lines = side_by_side(change_view.fields_of(home, entry), new=entry.kind == "add")
    if entry.onward and not any(difference.scope for difference in entry.differences):
        lines.insert(0, Prose(dim("earlier dates stay as they were")))
    if reason := change_view.why_not_applied(entry):
        lines.append(Prose(warn(reason), dim("Why     ")))
    return lines


def in_full(home: Home, entry: LogEntry) -> list[Line]:
    reason = [Prose(dim(entry.reason))] if entry.reason and entry.outcome != "proposed" else []
    return [*differences_and_why(home, entry), *quotes(home, entry.evidence), *reason]


def change_rows(home: Home, entries: Sequence[LogEntry], *, naming: bool = True) -> list[Row]:
    return [row for entry in entries for row in (fixed(BLANK), _row(home, entry, naming))][1:]


def _row(home: Home, entry: LogEntry, naming: bool) -> Row:
    said = change_view.summary(home, entry, naming=naming)
    when = dim(f"{time_labels.stamp(home.clock, entry.at)} · C{entry.id}")
    lines = Ends(bold(said), joined([state_of(entry), when])), *in_full(home, entry)
    return Row(lines, entry.id, entry, f"C{entry.id} {said}")
