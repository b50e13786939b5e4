"""The forms that write a loose end, and that make an event of an unsettled one."""

from collections.abc import Sequence
from functools import partial

from memcal_tui.api.owner import loose_end_actions, owner_actions
from memcal_tui.api.views import loose_end_view, time_labels
from memcal_tui.api.views.loose_end_view import LooseEnd
from memcal_tui.clock import Clock
from memcal_tui.errors import Refusal
from memcal_tui.language.times.typed import read_when
from memcal_tui.plans.model import Fields
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.sheet import Line, Prose, facts
from memcal_tui.screens.styled_text import good, warn
from memcal_tui.text import one_line

_KINDS = {word.lower(): kind for kind, word in loose_end_view.KIND_WORDS.items()}
_TIMES = {"due": "Due", "remind_at": "Remind"}


class LooseEndForm(Form):
    """`citing` are the messages that give the values, which are then reviewed for it."""

    def __init__(
        self, clock: Clock, end: LooseEnd | None = None, citing: Sequence[int] = ()
    ) -> None:
        self._clock, self._end, self._citing = clock, end, citing
        fields = [
            Field("title", "What", example="Send the signed lease"),
            Field("due", "Due", example="fri, 12 mar 5pm, end of the month"),
            Field("remind_at", "Remind", example="thu 6pm, the day before"),
            Field("who", "Who", example="who asked, or whom you wait for"),
            Field("kind", "Kind", "to do", offers=list(_KINDS)),
        ]
        if end:
            matter, moment = end.plan, partial(loose_end_view.moment, clock)
            kind = loose_end_view.KIND_WORDS[matter.kind].lower()
            held = matter.title, moment(matter.due), moment(matter.remind_at), matter.who, kind
            for field, text in zip(fields, held, strict=True):
                field.value = text or ""
        super().__init__(f"Change L{end.id}" if end else "New loose end", [], fields)
        self.labels["submit"] = "Save"

    def _values(self) -> Fields:
        """Only what was typed over, so that a field changed meanwhile is left alone."""
        values: Fields = {
            name: self.typed(name) or None
            for name, field in self.fields.items()
            if not self._end or self.typed(name) != field.value
        }
        if "kind" in values:
            values["kind"] = _KINDS.get(self.typed("kind").lower().replace("todo", "to do"))
            if values["kind"] is None:
                raise Refusal(f"The kind is one of: {', '.join(_KINDS)}.")
        due = self._end.plan.due if self._end else None
        for name in _TIMES:
            if name in values:
                values[name] = loose_end_actions.typed_time(self._clock, values[name], due)
            due = values.get("due", due)
        return values

    def understood(self) -> list[Line]:
        try:
            values = self._values()
        except Refusal as unread:
            return [Prose(warn(str(unread)))]
        moment = partial(loose_end_view.moment, self._clock)
        return facts(
            (label, good(moment(values[name])))
            for name, label in _TIMES.items()
            if values.get(name)
        )

    async def submit(self) -> bool:
        if not (values := self._values()):
            raise Refusal("Nothing is different yet. Type over what has changed.")
        item_id = self._end.id if self._end else None
        write = partial(loose_end_actions.write, self.home, values, item_id, self._citing)
        done = f"{'Changed' if item_id else 'Added'} {one_line(self.typed('title'), 40)}."
        await self.memcal.carry_out(lambda: write().change_id, done)
        return True


class SettleForm(Form):
    def __init__(self, clock: Clock, end: LooseEnd) -> None:
        self._clock, self._end = clock, end
        fields = [
            Field("when", "When", example="sun 8pm, 12 mar 9-10:30, fri all day"),
            Field("location", "Where"),
            Field("title", "Title", end.plan.title.rstrip("?")),
        ]
        super().__init__(f"Make a plan of L{end.id}", [], fields)
        self.labels["submit"] = "Save"

    def _times(self) -> dict[str, str]:
        return read_when(self.typed("when"), self._clock.today(), None, self._clock.zone)

    def understood(self) -> list[Line]:
        try:
            times = self._times()
        except Refusal as unread:
            return [Prose(warn(str(unread)))]
        return [Prose(good(time_labels.span(self._clock, times["start"], times.get("end"), None)))]

    async def submit(self) -> bool:
        values = {name: self.typed(name) for name in ("title", "location")} | self._times()
        made: list[int] = []

        def settle() -> None:
            made.extend(loose_end_actions.make_event(self.home, self._end.id, values))

        def undo() -> None:
            for change_id in reversed(made):
                owner_actions.undo(self.home, change_id)

        await self.memcal.carry_out(settle, f"Added {one_line(values['title'], 40)}.", undo)
        return True
