"""Each source with its last day in pictures, and what is muted or excluded."""

from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from memcal_tui.api.owner import owner_actions, source_admin
from memcal_tui.api.owner.privacy import Ruled
from memcal_tui.api.views.row_types import Coverage
from memcal_tui.screens.page import Page
from memcal_tui.screens.review import hole_check
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.show.source_sheets import source_sheet, sources_sheet
from memcal_tui.screens.sources import mute_dialogs, source_forms
from memcal_tui.screens.styled_text import Key


class SourcesPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings(
        "unchanged add_source check configure pause cutoff secret add_rule remove"
    )
    PANES = ("sources", "rules", "detail")

    def placed(self) -> ComposeResult:
        yield Container(self.panes["sources"], self.panes["rules"], classes="stack")
        yield self.panes["detail"]

    def load(self) -> dict[str, Sheet]:
        ruled = mute_dialogs.rules_sheet(self.home, self.limits["rules"])
        return {"sources": sources_sheet(self.home), "rules": ruled}

    def detail(self, item: Any) -> Sheet:
        if isinstance(item, Coverage):
            return source_sheet(self.home, item)
        return Sheet("Details", [], empty=mute_dialogs.MEANING)

    @property
    def _source(self) -> Coverage:
        source: Coverage = self.list.item
        return source

    def allows(self, action: str) -> bool:
        item = self.list.item
        configured = isinstance(item, Coverage) and item.kind is not None
        return {
            "check": configured and item.state != "paused",
            "pause": configured,
            "configure": configured,
            "unchanged": isinstance(item, Coverage) and item.untraced > 0,
            "secret": configured,
            "cutoff": isinstance(item, Coverage),
            "remove": configured or isinstance(item, Ruled),
        }.get(action, True)

    def shown(self) -> None:
        item = self.list.item
        self.labels["pause"] = "Resume" if getattr(item, "state", "") == "paused" else "Pause"
        self.labels["remove"] = "Lift" if isinstance(item, Ruled) else "Remove"
        self.labels["unchanged"] = hole_check.LABEL
        self.labels["add_source"] = "Add"
        self.hint = "Sources are only read: nothing is sent, moved or marked as seen."
        signs_in = isinstance(item, Coverage) and item.signs_in
        self.labels["secret"] = "Sign in" if signs_in else ""
        if signs_in and item.state == "failed":
            self.hint = ("If its sign-in has ended, ", Key("secret"), " signs it in again.")

    def action_check(self) -> None:
        job = partial(owner_actions.check_now, self.home, self._source.name)
        self.run_worker(self.memcal.decide(job, f"Checking {self._source.name}."))

    def action_unchanged(self) -> None:
        job = partial(source_admin.set_untraced, self.home, self._source.name)
        done = f"Checked what {self._source.name} set aside."
        undo = partial(job, self._source.untraced)
        self.run_worker(self.memcal.decide(partial(job, 0), done, undo))

    def action_pause(self) -> None:
        name, paused = self._source.name, self._source.state != "paused"
        job = partial(source_admin.pause, self.home, name)
        done = f"{'Paused' if paused else 'Resumed'} {name}."
        undo = partial(job, paused=not paused)
        self.run_worker(self.memcal.decide(partial(job, paused=paused), done, undo))

    def action_cutoff(self) -> None:
        self.run_worker(source_forms.move_cutoff(self.memcal, self._source.name))

    async def action_configure(self) -> None:
        await source_forms.change_settings(self.memcal, self._source.name)

    def action_secret(self) -> None:
        self.run_worker(source_forms.renew_access(self.memcal, self._source.name))

    def action_add_rule(self) -> None:
        self.app.push_screen(mute_dialogs.RuleForm())

    def action_remove(self) -> None:
        if isinstance(item := self.list.item, Ruled):
            self.run_worker(mute_dialogs.lift(self.memcal, item))
        else:
            self.run_worker(source_forms.remove(self.memcal, item.name))
