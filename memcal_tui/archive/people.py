"""One person across sources, by exact address or number alone."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from memcal_tui.archive import phone_numbers
from memcal_tui.language.search_forms import index_words
from memcal_tui.sources.records import Contact
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import one_line

_PHONE = re.compile(r"\+?[\d\s().\-\u2010-\u2015]{7,}")

CONTACT_NAME = """iif(m.address = '', NULL, coalesce(
    (SELECT max(c.name) FROM contacts c WHERE c.address = m.address
        HAVING count(DISTINCT c.name) = 1),
    (SELECT max(c.name) FROM number_spellings n CROSS JOIN contacts c ON c.address = n.number
        WHERE n.spelling = m.address HAVING count(DISTINCT c.name) = 1)))"""
"""SQL for the name of message `m`'s sender, unless the address is on several people's cards."""


@lru_cache(maxsize=8192)
def identity(written: str) -> str:
    """An address, number or name without the spelling that does not tell people apart."""
    plain = one_line(written).casefold().removeprefix("mailto:").removeprefix("tel:")
    return re.sub(r"[^\d+]", "", plain) if _PHONE.fullmatch(plain) else plain


@lru_cache(maxsize=8192)
def address_of(sender: str, address: str) -> str:
    """The given address; failing that, a sender's name that is itself an address or number."""
    key = identity(address or sender)
    return key if address or "@" in key or _PHONE.fullmatch(key) else ""


def recipient_address(recipient: str) -> str:
    """Of "Name <address>", or of an address alone."""
    return identity(recipient.rpartition("<")[2].removesuffix(">"))


def sent_by(
    db: Database, identities: Collection[str], *, names_in_mail: bool = True
) -> tuple[str, list[str]]:
    """An SQL condition, with its parameters, for messages `m` from these identities."""
    if not identities:
        return "0", []
    db.connection.create_function("identity", 1, identity, deterministic=True)
    named = "" if names_in_mail else "NOT (instr(m.address, '@') OR m.text GLOB 'Subject: *') AND"
    condition = f"(m.address IN {json_list()} OR {named} identity(m.sender) IN {json_list()})"
    return condition, [to_json(list(identities))] * 2


def save_contacts(db: Database, contacts: Iterable[Contact]) -> None:
    for contact in contacts:
        name = one_line(contact.name)
        words = f" {' '.join(index_words(name))} "
        db.run_many(
            "INSERT OR REPLACE INTO contacts (address, card, name, words) VALUES (?, ?, ?, ?)",
            [(address, card, name, words) for address, card in _card_rows(contact)],
        )


def replace_contacts(
    db: Database, former: Iterable[Contact], contacts: Iterable[Contact], ruled: Collection[str]
) -> None:
    """A card with a `ruled` address keeps its name and only gains addresses, so no rule lifts."""
    kept = db.rows(
        f"""SELECT address, card FROM contacts
        WHERE card IN (SELECT card FROM contacts WHERE address IN {json_list()})""",
        [to_json(list(ruled))],
    )
    cards_of: dict[str, set[str]] = {}
    for address, card in kept:
        cards_of.setdefault(address, set()).add(card)
    gone = {row for contact in former for row in _card_rows(contact)}
    db.run_many("DELETE FROM contacts WHERE address = ? AND card = ?", gone - set(map(tuple, kept)))
    # Only a card that has changed is continued. A new one may share a family's number.
    changed = {card for address, _ in gone for card in cards_of.get(address, ())}
    for contact in contacts:
        addresses = [address for address, _ in _card_rows(contact)]
        owners = (cards_of.get(address, set()) for address in addresses)
        if continued := [card for cards in owners if len(cards) == 1 for card in cards & changed]:
            db.run_many(
                """INSERT OR IGNORE INTO contacts (address, card, name, words)
                SELECT ?, card, name, words FROM contacts WHERE card = ? LIMIT 1""",
                [(address, continued[0]) for address in addresses],
            )
        else:
            save_contacts(db, [contact])


def _card_rows(contact: Contact) -> list[tuple[str, str]]:
    """Each address, with the key of its card."""
    addresses = sorted({identity(address) for address in contact.addresses} - {""})
    return [(address, f"{identity(contact.name)} {addresses[0]}") for address in addresses]


def contact_addresses(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT address FROM contacts")


def addresses_named(db: Database, parts: list[str]) -> list[str]:
    """In every spelling, for the contacts whose `words` hold all these parts."""
    named = " AND ".join(["instr(words, ?)"] * len(parts))
    found = db.column(f"SELECT address FROM contacts WHERE {named}", parts)
    return sorted(phone_numbers.spellings(db, found))


def names_of(db: Database, addresses: Collection[str]) -> list[str]:
    listed = f"SELECT name FROM contacts WHERE address IN {json_list()}"
    return db.column(listed, [to_json(list(addresses))])


def contact_names(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT name FROM contacts")


def owner_identities(db: Database, aliases: Collection[str]) -> set[str]:
    """A card with the owner's name may be a namesake's, so a name leads to no mail address."""
    addresses = [alias for alias in aliases if address_of(alias, "")]
    return same_person(db, addresses) | {key for key in same_person(db, aliases) if "@" not in key}


def same_person(db: Database, keys: Iterable[str]) -> set[str]:
    """These identities and the addresses on the one card that each belongs to, however spelled."""
    found = phone_numbers.spellings(db, {identity(key) for key in keys})
    if not found:
        return found
    cards = db.column(
        f"SELECT max(card) FROM contacts WHERE address IN {json_list()} GROUP BY address "
        "HAVING count(DISTINCT name) = 1",
        [to_json(list(found))],
    )
    for key in found:
        named = db.column(
            "SELECT DISTINCT card, name FROM contacts WHERE card > ? AND card < ? AND "
            "instr(substr(card, length(?) + 2), ' ') = 0",
            [f"{key} ", f"{key}!", key],
        )
        cards += named if len(named) == 1 else []
    unshared = f"""SELECT address FROM contacts c WHERE card IN {json_list()} AND NOT EXISTS (
        SELECT 1 FROM contacts other WHERE other.address = c.address AND other.name != c.name)"""
    return found | phone_numbers.spellings(db, db.column(unshared, [to_json(cards)]))
