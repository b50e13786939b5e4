"""Ties an arriving mail to the bookings already known: which leg is which, and which it names."""

from collections.abc import Callable, Iterable
from datetime import UTC

import msgspec
from msgspec.structs import replace

from memcal_tui.clock import DAY
from memcal_tui.plans.model import to_instant
from memcal_tui.sources.bookings import firms
from memcal_tui.sources.records import NO_PLAN, Booking, Entry, Message
from memcal_tui.store.database import Database

_SAME_TRIP_SECONDS = 2 * DAY
_STILL_NEWS_SECONDS = 2 * DAY

Legs = dict[str, Entry]
"""The newest form of each leg, by UID."""


def prepare(db: Database, messages: list[Message], now: float) -> None:
    """Give each leg the UID that it already has, and add a notice for each other leg named."""
    mails = [message for message in messages if message.mail and "@" in message.address]
    any_here = any(entry.booking for message in mails for entry in message.entries)
    if not (any_here or (mails and _stored(db, "booking-", limit=1))):
        return
    by_firm: dict[str, dict[str, Legs]] = {}
    coming: dict[str, dict[str, Legs]] = {}
    """Those with a leg ahead. A traveller's years of mail are not each tried against the rest."""

    def note_coming(firm: str, prefixes: Iterable[str]) -> None:
        for prefix in prefixes:
            if any(is_ahead(leg, now) for leg in by_firm[firm].get(prefix, {}).values()):
                coming[firm][prefix] = by_firm[firm][prefix]

    def bookings_of(firm: str) -> dict[str, Legs]:
        if firm not in by_firm:
            by_firm[firm], coming[firm] = {}, {}
            _remember(by_firm[firm], _stored(db, firms.firm_prefix(firm)))
            note_coming(firm, by_firm[firm])
        return by_firm[firm]

    for message in sorted(mails, key=lambda message: message.sent_at or now):
        entries = [entry for entry in message.entries if not entry.booking]
        given: dict[tuple[str, str], list[Entry]] = {}
        for entry in message.entries:
            if booking := entry.booking:
                given.setdefault((booking.firm, firms.booking_prefix(booking)), []).append(entry)
        for (firm, prefix), arrived in given.items():
            placed = _placed(arrived, bookings_of(firm).get(prefix, {}))
            _remember(bookings_of(firm), placed)
            note_coming(firm, [prefix])
            entries += placed
        taken, words = {entry.uid for entry in entries}, f"{message.thread_name}\n{message.text}"
        firm = firms.firm_of(message.address)
        for legs in coming[firm].values() if bookings_of(firm) else ():
            entries += (
                mention_of(leg)
                for leg in legs.values()
                if leg.uid not in taken and is_ahead(leg, now) and is_named(leg, words)
            )
        message.entries = tuple(entries)


def is_ahead(leg: Entry, now: float) -> bool:
    return to_instant(leg.plan.end or leg.plan.start, UTC) + _STILL_NEWS_SECONDS > now


def is_named(leg: Entry, text: str) -> bool:
    reference = _booking(leg).reference
    return bool(reference) and firms.names_reference(text, reference)


def mention_of(leg: Entry) -> Entry:
    """It holds none of the leg's words, which may be purged apart from it."""
    return Entry(leg.uid, NO_PLAN, booking=Booking(_booking(leg).firm, "", "", says="mention"))


def notice_for(leg: Entry, notice: Entry) -> Entry:
    """A cancellation for some of its travellers leaves the leg standing."""
    named, booked = (set(map(str.casefold, _booking(e).travellers)) for e in (notice, leg))
    if _booking(notice).says == "mention" or (named and named < booked):
        return mention_of(leg)
    return replace(notice, uid=leg.uid)


def _placed(arrived: list[Entry], known: Legs) -> list[Entry]:
    if arrived[0].is_notice:
        return [notice_for(leg, arrived[0]) for leg in known.values()] or arrived[:1]
    if not _booking(arrived[0]).reference:
        return arrived
    # A firm may use a number again, and that moves nothing that is over.
    written_at = arrived[0].modified_at or 0
    free = {uid: leg for uid, leg in known.items() if is_ahead(leg, written_at)}
    waiting, placed = list(arrived), []

    def pair(is_same: Callable[[Entry, Entry], bool]) -> None:
        pairs = [(new, old) for new in waiting for old in free.values() if is_same(new, old)]
        for new, old in sorted(pairs, key=lambda both: _apart(*both)):
            if new in waiting and old.uid in free:
                del free[old.uid]
                waiting.remove(new)
                placed.append(_as_form_of(old, new))

    pair(lambda new, old: _booking(new).route == _booking(old).route)
    pair(_is_rerouted)
    return placed + waiting


def _as_form_of(old: Entry, new: Entry) -> Entry:
    # A pass mostly gives the time of boarding, which does not move the flight.
    if _booking(new).says == "rough" and _booking(old).says == "plan":
        return mention_of(old)
    return notice_for(old, new) if new.plan.status == "cancelled" else replace(new, uid=old.uid)


def _is_rerouted(new: Entry, old: Entry) -> bool:
    """Another hotel or flight at about the same time. A return flight shares neither end."""
    ends = list(zip(_booking(new).route, _booking(old).route, strict=False))
    shares_end = len(ends) < 2 or any(mine == theirs or not mine for mine, theirs in ends)
    within = _SAME_TRIP_SECONDS if len(ends) > 1 else DAY / 2
    return shares_end and _apart(new, old) <= within


def _apart(new: Entry, old: Entry) -> float:
    return abs(to_instant(new.plan.start, UTC) - to_instant(old.plan.start, UTC))


def _remember(bookings: dict[str, Legs], entries: Iterable[Entry]) -> None:
    for entry in entries:
        if not entry.is_notice:
            legs = bookings.setdefault(firms.booking_prefix(_booking(entry)), {})
            if _rank(entry) >= _rank(legs.get(entry.uid, entry)):
                legs[entry.uid] = entry


def _rank(entry: Entry) -> tuple[bool, float]:
    """The firm's own mail comes before a forward, which may claim any date."""
    return bool(entry.senders), entry.modified_at or 0


def _stored(db: Database, prefix: str, limit: int = -1) -> list[Entry]:
    stored = db.column(
        """SELECT entry FROM calendar_entries WHERE uid > ?1 AND uid < ?1 || '~'
        AND entry ->> '$.booking.says' IN ('plan', 'rough') LIMIT ?2""",
        [prefix, limit],
    )
    return [msgspec.json.decode(entry, type=Entry) for entry in stored]


def _booking(entry: Entry) -> Booking:
    assert entry.booking
    return entry.booking
