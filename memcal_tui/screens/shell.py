"""What every screen may ask of the app: background reads, undoable writes and the status line.

It imports no screen, so that screens can import it. `app.py` builds the app on it.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from textual.app import App
from textual.message import Message

from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views.header_state import HeaderState
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.screens import app_settings
from memcal_tui.screens.background import Background
from memcal_tui.screens.styled_text import Key, Words, bad, dim, good

if TYPE_CHECKING:
    from memcal_tui.engine.supervisor import Engine

Result = TypeVar("Result")


class PageInView(Protocol):
    hint: Words

    def redraw(self) -> None: ...
    def start_afresh(self) -> None: ...


class Shell(App[str]):
    class Changed(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, type(self))

    def __init__(self, home: Home, *, demo: bool) -> None:
        super().__init__()
        self.home, self.demo = home, demo
        self.settings = app_settings.read(home)
        self.background = Background(home)
        self.engine: Engine | None = None
        self.header: HeaderState | None = None
        self.dreaming: tuple[str, float | None] | None = None
        """The step and progress of a dream that was started here."""
        self.said: Words = ""
        self.undoable: list[Callable[[], str]] = []
        """How to take back each decision of this sitting, the latest last."""
        self._failure = self._engine_failure = ""
        self._refusal: Words | None = None

    @property
    def page(self) -> PageInView:
        """The screen in view, even under a dialog."""
        raise NotImplementedError

    def open_history(self, subject: Subject) -> None:
        """Review and history open each other, so one of them goes through the app."""
        raise NotImplementedError

    def report_change(self) -> None:
        """From any thread."""
        self.post_message(self.Changed())

    @property
    def trouble(self) -> Words:
        if self.said is self._refusal:
            return self.said
        problem = self._failure or self._engine_failure or (self.engine and self.engine.problem)
        if self.header and not (problem or self.said):
            problem = self.header.trouble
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

    def complain(self, error: MemcalError) -> None:
        self._refusal = bad(f"✗ Not done: {error}")
        self.say(self._refusal)

    async def carry_out(
        self, job: Callable[[], object], done: str, undo: Callable[[], object] | None = None
    ) -> None:
        """A write. A job that returns a change's id, or a list of them, can be undone."""
        change = await self.background.write(partial(owner_actions.do, self.home, job))
        changes = change if type(change) is list else [change] if type(change) is int else []
        if undo:
            self.undoable.append(partial(owner_actions.reverse, undo, done))
        elif changes:
            self.undoable.append(partial(owner_actions.undo_together, self.home, changes))
        undoes = undo or changes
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

    def undo_change(self, change: int) -> None:
        """Any writer's change. Undoing it is a decision too, which can be undone in turn."""
        job = partial(owner_actions.undo_change, self.home, change)
        self.run_worker(self.decide(job, f"Undid C{change}."))
