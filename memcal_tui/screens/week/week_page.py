"""Seven days, each with its plans and their flags."""

from datetime import date, timedelta
from typing import ClassVar

from textual.binding import BindingType

from memcal_tui.api.views import time_labels
from memcal_tui.api.views.review_queue import Subject, pending_by_event
from memcal_tui.brief import agenda
from memcal_tui.flags import counts
from memcal_tui.plans import wording
from memcal_tui.plans.model import own_zone
from memcal_tui.screens.plan_page import PlanPage
from memcal_tui.screens.sheet import BLANK, Cells, Column, Row, Sheet, fixed
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.show import plan_lines
from memcal_tui.screens.words import Key, Words, accent, bold, dim
from memcal_tui.text import counted

_COLUMNS = Column(), Column(right=True), Column(), Column(2), Column(1), Column(right=True)


class WeekPage(PlanPage):
    BINDINGS: ClassVar[list[BindingType]] = bindings("earlier later today")
    PANES = ("days", "detail")
    FILTER = "Filter by title, place or person"

    _weeks_ahead = 0

    def load(self) -> dict[str, Sheet]:
        home, zone = self.home, self.home.clock.zone
        first = home.clock.today() + timedelta(weeks=self._weeks_ahead)
        days = [first + timedelta(days=n) for n in range(8)]
        edges = [agenda.midnight(day, zone) for day in days]
        with home.db.reading():
            chosen = agenda.touching(home.db, edges[0], edges[-1])
            flags, pending = counts.by_item(home.db, home.clock.now()), pending_by_event(home)
        rows: list[Row] = []
        for day, begin, finish in zip(days, edges, edges[1:], strict=False):
            label, before = self._label(day), len(rows)
            for event, one in agenda.occurring(chosen, begin, finish, zone):
                if not self.matches(one.title, one.location, *one.people):
                    continue
                standing = plan_lines.standing(flags.get(event.id), pending.get(event.id, ()))
                began = time_labels.day(home.clock, one.start) == time_labels.day(
                    home.clock, day.isoformat()
                )
                at = time_labels.hour_in_day(home.clock, one.start, own_zone(event.plan))
                hour = at if began else dim("goes on")
                title, place = plan_lines.titled(one), dim(one.location or "")
                cells = Cells((label, hour, standing.mark, title, place, standing.label))
                subject = Subject(event=event.id, occurrence=one.key)
                text = plan_lines.as_text(home.clock, event, one)
                rows.append(Row((cells,), (day, subject), subject, text))
                label = ""
            if len(rows) == before:
                rows.append(fixed(Cells((label, dim("–"), "", "", "", ""))))
            rows.append(fixed(BLANK))
        count = len({row.item for row in rows if row.item})
        title = " to ".join(
            time_labels.day(home.clock, day.isoformat()) for day in (first, days[6])
        )
        return {"days": Sheet(title, rows[:-1], dim(counted(count, "plan")), _COLUMNS)}

    def _label(self, day: date) -> Words:
        text = wording.day(
            self.home.clock.local(agenda.midnight(day, self.home.clock.zone)), day.year
        )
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
