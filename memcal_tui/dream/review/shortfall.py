"""What a dream's budget would leave out."""

import msgspec

from memcal_tui.dream.dream_config import Model, dream_settings
from memcal_tui.dream.review import review_loop
from memcal_tui.dream.review import unread as pending
from memcal_tui.dream.review.budget import PlannedCall
from memcal_tui.dream.review.unread import Tier
from memcal_tui.home import Home
from memcal_tui.store.database import json_list, to_json

_ENVELOPE_BYTES, _BYTES_A_TOKEN = 75, 3
_OVERHEAD = 1.5
"""Instructions, events, earlier messages and answers, for when no call gives a measure."""


class Unreached(msgspec.Struct, frozen=True):
    thread: int
    name: str
    tier: Tier
    messages: int


class Shortfall(msgspec.Struct, frozen=True):
    budget: int
    threads: list[Unreached]
    """Most urgent first."""
    tokens: int
    """Roughly what reading them would take."""


def after(home: Home, model: Model, packs: list[PlannedCall]) -> Shortfall:
    """`packs` are the calls of a preview."""
    db, standing = home.db, review_loop.before_preview(home, model)
    sent = {message for pack in packs for part in pack.parts for message in part.messages}
    threads, left_out = [], []
    for one in pending.waiting(home, standing.unqueued):
        found = pending.open_messages(db, one, model.reader, standing.through)
        unread = [m for m, read in found if not (read or m in sent or m in standing.spent_on)]
        if unread:
            name = db.value("SELECT name FROM threads WHERE id = ?", [one.thread])
            threads.append(Unreached(one.thread, name, one.tier, len(unread)))
            left_out += unread

    def size(messages: list[int]) -> float:
        text = f"SELECT total(length(CAST(text AS BLOB))) FROM messages WHERE id IN {json_list()}"
        return float(db.value(text, [to_json(messages)]) + _ENVELOPE_BYTES * len(messages))

    rate = _OVERHEAD / _BYTES_A_TOKEN
    if sent:
        rate = sum(pack.cost for pack in packs) / size(list(sent))
    budget = dream_settings(home.config).budget_tokens
    return Shortfall(budget, threads, int(size(left_out) * rate))
