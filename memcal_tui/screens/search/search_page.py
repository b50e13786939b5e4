"""The whole archive, muted messages included, searched as the owner types."""

from typing import Any, ClassVar

from textual.binding import BindingType

from memcal_tui.api.views import archive_search, message_view, time_labels
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.api.views.row_types import Archived
from memcal_tui.errors import Refusal
from memcal_tui.screens.page import Page
from memcal_tui.screens.sheet import Cells, Column, Row, Sheet, fixed
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.show import message_lines
from memcal_tui.screens.styled_text import Key, Words, accent, bold, dim, warn

_COLUMNS = Column(right=True), Column(most=14), Column(1)
_LEAD_CHARS = 14
_FILTERS = "Filters: from:NAME, thread:T9, source:NAME, since:2027-03-01 or before:2027-04-01."


class SearchPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings("open")
    PANES = ("found", "detail")
    FILTER = 'Words to find; "quotes" make a phrase'

    def __init__(self) -> None:
        super().__init__()
        self.labels["filter"] = "Search"

    def on_screen_resume(self) -> None:
        if not self.filter:
            self.call_later(self.action_filter)

    def on_descendant_focus(self) -> None:
        if not self.filter:
            self.follow(self.reload)

    def load(self) -> dict[str, Sheet]:
        query, limit = self.filter, self.limits["found"]
        if not query:
            empty: Words = (Key("filter"), " searches every message.")
            if self._typing:
                empty = (
                    "Type to search every message. ",
                    Key("back"),
                    " leaves the box. ",
                    _FILTERS,
                )
            return {"found": Sheet("Archive", [], empty=empty)}
        try:
            page = archive_search.find_messages(self.home, query, limit)
        except Refusal as refusal:
            return {"found": Sheet("Archive", [], empty=str(refusal))}
        found = page.messages
        count = f"{len(found) + page.omitted:,}{'' if page.omitted_is_exact else '+'} found"
        empty = ("No message has all of these words. ", Key("filter"), " changes them.")
        rows = [self._row(message, query) for message in found]
        return {"found": Sheet("Archive", rows, dim(count), _COLUMNS, empty, bool(page.next))}

    def _row(self, message: Archived, query: str) -> Row:
        when = dim(time_labels.stamp(self.home.clock, message.sent_at))
        parts = archive_search.excerpt(self.home, message, query, _LEAD_CHARS)
        marked = tuple(bold(warn(part)) if place % 2 else part for place, part in enumerate(parts))
        text = (dim("muted  ") if message.hidden else "", marked)
        cells = Cells((when, message_view.sender(message), text))
        return Row((cells,), message.id, message, message.text)

    def detail(self, item: Any) -> Sheet:
        if item is None:
            return Sheet("Message", [], empty="What you select is shown here.")
        clock, earlier = self.home.clock, archive_search.messages_before(self.home, item.id, 3)
        rows = [fixed(*message_lines.context_lines(clock, message)) for message in earlier]
        lines = message_lines.full_lines(clock, item, accent("┃ "), dim(f"M{item.id}"))
        wide = self.has_class("-wide")
        rows = [*rows * wide, Row(tuple(lines), copied=item.text)]
        return Sheet(item.thread_name, rows, dim(f"{item.source} · T{item.thread}"))

    def allows(self, action: str) -> bool:
        return action != "open" or self.list.row is not None

    def shown(self) -> None:
        does = " goes to the results." if self._typing else " opens its thread."
        self.hint = (Key("open"), does)

    def action_open(self) -> None:
        from memcal_tui.screens.review.review_page import open_review

        message = self.list.item
        open_review(self.memcal, Subject(thread=message.thread, message=message.id))
