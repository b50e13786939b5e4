"""A pane that draws its plans as a grid where there is room, and otherwise as a list."""

from typing import ClassVar

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from memcal_tui.screens.styled_text import content
from memcal_tui.screens.week import grid_layout
from memcal_tui.screens.week.grid_layout import GridCell, GridLine, GridSheet
from memcal_tui.screens.widgets.pane import Pane


class GridPane(Pane):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"grid--plan", "grid--clash"}
    DEFAULT_CSS = """
    GridPane > .grid--plan { background: $primary 18%; }
    GridPane > .grid--clash { background: $error 25%; }
    """

    _laid_out: tuple[object, list[GridLine]] = None, []

    @property
    def is_grid(self) -> bool:
        if not isinstance(self.sheet, GridSheet):
            return False
        columns, lines = grid_layout.WEEK_NEEDS
        return len(self.sheet.days) > 7 or (
            self.size.width >= columns and self.size.height >= lines
        )

    def _lines(self) -> list[GridLine]:
        sheet, selected = self.sheet, self.row and self.row.key
        assert isinstance(sheet, GridSheet)
        if self._laid_out[0] != (state := (sheet, self.size, selected)):
            lay_out = grid_layout.month_lines if len(sheet.days) > 7 else grid_layout.week_lines
            self._laid_out = state, lay_out(sheet, self.size.width, self.size.height, selected)
        return self._laid_out[1]

    def _lay_out(self) -> None:
        super()._lay_out()
        if self.is_grid:
            # A grid never scrolls, so every row counts as being at its top.
            self._tops = [0] * len(self._tops)
            self.virtual_size = Size(0, 0)

    def on_pane_moved(self) -> None:
        if self.is_grid:
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if not self.is_grid:
            return super().render_line(y)
        lines, style = self._lines(), self.visual_style
        drawn = Content().join(map(self._drawn, lines[y] if y < len(lines) else []))
        return Strip(drawn.render_segments(style)).adjust_cell_length(
            self.size.width, style.rich_style
        )

    def _drawn(self, cell: GridCell) -> Content:
        if cell.width <= 0:
            return Content()
        text = content(cell.words, self.keys).truncate(
            cell.width, ellipsis=bool(cell.block), pad=True
        )
        if cell.block is None:
            return text
        if self.row and cell.block.key == self.row.key:
            return Content.styled(text.plain, "$text-primary on $background reverse bold")
        kind = "grid--clash" if cell.block.clashes else "grid--plan"
        return text.stylize_before(self.get_visual_style(kind, partial=True))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if not self.is_grid:
            return
        event.prevent_default()
        lines, right = self._lines(), 0
        for cell in lines[offset.y] if offset and offset.y < len(lines) else ():
            right += cell.width
            if offset and offset.x < right:
                if cell.block:
                    self._move([row.key for row in self._rows].index(cell.block.key))
                    if event.chain == 2:
                        self.post_message(self.Chosen())
                return
