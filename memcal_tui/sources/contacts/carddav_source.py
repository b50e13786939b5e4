"""A CardDAV account, kept in step by sync tokens or, failing those, by ETags."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.calendar.caldav_source import checked_url
from memcal_tui.sources.contacts.card_changes import CardChanges
from memcal_tui.sources.contacts.vcard import cards_in, contact_on
from memcal_tui.sources.records import Batch, Contact, Cursor
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.sources.contacts.carddav_requests import AddressBook

_FETCHED_TOGETHER = 100
"""Cards come with their photos."""


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    url: str
    user: str
    address_books: list[str] = []


class _Card(msgspec.Struct, array_like=True):
    etag: str | None
    contact: Contact | None


class _Book(msgspec.Struct):
    token: str | None = None
    cards: dict[str, _Card] = {}


class CardDavSource(Source):
    secret_name = "password"

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._settings = read_settings(settings, _Settings, context.name)
        self._url = checked_url(self._settings.url.strip())
        self._password = cache(context.secret)

    def check(self) -> str:
        with self._address_books() as books:
            return f"Would read {counted(len(books), 'address book')}: {_names(books)}."

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        """One batch, since only a whole pass tells a deleted card from a moved one."""
        from memcal_tui.sources.dav_requests import Unreadable

        known, gaps = msgspec.convert(cursor, dict[str, _Book]), []
        before = _contacts(known)
        with self._address_books() as books:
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

    @contextmanager
    def _address_books(self) -> Iterator[list["AddressBook"]]:
        from memcal_tui.sources.contacts.carddav_requests import CardDavAccount

        user, timeout = self._settings.user, self.context.timeout
        with closing(CardDavAccount(self._url, user, self._password(), timeout)) as account:
            if not (books := account.address_books()):
                raise SourceError(
                    "The contacts server lists no address books. Check its URL and the user."
                )
            wanted = {name.casefold(): name for name in self._settings.address_books}
            if missing := wanted.keys() - {book.name.casefold() for book in books}:
                raise SourceError(
                    f"There is no address book '{wanted[min(missing)]}'. "
                    f"Set `address_books` to some of: {_names(books)}."
                )
            yield [book for book in books if not wanted or book.name.casefold() in wanted]


def _sync(book: "AddressBook", known: _Book) -> int:
    """Returns how many cards were listed but not given whole. They are asked for again."""
    cards, unread = known.cards, 0
    etags, removed, token = book.listing(known.token)
    for name in cards.keys() - etags if removed is None else cards.keys() & removed:
        del cards[name]
    stale = [
        name
        for name, tag in etags.items()
        if not tag or name not in cards or cards[name].etag != tag
    ]
    for at in range(0, len(stale), _FETCHED_TOGETHER):
        names = stale[at : at + _FETCHED_TOGETHER]
        fetched = book.fetch(names)
        for name in names:
            card = next(cards_in(fetched.get(name, "").strip()), None)
            if card and card.ended:
                cards[name] = _Card(etags[name], contact_on(card))
            else:
                unread += 1
    if not unread:
        known.token = token
    return unread


def _contacts(books: dict[str, _Book]) -> set[Contact]:
    return {card.contact for book in books.values() for card in book.cards.values() if card.contact}


def _names(books: list["AddressBook"]) -> str:
    return one_line(", ".join(sorted(book.name for book in books)), 400)
