"""Archives a conversation's turns: masked, and with the owner's words apart from all else."""

from typing import Literal

import msgspec

from memcal_tui.archive import messages
from memcal_tui.archive.privacy.fingerprints import digest
from memcal_tui.archive.turns import own_messages, turn_log
from memcal_tui.archive.turns.injected import separated
from memcal_tui.archive.turns.masking import masked
from memcal_tui.home import Home
from memcal_tui.limits import TURN_CHARS
from memcal_tui.store.database import to_json
from memcal_tui.text import printable

Origin = Literal["user", "unverified", "notice"]
"""The owner typed it; the host cannot show who did; or no person did."""

_NAME_CHARS = 100
_SCHEDULED = "scheduled prompts"


class Opened(msgspec.Struct, frozen=True):
    turn: int
    message: int | None
    """None in a conversation that the owner has excluded."""
    origin: Origin


def open_turn(home: Home, session: str, turn: str, text: str, origin: Origin) -> Opened:
    """Archive what came as "user" text. A turn that is already there keeps its first text."""
    db, session, turn = home.db, _name(session), _name(turn)
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n"))
    by_host = origin == "notice" or messages.id_by_key(
        db, "turns", _key(_SCHEDULED, "", "notice", _safe(text))
    )
    words, rest = map(_safe, ("", text) if by_host else separated(text))
    with db.writing():
        message = turn_log.opening_of(db, session, turn)
        if not message:
            if rest:
                message = _archive(home, session, turn, "notice", rest)
            if words or not rest:
                role = "unverified" if origin == "unverified" else "user"
                message = _archive(home, session, turn, role, words)
        row = turn_log.begin(db, home.clock.now(), session, turn, message)
        opening = messages.get(db, message, hidden_too=True, chars=0)
    if not opening or opening.role != "user":
        return Opened(row, message, "notice")
    return Opened(row, message, "user" if opening.from_me else "unverified")


def add_to_turn(home: Home, session: str, turn: str, role: str, text: str) -> int | None:
    """Archive text that is not the owner's. An empty `turn` is the session's latest."""
    db, session, text = home.db, _name(session), _safe(text)
    if role == "scheduled":
        return _archive(home, _SCHEDULED, "", "notice", text)
    with db.writing():
        turn = _name(turn) or turn_log.latest_of(db, session) or ""
        message = _archive(home, session, turn, role, text)
        if message and role == "assistant":
            turn_log.record_reply(
                db, turn_log.begin(db, home.clock.now(), session, turn, None), message
            )
    return message


def _archive(home: Home, session: str, turn: str, role: str, text: str) -> int | None:
    return (
        own_messages.archive(home, "turns", session, _key(session, turn, role, text), role, text)
        or None
    )


def _key(session: str, turn: str, role: str, text: str) -> str:
    """The owner speaks once a turn. Others may say several things, each of which counts once."""
    return to_json([session, turn, role] + ([] if role == "user" else [digest(text).hex()]))


def _safe(text: str) -> str:
    """Of a very long text the two ends are kept: a request stands before a paste or after it."""
    if len(text) > TURN_CHARS:
        half = TURN_CHARS // 2
        text = (
            f"{text[:half]}\n\n[{len(text) - TURN_CHARS:,} characters left out]\n\n{text[-half:]}"
        )
    return masked(printable(text).strip())


def _name(given: str) -> str:
    """A host's id as it is, unless it is unwieldy or could be a secret."""
    plain = len(given) <= _NAME_CHARS and given.isprintable() and masked(given) == given
    return given if plain else digest(given).hex()
