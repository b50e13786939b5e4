"""What adapters call: on each turn, and to offer the tools."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from memcal_tui.freshness.brief.render import DEFAULT_CHARS, render
from memcal_tui.home import Home
from memcal_tui.service.failures import describe
from memcal_tui.service.operations import shapes
from memcal_tui.service.operations.table import Json, Parameters, operation
from memcal_tui.service.steps import after_write

_ARCHIVE_SECONDS = 3.0
_EXTRAS_SECONDS = 0.5
"""How long each step waits for another writer. An adapter gives up after five seconds in all."""


class Said(Parameters):
    session: str | int
    turn: str | int
    text: str


class PrefetchParameters(Said):
    role: Literal["user", "notice"] = "user"
    """`notice` when the adapter knows that no person typed it."""
    max_chars: int = DEFAULT_CHARS


@operation(PrefetchParameters, tool=False)
def prefetch(home: Home, given: PrefetchParameters) -> Json:
    """Archive the owner's turn, once, and return a brief that names it."""
    from memcal_tui.memory import turns
    from memcal_tui.service.conversations import open_turn

    db, opened = home.db, None
    problems: list[str] = []
    with _sparing_the_brief(home, _ARCHIVE_SECONDS, problems):
        session, name = str(given.session), str(given.turn)
        opened = open_turn(home, session, name, given.text, by_owner=given.role == "user")
    if opened and opened.by_owner:
        with _sparing_the_brief(home, _EXTRAS_SECONDS, problems):
            after_write(home)
    message = f"M{opened.message}" if opened and opened.message else None
    if not (opened and message):
        line = "This turn could not be archived, so it cannot be cited."
    elif opened.by_owner:
        line = f"The owner's message this turn is {message}."
    else:
        line = f"This turn, {message}, holds no words of the owner's and is not evidence."
    brief = render(home, given.text, given.max_chars, turn=line)
    if opened:
        with _sparing_the_brief(home, _EXTRAS_SECONDS, problems), db.writing():
            flagged = (event for event, raised in brief.shown.items() if raised)
            turns.record_brief(db, brief.rendered_at, opened.turn, brief.text, flagged)
    result = shapes.brief(home.clock, brief) | {"message": message}
    return result | {"problem": problems[0]} if problems else result


@contextmanager
def _sparing_the_brief(home: Home, wait: float, problems: list[str]) -> Iterator[None]:
    """A brief that can be read is given even when nothing can be written."""
    try:
        with home.db.waiting_at_most(wait):
            yield
    except Exception as error:
        problems.append(describe(error, home.path))


class TurnParameters(Said):
    role: Literal["user", "assistant", "tool", "summary", "notice", "scheduled"]
    """`scheduled` is a prompt that will come back as "user" text, and is then known for one."""


@operation(TurnParameters, tool=False)
def turn(home: Home, given: TurnParameters) -> Json:
    """Archive a turn under its role, for audit."""
    from memcal_tui.service.conversations import add_to_turn, open_turn

    session, name = str(given.session), str(given.turn)
    if given.role == "user":
        message = open_turn(home, session, name, given.text, by_owner=True).message
        after_write(home)
    else:
        message = add_to_turn(home, session, name, given.role, given.text)
    return {"message": message and f"M{message}"}


@operation(Parameters, read_only=True, tool=False)
def tools(home: Home, given: Parameters) -> Json:
    """The tools to offer a model, with their JSON Schemas."""
    from memcal_tui.service.tools import described

    return {"tools": described()}


class ToolParameters(Parameters):
    name: str
    arguments: dict[str, Any] = {}  # noqa: RUF012


@operation(ToolParameters, tool=False)
def tool(home: Home, given: ToolParameters) -> Json:
    """A model's call of one of those tools."""
    from memcal_tui.service.tools import call

    return call(home, given.name, given.arguments)
