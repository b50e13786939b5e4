"""A week or a month of plans, with their flags and clashes."""

from calendar import Calendar, month_name
from collections.abc import Hashable
from datetime import date, timedelta
from typing import ClassVar

from textual.binding import BindingType

from memcal_tui.api.views import plan_view, time_labels, week_view
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.api.views.week_view import DayPlan
from memcal_tui.clock import Clock
from memcal_tui.plans import wording
from memcal_tui.plans.model import own_zone
from memcal_tui.screens.plan_page import PlanPage
from memcal_tui.screens.sheet import BLANK, Cells, Column, Row, Sheet, fixed
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.show import plan_lines
from memcal_tui.screens.styled_text import Key, Words, accent, bad, bold, dim, joined, plain
from memcal_tui.screens.week.grid_layout import Block, GridSheet
from memcal_tui.screens.week.grid_pane import GridPane
from memcal_tui.text import counted

_COLUMNS = Column(), Column(right=True), Column(), Column(2), Column(1), Column(right=True)


class WeekPage(PlanPage):
    BINDINGS: ClassVar[list[BindingType]] = bindings("earlier later today month")
    PANES = ("days", "detail")
    FILTER = "Filter by title, place or person"

    def __init__(self) -> None:
        super().__init__()
        self.list = self.panes["days"] = self._grid = GridPane("days")
        self._shows_month = False
        self._ahead = 0
        """Weeks or months after today's."""
        self._opens_on: date | None = None
        self._clock: Clock
        """Stopped at each load, since every row asks for the zone many times."""

    def load(self) -> dict[str, Sheet]:
        self._clock = self.home.clock.stopped()
        title, days = self._period()
        rows: list[Row] = []
        blocks: list[Block] = []
        for place, (day, plans) in enumerate(
            week_view.read_days(self.home, days[0], len(days)).items()
        ):
            label = self._heading(day)
            for plan in filter(self._is_wanted, plans):
                rows.append(self._row(day, label, plan))
                blocks.append(self._block(place, rows[-1], plan))
                label = ""
            if label:
                rows.append(fixed(Cells((label, dim("–"), "", "", "", ""))))
            rows.append(fixed(BLANK))
        clashing = sum(block.clashes for block in blocks)
        count = dim(counted(len({row.item for row in rows if row.item}), "plan"))
        note = joined([count, bad(f"× {clashing} clash") if clashing else None])
        headings, shown = tuple(map(self._heading, days)), tuple(blocks)
        return {"days": GridSheet(title, rows[:-1], note, _COLUMNS, days=headings, blocks=shown)}

    def _period(self) -> tuple[str, list[date]]:
        clock = self.home.clock
        if self._shows_month:
            year, month = self._month()
            return f"{month_name[month]} {year}", list(Calendar().itermonthdates(year, month))
        days = [clock.today() + timedelta(days=7 * self._ahead + n) for n in range(7)]
        edges = (time_labels.day(clock, day.isoformat()) for day in (days[0], days[-1]))
        return " to ".join(edges), days

    def _month(self) -> tuple[int, int]:
        today = self.home.clock.today()
        year, month = divmod(today.year * 12 + today.month - 1 + self._ahead, 12)
        return year, month + 1

    def _heading(self, day: date) -> Words:
        if day == self._clock.today():
            return bold(accent("Today"))
        if not self._shows_month:
            return bold(time_labels.day(self._clock, day.isoformat()))
        text = f"{wording.WEEKDAYS[day.weekday()]} {day.day}"
        return bold(text) if day.month == self._month()[1] else dim(text)

    def _is_wanted(self, plan: DayPlan) -> bool:
        one = plan.occurrence
        return self.matches(one.title, one.location, *one.people)

    def _hour(self, plan: DayPlan) -> Words:
        start, zone = plan.occurrence.start, own_zone(plan.event.plan)
        return time_labels.hour_in_day(self._clock, start, zone) if plan.began else dim("goes on")

    def _row(self, day: date, label: Words, plan: DayPlan) -> Row:
        one, (mark, news) = plan.occurrence, plan_lines.marked(plan.flag)
        clash = bad("× clash") if plan.clashes else None
        title, place = plan_lines.titled(one), dim(one.location or "")
        cells = Cells(
            (
                label,
                self._hour(plan),
                mark,
                title,
                place,
                joined([clash, news if plain(news) else None]),
            )
        )
        subject = Subject(event=plan.event.id, occurrence=one.key)
        text = plan_view.as_text(self._clock, plan.event, one)
        return Row((cells,), (day, subject), subject, text)

    def _block(self, day: int, row: Row, plan: DayPlan) -> Block:
        mark, one = plan_lines.marked(plan.flag)[0], plan.occurrence
        marks = mark if plain(mark).strip() else "", bad("×") if plan.clashes else ""
        label = marks, plan_lines.titled(one)
        hour, place = dim(self._hour(plan)), dim(one.location or "")
        return Block(row.key, day, plan.minutes, label, hour, place, bool(plan.clashes))

    def shown(self) -> None:
        self.labels["month"] = "Week" if self._shows_month else "Month"
        period = "month" if self._shows_month else "week"
        keys: Words = Key("earlier"), " and ", Key("later"), f" move a {period}. "
        keys = keys, Key("month"), " shows the month. "
        selected = self._grid.row if self._grid.is_grid else None
        # A cell has little room, so the line below spells out what is selected.
        self.hint = selected.copied if selected else (keys, Key("new"), " adds a plan.")

    def first_key(self, sheet: Sheet) -> Hashable:
        """The first plan from the day that the owner came from; failing that, the last."""
        keys = [row.key for row in sheet.rows if isinstance(row.key, tuple)]
        if not (keys and self._opens_on):
            return None
        return next((key for key in keys if key[0] >= self._opens_on), keys[-1])

    def _go(self, ahead: int, day: date | None = None) -> None:
        self._ahead, self._opens_on = ahead, day
        self.start_afresh()

    def action_earlier(self) -> None:
        self._go(self._ahead - 1)

    def action_later(self) -> None:
        self._go(self._ahead + 1)

    def action_today(self) -> None:
        self._go(0, self.home.clock.today())

    def action_month(self) -> None:
        """Stays around the selected day."""
        today = self.home.clock.today()
        row = self._grid.row
        days = self._period()[1]
        day = row.key[0] if row and isinstance(row.key, tuple) else days[len(days) // 2]
        self._shows_month = not self._shows_month
        months = (day.year - today.year) * 12 + day.month - today.month
        self._go(months if self._shows_month else (day - today).days // 7, day)
