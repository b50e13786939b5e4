"""The app: runs the engine, follows the database, and carries out the owner's decisions."""

import asyncio
import signal
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message

from memcal_tui import priority
from memcal_tui.api.failures import describe
from memcal_tui.api.views import header_state
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.screens import app_settings
from memcal_tui.screens.background import Background
from memcal_tui.screens.page import Page
from memcal_tui.screens.shortcuts import TABS
from memcal_tui.screens.themes import THEMES
from memcal_tui.screens.type_ahead import TypeAhead
from memcal_tui.screens.words import Key, Words, bad, dim, good, plain

if TYPE_CHECKING:
    from memcal_tui.engine.supervisor import Engine

Result = TypeVar("Result")
_PACKAGE = Path(__file__).parent.parent
_STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"
_PAINT_SECONDS = 0.06


def _tab(name: str) -> Page:
    page: Page = getattr(import_module(f"memcal_tui.screens.{name}.{name}_page"), name.title())()
    return page


class MemcalApp(App[str]):
    """It exits with `demo` when the owner asks to try that, and `stop` when told to end."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "stop", priority=True)]
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = _STYLES / "app.tcss"
    MODES: ClassVar[dict[str, Any]] = {tab: partial(_tab, tab) for tab in TABS}
    DEFAULT_MODE = "triage"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (132, "-wide")]  # noqa: RUF012

    class Changed(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, type(self))

    def __init__(self, home: Home, *, demo: bool = False, run_engine: bool = True) -> None:
        super().__init__()
        self.home, self.demo, self._run_engine = home, demo, run_engine
        self.settings = app_settings.read(home)
        self.background = Background(home)
        self.type_ahead = TypeAhead(self)
        self.engine: Engine | None = None
        self.pulse: header_state.Pulse | None = None
        self._alerts: header_state.Alerts | None = None
        self.dreaming: tuple[str, float | None] | None = None
        """The step and progress of a dream that was started here."""
        self.said: Words = ""
        self.undoable: list[Callable[[], Words]] = []
        """How to take back each decision of this sitting, the latest last."""
        self._failure = self._engine_failure = ""
        self._refusal: Words | None = None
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
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.action_stop)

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

    def report_change(self) -> None:
        """From any thread."""
        self.post_message(self.Changed())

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
        """The screen in view, even under a dialog."""
        return next(each for each in reversed(self.screen_stack) if isinstance(each, Page))

    def on_memcal_app_changed(self) -> None:
        self._failure = ""
        if self.screen_stack:
            self.page.follow(self.page.reload)
            self.page.follow(self.take_pulse)

    async def take_pulse(self) -> None:
        if not (now := await self.attempt(partial(header_state.take, self.home))):
            return
        self._alerts = self._alerts or header_state.Alerts(now)
        self.pulse, alerts = now, self._alerts.since(now)
        if alerts and self.settings.toast:
            # One at a time, and two lines high: a message under a toast would count as seen.
            self.clear_notifications()
            title = f"{len(alerts)} plans" if alerts[1:] else "A plan"
            text = plain("; ".join(alerts))
            self.notify(text, title=f"{title} may have changed", timeout=10, markup=False)
        if alerts and self.settings.bell:
            self.bell()
        self.page.redraw()

    def state_line(self) -> Words:
        serving = self.engine.serving if self.engine else None
        return header_state.state_line(self.pulse, serving, self.dreaming) if self.pulse else ""

    @property
    def trouble(self) -> Words:
        if self.said is self._refusal:
            return self.said
        problem = self._failure or self._engine_failure or (self.engine and self.engine.problem)
        return bad(f"✗ {problem}") if problem else ""

    async def attempt(self, job: Callable[[], Result]) -> Result | None:
        """A read. If it fails, the screen keeps what it had and says why."""
        try:
            return await self.background.read(job)
        except MemcalError as error:
            self._failure = str(error)
            self.page.redraw()
            return None

    def say(self, words: Words) -> None:
        self.said = words
        self.page.redraw()

    def keeps_nothing(self) -> bool:
        """Says so, for a step that would be lost with the demo's home."""
        if self.demo:
            self.say(("The demo keeps nothing. Quit with ", Key("quit"), " and run 'memcal'."))
        return self.demo

    def action_start(self, flow: str) -> None:
        from memcal_tui.screens import palette

        palette.start(self, flow)

    def complain(self, error: MemcalError) -> None:
        self._refusal = bad(f"✗ Not done: {error}")
        self.say(self._refusal)

    async def carry_out(
        self, job: Callable[[], object], done: str, undo: Callable[[], object] | None = None
    ) -> None:
        """A write. A job that returns a change's number can be undone with no more ado."""
        from memcal_tui.api.owner import decisions

        change = await self.background.write(partial(decisions.do, self.home, job))
        if undo:
            self.undoable.append(partial(decisions.reverse, undo, done))
        elif type(change) is int:
            self.undoable.append(partial(decisions.undo, self.home, change))
        undoes = undo or type(change) is int
        self.say((good("✓ "), done, ("  ", Key("undo"), dim(" undoes it")) if undoes else ""))
        self.report_change()

    async def decide(
        self, job: Callable[[], object], done: str, undo: Callable[[], object] | None = None
    ) -> bool:
        """`carry_out`, with a refusal shown above the keys."""
        try:
            await self.carry_out(job, done, undo)
        except MemcalError as error:
            self.complain(error)
            return False
        return True

    def action_undo(self) -> None:
        self.run_worker(self._undo())

    async def _undo(self) -> None:
        from memcal_tui.api.owner import decisions

        job = self.undoable.pop() if self.undoable else partial(decisions.undo, self.home, None)
        try:
            self.say((good("↶ Undid "), await self.background.write(job)))
        except MemcalError as error:
            self.complain(error)
        else:
            await self.page.undone()

    def undo_change(self, change: int) -> None:
        """Any writer's change. Undoing it is a decision too, which can be undone in turn."""
        from memcal_tui.api.owner import decisions

        job = partial(decisions.undo_change, self.home, change)
        self.run_worker(self.decide(job, f"Undid C{change}."))

    async def action_go(self, tab: str) -> None:
        self.said = self._failure = ""
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        await self.switch_mode(tab)
        if tab == "search":
            self.page.call_later(self.page.action_filter)

    def action_check_all(self) -> None:
        from memcal_tui.archive import passes

        self.run_worker(self.decide(partial(passes.make_due, self.home), "Checking every source."))

    def action_help(self) -> None:
        from memcal_tui.screens.dialogs.help import Help

        self.push_screen(Help(self.screen))

    def action_palette(self) -> None:
        from memcal_tui.screens import palette

        palette.open_palette(self)
