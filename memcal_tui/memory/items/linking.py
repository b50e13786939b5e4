"""The owner links a thread to an item, or unlinks it."""

from memcal_tui.archive import messages
from memcal_tui.errors import Refusal
from memcal_tui.flags import backlog, flagged, links
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.items import item_store
from memcal_tui.plans.model import SERIES
from memcal_tui.store.database import json_list, to_json


def link(home: Home, item_id: int, thread_id: int) -> int:
    """Make the thread a strong link, from its first unreviewed message or else from now on."""
    db = home.db
    with db.writing():
        item_id = kinds.load(db, item_id).id
        if thread_id in links.linked_threads(db, item_id):
            public = kinds.of_item(db, item_id).public_id(item_id)
            raise Refusal(f"T{thread_id} is already linked to {public}.")
        flags = [f.message_id for f in flagged.on_item(db, item_id) if f.thread_id == thread_id]
        unreviewed = sorted(flags or backlog.in_thread(db, thread_id))
        anchor_ids = unreviewed[:1] or messages.latest_in_thread(db, thread_id, 1, hidden_too=True)
        anchors = messages.by_ids(db, anchor_ids, hidden_too=True, chars=0)
        if not anchors or anchors[0].kind == "turn":
            raise Refusal(
                f"T{thread_id} is not a thread of outside messages, so it cannot be linked."
            )
        differences = to_json([[SERIES, "linked", None, f"T{thread_id}"]])
        with changing(home, "owner", "link", item_id=item_id, differences=differences) as change:
            link_from(change, item_id, anchors[0].id)
            change.reviews([] if unreviewed else anchor_ids, item_id)
        return change.id


def link_from(change: Change, item_id: int, message_id: int) -> None:
    change.cite(item_id, [(message_id, "")], active=True)


def unlink(home: Home, item_id: int, thread_id: int) -> int:
    """The thread stops flagging the item, until new evidence cites it. The values stay."""
    db = home.db
    with db.writing():
        item_id = kinds.load(db, item_id).id
        if thread_id not in links.linked_threads(db, item_id):
            public = kinds.of_item(db, item_id).public_id(item_id)
            raise Refusal(f"T{thread_id} is not linked to {public}.")
        of_item, family = f"item_id IN {json_list()}", to_json(list(item_store.family(db, item_id)))
        cited_ids = db.column(f"SELECT message_id FROM citations WHERE {of_item}", [family])
        cited = messages.by_ids(db, cited_ids, hidden_too=True, chars=0)
        in_thread = to_json([message.id for message in cited if message.thread_id == thread_id])
        differences = to_json([[SERIES, "linked", f"T{thread_id}", None]])
        with changing(home, "owner", "unlink", item_id=item_id, differences=differences) as change:
            where = f"{of_item} AND message_id IN {json_list()}"
            change.deactivate("citations", where, [family, in_thread])
        return change.id
