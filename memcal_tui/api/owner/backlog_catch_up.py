"""A backlog that is more than one night's budget: how long it will take, and doing it now."""

import math
import threading
from collections.abc import Callable, Iterator

import msgspec

from memcal_tui.api.owner import dreaming
from memcal_tui.home import Home
from memcal_tui.text import counted


class Estimate(msgspec.Struct, frozen=True):
    messages: int
    tokens: int
    nights: int

    @property
    def words(self) -> str:
        return (
            f"Dream has {counted(self.messages, 'message')} to read: about {self.tokens:,} tokens, "
            f"or {counted(self.nights, 'night')} at the present budget."
        )

    @property
    def offer(self) -> str:
        return f"{self.words} 'memcal dream --catch-up' reads it all now."


def estimate(home: Home) -> Estimate | None:
    """None if the next dream will read all that waits, or can read nothing."""
    calls = dreaming.preview(home)
    rest = dreaming.left_out(home, calls)
    if not (calls and rest.threads):
        return None
    messages = sum(len(part.messages) for call in calls for part in call.parts)
    messages += sum(thread.messages for thread in rest.threads)
    tokens = sum(call.cost for call in calls) + rest.tokens
    return Estimate(messages, round(tokens, -3), max(math.ceil(tokens / rest.budget), 2))


def dreams(
    home: Home, progress: Callable[[str, float | None], None], stop: threading.Event | None = None
) -> Iterator[dreaming.Run]:
    """One after another, until all is read, one fails, or the estimate has been spent."""
    planned = estimate(home)
    for _ in range(planned.nights + 1 if planned else 1):
        run = dreaming.dream(home, progress, stop)
        yield run
        if run.error or not run.reviewed or not dreaming.preview(home):
            return
