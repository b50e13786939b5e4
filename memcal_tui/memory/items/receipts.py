"""A receipt names the messages that one catch-up showed whole, and the items that it was for."""

from collections.abc import Collection

import msgspec

from memcal_tui.archive import id_tokens, messages
from memcal_tui.errors import Refusal
from memcal_tui.flags import flagging_messages
from memcal_tui.memory.items import item_store
from memcal_tui.store.database import Database

_LETTER = "R"


class Receipt(msgspec.Struct, frozen=True):
    message_ids: list[int]
    """Without any that was muted or purged since."""
    item_ids: set[int]


class Settlement(msgspec.Struct):
    """What a correction with a receipt does for each of the receipt's items."""

    reviewed: dict[int, list[int]] = {}
    open_leads: dict[int, list[int]] = {}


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


def covered(db: Database, receipt: Receipt) -> dict[int, list[int]]:
    """By item, the receipt's messages that still flag it."""
    by_item: dict[int, list[int]] = {}
    flagged = flagging_messages.items_flagged(db, receipt.message_ids, receipt.item_ids)
    for message_id, item_ids in flagged.items():
        for item_id in item_ids:
            by_item.setdefault(item_id, []).append(message_id)
    return by_item


def settlement(db: Database, receipt: Receipt, corrected_id: int) -> Settlement:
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
    for message_id, item_ids in flagged.items():
        for item_id in item_ids:
            if (item_id, thread_of[message_id]) not in kept:
                found.reviewed.setdefault(item_id, []).append(message_id)
    return found
