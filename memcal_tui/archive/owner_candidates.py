"""Guesses, from the newest messages, which names and addresses are the owner's."""

from collections import Counter, defaultdict

import msgspec

from memcal_tui.archive import messages, people, thread_rows
from memcal_tui.store.database import Database
from memcal_tui.text import counted

_LOOKED_AT = 50_000


class LikelyOwner(msgspec.Struct, frozen=True):
    name: str
    reason: str


def likely(db: Database, limit: int) -> list[LikelyOwner]:
    """The owner writes in the most chats, and receives the most mail. The best of each lead."""
    chats: dict[str, set[int]] = defaultdict(set)
    mails: Counter[str] = Counter()
    written: Counter[str] = Counter()
    for sender, address, recipients, thread_id, from_me, count in messages.envelopes(
        db, _LOOKED_AT
    ):
        if "@" not in address:
            if sender and not from_me:
                chats[sender].add(thread_id)
                written[sender] += count
        elif from_me:
            mails[address] += count
        elif recipients:
            mails.update(
                dict.fromkeys(map(people.recipient_address, recipients.split("\n")), count)
            )
    # An export of a chat between two is named after the other.
    threads = thread_rows.by_ids(db, set().union(*chats.values()))
    named_after = {name for name in chats if any(name in threads[t].name for t in chats[name])}
    names = sorted(chats, key=lambda name: (-len(chats[name]), name in named_after, -written[name]))
    by_name = [
        LikelyOwner(name, f"writes in {counted(len(chats[name]), 'chat')}") for name in names
    ]
    by_address = [
        LikelyOwner(address, f"on {counted(count, 'mail')}")
        for address, count in mails.most_common(limit)
        if "@" in address
    ]
    ranked = sorted([*enumerate(by_name[:limit]), *enumerate(by_address)], key=lambda it: it[0])
    return [candidate for _, candidate in ranked[:limit]]
