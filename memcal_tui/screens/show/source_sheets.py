"""A source's state, and the pictures of its last day."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from memcal_tui.api.views import source_activity, time_labels
from memcal_tui.api.views.row_types import Coverage
from memcal_tui.clock import DAY, HOUR, Clock
from memcal_tui.config import collect_interval
from memcal_tui.home import Home
from memcal_tui.screens.sheet import BLANK, Cells, Column, Ends, Prose, Row, Sheet, facts, fixed
from memcal_tui.screens.styled_text import Key, Words, accent, bad, dim, good, info, warn
from memcal_tui.text import counted

STATES: dict[str, Words] = {
    "checked": good("✓ checked"),
    "never checked": warn("○ never checked"),
    "catching up": info("↻ catching up"),
    "failed": bad("✗ failed"),
    "overdue": warn("! overdue"),
    "paused": dim("‖ paused"),
    "removed": dim("– removed"),
    "imported": dim("↓ imported"),
}
_BARS = "▁▂▃▄▅▆▇█"


def progress_bar(share: float, width: int = 12) -> Words:
    done = round(share * width)
    return info("━" * done), dim("─" * (width - done)), f" {share:.0%}"


def sparkline(by_hour: Mapping[int, int], now: float, cells: int, width: int = 1) -> Words:
    """The last 24 hours, `width` characters a cell. A cell with no message is a dot."""
    step, begin = DAY // cells, now // HOUR * HOUR + HOUR - DAY
    counts = [0] * cells
    for hour, messages in by_hour.items():
        if 0 <= (cell := int((hour - begin) // step)) < cells:
            counts[cell] += messages
    most = max(*counts, len(_BARS) // 2)
    return tuple(
        accent(_BARS[(count * len(_BARS) - 1) // most] * width) if count else dim(".".ljust(width))
        for count in counts
    )


def coverage_strip(spans: Sequence[tuple[float, float]], now: float, cells: int) -> Words:
    """The same 24 hours: checked throughout, checked in part, or not at all."""
    step, begin, slack = DAY / cells, now // HOUR * HOUR + HOUR - DAY, 2 * collect_interval()

    def mark(cell: int) -> str:
        since, until = begin + cell * step, min(begin + (cell + 1) * step, now)
        if since > now:
            return " "
        if any(a <= since + slack and b >= until - slack and a <= until and b >= since - slack
               for a, b in spans):  # fmt: skip
            return "━"
        return "╍" if any(a < until and b > since for a, b in spans) else "·"

    runs = ((kind, "".join(run)) for kind, run in groupby(map(mark, range(cells))))
    return tuple(good(run) if kind == "━" else warn(run) for kind, run in runs)


def _remark(source: Coverage) -> Words:
    if source.error and source.state == "failed":
        return bad(source.error)
    if source.progress is not None:
        return progress_bar(source.progress)
    if source.gaps:
        return warn(source.gaps[0])
    return warn(f"{source.set_aside:,} set aside") if source.set_aside else ""


def is_well(source: Coverage) -> bool:
    return source.state == "checked" and not _remark(source)


def through(clock: Clock, source: Coverage) -> str:
    return (
        "" if source.checked_through is None else time_labels.stamp(clock, source.checked_through)
    )


def sources_sheet(home: Home) -> Sheet:
    """Where a source has nothing to report, its activity stands in that place."""
    clock, now, found = home.clock, home.clock.now(), source_activity.overview(home)
    sources, arrivals = found.sources, found.arrivals
    rows = []
    for source in sources:
        picture = _remark(source) or sparkline(arrivals.get(source.name, {}), now, 24)
        cells = source.name, STATES[source.state], dim(through(clock, source)), picture
        rows.append(Row((Cells(cells),), source.name, source, source.error or source.name))
    troubled = sum(source.state in ("failed", "overdue") for source in sources)
    oldest = found.checked_through
    note = dim(f"checked through {time_labels.stamp(clock, oldest)}") if oldest else ""
    return Sheet(
        "Sources",
        rows,
        bad(f"{counted(troubled, 'source')} not being checked") if troubled else note,
        (Column(most=18), Column(), Column(right=True), Column(1)),
        ("No source yet. ", Key("add_source"), " adds mail, a calendar or a chat."),
    )


def source_sheet(home: Home, source: Coverage) -> Sheet:
    clock, now = home.clock, home.clock.now()
    day = source_activity.last_day(home, source.name)

    def at(instant: float | None) -> str | None:
        return time_labels.stamp(clock, instant) if instant else None

    known: list[tuple[str, Words | None]] = [
        ("State", (STATES[source.state], dim(f"  {source.kind}" if source.kind else ""))),
        ("Error", bad(source.error) if source.error else None),
        ("Progress", None if source.progress is None else progress_bar(source.progress, 30)),
        ("Through", through(clock, source)),
        ("Next", at(source.due_at) if source.watched and source.due_at > now else None),
        ("Written", at(source.written_at)),
        ("History", (source.history_before and f"before {at(source.history_before)}") or None),
        *(("Unread", warn(gap)) for gap in source.gaps),
        *(("Skipped", problem) for problem in day.problems),
    ]
    first = now // HOUR * HOUR + HOUR - DAY
    hours = "".join(time_labels.hours(clock, first + n * HOUR).ljust(12) for n in range(0, 24, 6))
    pictures = (
        Ends((dim("Messages  "), sparkline(day.arrivals, now, 24, width=2))),
        Ends((dim("Checked   "), coverage_strip(day.checked, now, 48))),
        Ends(dim(f"          {hours}")),
        Prose(
            (
                good("━"),
                dim(" checked  "),
                warn("╍"),
                dim(" in part  "),
                warn("·"),
                dim(" not checked"),
            ),
            " " * 10,
        ),
    )
    total = f"{counted(sum(day.arrivals.values()), 'message')} in 24 hours"
    return Sheet(source.name, [fixed(*facts(known), BLANK, *pictures)], dim(total))
