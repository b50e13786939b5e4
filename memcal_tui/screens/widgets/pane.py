"""A titled list that draws only its visible lines, and keeps its place by key through updates.

Textual's `DataTable` and `OptionList` do not say which rows have been in view, and a decision may
cover only the messages that the owner has seen.
"""

from bisect import bisect_right
from collections.abc import Hashable
from itertools import accumulate
from typing import Any, ClassVar

from textual import events
from textual.binding import BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from memcal_tui.screens.sheet import Beside, Line, Prose, Row, Sheet, fixed
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.styled_text import Words, content, dim
from memcal_tui.screens.widgets.drawing import Drawer
from memcal_tui.screens.widgets.owned import Owned

_MARGIN = 1
_STRIPS_KEPT = 256
_LOOK_AHEAD = 10


class Pane(Owned, ScrollView, can_focus=True, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = bindings("down up top bottom half_down half_up")
    COMPONENT_CLASSES: ClassVar[set[str]] = {"pane--cursor", "pane--bar"}
    ALLOW_SELECT: ClassVar[bool] = False

    class Moved(Message):
        """The owner moved the cursor."""

    class Viewed(Message):
        """More rows have been in view, or fewer count."""

    class Chosen(Message):
        """A row was clicked twice."""

    def __init__(self, id: str, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.sheet = Sheet("", [])
        self.seen: set[Hashable] = set()
        """The keys of the rows that have been in view."""
        self._rows: list[Row] = []
        self._tops = [0]
        self._cursor: int | None = None
        self.untouched = True
        """Neither scrolled nor moved in since it was last shown afresh."""
        self._entitled = ""
        self._drawer: Drawer | None = None
        self._wrapped: dict[Line, list[Content]] = {}
        self._strips: LRUCache[tuple[Line, int], Strip] = LRUCache(_STRIPS_KEPT)

    @property
    def row(self) -> Row | None:
        return None if self._cursor is None else self._rows[self._cursor]

    @property
    def item(self) -> Any:
        return self.row.item if self.row else None

    @property
    def wants_more(self) -> bool:
        return self.sheet.more and (self._cursor or 0) >= len(self._rows) - _LOOK_AHEAD

    def show(self, sheet: Sheet, *, afresh: bool = False, at: Hashable = None) -> None:
        """`afresh` is for another subject: it forgets the place and starts `at` a key."""
        if sheet == self.sheet and not afresh:
            return
        held, place = (None, 0) if afresh else (self.row, self._cursor or 0)
        above = self._tops[place] - self.scroll_offset.y
        self.sheet = sheet
        self.entitle(sheet.title)
        self.border_subtitle = content(sheet.note, self.keys) or None
        self._rows = sheet.rows or [fixed(Prose(dim(sheet.empty)))]
        keyed = {row.key: n for n, row in enumerate(self._rows) if row.key is not None}
        nearest = min(keyed.values(), key=lambda n: (abs(n - place), -n), default=None)
        self._cursor = keyed.get(held.key if held else at, nearest)
        self._lay_out()
        if afresh:
            self._start()
        elif held and self._cursor is not None:
            # A list that is at its top stays there, so that what arrives above comes into view.
            stays = not self.scroll_offset.y and self._tops[self._cursor + 1] <= self.size.height
            self._scroll(0 if stays else self._tops[self._cursor] - above)
        self._note_seen()

    def entitle(self, title: Words) -> None:
        wanted = content(title, self.keys)
        if wanted.plain != self._entitled:
            self.border_title, self._entitled = wanted or None, wanted.plain

    def _lay_out(self) -> None:
        width = self.size.width - 2 * _MARGIN - self.styles.scrollbar_size_vertical
        if width <= 0:
            self._drawer, self._tops = None, [0] * (len(self._rows) + 1)
            return
        before, drawer = self._drawer, Drawer(self.sheet, width, self.keys)
        known = self._wrapped if before and before.width == width else {}
        if not before or (before.width, before.columns) != (width, drawer.columns):
            self._strips.clear()
        self._drawer = drawer
        self._wrapped = {
            line: known.get(line) or drawer.draw(line)
            for row in self._rows
            for line in row.lines
            if isinstance(line, Prose | Beside)
        }
        heights = (sum(map(self._height_of, row.lines)) for row in self._rows)
        self._tops = [0, *accumulate(heights)]
        self.virtual_size = Size(width, self._tops[-1])
        self.refresh()

    def _height_of(self, line: Line) -> int:
        return len(self._wrapped[line]) if isinstance(line, Prose | Beside) else 1

    def on_resize(self) -> None:
        self._lay_out()
        if self.untouched:
            # A neighbour may have grown in the same update: only this size was ever looked at.
            self._start()
        else:
            self._reveal()
        self._note_seen()

    def _start(self) -> None:
        self._scroll(0)
        self._reveal(at_top=True)
        self.seen, self.untouched = set(), True

    def render_line(self, y: int) -> Strip:
        y, style = y + self.scroll_offset.y, self.visual_style
        if self._drawer is None or y >= self._tops[-1]:
            return Strip.blank(self.size.width, style.rich_style)
        place = bisect_right(self._tops, y) - 1
        offset = y - self._tops[place]
        for line in self._rows[place].lines:
            if offset < self._height_of(line):
                break
            offset -= self._height_of(line)
        if place != self._cursor and (strip := self._strips.get((line, offset))):
            return strip
        drawn = self._wrapped.get(line) or self._drawer.draw(line)
        margin = Content(" ")
        if place == self._cursor:
            style = self.get_visual_style("pane--cursor")
            bar = self.get_visual_style("pane--bar", partial=True)
            margin = Content.styled("▌" if self.has_focus else "▏", bar)
        strip = Strip((margin + drawn[offset]).render_segments(style))
        strip = strip.adjust_cell_length(self.size.width, style.rich_style)
        if place != self._cursor:
            self._strips[line, offset] = strip
        return strip

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def _scroll(self, y: int) -> None:
        self.scroll_to(y=max(y, 0), animate=False, immediate=True, force=True)

    def _reveal(self, *, at_top: bool = False) -> None:
        """Bring the cursor's row into view, with the heading that stands over it."""
        if self._cursor is None or self._drawer is None:
            return
        top, bottom = self._tops[self._cursor : self._cursor + 2]
        height, y = self.size.height, self.scroll_offset.y
        if at_top and bottom > height // 2:
            before = self._tops[max(self._cursor - 1, 0)]
            has_room = top - before <= height // 4 and bottom - before <= height
            self._scroll(before if has_room else top)
        elif top < y or not self._selectable(0, self._cursor):
            self._scroll(min(top, max(bottom - height, 0)) if top >= y or top < height else top)
        elif bottom > y + height:
            self._scroll(min(top, bottom - height))

    def _selectable(self, begin: int, end: int) -> list[int]:
        return [n for n in range(begin, end) if self._rows[n].key is not None]

    def _note_seen(self) -> None:
        """A row counts once it has been in view whole or, if too tall for that, filled half."""
        if self._drawer is None:
            return
        y, end = self.scroll_offset.y, self.scroll_offset.y + self.size.height
        for place in range(max(bisect_right(self._tops, y) - 1, 0), len(self._rows)):
            top, bottom = self._tops[place : place + 2]
            if top >= end:
                break
            fits = bottom - top <= end - y
            if min(bottom, end) - max(top, y) >= (bottom - top if fits else (end - y + 1) // 2):
                self.seen.add(self._rows[place].key)
        self.post_message(self.Viewed())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.untouched = False
        self._note_seen()

    def _move(self, place: int | None) -> None:
        if place is not None:
            for row in {place, self._cursor or 0}:
                self.refresh_lines(self._tops[row], self._tops[row + 1] - self._tops[row])
            self._cursor, self.untouched = place, False
            self._reveal()
            self.post_message(self.Moved())

    def go_to(self, key: Hashable) -> None:
        self._move(next((n for n, row in enumerate(self._rows) if row.key == key), None))

    def action_down(self) -> None:
        """A row taller than the pane is scrolled through before the cursor leaves it."""
        after = len(self._rows) if self._cursor is None else self._cursor + 1
        y, following = self.scroll_offset.y, self._selectable(after, len(self._rows))
        if following and self._tops[after] <= y + self.size.height:
            self._move(following[0])
        else:
            self._scroll(y + 2)

    def action_up(self) -> None:
        place, y = self._cursor or 0, self.scroll_offset.y
        if (earlier := self._selectable(0, place)) and self._tops[place] >= y:
            self._move(earlier[-1])
        else:
            self._scroll(y - 2)

    def action_top(self) -> None:
        self._scroll(0)
        self._move(min(self._selectable(0, len(self._rows)), default=None))

    def action_bottom(self) -> None:
        self._scroll(self._tops[-1])
        self._move(max(self._selectable(0, len(self._rows)), default=None))

    def action_half_down(self) -> None:
        self._leap(max(self.size.height // 2, 1))

    def action_half_up(self) -> None:
        self._leap(-max(self.size.height // 2, 1))

    def _leap(self, lines: int) -> None:
        self._scroll(self.scroll_offset.y + lines)
        target = self._tops[self._cursor or 0] + lines
        places = self._selectable(0, len(self._rows))
        place = min(places, key=lambda n: abs(self._tops[n] - target), default=None)
        self._move(None if place == self._cursor else place)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        place = bisect_right(self._tops, offset.y + self.scroll_offset.y) - 1 if offset else -1
        if 0 <= place < len(self._rows) and self._rows[place].key is not None:
            self._move(place)
            if event.chain == 2:
                self.post_message(self.Chosen())
