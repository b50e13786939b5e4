"""Orders the copies of a calendar entry, and keeps which one stands and who may change it."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from memcal_tui.plans.model import SERIES
from memcal_tui.sources.records import Entry, Revision
from memcal_tui.store.database import Database, json_list, to_json

Order = Literal["newer", "same", "older", "unclear"]
"""`unclear` is a lower SEQUENCE with a later stamp: a stale export, or a count begun again."""


class Head(msgspec.Struct):
    """The newest copy of a series, or of one occurrence."""

    message_id: int
    revision: Revision
    evidence_at: float
    vouched: bool


def revision_of(entry: Entry, scope: str) -> Revision:
    """An occurrence with no VEVENT of its own is as old as its series."""
    own = entry.revisions.get(scope) or entry.revisions.get(SERIES)
    return own or Revision(None, entry.modified_at)


def scopes_of(entry: Entry) -> list[str]:
    """An occurrence that was moved back has a revision, though it no longer differs."""
    series = [] if entry.partial else [SERIES]
    return list(dict.fromkeys([*series, *entry.plan.overrides, *entry.revisions]))


def compare(copy: Revision, held: Revision) -> Order:
    """By SEQUENCE, then by stamps (RFC 5546, 2.1.5). What either lacks decides nothing."""
    by_stamp = _order(copy.modified_at, held.modified_at)
    by_sequence = _order(copy.sequence, held.sequence)
    if by_sequence == "older" and by_stamp == "newer":
        return "unclear"
    orders = by_sequence, by_stamp, _order(copy.stamped_at, held.stamped_at)
    return next((order for order in orders if order != "same"), "same")


def is_older(copy: Entry, held: Entry) -> bool:
    """Whether some part of it is older, and none is newer."""
    if not (copy.revisions and held.revisions):
        return _order(copy.modified_at, held.modified_at) == "older"
    scopes = (copy if held.partial else held).revisions.keys() | copy.revisions.keys()
    orders = {compare(revision_of(copy, scope), revision_of(held, scope)) for scope in scopes}
    return "newer" not in orders and not orders.isdisjoint(("older", "unclear"))


def heads(db: Database, uid: str) -> dict[str, Head]:
    return {
        scope: Head(message_id, msgspec.json.decode(revision, type=Revision), at, bool(vouched))
        for scope, message_id, revision, at, vouched in db.rows(
            """SELECT scope, message_id, revision, evidence_at, vouched
            FROM calendar_heads WHERE uid = ?""",
            [uid],
        )
    }


def save_heads(db: Database, uid: str, by_scope: dict[str, Head]) -> None:
    db.run_many(
        """INSERT OR REPLACE INTO calendar_heads
        (uid, scope, message_id, revision, evidence_at, vouched) VALUES (?, ?, ?, ?, ?, ?)""",
        [
            (uid, scope, head.message_id, to_json(head.revision), head.evidence_at, head.vouched)
            for scope, head in by_scope.items()
        ],
    )


def forget_heads(db: Database, uid: str) -> None:
    db.run("DELETE FROM calendar_heads WHERE uid = ?", [uid])


def senders(db: Database, uid: str) -> set[str]:
    return set(db.column("SELECT address FROM calendar_senders WHERE uid = ?", [uid]))


def add_senders(db: Database, message_id: int, entry: Entry) -> None:
    db.run_many(
        "INSERT OR IGNORE INTO calendar_senders (uid, address, message_id) VALUES (?, ?, ?)",
        [(entry.uid, address, message_id) for address in entry.senders],
    )


def forget_senders(db: Database, uid: str) -> None:
    db.run("DELETE FROM calendar_senders WHERE uid = ?", [uid])


def forget_senders_named_in(db: Database, message_ids: Iterable[int]) -> None:
    db.run(
        f"DELETE FROM calendar_senders WHERE message_id IN {json_list()}", [to_json([*message_ids])]
    )


def restamp(db: Database, message_id: int, entry: Entry) -> None:
    """A calendar gave the same entry again, with revisions that the stored one lacks."""
    db.run(
        "UPDATE calendar_entries SET entry = ? WHERE message_id = ? AND uid = ?",
        [to_json(entry), message_id, entry.uid],
    )
    db.run_many(
        "UPDATE calendar_heads SET revision = ? WHERE uid = ? AND scope = ? AND message_id = ?",
        [
            (to_json(revision_of(entry, scope)), entry.uid, scope, message_id)
            for scope in scopes_of(entry)
        ],
    )
    add_senders(db, message_id, entry)


def _order(copy: float | None, held: float | None) -> Order:
    if copy is None or held is None or copy == held:
        return "same"
    return "newer" if copy > held else "older"
