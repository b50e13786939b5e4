"""The app: its screens, the engine's thread, alerts, and the actions that work everywhere."""

import asyncio
import signal
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from memcal_tui import priority
from memcal_tui.api.failures import describe
from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views.header_state import read_header, take_alert
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.screens.dialogs.dialog import LiveShow
from memcal_tui.screens.page import Page
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.shortcuts import TABS
from memcal_tui.screens.styled_text import good, plain
from memcal_tui.screens.themes import THEMES
from memcal_tui.screens.triage.triage_page import TriagePage
from memcal_tui.screens.type_ahead import TypeAhead

_PACKAGE = Path(__file__).parent.parent
_STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"
_PAINT_SECONDS = 0.06


def _tab(name: str) -> Page:
    """Each is imported when first shown, so that only the opening screen delays the first paint."""
    match name:
        case "week":
            from memcal_tui.screens.week.week_page import WeekPage

            return WeekPage()
        case "search":
            from memcal_tui.screens.search.search_page import SearchPage

            return SearchPage()
        case "brief":
            from memcal_tui.screens.brief.brief_page import BriefPage

            return BriefPage()
        case "notes":
            from memcal_tui.screens.notes.notes_page import NotesPage

            return NotesPage()
        case "dream":
            from memcal_tui.screens.dream.dream_page import DreamPage

            return DreamPage()
        case "sources":
            from memcal_tui.screens.sources.sources_page import SourcesPage

            return SourcesPage()
        case "loose_ends":
            from memcal_tui.screens.loose_ends.loose_end_page import LooseEndPage

            return LooseEndPage()
    assert name == "triage"
    return TriagePage()


class MemcalApp(Shell):
    """It exits with `demo` when the owner asks to try that, and `stop` when told to end."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "stop", priority=True)]
    ENABLE_COMMAND_PALETTE = False
    """Its fixed key is off. `action_palette` opens it, on keys that the owner can remap."""
    CSS_PATH = _STYLES / "app.tcss"
    MODES: ClassVar[dict[str, Any]] = {tab: partial(_tab, tab) for tab in TABS}
    DEFAULT_MODE = "triage"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (132, "-wide")]  # noqa: RUF012

    def __init__(self, home: Home, *, demo: bool = False, run_engine: bool = True) -> None:
        super().__init__(home, demo=demo)
        self._run_engine = run_engine
        self.type_ahead = TypeAhead(self)
        self.title = "memcal demo" if demo else "memcal"
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = self.settings.theme

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            priority.expect(_PAINT_SECONDS)
        if not (isinstance(event, events.Key) and self.type_ahead.takes(event)):
            await super().on_event(event)

    def on_mount(self) -> None:
        self.set_keymap(self.settings.keys)
        if not self.is_headless:
            for ending in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(ending, self.action_stop)

    def action_stop(self) -> None:
        """As orderly as quitting: the terminal is restored, and a demo's home is removed."""
        self.exit("stop")

    def on_ready(self) -> None:
        """After the first paint, so that none of this delays it."""
        self.run_worker(
            self.attempt(partial(self.background.watch, self.report_change)), group="engine"
        )
        if self._run_engine:
            self.run_worker(self._serve, thread=True, group="engine")

    def _serve(self) -> None:
        from memcal_tui.engine.supervisor import Engine

        self.engine = Engine(self.home)
        if self.background.stopping.is_set():
            return
        try:
            self.engine.run(self.report_change)
        except Exception as error:
            self.engine, self._engine_failure = None, describe(error, self.home.path)
            self.report_change()

    def on_unmount(self) -> None:
        self.background.stop()
        if self.engine:
            self.engine.stop()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, among which a password may be."""
        error = getattr(self._exception, "error", self._exception)
        assert error
        self.panic(Text(f"memcal: {describe(error, self.home.path)}"))

    @property
    def page(self) -> Page:
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))

    def on_shell_changed(self) -> None:
        self._failure = ""
        if self.screen_stack:
            self.page.follow(self.page.reload)
            self.page.follow(self._read_header)
            if isinstance(self.screen, LiveShow):
                self.page.follow(self.screen.reload)

    async def _read_header(self) -> None:
        if not (now := await self.attempt(partial(read_header, self.home))):
            return
        self.header, alert = now, await self.attempt(partial(take_alert, self.home))
        if alert and self.settings.toast:
            # One at a time, and one line high: a message under a toast would count as seen.
            self.clear_notifications()
            self.notify(plain(alert), timeout=10, markup=False)
        if alert and self.settings.bell:
            self.bell()
        self.page.redraw()

    def action_undo(self) -> None:
        self.run_worker(self._undo())

    async def _undo(self) -> None:
        job = self.undoable.pop() if self.undoable else partial(owner_actions.undo, self.home, None)
        try:
            self.say((good("↶ Undid "), await self.background.write(job)))
        except MemcalError as error:
            self.complain(error)
        else:
            await self.page.undone()

    def open_history(self, subject: Subject) -> None:
        from memcal_tui.screens.review.history_page import HistoryPage

        self.push_screen(HistoryPage(subject))

    async def action_go(self, tab: str) -> None:
        self.said = self._failure = ""
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        await self.switch_mode(tab)
        if tab == "search":
            self.page.call_later(self.page.action_filter)

    def action_add_source(self) -> None:
        from memcal_tui.screens.sources.new_source_form import add_source

        self.run_worker(add_source(self))

    def action_connect(self) -> None:
        from memcal_tui.screens.brief.connect_dialogs import connect_assistant

        self.run_worker(connect_assistant(self))

    def action_model(self) -> None:
        from memcal_tui.screens.dream.model_form import choose_model

        self.run_worker(choose_model(self))

    def action_who(self) -> None:
        from memcal_tui.screens.triage.owner_dialog import ask_who

        self.run_worker(ask_who(self))

    def action_publish(self) -> None:
        from memcal_tui.screens.publishing.publish_form import choose_publishing

        self.run_worker(choose_publishing(self))

    def action_alerts(self) -> None:
        from memcal_tui.screens.publishing.alerts_form import choose_alerts

        self.run_worker(choose_alerts(self))

    def action_dream_now(self) -> None:
        from memcal_tui.screens.dream.dream_jobs import dream_now

        self.run_worker(dream_now(self))

    def action_check_all(self) -> None:
        self.run_worker(
            self.decide(partial(owner_actions.check_now, self.home), "Checking every source.")
        )

    def action_help(self) -> None:
        from memcal_tui.screens.dialogs.help import Help

        self.push_screen(Help(self.screen))

    def action_palette(self) -> None:
        from memcal_tui.screens.palette import Palette

        self.push_screen(Palette())
