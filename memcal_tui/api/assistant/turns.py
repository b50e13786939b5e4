"""What adapters call on each turn."""

from collections.abc import Callable
from typing import Literal, TypeVar

from memcal_tui.api.assistant import shapes
from memcal_tui.api.assistant.operation import Json, Parameters, operation
from memcal_tui.api.expiring import erase_before_turn
from memcal_tui.api.failures import describe
from memcal_tui.api.steps import after_write
from memcal_tui.brief.render import DEFAULT_CHARS, render
from memcal_tui.home import Home
from memcal_tui.store.database import Database
from memcal_tui.store.driver import sqlite3

Written = TypeVar("Written")
_ARCHIVE_SECONDS = 3.0
_EXTRAS_SECONDS = 0.5
"""How long each step waits for a held lock. An adapter gives up after five seconds in all."""


class TurnText(Parameters):
    session: str | int
    turn: str | int
    text: str


class PrefetchParameters(TurnText):
    role: Literal["user", "unverified", "notice"] = "user"
    """`unverified` when the host cannot show that a person typed it, `notice` when none did."""
    max_chars: int = DEFAULT_CHARS


@operation(PrefetchParameters, tool=False, erase=erase_before_turn)
def prefetch(home: Home, given: PrefetchParameters) -> Json:
    """Archive the owner's turn, once, and return a brief that names it."""
    from memcal_tui.archive.turns import turn_log
    from memcal_tui.archive.turns.conversations import open_turn

    db, session, name = home.db, str(given.session), str(given.turn)
    problems: list[str] = []

    def sparing_the_brief(write: Callable[[], Written], wait: float) -> Written | None:
        """A brief that can be read is given even when nothing can be written."""
        try:
            return _unless_held(db, write, wait)
        except Exception as error:
            problems.append(describe(error, home.path))
            return None

    opened = sparing_the_brief(
        lambda: open_turn(home, session, name, given.text, given.role),
        _ARCHIVE_SECONDS,
    )
    if opened and opened.origin != "notice":
        sparing_the_brief(lambda: after_write(home), _EXTRAS_SECONDS)
    message = f"M{opened.message}" if opened and opened.message else None
    if not (opened and message):
        line = "This turn could not be archived, so it cannot be cited."
    elif opened.origin == "user":
        line = f"The owner's message this turn is {message}."
    elif opened.origin == "unverified":
        line = f"The prompt this turn is {message}. It may be piped or scripted: it only proposes."
    else:
        line = f"This turn, {message}, holds no words of the owner's and is not evidence."
    brief = render(home, given.text, given.max_chars, turn=line)
    if opened:
        flagged = [event for event, raised in brief.shown.items() if raised]
        sparing_the_brief(
            lambda: turn_log.record_brief(db, brief.rendered_at, opened.turn, brief.text, flagged),
            _EXTRAS_SECONDS,
        )
    result = shapes.brief(home.clock, brief) | {"message": message}
    return result | {"problem": problems[0]} if problems else result


def _unless_held(db: Database, write: Callable[[], Written], wait: float) -> Written:
    """Waits its turn among writers that come and go, but not for one that keeps the lock."""
    while True:
        commits = db.outside_commits()
        try:
            with db.waiting_at_most(wait):
                return write()
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or db.outside_commits() == commits:
                raise


class TurnParameters(TurnText):
    role: Literal["user", "unverified", "assistant", "tool", "summary", "notice", "scheduled"]
    """`scheduled` is a prompt that will come back as "user" text, and is then known for one."""


@operation(TurnParameters, tool=False, erase=erase_before_turn)
def turn(home: Home, given: TurnParameters) -> Json:
    """Archive a turn under its role, for audit."""
    from memcal_tui.archive.turns.conversations import add_to_turn, open_turn

    session, name = str(given.session), str(given.turn)
    if given.role == "user" or given.role == "unverified":
        message = open_turn(home, session, name, given.text, given.role).message
        after_write(home)
    else:
        message = add_to_turn(home, session, name, given.role, given.text)
    return {"message": message and f"M{message}"}
