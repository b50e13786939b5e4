"""A CardDAV account, kept in step by sync tokens or, failing those, by ETags."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from memcal_tui.sources.contacts.card_changes import CardChanges
from memcal_tui.sources.contacts.vcard import cards_in, contact_on
from memcal_tui.sources.dav_source import DavSettings, DavSource
from memcal_tui.sources.records import Batch, Contact, Cursor
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.sources.contacts.carddav_requests import AddressBook, CardDavAccount

_FETCHED_TOGETHER = 100
"""Cards come with their photos."""


class _Settings(DavSettings, frozen=True):
    address_books: tuple[str, ...] = ()


class _Card(msgspec.Struct, array_like=True):
    etag: str | None
    contact: Contact | None


class _Book(msgspec.Struct):
    token: str | None = None
    cards: dict[str, _Card] = {}


class CardDavSource(DavSource["AddressBook"]):
    settings_shape, noun, choice_setting = _Settings, "address book", "address_books"

    def account_class(self) -> type["CardDavAccount"]:
        from memcal_tui.sources.contacts.carddav_requests import CardDavAccount

        return CardDavAccount

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        """One batch, since only a whole pass tells a deleted card from a moved one."""
        from memcal_tui.sources.dav_requests import Unreadable

        known, gaps = msgspec.convert(cursor, dict[str, _Book]), []
        before = _contacts(known)
        books = self._chosen(self._collections())
        known = {book.path: known.get(book.path, _Book()) for book in books}
        for book in books:
            name = f"The address book '{one_line(book.name, 60)}'"
            try:
                if unread := _sync(book, known[book.path]):
                    gaps.append(f"{name} has {counted(unread, 'card')} that cannot be read.")
            except Unreadable as error:
                gaps.append(f"{name} cannot be read. {error}")
        after = _contacts(known)
        former = before - after
        # Duplicates of a card share its rows in the archive, so those that remain are saved again.
        names = {contact.name.casefold() for contact in former}
        yield CardChanges(
            contacts=[one for one in after if one not in before or one.name.casefold() in names],
            former=tuple(former),
            gaps=gaps,
            cursor=msgspec.to_builtins(known),
        )


def _sync(book: "AddressBook", known: _Book) -> int:
    """Returns how many cards were listed but not given whole. They are asked for again."""
    cards, unread = known.cards, 0
    listed = book.listing(known.token)
    for name in listed.gone(cards):
        del cards[name]
    stale = listed.stale(cards)
    for at in range(0, len(stale), _FETCHED_TOGETHER):
        names = stale[at : at + _FETCHED_TOGETHER]
        fetched = book.fetch(names)
        for name in names:
            card = next(cards_in(fetched.get(name, "").strip()), None)
            if card and card.ended:
                cards[name] = _Card(listed.etags[name], contact_on(card))
            else:
                unread += 1
    if not unread:
        known.token = listed.token
    return unread


def _contacts(books: dict[str, _Book]) -> set[Contact]:
    return {card.contact for book in books.values() for card in book.cards.values() if card.contact}
