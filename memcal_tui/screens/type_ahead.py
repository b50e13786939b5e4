"""Holds what is typed while a text box is opening, so that it never runs as keys."""

import asyncio

from textual import events
from textual.app import App

_OPENS_A_BOX = frozenset(
    {
        "filter",
        "remind",
        "add_todo",
        "make_event",
        "search",
        "palette",
        "edit",
        "new",
        "add_note",
        "add_rule",
        "secret",
        "configure",
    }
)
_WAIT_SECONDS = 2.0
_POLL_SECONDS = 0.005


class TypeAhead:
    def __init__(self, app: App[str]) -> None:
        self._app = app
        self.held: list[events.Key] | None = None
        """None unless a box is opening."""

    def takes(self, key: events.Key) -> bool:
        """Whether the key is kept for the box, and must not be handled now."""
        if key.is_forwarded or not self._app.screen_stack:
            return False
        if self.held is not None and key.key != "ctrl+c":
            self.held.append(key)
            return True
        bound = None if self._has_box() else self._app.screen.active_bindings.get(key.key)
        if bound and bound.enabled and bound.binding.id in _OPENS_A_BOX:
            self.held = []
            self._app.run_worker(self._await_box(), group="type-ahead")
        return False

    def _has_box(self) -> bool:
        focused = self._app.focused
        return focused is not None and focused.check_consume_key("a", "a")

    async def _await_box(self) -> None:
        for _ in range(int(_WAIT_SECONDS / _POLL_SECONDS)):
            if self._has_box():
                break
            await asyncio.sleep(_POLL_SECONDS)
        self._app.call_later(self._release)

    async def _release(self) -> None:
        """If no box came, the text is dropped."""
        held, self.held = self.held or [], None
        for key in held if self._has_box() else ():
            await self._app.on_event(key)
