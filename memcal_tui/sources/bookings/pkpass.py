"""A wallet pass (.pkpass) as a leg. Only its pass.json is read, and its URLs are never called."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO

from memcal_tui.limits import MIB
from memcal_tui.sources.bookings.legs import Leg, Whereabouts, joined, read_time
from memcal_tui.sources.bookings.markup import TRAILING_COMMA, Thing, part_of, text_of
from memcal_tui.sources.files.decoding import decode_text

_TRANSIT = {"Air": "flight", "Train": "train", "Bus": "bus", "Boat": "boat"}
_GROUPS = ("primaryFields", "headerFields", "secondaryFields", "auxiliaryFields", "backFields")
_REFERENCE = re.compile(
    r"pnr|locator|confirmation|filekey|(?:booking|reservation|order).?(?:ref|code|n[our])", re.I
)
_SERVICE = re.compile(r"(?:flight|train).?(?:n[our]\w*)?$", re.IGNORECASE)
_VENUE = re.compile(r"venue|loc(?:ation)?$", re.IGNORECASE)
_BOARDING_CODE = re.compile(r"M\d.{20}E([A-Z0-9]{5,7}) *[A-Z]{6}")
"""IATA's bar code: the passenger, the booking's reference, then the two airports."""
_MOST_PASSES = 10
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError)


def legs_in(data: bytes) -> Iterator[Leg]:
    """Nothing for a coupon, a card or a damaged file, which stay named attachments."""
    try:
        with zipfile.ZipFile(BytesIO(data)) as bundle:
            inner = [name for name in bundle.namelist() if name.endswith(".pkpass")]
            files = [_member(bundle, name, 8 * MIB) for name in inner[:_MOST_PASSES]] or [data]
        for file in files:
            with zipfile.ZipFile(BytesIO(file)) as packed:
                text = decode_text(_member(packed, "pass.json", MIB))
            given = json.loads(TRAILING_COMMA.sub("", text), strict=False)
            if isinstance(given, dict) and (leg := _leg(given)):
                yield leg
    except (KeyError, *_DAMAGE):
        return


def _member(packed: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    # Only these are unpacked a piece at a time.
    if packed.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("A pass is stored or deflated")
    with packed.open(name) as member:
        return member.read(most_bytes)


def _leg(given: Thing) -> Leg | None:
    if "boardingPass" not in given and "eventTicket" not in given:
        return None
    style, tags = part_of(given, "boardingPass", "eventTicket"), part_of(given, "semantics")
    fields = [field for group in _GROUPS for field in _fields(style, group)]
    code = _BOARDING_CODE.match(str(part_of(given, "barcodes", "barcode").get("message")))
    reference = text_of(tags, "confirmationNumber") or _value(fields, _REFERENCE)
    leg = Leg("ticket", reference or (code[1] if code else text_of(given, "serialNumber")))
    if "boardingPass" in given:
        _read_boarding(leg, style, tags, fields)
    else:
        shown = text_of(next(iter(_fields(style, "primaryFields")), {}), "value")
        leg.title = text_of(tags, "eventName") or shown or text_of(given, "description") or "Ticket"
        start = text_of(tags, "eventStartDate") or text_of(
            part_of(tags, "eventStartDateInfo"), "date"
        )
        leg.start, leg.end = read_time(start), read_time(text_of(tags, "eventEndDate"))
        leg.location = text_of(tags, "venueName") or _value(fields, _VENUE)
        leg.route, leg.origin = (leg.title,), Whereabouts(leg.location)
    if leg.start is None:
        dates = part_of(given, "relevantDates")
        leg.start = read_time(text_of(given, "relevantDate") or text_of(dates, "date", "startDate"))
        leg.is_rough = True
    if given.get("voided") is True:
        leg.status = "cancelled"
    return leg


def _read_boarding(leg: Leg, style: Thing, tags: Thing, fields: list[Thing]) -> None:
    leg.kind = _TRANSIT.get(text_of(style, "transitType").removeprefix("PKTransitType"), "journey")
    shown = [*_fields(style, "primaryFields"), {}, {}]
    origin, goal = (
        text_of(tags, f"{end}AirportCode", f"{end}StationName") or text_of(field, "value")
        for end, field in zip(("departure", "destination"), shown, strict=False)
    )
    number = text_of(tags, "flightCode") or _value(fields, _SERVICE)
    leg.title = joined(leg.kind.title(), number, goal and f"to {goal}")
    leg.route, leg.location = (origin, goal), origin
    leg.start = read_time(text_of(tags, "currentDepartureDate", "originalDepartureDate"))
    leg.end = read_time(text_of(tags, "currentArrivalDate", "originalArrivalDate"))
    flies = leg.kind == "flight"
    leg.origin = Whereabouts(
        origin, origin * flies, zone=text_of(tags, "departureLocationTimeZone")
    )
    leg.destination = Whereabouts(goal, goal * flies)


def _fields(style: Thing, group: str) -> list[Thing]:
    listed = style.get(group)
    return (
        [field for field in listed if isinstance(field, dict)] if isinstance(listed, list) else []
    )


def _value(fields: list[Thing], named: re.Pattern[str]) -> str:
    for field in fields:
        is_named = named.search(text_of(field, "key")) or named.search(text_of(field, "label"))
        if is_named and 0 < len(value := text_of(field, "value")) <= 80:
            return value
    return ""
