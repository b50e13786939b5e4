"""Drives the app as its owner would, and reads what is on the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key, key_to_character

from memcal_tui.screens.app import MemcalApp
from memcal_tui.screens.background import Background


class Counted(Background):
    """Knows when no job is running. With no watcher, a test says when the database has changed."""

    running = 0

    def __init__(self, home, watching):
        super().__init__(home)
        self.watching = watching

    async def _counted(self, job):
        self.running += 1
        try:
            return await job
        finally:
            self.running -= 1

    async def read(self, job):
        if getattr(job, "func", None) == self.watch:
            return await super().read(job) if self.watching else job.args[0]()
        return await self._counted(super().read(job))

    async def write(self, job):
        return await self._counted(super().write(job))


def app_on(home, *, live=False, **options):
    """A `live` one runs the engine and follows the database by itself."""
    app = MemcalApp(home, run_engine=live, **options)
    app.background = Counted(home, live)
    return app


class Owner:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        calm = 0
        while calm < 30 and not (self.app._exit or self.app._exception):
            calm = 0 if self._busy() else calm + 1
            await asyncio.sleep(0 if calm else 0.002)

    def _busy(self):
        app, screen = self.app, self.app.screen
        return (
            app.background.running
            or app.page._waiting
            or app.type_ahead.held is not None
            or not (screen.is_mounted and screen.size)
            or screen._callbacks
            or screen._layout_required
            or any(node.message_queue_size for node in (app, *screen.walk_children(with_self=True)))
        )

    async def press(self, *keys):
        """Quicker than the pilot's own, which waits for the processor to go idle."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, key if len(key) == 1 else key_to_character(key)))
            await self.settle()

    async def rattle(self, text):
        """All at once, as a fast typist's keys arrive over a slow line."""
        for character in text:
            name = "tab" if character == "\t" else _character_to_key(character)
            self.app.post_message(events.Key(name, character))
        await self.settle()

    async def type(self, text):
        self.app.focused.replace(text, *self.app.focused.selection)
        await self.settle()

    async def notice(self):
        """The database was changed behind the app's back."""
        self.app.post_message(self.app.Changed())
        await self.settle()

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    def line(self, words):
        return next(line for line in self.screen.splitlines() if words in line)

    async def until(self, condition, seconds=60, settled=True):
        """Waits for words to be on the screen, or for a function to be true."""
        deadline = time.monotonic() + seconds
        while not (condition in self.screen if isinstance(condition, str) else condition()):
            assert time.monotonic() < deadline, f"{condition} never came:\n{self.screen}"
            await asyncio.sleep(0.02)
        if settled:
            await self.settle()

    async def click(self, words, times=1):
        rows = enumerate(self.screen.splitlines())
        y, line = next((y, line) for y, line in rows if words in line)
        await self.pilot.click(offset=(line.index(words), y), times=times)
        await self.settle()


@asynccontextmanager
async def using(home, size=(100, 32), **options):
    async with app_on(home, **options).run_test(size=size, notifications=True) as pilot:
        owner = Owner(pilot)
        await owner.settle()
        yield owner
