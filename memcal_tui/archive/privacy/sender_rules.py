"""The `sender_rules` table: the senders whom the owner has muted or excluded."""

from collections.abc import Mapping

from memcal_tui.archive import messages, people
from memcal_tui.errors import Refusal
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database


def stated(db: Database) -> dict[str, str]:
    """Each identity as it was ruled, to `mute` or `exclude`. Mutes come first."""
    return dict(db.rows("SELECT sender, rule FROM sender_rules ORDER BY rule DESC"))


def in_force(db: Database) -> dict[str, str]:
    """The stated rules, extended to the same person's other addresses."""
    return {
        key: rule for sender, rule in stated(db).items() for key in people.same_person(db, [sender])
    }


def put(db: Database, rules: Mapping[str, str]) -> None:
    db.run_many("INSERT OR REPLACE INTO sender_rules (sender, rule) VALUES (?, ?)", rules.items())


def lift(db: Database, identity: str) -> None:
    """Remove every rule that covers this person."""
    person = people.same_person(db, [identity])
    ruled = [(sender,) for sender in stated(db) if people.same_person(db, [sender]) & person]
    if not ruled:
        raise Refusal(f"'{identity}' is not muted or excluded. 'memcal mute' lists those that are.")
    db.run_many("DELETE FROM sender_rules WHERE sender = ?", ruled)


def add_from_export(db: Database, delivered: list[Message]) -> bool:
    """Take over the rules that an exported file carries. Says whether any was added.

    Anyone can write such a file, so it never lifts a rule, nor silences a sender who is heard.
    """
    wanted = {
        people.identity(message.address or message.sender): message.sender_rule
        for message in delivered
        if message.sender_rule
    }
    if not wanted:
        return False
    decided = {"", *in_force(db)}
    new = {sender: rule for sender, rule in wanted.items() if sender not in decided}
    for names in messages.names_used(db, people.same_person(db, new)):
        for sender in people.same_person(db, filter(None, names)):
            new.pop(sender, None)
    put(db, new)
    return bool(new)
