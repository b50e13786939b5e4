"""The rows of the first pane, which opens with what needs a decision, and of the threads."""

from collections.abc import Callable, Collection

from memcal_tui.api.views import (
    leads_view,
    loose_end_view,
    plan_marks,
    plan_view,
    review_queue,
    time_labels,
)
from memcal_tui.api.views.plan_view import FlagView
from memcal_tui.api.views.review_queue import NoticedThread, Subject
from memcal_tui.api.views.row_types import EventListing, LogEntry, LooseEnd
from memcal_tui.clock import DAY, Clock
from memcal_tui.home import Home
from memcal_tui.plans.model import own_zone, to_instant
from memcal_tui.screens.sheet import Cells, Column, Prose, Row, Sheet, fixed, heading
from memcal_tui.screens.show import message_lines, plan_lines
from memcal_tui.screens.styled_text import (
    Key,
    Words,
    accent,
    bad,
    bold,
    dim,
    good,
    info,
    joined,
    warn,
)
from memcal_tui.text import counted, one_line

_PLAN_COLUMNS = (
    Column(),
    Column(),
    Column(right=True),
    Column(1),
    Column(right=True),
)
_THREAD_COLUMNS = (
    Column(),
    Column(2, most=24),
    Column(most=12),
    Column(3),
    Column(right=True),
    Column(right=True),
)
FEW_PLANS = 6
"""With more, what is past, routine or in order makes room."""
TO_DECIDE = "To decide"
_ROUTINE_SHOWN_SECONDS = 2 * DAY


def _nothing_matches() -> Words:
    return "Nothing matches the filter. ", Key("back"), " clears it."


def plans_sheet(
    home: Home, limit: int, matches: Callable[..., bool], *, filtered: bool, suggesting: bool
) -> Sheet:
    """`suggesting` reads new plans in their messages, which the first paint does not wait for."""
    ranked, proposed = review_queue.plans(home)
    notices = review_queue.notices(home, limit) if suggesting else []
    ends = review_queue.flagged_loose_ends(home)
    count = sum(flag.needs_decision for flag, _ in (*ranked, *ends)) + len(proposed) + len(notices)
    found = [pair for pair in ranked if matches(pair[1].next.title, pair[1].next.location)]
    shows_all = filtered or len(found) <= FEW_PLANS
    kept = [pair for pair in found if shows_all or not _is_out_of_the_way(home.clock, *pair)]
    listed = list(
        zip((flag for flag, _ in kept), _plan_rows(home, kept[:limit], ranked), strict=False)
    )
    listed += [(flag, _loose_end(home, flag, end)) for flag, end in ends if matches(end.plan.title)]
    rows = [row for flag, row in listed if flag.needs_decision]
    rows += [_proposed(home, entry) for entry in proposed[:limit]]
    rows += [
        _noticed(home, notice)
        for notice in notices
        if matches(notice.message.thread_name, notice.message.text)
    ]
    flagged = [
        row for flag, row in listed if flag is not plan_view.CALM and not flag.needs_decision
    ]
    calm = [row for flag, row in listed if flag is plan_view.CALM]
    for name, section in (("New messages, but no lead", flagged), ("Coming up", calm)):
        if section:
            rows += [heading(dim(name), first=not rows)] * bool(
                rows or section is flagged
            ) + section
    if (away := len(found) - len(kept)) and len(kept) <= limit:
        rest = dim(f"{counted(away, 'past or routine plan')}: "), Key("filter"), dim(" finds one.")
        rows.append(fixed(Prose(rest)))
    any_flag = ends or any(flag is not plan_view.CALM for flag, _ in ranked)
    all_clear = good("✓ nothing to decide" if any_flag else "✓ none flagged") if rows else ""
    note = warn(f"{count:,} to decide") if count else all_clear
    title = TO_DECIDE if count else "Plans"
    return Sheet(
        title,
        rows,
        note,
        _PLAN_COLUMNS,
        _nothing_matches(),
        len(kept) > limit or len(notices) == limit,
    )


def _is_out_of_the_way(clock: Clock, flag: FlagView, listing: EventListing) -> bool:
    """Unflagged, and either over or a usual date of a series that is still some days off."""
    plan, one = listing.item.plan, listing.next
    is_usual = bool(plan.recurrence) and one.key not in plan.overrides
    is_later = to_instant(one.start, clock.zone) > clock.now() + _ROUTINE_SHOWN_SECONDS
    return flag is plan_view.CALM and (bool(listing.order[0]) or (is_usual and is_later))


def _plan_rows(
    home: Home,
    shown: list[tuple[FlagView, EventListing]],
    every: list[tuple[FlagView, EventListing]],
) -> list[Row]:
    clashing = review_queue.clashing(home, (listing for _, listing in every))
    moved = plan_marks.moved(home, [(listing.item, listing.next) for _, listing in shown])
    rows = []
    for flag, listing in shown:
        event, one = listing.item, listing.next
        title = bold(plan_lines.titled(one)) if flag.needs_decision else plan_lines.titled(one)
        mark, news = plan_lines.marked(flag)
        move = moved.get((event.id, one.key))
        remark = info(f"moved {move}") if move else dim(one.location or "")
        clash = bad("clash") if (event.id, one.key) in clashing else ""
        when = _when(home.clock, one.start, own_zone(event.plan))
        cells = (mark, *when, (title, "  ", remark), joined([clash, news]))
        line = Cells(
            tuple(map(dim, cells)) if flag is plan_view.CALM and listing.order[0] else cells
        )
        subject = Subject(event=event.id)
        rows.append(Row((line,), subject, subject, plan_view.as_text(home.clock, event, one)))
    return rows


def _loose_end(home: Home, flag: FlagView, end: LooseEnd) -> Row:
    title, subject = end.plan.title, Subject(end.id)
    when = _when(home.clock, end.plan.due, None) if end.plan.due else ("", "")
    mark, news = plan_lines.marked(flag)
    name = bold(title) if flag.needs_decision else title
    cells = mark, *when, (name, "  ", dim(loose_end_view.standing(end).lower())), news
    return Row((Cells(cells),), subject, subject, f"L{end.id} {title}")


def _noticed(home: Home, notice: NoticedThread) -> Row:
    message = notice.message
    suggestion = leads_view.plan_in(home, [message.id])
    when, title = ("", ""), one_line(message.text, 60)
    if suggestion and suggestion.chosen:
        values = suggestion.chosen.values
        when, title = _when(home.clock, values["start"], None), values["title"]
    who = dim(f"from {message_lines.short_name(message)}")
    cells = (bold(accent("+")), *when, (bold(title), "  ", who), accent("new plan?"))
    return Row((Cells(cells),), notice.subject, notice.subject, message.text)


def _when(clock: Clock, start: str, plan_zone: str | None) -> tuple[str, str]:
    return time_labels.day(clock, start, plan_zone), time_labels.hour(clock, start, plan_zone)


def _proposed(home: Home, entry: LogEntry) -> Row:
    values = {d.field: d.new for d in entry.differences}
    zone = values.get("zone")
    start = values.get("start") or values.get("due")
    when = (
        _when(home.clock, start, None if zone in ("UTC", "Etc/UTC") else zone)
        if start
        else ("", "")
    )
    place, subject = dim(values.get("location") or ""), Subject(proposal=entry.id)
    cells = (info("◆"), *when, (bold(values["title"]), "  ", place), info("proposal"))
    return Row((Cells(cells),), subject, subject, values["title"])


def threads_sheet(home: Home, limit: int, named: str, picked: Collection[int]) -> Sheet:
    threads = review_queue.open_threads(home, limit + 1, named)
    marks: dict[str, Words] = {"notice": accent("+"), "possible": warn("?"), "strong": warn("○")}
    rows = []
    for thread in threads[:limit]:
        cells = (
            good("✓") if thread.id in picked else marks.get(thread.rung, " "),
            bold(thread.name) if thread.rung == "notice" else thread.name,
            accent(message_lines.shortened(thread.sender)),
            dim(one_line(thread.text.removeprefix(f"Subject: {thread.name}\n"), 160)),
            f"{thread.messages:,}",
            dim(time_labels.age(home.clock, thread.sent_at)),
        )
        subject = Subject(thread=thread.id)
        rows.append(Row((Cells(cells),), subject, subject, f"T{thread.id} {thread.name}"))
    messages, count = review_queue.backlog_size(home)
    note = dim(f"{counted(messages, 'message')} in {counted(count, 'thread')}") if count else ""
    quiet = ("Nothing is waiting. ", Key("check_all"), " checks the sources now.")
    empty = _nothing_matches() if count else quiet
    return Sheet("Unreviewed", rows, note, _THREAD_COLUMNS, empty, len(threads) > limit)
