"""The owner's mutes and exclusions, and purging."""

from pathlib import Path
from typing import Literal

import msgspec

from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import people, thread_rows
from memcal_tui.archive.ingest.save import spell_numbers
from memcal_tui.archive.privacy import erase, hiding, sender_rules, targets
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.store.database import Database

Rule = Literal["mute", "unmute", "exclude"]


class Ruled(msgspec.Struct, frozen=True):
    target: str
    """What `set_rule` takes: a thread's id or a sender."""
    label: str
    rule: str
    """`mute`, `exclude` or `muted on the platform`."""


def set_rule(home: Home, target: str, rule: Rule) -> int:
    """For a thread (`T9`) or a sender (address, number or exact name). `unmute` lifts either rule.

    Returns how many stored messages it applies to. Excluding hides those; only purging erases.
    """
    db = home.db
    with locked(home.lock_path("rules")), db.writing():
        if threads := targets.threads_of(db, target):
            for thread in threads:
                thread_rows.set_rule(db, thread, rule)
                hiding.reapply(db, home.clock.now(), thread)
        else:
            _set_sender_rule(home, target, rule)
            hiding.reapply(db, home.clock.now())
            hiding.withhold_again(db, messages_of(db, target))
    after_ingest(home)
    return len(messages_of(db, target))


def rules(db: Database) -> list[Ruled]:
    threads = [
        Ruled(f"T{thread.id}", thread.name, thread.rule or "muted on the platform")
        for thread in thread_rows.hidden(db)
        if thread.joined_into is None
    ]
    senders = sorted(sender_rules.stated(db).items())
    return threads + [Ruled(sender, sender, rule) for sender, rule in senders]


def messages_of(db: Database, target: str) -> list[int]:
    """What is stored of a thread, a sender, a message with its revisions, or `source:NAME`."""
    return targets.messages_of(db, target)


def purge(home: Home, messages: list[int]) -> list[Path]:
    """Erase the messages' text everywhere in the database. Returns the backups that hold it.

    Also completes any purge that was interrupted.
    """
    from memcal_tui.api.owner.backups import known_backups

    db = home.db
    with locked(home.lock_path("rules")), db.writing():
        erase.erase(db, home.clock.now(), messages)
        first_arrival = erase.unfinished_since(db)
    if not erase.finish(home):
        raise MemcalError(
            "The text is erased, but another program is reading the database, so a copy remains "
            "in its log. Close that program, then run this purge again."
        )
    return [] if first_arrival is None else known_backups(home, first_arrival)


def purge_is_unfinished(home: Home) -> bool:
    return erase.unfinished_since(home.db) is not None


def _set_sender_rule(home: Home, sender: str, rule: Rule) -> None:
    key = people.identity(sender)
    if not key:
        raise Refusal("Name a thread such as T9, or a sender's address, number or exact name.")
    spell_numbers(home, key)
    if rule == "unmute":
        sender_rules.lift(home.db, key)
    else:
        sender_rules.put(home.db, {key: rule})
