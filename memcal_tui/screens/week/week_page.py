"""Seven days, each with its plans and their flags."""

from datetime import date, datetime, time, timedelta
from typing import ClassVar

from textual.binding import BindingType

from memcal_tui.api.views import plan_view, time_labels, week_view
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.plans import wording
from memcal_tui.plans.model import own_zone
from memcal_tui.screens.plan_page import PlanPage
from memcal_tui.screens.sheet import BLANK, Cells, Column, Row, Sheet, fixed
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.show import plan_lines
from memcal_tui.screens.styled_text import Key, Words, accent, bold, dim
from memcal_tui.text import counted

_COLUMNS = Column(), Column(right=True), Column(), Column(2), Column(1), Column(right=True)


class WeekPage(PlanPage):
    BINDINGS: ClassVar[list[BindingType]] = bindings("earlier later today")
    PANES = ("days", "detail")
    FILTER = "Filter by title, place or person"

    _weeks_ahead = 0

    def load(self) -> dict[str, Sheet]:
        home = self.home
        first = home.clock.today() + timedelta(weeks=self._weeks_ahead)
        week = week_view.read_week(home, first)
        rows: list[Row] = []
        for day, plans in week.items():
            label, before = self._label(day), len(rows)
            for event, one, flag in plans:
                if not self.matches(one.title, one.location, *one.people):
                    continue
                mark, news = plan_lines.marked(flag)
                began = time_labels.day(home.clock, one.start) == time_labels.day(
                    home.clock, day.isoformat()
                )
                at = time_labels.hour_in_day(home.clock, one.start, own_zone(event.plan))
                hour = at if began else dim("goes on")
                title, place = plan_lines.titled(one), dim(one.location or "")
                cells = Cells((label, hour, mark, title, place, news))
                subject = Subject(event=event.id, occurrence=one.key)
                text = plan_view.as_text(home.clock, event, one)
                rows.append(Row((cells,), (day, subject), subject, text))
                label = ""
            if len(rows) == before:
                rows.append(fixed(Cells((label, dim("–"), "", "", "", ""))))
            rows.append(fixed(BLANK))
        count = len({row.item for row in rows if row.item})
        title = " to ".join(
            time_labels.day(home.clock, day.isoformat()) for day in (first, max(week))
        )
        return {"days": Sheet(title, rows[:-1], dim(counted(count, "plan")), _COLUMNS)}

    def _label(self, day: date) -> Words:
        text = wording.day(datetime.combine(day, time()), day.year)
        return bold(accent("Today")) if day == self.home.clock.today() else bold(text)

    def shown(self) -> None:
        self.hint = (
            Key("earlier"),
            " and ",
            Key("later"),
            " move a week. ",
            Key("new"),
            " adds a plan.",
        )

    def _go(self, weeks_ahead: int) -> None:
        self._weeks_ahead = weeks_ahead
        self.start_afresh()

    def action_earlier(self) -> None:
        self._go(self._weeks_ahead - 1)

    def action_later(self) -> None:
        self._go(self._weeks_ahead + 1)

    def action_today(self) -> None:
        self._go(0)
