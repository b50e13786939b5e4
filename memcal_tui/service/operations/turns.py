"""What adapters call on each turn."""

from typing import Literal

from memcal_tui.freshness.brief.render import render
from memcal_tui.home import Home
from memcal_tui.ingest import own
from memcal_tui.service.operations import shapes
from memcal_tui.service.operations.table import Json, Parameters, operation
from memcal_tui.store.database import to_json


class PrefetchParameters(Parameters):
    session: str | int
    turn: str | int
    text: str


@operation(PrefetchParameters, tool=False)
def prefetch(home: Home, given: PrefetchParameters) -> Json:
    """Archive the owner's turn, once, and return a brief that names it."""
    message = _archive(home, given, "user")
    brief = render(home, given.text, turn=f"The owner's message this turn is {message}.")
    return shapes.brief(home.clock, brief) | {"message": message}


class TurnParameters(PrefetchParameters):
    role: Literal["user", "assistant", "tool", "summary"]


@operation(TurnParameters, tool=False)
def turn(home: Home, given: TurnParameters) -> Json:
    """Archive a turn under its role, for audit."""
    return {"message": _archive(home, given, given.role)}


def _archive(home: Home, given: PrefetchParameters, role: str) -> str:
    key = to_json([str(given.session), str(given.turn), role])
    return f"M{own.archive(home, 'turns', str(given.session), key, role, given.text)}"
