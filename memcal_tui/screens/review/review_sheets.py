"""A case as rows: the plan with any change that awaits a decision, and the messages."""

from collections.abc import Collection

from rich.cells import cell_len

from memcal_tui.api.views import (
    change_view,
    loose_end_view,
    message_view,
    plan_history,
    plan_view,
    time_labels,
)
from memcal_tui.api.views.review_case import Case
from memcal_tui.api.views.row_types import IN_WORDS, Archived, LogEntry
from memcal_tui.api.views.suggestions.suggestion import Suggestion
from memcal_tui.home import Home
from memcal_tui.plans.model import own_zone
from memcal_tui.screens.review.suggestion_lines import suggestion_rows
from memcal_tui.screens.sheet import BLANK, Ends, Line, Prose, Row, Sheet, facts, fixed, heading
from memcal_tui.screens.show import change_lines, message_lines, plan_lines
from memcal_tui.screens.styled_text import Key, Words, accent, bold, dim, good, info, joined, warn
from memcal_tui.text import counted, one_line

_NAMED = 4
_BESIDE_A_SUGGESTION = "With", "File"
_BESIDE_A_CHANGE = "File", "Moved", "Calendar", "Reminder"
"""The facts that make room on a narrow screen."""
_RULES: dict[str, Words] = {
    "strong": warn("┃ "),
    "backlog": warn("┃ "),
    "possible": warn("┇ "),
    "checked": info("┃ "),
    "cited": info("┃ "),
    "found": accent("┃ "),
}


def title(case: Case) -> Words:
    if case.event:
        return f"E{case.event.id} {case.event.plan.title}"
    if case.loose_end:
        return f"L{case.loose_end.id} {case.loose_end.plan.title}"
    if case.subject.proposal:
        return "Proposed plan"
    return "A new plan?" if case.leads else "Plans in this thread"


def plan_sheet(
    home: Home,
    case: Case,
    suggestion: Suggestion | None,
    *,
    evidence: bool = False,
    keys: bool = True,
) -> Sheet:
    """`evidence` adds what there is room for only beside the messages."""
    rows = []
    if event := case.event:
        one = plan_view.occurrence_of(home.clock, event, occurrence_key(case))
        # Above the messages there are few lines, and what is to be decided must be among them.
        spared = _BESIDE_A_CHANGE if case.pending else _BESIDE_A_SUGGESTION if suggestion else ()
        lines = plan_lines.plan_facts(
            home, event, one, case.flags, without=() if evidence else spared
        )
        rows.append(Row(tuple(lines), copied=plan_view.as_text(home.clock, event, one)))
    if end := case.loose_end:
        rows.append(
            Row(tuple(facts(loose_end_view.facts(home, end).items())), copied=end.plan.title)
        )
    if case.holes:
        rows.append(heading(warn("! Unread: this plan may have changed")))
        rows.append(fixed(*(Prose(f"{IN_WORDS[cause].capitalize()}.") for cause in case.holes)))
    if suggestion:
        rows += suggestion_rows(home, case, suggestion, spaced=evidence and bool(rows), keys=keys)
    for other in () if case.leads or suggestion else case.concerned:
        one = plan_view.occurrence_of(home.clock, other)
        where = time_labels.span(home.clock, one.start, one.end, own_zone(other.plan)), one.location
        name = Ends((dim(f"E{other.id} "), bold(plan_lines.titled(one))))
        rows.append(fixed(name, *facts([("", joined(where))])))
    for entry in case.pending[:1]:
        state = "not applied" if entry.outcome == "proposed" else "applied, to confirm"
        said = change_view.summary(home, entry, naming=case.item is None)
        rest = f"C{entry.id}" + (f", 1 of {len(case.pending)}" if case.pending[1:] else "")
        rows.append(heading(info(("◆ ", said, f": {state}")), dim(rest), first=not rows))
        rows.append(fixed(*_pending_lines(home, case, entry)))
    for entry in _rest_of_the_write(case):
        rows.append(
            heading(info("◆ the rest of it: not applied, decided next"), dim(f"C{entry.id}"))
        )
        rows.append(fixed(*change_lines.differences_and_why(home, entry)))
    if (others := case.others) and not case.leads:
        rest = f" and {len(others) - _NAMED} more" if others[_NAMED:] else ""
        names = ", ".join(one_line(title, 24) for title in others[:_NAMED])
        rows.append(fixed(Prose((dim("These messages also flag "), names, rest, dim(".")))))
    if event and evidence:
        rows += _evidence(home, case)
    empty = ("No plan is linked to it. ", Key("new"), " makes one from the selected message.")
    if case.leads:
        empty = ("No day could be read in it. ", Key("new"), " makes a plan of it.")
    return Sheet(title(case), rows, empty=empty if case.subject.thread else "It is decided.")


def occurrence_key(case: Case) -> str:
    return case.suggestion.occurrence if case.suggestion else case.subject.occurrence


def _rest_of_the_write(case: Case) -> list[LogEntry]:
    """A write with a doubted field is two changes: what was applied, then what is proposed."""
    match case.pending[:2]:
        case [applied, proposed] if (applied.outcome, proposed.outcome) == ("applied", "proposed"):
            together = (applied.writer, applied.evidence) == (proposed.writer, proposed.evidence)
            return [proposed] if together else []
    return []


def _pending_lines(home: Home, case: Case, entry: LogEntry) -> list[Line]:
    """A plan that is still as it was added stands just above, so only its evidence is left."""
    stamps = case.event.stamps[""].values() if case.event else ()
    if entry.kind == "add" and {stamp.change for stamp in stamps} == {entry.id}:
        return change_lines.quotes(home, entry.evidence)
    return change_lines.in_full(home, entry)


def _evidence(home: Home, case: Case) -> list[Row]:
    assert case.event
    pending = [entry.id for entry in case.pending]
    entries = plan_history.changes_behind(home, case.event, pending, 3)
    lines = [line for entry in entries for line in change_lines.quotes(home, entry.evidence)[-2:]]
    return [heading("Rests on"), fixed(*lines)] if lines else []


def message_sheet(
    home: Home, case: Case, horizon: int, picked: Collection[int] = (), *, keyed: bool = True
) -> Sheet:
    """Open messages past the `horizon` arrived while the owner was reading."""
    rows: list[Row] = []
    for thread in case.threads:
        rows.append(fixed(*[BLANK] * bool(rows), *_thread_heading(home, case, thread)))
        width = max(cell_len(message_lines.short_name(message)) for message in thread)
        for before, message in zip([None, *thread], thread, strict=False):
            if before and (day := _day(home, message)) != _day(home, before):
                rows.append(fixed(Ends(dim(f"  {day}"))))
            is_late = any(m.id < message.id and m.sent_at > message.sent_at for m in thread)
            lines = _message(home, case, message, horizon, message.id in picked, width, is_late)
            rows.append(Row(tuple(lines), message.id if keyed else None, message, message.text))
    if case.omitted:
        rest = f"{counted(case.omitted, 'more new message')} will follow these."
        rows.append(fixed(BLANK, Prose(dim(rest))))
    if case.checked:
        read = f"◇ The assistant has read {counted(len(case.checked), 'message')}. "
        rows.append(
            fixed(*[BLANK] * bool(rows), Prose((info(read), Key("unfold"), dim(" shows them."))))
        )
    empty = ("No thread is linked to this plan. ", Key("history"), " opens it, to link one.")
    return Sheet("Messages", rows, _count(case), empty=empty)


def _count(case: Case) -> Words:
    count = len(case.open) + case.omitted
    folded = len(set(case.chatter).difference(case.open))
    if case.leads and folded:
        keys = Key("unfold"), dim(" shows them, "), Key("skip_chatter"), dim(" skips them")
        return dim(f"{folded:,} more, with no lead: "), keys
    return (
        warn(f"{count:,} to review") if count else "" if case.checked else dim("nothing to review")
    )


def _day(home: Home, message: Archived) -> str:
    return time_labels.day_of(home.clock, message.sent_at)


def _thread_heading(home: Home, case: Case, thread: list[Archived]) -> list[Line]:
    first = thread[0]
    name = bold(first.thread_name), dim(f"  {_day(home, first)}")
    lines: list[Line] = [Ends(name, dim(f"{first.source} · T{first.thread}"))]
    if first.thread in case.reasons:
        why = "; ".join(case.reasons[first.thread])
        lines.append(Prose((warn("possibly related: "), why), warn("? ")))
    return lines


def _message(
    home: Home, case: Case, message: Archived, horizon: int, picked: bool, width: int, is_late: bool
) -> list[Line]:
    clock = home.clock
    cited = any(q.message == message.id for entry in case.pending[:1] for q in entry.evidence)
    other = "cited" if cited else "found" if message.id == case.subject.message else None
    kind, is_lead = case.open.get(message.id, other), message.id in case.leads
    rule = _RULES[kind] if kind else dim("│ ")
    lead_mark = bold(warn("●")) if case.item else bold(accent("+"))
    mark = good("✓") if picked else lead_mark if is_lead else info("◆") if cited else ""
    fresh = bold(accent("↓ just arrived")) if kind and message.id > horizon else ""
    if message_lines.is_short(message) and not (kind and is_late and not fresh):
        said = message.text.strip()
        text = bold(said) if is_lead else said if kind else dim(said)
        first = (mark, " ") if mark else rule
        line = joined([text, *map(dim, message_view.timer_marks(clock, message)), fresh])
        return [message_lines.chat_line(clock, message, line, first, rule, width)]
    if not kind:
        return message_lines.context_lines(clock, message, mark)
    was = case.earlier_text.get(message.revises or 0)
    return message_lines.full_lines(
        clock, message, rule, joined([mark, fresh]), was, arrival=is_late
    )


def preview(home: Home, case: Case) -> Sheet:
    """Both in one, for the pane beside a list."""
    plan = plan_sheet(home, case, case.suggestion, evidence=case.settled, keys=False)
    said = message_sheet(home, case, case.newest, keyed=False)
    note = (
        dim(counted(len(case.chatter), "message") + " with no lead")
        if case.leads and case.chatter
        else said.note
    )
    if case.subject.thread and not case.suggestion:
        return Sheet("Thread", said.rows, note)
    rows = [*plan.rows, fixed(BLANK), *said.rows] if case.open else plan.rows
    return Sheet(plan.title, rows, note)


def hint(case: Case, seen: Collection[int], suggestion: Suggestion | None) -> Words:
    """What to do next, given which of the open messages have been seen."""
    unseen = case.open.keys() - seen
    if case.pending:
        if more := unseen.intersection(case.pending[0].covers):
            return Key("down"), f" shows {counted(len(more), 'more message')} behind this change."
        if _rest_of_the_write(case):
            return "Only part of this change was applied. The rest is decided next."
        return "Check the change against its evidence."
    if case.holes and not case.open:
        return "Check the plan at its source, then press ", Key("unchanged"), "."
    if case.checked and not case.open:
        return Key("unchanged"), " takes the assistant's word that they change nothing."
    if more := unseen.intersection(case.leads):
        rest = counted(len(more), "more lead")
        return f"{rest} out of view. A decision covers what you have seen."
    if suggestion and suggestion.lacks_its_place:
        then = " fills in the new place, then ", Key("confirm"), " makes the change. "
        return Key("place"), *then, Key("unchanged"), " says no."
    if suggestion and suggestion.chosen:
        verb = "makes the change" if case.event else "adds the plan"
        return (
            Key("confirm"),
            f" {verb}, ",
            Key("edit"),
            " edits it first, ",
            Key("unchanged"),
            " says no.",
        )
    if case.loose_end and case.open:
        return Key("confirm"), " if the selected message settles it, ", Key("unchanged"), " if not."
    if case.leads and case.event:
        return (
            "If this changes nothing, press ",
            Key("unchanged"),
            ". ",
            *((Key("reading"), " fills in a change, ") if suggestion else ()),
            Key("edit"),
            " opens the form.",
        )
    if not case.open:
        return "Nothing here waits for you."
    if unseen and not case.leads:
        covers = f"covers only the {len(seen)} seen" if seen else "covers only what you have seen"
        return Key("down"), f" shows {len(unseen)} more. A decision {covers}."
    if case.event:
        return "If the plan changed, select the message that says so and press ", Key("edit"), "."
    new = Key("new"), " for a new plan, "
    return "Select a message and press ", new, Key("edit"), " to correct one."
