"""What a dream's budget would leave out."""

import msgspec

from memcal_tui.archive import messages, thread_rows
from memcal_tui.dream.dream_config import Model, dream_settings
from memcal_tui.dream.records import PlannedCall
from memcal_tui.dream.review import review_loop, unread
from memcal_tui.dream.review.unread import Tier
from memcal_tui.home import Home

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
    db, state = home.db, review_loop.before_preview(home, model)
    sent = {message for pack in packs for part in pack.parts for message in part.messages}
    threads, left_out = [], []
    for one in unread.waiting(home, state.unqueued):
        found = unread.open_messages(db, one, model.reader, state.through)
        missed = [m for m, read in found if not (read or m in sent or m in state.spent_on)]
        if missed:
            name = thread_rows.by_ids(db, [one.thread])[one.thread].name
            threads.append(Unreached(one.thread, name, one.tier, len(missed)))
            left_out += missed

    def size(message_ids: list[int]) -> float:
        return messages.text_bytes(db, message_ids) + _ENVELOPE_BYTES * len(message_ids)

    rate = _OVERHEAD / _BYTES_A_TOKEN
    if sent:
        rate = sum(pack.cost for pack in packs) / size(list(sent))
    budget = dream_settings(home.config).budget_tokens
    return Shortfall(budget, threads, int(size(left_out) * rate))
