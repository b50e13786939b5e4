"""The record of turns: what each was shown and what was answered. Plain SQL, for the turn path."""

import zlib
from typing import Literal

import msgspec

from memcal_tui.archive import messages
from memcal_tui.clock import HOUR
from memcal_tui.limits import BRIEFS_KEPT
from memcal_tui.store.database import Database, json_list, to_json

Grade = Literal["stale", "hedged", "fresh", "cannot tell"]


class Turn(msgspec.Struct, frozen=True, array_like=True):
    id: int
    session: str
    at: float
    message: int | None
    text: str
    """The owner's own words, if it had any."""
    replies: list[int]
    reply: str
    flagged: list[int]
    grade: Grade | None
    graded_event: int | None
    false_update: bool
    brief: str | None = None
    """None if it got none, or is too old for it to be kept."""


class UngradedTurn(msgspec.Struct, frozen=True):
    """What grading needs beside the `Turn`. The first two are the newest when it began."""

    last_message: int
    last_change: int
    change_at_reply: int
    reported: str


class TurnGrade(msgspec.Struct, frozen=True):
    turn_id: int
    grade: Grade | None
    graded_event: int | None
    false_update: bool


_TURN = msgspec.json.Decoder(Turn, strict=False)


def begin(db: Database, now: float, session: str, turn: str, message: int | None) -> int:
    """The turn's row, made if it is new. Call inside a write transaction."""
    # With no opening on record, it is unknown when the turn began: its writes may be behind it.
    changes = "SELECT id FROM changes WHERE at <= :since ORDER BY id DESC LIMIT 1"
    values = {"session": session, "turn": turn, "now": now, "message": message}
    db.run(
        f"""INSERT OR IGNORE INTO turns (session, turn, at, message_id, last_message, last_change)
        VALUES (:session, :turn, :now, :message, :newest, coalesce(({changes}), 0))""",
        values | {"since": now if message else now - HOUR, "newest": messages.newest_id(db)},
    )
    return int(db.value("SELECT id FROM turns WHERE session = :session AND turn = :turn", values))


def opening_of(db: Database, session: str, turn: str) -> int | None:
    """The message that opened the turn."""
    message_id: int | None = db.value(
        "SELECT message_id FROM turns WHERE session = ? AND turn = ?", [session, turn]
    )
    return message_id


def latest_of(db: Database, session: str) -> str | None:
    found: str | None = db.value(
        "SELECT turn FROM turns WHERE session = ? ORDER BY id DESC LIMIT 1", [session]
    )
    return found


def record_brief(db: Database, now: float, turn: int, text: str, flagged: list[int]) -> None:
    values = [now, zlib.compress(text.encode()), to_json(flagged), turn]
    with db.writing():
        db.run("UPDATE turns SET briefed_at = ?, brief = ?, flagged = ? WHERE id = ?", values)
        db.run(
            """UPDATE turns SET brief = NULL
            WHERE id BETWEEN ?1 - 50 AND ?1 AND brief IS NOT NULL""",
            [turn - BRIEFS_KEPT],
        )


def forget_briefs(db: Database) -> None:
    """After a purge: any of them may repeat the erased words."""
    db.run("UPDATE turns SET brief = NULL WHERE brief IS NOT NULL")


def record_reply(db: Database, turn: int, message: int) -> None:
    db.run(
        """UPDATE turns SET replies = json_insert(replies, '$[#]', ?1), waiting = 1,
            change_at_reply = (SELECT coalesce(max(id), 0) FROM changes)
        WHERE id = ?2 AND ?1 NOT IN (SELECT value FROM json_each(replies))""",
        [message, turn],
    )


def ungraded(db: Database, limit: int) -> dict[int, UngradedTurn]:
    """The oldest turns with a reply that was not yet looked at, by id."""
    rows = db.rows(
        """SELECT id, last_message, last_change, change_at_reply, reported FROM turns
        WHERE waiting ORDER BY id LIMIT ?""",
        [limit],
    )
    return {turn_id: UngradedTurn(*row) for turn_id, *row in rows}


def record_grade(db: Database, graded: TurnGrade, reported: str) -> None:
    db.run(
        """UPDATE turns SET waiting = 0, grade = ?2, graded_event = ?3, false_update = ?4,
        reported = ?5 WHERE id = ?1""",
        [*msgspec.structs.astuple(graded), reported],
    )


def grade_again(db: Database, since: float) -> None:
    db.run("UPDATE turns SET waiting = 1 WHERE at >= ? AND replies != '[]'", [since])


def grades_since(db: Database, since: float) -> list[TurnGrade]:
    """Of the turns that have a grade or a false update, newest first."""
    rows = db.rows(
        """SELECT id, grade, graded_event, false_update FROM turns
        WHERE (grade IS NOT NULL OR false_update) AND at >= ? ORDER BY id DESC""",
        [since],
    )
    return [TurnGrade(*row) for row in rows]


def count_since(db: Database, since: float) -> int:
    return int(db.value("SELECT count(*) FROM turns WHERE at >= ?", [since]))


def earlier_in_session(db: Database, turn: Turn, limit: int) -> list[Turn]:
    """Newest first."""
    earlier = "SELECT id FROM turns WHERE session = ? AND id < ? ORDER BY id DESC LIMIT ?"
    return load(db, db.column(earlier, [turn.session, turn.id, limit]))


def last_prefetch(db: Database) -> float | None:
    """When an assistant's turn last got a brief."""
    found: float | None = db.value(
        "SELECT briefed_at FROM turns WHERE briefed_at IS NOT NULL ORDER BY id DESC LIMIT 1"
    )
    return found


def recent(db: Database, limit: int = 50) -> list[Turn]:
    """Newest first."""
    return load(db, db.column("SELECT id FROM turns ORDER BY id DESC LIMIT ?", [limit]))


def load(db: Database, turn_ids: list[int]) -> list[Turn]:
    """Newest first."""
    rows = db.rows(
        f"""SELECT brief, json_array(id, session, at, message_id, '', json(replies), '',
            json(flagged), grade, graded_event, false_update)
        FROM turns WHERE id IN {json_list()} ORDER BY id DESC""",
        [to_json(turn_ids)],
    )
    turns = [(_TURN.decode(turn), brief) for brief, turn in rows]
    said = (message_id for turn, _ in turns for message_id in (turn.message or 0, *turn.replies))
    stored = {message.id: message for message in messages.by_ids(db, said, hidden_too=True)}
    return [_with_texts(turn, stored, brief) for turn, brief in turns]


def _with_texts(turn: Turn, stored: dict[int, messages.StoredMessage], brief: bytes | None) -> Turn:
    opening = stored.get(turn.message or 0)
    return msgspec.structs.replace(
        turn,
        text=opening.text if opening and opening.role == "user" else "",
        reply="\n\n".join(stored[reply].text for reply in turn.replies if reply in stored),
        brief=_text_of(brief),
    )


def replies_before(db: Database, message_id: int, in_thread: int, of_any: int) -> list[int]:
    """The last messages that were not the owner's in its conversation, and of any turns before.

    The host's part of this very turn is among them: it is stored just before the owner's.
    """
    replies = db.column(
        """SELECT r.value FROM (SELECT replies FROM turns WHERE last_message < ?1
            ORDER BY id DESC LIMIT ?2) t CROSS JOIN json_each(t.replies) r WHERE r.value < ?1""",
        [message_id, of_any],
    )
    return sorted({*replies, *messages.not_by_owner_before(db, message_id, in_thread)})


def briefs_before(db: Database, message: int, limit: int) -> list[str]:
    """The latest briefs that were given before a message arrived."""
    packed = db.column(
        "SELECT brief FROM turns WHERE last_message < ? ORDER BY id DESC LIMIT ?", [message, limit]
    )
    return list(filter(None, map(_text_of, packed)))


def _text_of(brief: bytes | None) -> str | None:
    return zlib.decompress(brief).decode() if brief else None
