"""A receipt names the messages that one catch-up showed whole, and the items that it was for.

Reading issues one, so the write path, which loads the ORM, is imported only when one is used.
"""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, TypeVar

import msgspec

from memcal_tui.archive import id_tokens, messages
from memcal_tui.errors import Refusal
from memcal_tui.flags import flagging_messages, reviews
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.changes import recent_changes
from memcal_tui.memory.items import item_store
from memcal_tui.store.database import Database

if TYPE_CHECKING:
    from memcal_tui.memory.items.item_drafts import ItemWrite, Result

WriteT = TypeVar("WriteT", bound="ItemWrite")
_LETTER = "R"


class Receipt(msgspec.Struct, frozen=True):
    message_ids: list[int]
    """Without any that was muted or purged since."""
    item_ids: set[int]


class Settlement(msgspec.Struct):
    """What a correction with a receipt does for each of the receipt's items."""

    reviewed: dict[int, list[int]] = {}
    open_leads: dict[int, list[int]] = {}
    uncited_leads: list[int] = []
    """Of the corrected item, cleared without being its evidence."""


def issue(db: Database, message_ids: Collection[int], item_ids: Collection[int]) -> str:
    return id_tokens.pack(db, _LETTER, message_ids, item_ids)


def read(db: Database, token: str) -> Receipt:
    match id_tokens.unpack(db, _LETTER, token):
        case [message_ids, item_ids]:
            surviving = {item_store.surviving(db, item_id)[0] for item_id in item_ids}
            return Receipt(messages.visible_ids(db, message_ids), surviving)
    raise Refusal(
        "That is not a receipt from 'catch_up'. Copy its `receipt` exactly, or catch up again."
    )


def review(home: Home, token: str, only_item_id: int | None = None) -> set[int]:
    """The assistant says that its messages change nothing for its items. Returns the messages."""
    from memcal_tui.memory.items.reviewing import review_each

    db = home.db
    with db.writing():
        receipt = read(db, token)
        if only_item_id and only_item_id not in receipt.item_ids:
            name = kinds.public_id(db, only_item_id)
            raise Refusal(f"That receipt is not for {name}. Catch up on {name}, and use its own.")
        item_ids = [only_item_id] if only_item_id else receipt.item_ids
        by_item: dict[int, list[int]] = {}
        flagged = flagging_messages.items_flagged(db, receipt.message_ids, item_ids)
        for message_id, of_items in flagged.items():
            for item_id in of_items:
                by_item.setdefault(item_id, []).append(message_id)
        review_each(home, "assistant", by_item)
    return set(receipt.message_ids)


def correct(
    home: Home, token: str, request: WriteT, item_id: int, run: "Callable[[WriteT], Result]"
) -> "tuple[Result, Settlement | None]":
    """Runs the assistant's correction and, if it stands, settles the receipt's other items."""
    from memcal_tui.memory.items.reviewing import review_each

    db = home.db
    with db.writing():
        item_id = item_store.surviving(db, item_id)[0]
        cited = {citation.message for citation in request.evidence}
        settled = _settlement(db, read(db, token), item_id, cited)
        reviewed = [*request.reviewed, *settled.reviewed.get(item_id, ())]
        last_change_id = recent_changes.last_change_id(db)
        result = run(msgspec.structs.replace(request, reviewed=reviewed))
        if result.outcome not in ("applied", "unchanged") or not result.change:
            return result, None
        others = {other: ids for other, ids in settled.reviewed.items() if other != item_id}
        if result.change > last_change_id:
            # As part of the correction, so that rejecting it reopens these too.
            for other_id, message_ids in others.items():
                reviews.record(
                    db, home.clock.now(), result.change, message_ids, other_id, "assistant"
                )
        else:
            review_each(home, "assistant", others)
    return result, settled


def _settlement(db: Database, receipt: Receipt, corrected_id: int, cited: set[int]) -> Settlement:
    """Correcting one item says nothing of another's leads.

    So the other keeps each thread that holds one, whole: the answer to a lead is often no lead.
    """
    flagged = flagging_messages.items_flagged(db, receipt.message_ids, receipt.item_ids)
    thread_of = {m.id: m.thread_id for m in messages.by_ids(db, flagged, chars=0)}
    found, kept = Settlement(), set()
    for message_id, item_ids in flagged.items():
        for item_id, is_lead in item_ids.items():
            if is_lead and item_id != corrected_id:
                found.open_leads.setdefault(item_id, []).append(message_id)
                kept.add((item_id, thread_of[message_id]))
            elif is_lead and message_id not in cited:
                found.uncited_leads.append(message_id)
    for message_id, item_ids in flagged.items():
        for item_id in item_ids:
            if (item_id, thread_of[message_id]) not in kept:
                found.reviewed.setdefault(item_id, []).append(message_id)
    return found
