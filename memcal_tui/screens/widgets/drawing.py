"""Fits a sheet's lines to a width."""

from collections.abc import Mapping
from itertools import zip_longest

from rich.cells import cell_len
from textual.content import Content

from memcal_tui.screens.sheet import Beside, Cells, Ends, Line, Prose, Sheet
from memcal_tui.screens.styled_text import Words, content, plain

_GAP = 2


def column_widths(sheet: Sheet, width: int) -> list[int]:
    """Zero for a column that is left out."""
    table = [line.cells for row in sheet.rows for line in row.lines if isinstance(line, Cells)]
    wanted = [
        min(column.most, max((cell_len(plain(cells[place])) for cells in table), default=0))
        * (width >= column.needs)
        for place, column in enumerate(sheet.columns)
    ]
    stretching = {n: column.stretch for n, column in enumerate(sheet.columns) if column.stretch}
    stretching = {place: share for place, share in stretching.items() if wanted[place]}
    spare = width + _GAP - sum(size + _GAP for size in wanted if size)
    spare += sum(wanted[place] for place in stretching)
    # The narrowest takes its share first, so that what it does not need goes to the others.
    order = sorted(stretching, key=lambda place: wanted[place] / stretching[place])
    for rank, place in enumerate(order):
        share = spare * stretching[place] // sum(stretching[later] for later in order[rank:])
        wanted[place] = max(min(wanted[place], share), 1)
        spare -= wanted[place]
    if stretching and spare > 0:
        wanted[max(stretching)] += spare
    return wanted


class Drawer:
    def __init__(self, sheet: Sheet, width: int, keys: Mapping[str, str]) -> None:
        self.width, self._keys = width, keys
        self.columns = list(zip(sheet.columns, column_widths(sheet, width), strict=True))

    def draw(self, line: Line) -> list[Content]:
        match line:
            case Cells():
                return [self._cells(line)]
            case Ends():
                right = self._one(line.right)
                room = max(self.width - right.cell_length - _GAP * bool(right), self.width // 2)
                left = _fitted(self._one(line.left), room)
                return [left + Content(" " * _GAP) + _fitted(right, self.width - room - _GAP)]
            case Prose():
                return self._prose(line)
            case Beside():
                return self._beside(line)

    def _one(self, words: Words) -> Content:
        return content(words, self._keys)

    def _wrapped(self, words: Words, width: int) -> list[Content]:
        return content(words, self._keys, lines=True).wrap(max(width, 4)) or [Content()]

    def _cells(self, line: Cells) -> Content:
        cells = [
            _fitted(self._one(cell), width, right=column.right)
            for cell, (column, width) in zip(line.cells, self.columns, strict=True)
            if width
        ]
        return Content(" " * _GAP).join(cells)

    def _prose(self, line: Prose) -> list[Content]:
        lead = self._one(line.lead)
        hang = lead if line.ruled else _fitted(self._one(line.rule), lead.cell_length)
        wrapped = self._wrapped(line.text, self.width - lead.cell_length)
        return [(hang if place else lead) + part for place, part in enumerate(wrapped)]

    def _beside(self, line: Beside) -> list[Content]:
        lead, between = self._one(line.lead), self._one(line.between)
        room = self.width - lead.cell_length - between.cell_length
        left = max(min(room // 2, line.most), 4)
        texts = self._wrapped(line.left, left), self._wrapped(line.right, room - left)
        parts = [lead], texts[0], [between], texts[1]
        widths = lead.cell_length, left, between.cell_length, room - left
        return [
            Content().join(map(_fitted, cells, widths))
            for cells in zip_longest(*parts, fillvalue=Content())
        ]


def _fitted(text: Content, width: int, *, right: bool = False) -> Content:
    if width <= 0:
        return Content()
    if text.cell_length > width:
        text = text.truncate(width, ellipsis=True)
    padding = Content(" " * (width - text.cell_length))
    return padding + text if right else text + padding
