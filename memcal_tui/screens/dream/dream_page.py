"""Dream's runs with what each changed, the model, and calibration."""

from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from memcal_tui.api.owner import dreaming, owner_actions
from memcal_tui.api.owner.dreaming import Run
from memcal_tui.api.views.row_types import LogEntry
from memcal_tui.screens.dialogs.dialog import LiveShow, Shown
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.dream import dream_sheets
from memcal_tui.screens.page import Page
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.styled_text import Key
from memcal_tui.text import counted, printable


class DreamPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings("dream_now model inputs undo_this calibration")
    PANES = ("runs", "setup", "detail")

    def placed(self) -> ComposeResult:
        yield Container(self.panes["runs"], self.panes["setup"], classes="side")
        yield self.panes["detail"]

    def load(self) -> dict[str, Sheet]:
        runs = dream_sheets.runs_sheet(self.home, self.limits["runs"])
        return {"runs": runs, "setup": dream_sheets.setup_sheet(self.home)}

    def detail(self, item: Any) -> Sheet:
        if isinstance(item, Run):
            return dream_sheets.run_sheet(self.home, item)
        return (
            dream_sheets.calibration_sheet if item == "calibration" else dream_sheets.model_sheet
        )(self.home)

    def allows(self, action: str) -> bool:
        item, detail = self.list.item, self.panes["detail"]
        allowed: dict[str, bool] = {
            "inputs": isinstance(item, Run) and item.calls > 0,
            "undo_this": detail.has_focus and isinstance(detail.item, LogEntry),
            "calibration": item == "calibration",
        }
        return allowed.get(action, True)

    def shown(self) -> None:
        self.hint = (
            Key("previous_pane"),
            " goes to a run's changes. ",
            Key("undo_this"),
            " undoes one.",
        )

    def action_undo_this(self) -> None:
        self.memcal.undo_change(self.panes["detail"].item.id)

    def action_calibration(self) -> None:
        job = partial(owner_actions.revert_calibration, self.home)
        self.run_worker(self.memcal.decide(job, "Reverted the thresholds."))

    def action_inputs(self) -> None:
        self.run_worker(self._show_inputs(self.list.item))

    async def _show_inputs(self, run: Run) -> None:
        app, home = self.memcal, self.home
        calls = await app.attempt(lambda: dreaming.calls_of(home, run)) or []
        choices = [
            (
                call,
                f"Call {call.id}: "
                + ("new events" if call.is_closing else counted(len(call.parts), "thread")),
                call.error or call.state,
            )
            for call in calls
        ]
        call = calls[0] if len(calls) == 1 else await choose(app, "Which call?", choices)
        if call is None:
            return

        def read() -> Shown:
            texts = dreaming.texts_of(home, call)
            whole = "\n\n".join((texts.instructions, texts.agenda, texts.prompt, texts.answer))
            return dream_sheets.call_lines(call, texts), printable(whole)

        if shown := await app.attempt(read):
            app.push_screen(LiveShow(f"Call {call.id}", shown, read))
