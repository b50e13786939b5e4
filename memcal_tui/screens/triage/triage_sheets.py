"""The rows of the plans and unreviewed panes."""

from collections.abc import Callable

from memcal_tui.api.views import plan_view, review_queue, time_labels
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.api.views.row_types import LogEntry
from memcal_tui.clock import Clock
from memcal_tui.home import Home
from memcal_tui.plans.model import own_zone
from memcal_tui.screens.sheet import Cells, Column, Row, Sheet
from memcal_tui.screens.show import plan_lines
from memcal_tui.screens.styled_text import Key, Words, accent, bold, dim, good, info, warn
from memcal_tui.text import counted, one_line

_PLAN_COLUMNS = (
    Column(),
    Column(),
    Column(right=True),
    Column(2),
    Column(1, needs=64),
    Column(right=True),
)
_THREAD_COLUMNS = (Column(), Column(1, most=32), Column(1), Column(right=True), Column(right=True))


def _nothing_matches() -> Words:
    return "Nothing matches the filter. ", Key("back"), " clears it."


def plans_sheet(home: Home, limit: int, matches: Callable[..., bool]) -> Sheet:
    clock = home.clock
    ranked, proposed = review_queue.plans(home)
    waiting = sum(flag is not plan_view.CALM for flag, _ in ranked)
    kept = [pair for pair in ranked if matches(pair[1].next.title, pair[1].next.location)]
    rows = []
    for flag, listing in kept[:limit]:
        one, calm = listing.next, flag is plan_view.CALM
        title = plan_lines.titled(one) if calm else bold(plan_lines.titled(one))
        when = _when(clock, one.start, own_zone(listing.item.plan))
        mark, news = plan_lines.marked(flag)
        cells = (mark, *when, title, dim(one.location or ""), news)
        over, subject = calm and listing.order[0], Subject(event=listing.item.id)
        line = Cells(tuple(map(dim, cells)) if over else cells)
        rows.append(Row((line,), subject, subject, plan_view.as_text(clock, listing.item, one)))
    place = sum(flag is not plan_view.CALM for flag, _ in kept)
    rows[place:place] = [_proposed(home, entry) for entry in proposed[:limit]]
    waiting += len(proposed)
    note = warn(f"{waiting:,} to check") if waiting else good("✓ none flagged") if rows else ""
    return Sheet("Plans", rows, note, _PLAN_COLUMNS, _nothing_matches(), len(kept) > limit)


def _when(clock: Clock, start: str, plan_zone: str | None) -> tuple[str, str]:
    return time_labels.day(clock, start, plan_zone), time_labels.hour(clock, start, plan_zone)


def _proposed(home: Home, entry: LogEntry) -> Row:
    values = {d.field: d.new for d in entry.differences}
    zone = values.get("zone")
    when = _when(home.clock, values["start"], None if zone in ("UTC", "Etc/UTC") else zone)
    place, subject = dim(values.get("location") or ""), Subject(proposal=entry.id)
    cells = (info("◆"), *when, bold(values["title"]), place, info("proposal"))
    return Row((Cells(cells),), subject, subject, values["title"])


def threads_sheet(home: Home, limit: int, named: str) -> Sheet:
    threads = review_queue.open_threads(home, limit + 1, named)
    marks: dict[str, Words] = {"notice": accent("+"), "possible": warn("?"), "strong": warn("●")}
    rows = []
    for thread in threads[:limit]:
        cells = (
            marks.get(thread.rung, " "),
            bold(thread.name) if thread.rung == "notice" else thread.name,
            dim(one_line(thread.text, 160)),
            f"{thread.messages:,}",
            dim(time_labels.stamp(home.clock, thread.sent_at)),
        )
        subject = Subject(thread=thread.id)
        rows.append(Row((Cells(cells),), subject, subject, f"T{thread.id} {thread.name}"))
    messages, count = review_queue.backlog_size(home)
    note = dim(f"{counted(messages, 'message')} in {counted(count, 'thread')}") if count else ""
    quiet = ("Nothing is waiting. ", Key("check_all"), " checks the sources now.")
    empty = _nothing_matches() if count else quiet
    return Sheet("Unreviewed", rows, note, _THREAD_COLUMNS, empty, len(threads) > limit)
