"""Takes over the senders' rules that an exported file carries.

Anyone can write such a file, so it never lifts a rule, nor silences a sender who is being heard.
"""

from memcal_tui.archive import people
from memcal_tui.archive.privacy import hiding
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database


def add_for_senders(db: Database, messages: list[Message]) -> bool:
    """Says whether any was added."""
    wanted = {
        people.identity(message.address or message.sender): message.sender_rule
        for message in messages
        if message.sender_rule
    }
    if not wanted:
        return False
    decided = {"", *hiding.sender_rules(db)}
    new = {sender: rule for sender, rule in wanted.items() if sender not in decided}
    by_them, parameters = hiding.sent_by(db, people.same_person(db, new))
    for names in db.rows(
        f"SELECT DISTINCT m.address, m.sender FROM messages m WHERE {by_them}", parameters
    ):
        for sender in people.same_person(db, filter(None, names)):
            new.pop(sender, None)
    db.run_many("INSERT INTO sender_rules (sender, rule) VALUES (?, ?)", new.items())
    return bool(new)
