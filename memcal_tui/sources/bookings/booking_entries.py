"""The bookings in one mail, as calendar entries and in readable lines."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from memcal_tui.limits import BOOKINGS
from memcal_tui.plans.model import SERIES, Plan, to_moment
from memcal_tui.sources.bookings import firms, markup, pkpass
from memcal_tui.sources.bookings.legs import Leg
from memcal_tui.sources.bookings.place_zones import zone_at
from memcal_tui.sources.bookings.reservations import legs_of
from memcal_tui.sources.calendar.description import describe
from memcal_tui.sources.records import NO_PLAN, Booking, Entry, Revision


def read_bookings(
    pages: list[str],
    wallet_passes: list[bytes],
    author: str,
    written_at: float | None,
    owner_zone: ZoneInfo,
) -> list[Entry]:
    """`author` is the address that wrote the mail, whoever has passed it on since."""
    marked = (
        leg for page in pages for thing in markup.reservations(page) for leg in legs_of(thing)
    )
    legs = list(islice(marked, 10 * BOOKINGS))
    if not any(leg.start for leg in legs):
        legs += (leg for file in wallet_passes for leg in pkpass.legs_in(file))
    merged = _merged(legs)[:BOOKINGS]
    return [_entry(leg, author, written_at, owner_zone) for leg in merged]


def describe_booking(entry: Entry) -> str:
    assert entry.booking
    booking = entry.booking
    lines = [f"Reference: {booking.reference}"] if booking.reference else []
    if booking.says == "cancelled":
        lines.append("Status: cancelled")
    elif booking.says != "mention":
        lines.insert(0, describe(entry, ZoneInfo(entry.plan.zone)))
    if booking.travellers:
        lines.append(f"For: {', '.join(booking.travellers)}")
    return "\n".join(lines)


def _merged(legs: Iterable[Leg]) -> list[Leg]:
    """Each passenger has a reservation of their own. A leg stands while any of them does."""
    merged: dict[object, Leg] = {}
    for leg in sorted(legs, key=lambda leg: (leg.status == "cancelled", leg.reference)):
        if leg.start or leg.reference:
            key = (leg.kind, leg.route, leg.start) if leg.start else (leg.kind, leg.reference)
            kept = merged.setdefault(key, leg)
            if kept.status == leg.status:
                kept.travellers = tuple(sorted({*kept.travellers, *leg.travellers}))
    whole = [leg for leg in merged.values() if leg.start]
    described = {(leg.kind, leg.reference) for leg in whole}
    bare = [leg for leg in merged.values() if (leg.kind, leg.reference) not in described]
    return sorted(whole, key=lambda leg: str(leg.start)) + bare


def _entry(leg: Leg, author: str, written_at: float | None, owner_zone: ZoneInfo) -> Entry:
    plan = _plan(leg, leg.start, owner_zone) if leg.start else NO_PLAN
    booking = Booking(
        firm=firms.firm_of(author),
        kind=leg.kind,
        reference=leg.reference,
        route=tuple(stop.casefold() for stop in leg.route),
        travellers=leg.travellers,
        says=("rough" if leg.is_rough else "plan")
        if leg.start
        else ("cancelled" if leg.status == "cancelled" else "mention"),
    )
    modified_at = None
    if isinstance(leg.modified, datetime):
        modified_at = leg.modified.replace(tzinfo=leg.modified.tzinfo or UTC).timestamp()
    return Entry(
        firms.leg_uid(booking, plan.start) if leg.start else firms.booking_prefix(booking),
        plan,
        modified_at=written_at,
        revisions={SERIES: Revision(0, modified_at, written_at)},
        organizer=booking.firm,
        booking=booking,
    )


def _plan(leg: Leg, start: date, owner_zone: ZoneInfo) -> Plan:
    zone, end = ZoneInfo("UTC"), leg.end
    if isinstance(start, datetime):
        zone = zone_at(leg.origin, start, owner_zone)
        start = start.replace(tzinfo=start.tzinfo or zone)
        if end and not isinstance(end, datetime):
            end = datetime.combine(end, time(12)) if end > start.date() else None
        if isinstance(end, datetime) and not end.tzinfo:
            end = end.replace(tzinfo=zone_at(leg.destination or leg.origin, end, zone))
    elif end:
        end = date(end.year, end.month, end.day) + timedelta(days=1)
    return Plan(
        title=leg.title,
        start=to_moment(start),
        zone=zone.key,
        end=to_moment(end) if end and end > start else None,
        location=leg.location or None,
        status=leg.status,
        # Having a room or a car keeps nobody from dinner.
        free=leg.kind in ("stay", "car") and isinstance(start, datetime),
    )
