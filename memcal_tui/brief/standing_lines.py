"""The lines that trimming never drops. Each has a full form and shorter ones."""

from memcal_tui.archive.coverage import Coverage
from memcal_tui.clock import DAY, Clock
from memcal_tui.flags.counts import ThreadCount
from memcal_tui.memory.outside_text import bare, in_quotes
from memcal_tui.plans import wording
from memcal_tui.text import counted

FULL, SHORT, SHORTEST = 0, 1, 2
_HISTORY_STATED_FOR = 30 * DAY
_SET_ASIDE_STATED_FOR = 2 * DAY
_TROUBLE = {
    "never checked": "was never checked",
    "catching up": "is still catching up",
    "failed": "failed",
    "overdue": "is not being checked",
    "paused": "is paused",
}


def header(clock: Clock, now: float, through: float | None) -> str:
    local = clock.local(now)
    checked = "No live source has been checked"
    if through is not None:
        checked = f"Sources checked through {wording.stamp(clock.local(through), local)}"
    return (
        f"Memcal rendered {wording.day(local, local.year)} {local:%H:%M %Z}. {checked}. "
        "Replaces earlier briefs."
    )


def coverage_lines(clock: Clock, now: float, sources: list[Coverage], form: int) -> list[str]:
    def stamp(instant: float) -> str:
        return wording.stamp(clock.local(instant), clock.local(now))

    def day(instant: float) -> str:
        return wording.day(clock.local(instant), clock.local(now).year)

    gaps = [source for source in sources if source.state in _TROUBLE or _unread(source, now)]
    if form == SHORTEST:
        return [f"Not covered: {counted(len(gaps), 'source')}."] if gaps else []
    lines = []
    for source in gaps:
        parts = [_TROUBLE[source.state]] if source.state in _TROUBLE else []
        if source.error and source.state == "failed" and form == FULL:
            parts[0] += f" ({bare(source.error, 120)})"
        if parts and source.checked_through is not None:
            parts.append(f"last success {stamp(source.checked_through)}")
        elif source.state in ("failed", "catching up"):
            parts.append("never checked in full")
        if unread := _unread(source, now):
            parts.append(unread if form == FULL else "cannot be read in part")
        lines.append(f"Not covered: {bare(source.name, 30)} {'; '.join(parts)}.")
    files = [
        f"{bare(source.name, 30)} {stamp(source.written_at)}"
        for source in sources
        if source.written_at and (source.watched or source.written_at > now - _HISTORY_STATED_FOR)
    ]
    cut_off = [
        f"{bare(source.name, 30)} before {day(source.history_before)}"
        for source in sources
        if source.history_before and now - source.cut_off_at < _HISTORY_STATED_FOR
    ]
    if files:
        lines.append(f"Files last written: {', '.join(files)}.")
    if cut_off:
        lines.append(f"History, searchable but not reviewed: {', '.join(cut_off)}.")
    return lines


def backlog_line(messages: int, threads: int, notice: list[ThreadCount], form: int) -> str:
    if not messages:
        return "Unreviewed: none."
    line = f"Unreviewed: {counted(messages, 'message')} in {counted(threads, 'thread')}"
    if notice and form == FULL:
        named = (f'T{one.thread} "{in_quotes(one.name, 40)}"' for one in notice)
        line += f", among them {', '.join(named)}"
    return f"{line}." if form == SHORTEST else f"{line}. Plans may be missing here."


def omitted_line(flagged: int, others: int, loose_ends: int, flagged_loose: int) -> list[str]:
    """`flagged` and `others` count events. `flagged_loose` are among the `loose_ends`."""
    parts = (
        [f"{counted(flagged, 'flagged event')} (memcal_events, flagged=true)"] if flagged else []
    )
    if others:
        parts.append(counted(others, "unflagged event") + ("" if flagged else " (memcal_events)"))
    if loose_ends:
        of_them = f", {flagged_loose:,} flagged" if flagged_loose else ""
        parts.append(f"{counted(loose_ends, 'loose end')}{of_them} (memcal_loose_ends)")
    return [f"Not shown: {', '.join(parts)}."] if parts else []


def _unread(source: Coverage, now: float) -> str | None:
    parts = []
    if source.gaps and source.watched:
        rest = f" and {len(source.gaps) - 1} more" if len(source.gaps) > 1 else ""
        parts.append(f"cannot read everything ({bare(source.gaps[0], 100)}{rest})")
    if source.untraced:
        items = counted(source.untraced, "unreadable item")
        parts.append(f"had {items} set aside, which could bear on any of its plans")
    elif (source.set_aside_at or 0) > now - _SET_ASIDE_STATED_FOR:
        parts.append(f"had {counted(source.set_aside, 'unreadable item')} set aside")
    return "; ".join(parts) or None
