"""Lays plans out as a week of hours or a month of days. It knows sizes, and nothing of Textual."""

from collections.abc import Hashable, Iterator, Sequence
from datetime import date, datetime, time
from itertools import count

from msgspec import Struct

from memcal_tui.plans import wording
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.styled_text import Words, dim

WEEK_NEEDS = 96, 14
"""The columns and lines below which a week reads better as a list."""
_HOUR_LABEL = len("all day ")
_WAKING_MINUTES = 9 * 60, 21 * 60
_STEP_MINUTES = (30, 60, 120, 180, 240)
_ALL_DAY_LINES = 2
_NARROWEST_LANE = 4


class Block(Struct, frozen=True):
    """A plan's part of one day."""

    key: Hashable
    day: int
    minutes: tuple[int, int] | None
    """From and to, after midnight. None if it takes all day."""
    label: Words
    hour: Words
    place: Words
    clashes: bool


class GridSheet(Sheet, frozen=True):
    days: tuple[Words, ...] = ()
    """The heading of each day: seven of a week, or whole weeks of a month."""
    blocks: tuple[Block, ...] = ()


class GridCell(Struct, frozen=True):
    width: int
    words: Words = ""
    block: Block | None = None


GridLine = list[GridCell]
_RULE = GridCell(1, dim("│"))


def week_lines(sheet: GridSheet, width: int, height: int, selected: Hashable) -> list[GridLine]:
    widths = _day_widths(width - _HOUR_LABEL)
    by_day = [[block for block in sheet.blocks if block.day == day] for day in range(7)]
    whole_day = [[block for block in blocks if not block.minutes] for blocks in by_day]
    all_day_lines = min(max(map(len, whole_day)), _ALL_DAY_LINES)
    columns = [
        [[GridCell(size, heading)], *_listed(blocks, size, all_day_lines, selected)]
        for heading, blocks, size in zip(sheet.days, whole_day, widths, strict=True)
    ]
    starts = _line_starts(sheet.blocks, height - 1 - all_day_lines)
    for column, blocks, size in zip(columns, by_day, widths, strict=True):
        column += _hours([block for block in blocks if block.minutes], starts, size, selected)
    labels = ["", *["all day"][:all_day_lines], *[""] * (all_day_lines - 1)]
    labels += ["" if minute % 60 else _hour_label(minute // 60) for minute in starts]
    margin = [[GridCell(_HOUR_LABEL, dim(label.rjust(_HOUR_LABEL - 1)))] for label in labels]
    return [[*label, *line] for label, line in zip(margin, _side_by_side(columns), strict=True)]


def month_lines(sheet: GridSheet, width: int, height: int, selected: Hashable) -> list[GridLine]:
    widths, weeks = _day_widths(width), len(sheet.days) // 7
    lines: list[GridLine] = []
    for week in range(weeks):
        room = height * (week + 1) // weeks - height * week // weeks - 1
        columns = []
        for day, size in enumerate(widths, week * 7):
            blocks = [block for block in sheet.blocks if block.day == day]
            heading = GridCell(size, (sheet.days[day], " ", dim("─" * size)))
            columns.append([[heading], *_listed(blocks, size, room, selected)])
        lines += _side_by_side(columns)
    return lines


def _day_widths(width: int) -> list[int]:
    """Each day has a rule before it."""
    return [width * (day + 1) // 7 - width * day // 7 - 1 for day in range(7)]


def _side_by_side(columns: Sequence[list[GridLine]]) -> list[GridLine]:
    return [
        [cell for part in parts for cell in (_RULE, *part)] for parts in zip(*columns, strict=True)
    ]


def _listed(blocks: list[Block], width: int, room: int, selected: Hashable) -> list[GridLine]:
    """One a line. Those that do not fit are counted, and the selected one is always shown."""
    shown = _in_view(blocks, max(room, 0), selected)
    lines = [[GridCell(width, block.label, block)] for block in shown]
    if lines and len(shown) < len(blocks):
        more = f" +{len(blocks) - len(shown)}"
        lines[-1] = [
            GridCell(width - len(more), shown[-1].label, shown[-1]),
            GridCell(len(more), dim(more)),
        ]
    return lines + [[GridCell(width)]] * (room - len(lines))


def _in_view(blocks: list[Block], room: int, selected: Hashable) -> list[Block]:
    place = next((n for n, block in enumerate(blocks) if block.key == selected), 0)
    return blocks[max(place - room + 1, 0) :][:room]


def _line_starts(blocks: Sequence[Block], room: int) -> range:
    """The minute at which each line begins: as fine as fits, over the hours that are in use."""
    spans = [_WAKING_MINUTES, *(block.minutes for block in blocks if block.minutes)]
    first, last = min(span[0] for span in spans) // 60 * 60, max(span[1] for span in spans)
    fitting = (step for step in _STEP_MINUTES if len(range(first, last, step)) <= room)
    step = next(fitting, _STEP_MINUTES[-1])
    spare_hours = (room - len(range(first, last, step))) * step // 60
    first = max(first - spare_hours // 2 * 60, 0)
    return range(first, 24 * 60, step)[:room]


def _hours(blocks: list[Block], starts: range, width: int, selected: Hashable) -> list[GridLine]:
    lines = [[GridCell(width)] for _ in starts]
    for group in _overlapping(blocks, starts):
        lanes = _lanes(group, starts)
        fitting = max(width // _NARROWEST_LANE, 1)
        chosen = next((n for n, lane in enumerate(lanes) if selected in _keys(lane)), 0)
        shown = lanes[max(chosen - fitting + 1, 0) :][:fitting]
        left_out = sum(len(_keys(lane)) for lane in lanes) - sum(len(_keys(one)) for one in shown)
        more = f"+{left_out}" if left_out else ""
        usable, covered = width - len(more), sorted({line for lane in lanes for line in lane})
        sizes = [
            usable * (n + 1) // len(shown) - usable * n // len(shown) for n in range(len(shown))
        ]
        for line in covered:
            cells = [_part(lane, line, size) for lane, size in zip(shown, sizes, strict=True)]
            lines[line] = [*cells, GridCell(len(more), dim(more if line == covered[0] else ""))]
    return lines


def _covered(block: Block, starts: range) -> range:
    assert block.minutes
    first = min((block.minutes[0] - starts.start) // starts.step, len(starts) - 1)
    last = -((starts.start - block.minutes[1]) // starts.step)
    return range(first, min(max(last, first + 1), len(starts)))


def _overlapping(blocks: list[Block], starts: range) -> Iterator[list[Block]]:
    """Runs of plans that share lines, and so must share the day's width."""
    group: list[Block] = []
    reach = 0
    for block in sorted(blocks, key=lambda block: block.minutes or (0, 0)):
        lines = _covered(block, starts)
        if group and lines.start >= reach:
            yield group
            group = []
        group.append(block)
        reach = max(reach, lines.stop)
    if group:
        yield group


def _lanes(group: list[Block], starts: range) -> list[dict[int, Block]]:
    lanes: dict[int, dict[int, Block]] = {}
    for block in group:
        lines = _covered(block, starts)
        free = next(n for n in count() if lines.start not in lanes.get(n, ()))
        lanes.setdefault(free, {}).update(dict.fromkeys(lines, block))
    return list(lanes.values())


def _keys(lane: dict[int, Block]) -> set[Hashable]:
    return {block.key for block in lane.values()}


def _part(lane: dict[int, Block], line: int, width: int) -> GridCell:
    if (block := lane.get(line)) is None:
        return GridCell(width)
    depth = line - min(at for at, other in lane.items() if other is block)
    texts = block.label, block.hour, block.place
    # The bar shows the length without colour too.
    return GridCell(width, ("▎", texts[depth] if depth < len(texts) else ""), block)


def _hour_label(hour: int) -> str:
    return wording.time_of_day(datetime.combine(date.min, time(hour)))
