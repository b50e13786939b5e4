"""Who the owner is: `[owner] aliases`, and the stored messages that these make theirs."""

from collections.abc import Sequence

from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import message_writes, owner_candidates, people
from memcal_tui.archive.ingest.save import spell_numbers
from memcal_tui.archive.owner_candidates import LikelyOwner
from memcal_tui.archive.privacy import hiding, sender_rules
from memcal_tui.config import editing
from memcal_tui.errors import Refusal
from memcal_tui.flags import backlog, touches
from memcal_tui.gate import queues
from memcal_tui.home import Home
from memcal_tui.text import one_line

_OFFERED = 6


def likely(home: Home) -> list[LikelyOwner]:
    """Without those that are known already."""
    known = people.owner_identities(home.db, home.config.owner.aliases)
    found = owner_candidates.likely(home.db, _OFFERED + len(known))
    return [one for one in found if people.identity(one.name) not in known][:_OFFERED]


def add(home: Home, names: Sequence[str]) -> int:
    """Returns how many stored messages became the owner's."""
    if not names or not all(map(people.identity, names)):
        raise Refusal("Give your name as your chats show it, your mail address or your number.")
    aliases = {people.identity(name): name for name in home.config.owner.aliases}
    for name in names:
        aliases.setdefault(people.identity(name), one_line(name))
    return _set(home, list(aliases.values()))


def remove(home: Home, names: Sequence[str]) -> int:
    """Returns how many stored messages ceased to be the owner's."""
    aliases = home.config.owner.aliases
    gone = {people.identity(name) for name in names}
    if unknown := gone - set(map(people.identity, aliases)):
        raise Refusal(f"'{min(unknown)}' is not one of your names. 'memcal me' lists them.")
    return _set(home, [alias for alias in aliases if people.identity(alias) not in gone])


def _set(home: Home, aliases: list[str]) -> int:
    db, now, former = home.db, home.clock.now(), home.config.owner.aliases
    with editing(home.config_path) as document:
        document.setdefault("owner", {})["aliases"] = aliases
    with db.writing():
        if spell_numbers(home) and sender_rules.stated(db):
            hiding.reapply(db, now)
        own = people.owner_identities(db, aliases)
        changed = message_writes.set_owners(db, own, people.owner_identities(db, former) - own)
        # The gate weighs the owner's messages differently.
        touches.touch_unlapsed(db, now)
        queues.to_score(db, set(changed).intersection(backlog.newest(db)), touches.latest(db))
    after_ingest(home)
    return len(changed)
