"""A schema.org reservation as legs. Gmail's dialect has other names for some properties."""

from collections.abc import Iterator
from datetime import date, datetime

from memcal_tui.plans.model import Status
from memcal_tui.sources.bookings.legs import Leg, Whereabouts, joined, read_time
from memcal_tui.sources.bookings.markup import Thing, part_of, text_of, type_of

_KINDS = {
    "FlightReservation": "flight",
    "TrainReservation": "train",
    "BusReservation": "bus",
    "BoatReservation": "boat",
    "LodgingReservation": "stay",
    "FoodEstablishmentReservation": "table",
    "EventReservation": "ticket",
    "RentalCarReservation": "car",
    "TaxiReservation": "taxi",
}
_STOPS = {"flight": "Airport", "train": "Station", "bus": "BusStop", "boat": "BoatTerminal"}
_ADDRESS = ("streetAddress", "addressLocality", "addressRegion", "postalCode")
_MOST_TRIPS = 20


def legs_of(reservation: Thing) -> Iterator[Leg]:
    if not (kind := _KINDS.get(type_of(reservation))):
        return
    listed = reservation.get("reservationFor")
    for given in listed[:_MOST_TRIPS] if isinstance(listed, list) and listed else [listed]:
        booked = part_of({"for": given}, "for")
        leg = Leg(
            kind,
            text_of(reservation, "reservationNumber", "reservationId").lstrip("# "),
            status=_status(reservation, booked),
            travellers=tuple(filter(None, [text_of(reservation, "underName")])),
            modified=_time(reservation, "modifiedTime"),
        )
        if kind in _STOPS:
            _read_journey(leg, booked)
        elif kind in ("car", "taxi"):
            _read_ride(leg, reservation, booked)
        else:
            _read_visit(leg, reservation, booked)
        yield leg


def _read_journey(leg: Leg, trip: Thing) -> None:
    stop = _STOPS[leg.kind]
    origin, destination = (part_of(trip, end + stop) for end in ("departure", "arrival"))
    number = text_of(trip, "flightNumber", "trainNumber", "busNumber")
    line = text_of(part_of(trip, "airline", "provider"), "iataCode") or text_of(trip, "trainName")
    number = number if number.upper().startswith(line.upper()) else joined(line, number)
    goal = text_of(destination, "name", "iataCode")
    leg.title = joined(leg.kind.title(), number, goal and f"to {goal}")
    leg.start, leg.end = _time(trip, "departureTime"), _time(trip, "arrivalTime")
    if not isinstance(leg.start, datetime):
        leg.start, leg.is_rough = _time(trip, "boardingTime") or leg.start, True
    leg.route = tuple(text_of(end, "iataCode", "name") for end in (origin, destination))
    name, code = text_of(origin, "name"), text_of(origin, "iataCode")
    leg.location = f"{name} ({code})" if name and code not in name else name or code
    leg.origin, leg.destination = _whereabouts(origin), _whereabouts(destination)


def _read_ride(leg: Leg, reservation: Thing, booked: Thing) -> None:
    place = part_of(reservation, "pickupLocation")
    firm = text_of(booked, "rentalCompany", "provider") or text_of(reservation, "provider")
    leg.title = joined("Taxi" if leg.kind == "taxi" else "Rental car", firm and f"from {firm}")
    leg.start, leg.end = _time(reservation, "pickupTime"), _time(reservation, "dropoffTime")
    leg.route, leg.location = (text_of(place, "name"),), _place(place)
    leg.origin = _whereabouts(place)
    leg.destination = _whereabouts(part_of(reservation, "dropoffLocation") or place)


def _read_visit(leg: Leg, reservation: Thing, booked: Thing) -> None:
    name, place = text_of(booked, "name"), booked
    if leg.kind == "ticket":
        leg.title, place = name or "Ticket", part_of(booked, "location")
        leg.start, leg.end = _time(booked, "startDate", "doorTime"), _time(booked, "endDate")
    else:
        leg.title = joined(leg.kind.title(), name and f"at {name}")
        leg.start = _time(reservation, "checkinTime", "checkinDate", "startTime")
        leg.end = _time(reservation, "checkoutTime", "checkoutDate", "endTime")
    leg.route, leg.location, leg.origin = (name,), _place(place), _whereabouts(place)


def _time(thing: Thing, *names: str) -> date | None:
    """A time, if any of them gives one, before a bare day."""
    given = [time for name in names if (time := read_time(text_of(thing, name)))]
    return min(given, key=lambda time: not isinstance(time, datetime), default=None)


def _status(reservation: Thing, booked: Thing) -> Status:
    stated = (text_of(reservation, "reservationStatus") + text_of(booked, "eventStatus")).lower()
    if "cancel" in stated:
        return "cancelled"
    is_open = any(word in stated for word in ("pending", "hold", "postponed"))
    return "tentative" if is_open else "confirmed"


def _place(place: Thing) -> str:
    address = part_of(place, "address") or place
    lines = joined(*(text_of(address, name) for name in _ADDRESS), by=", ")
    return joined(text_of(place, "name"), lines or text_of(address, "name"), by=", ")


def _whereabouts(place: Thing) -> Whereabouts:
    country = text_of(part_of(place, "address"), "addressCountry")
    return Whereabouts(_place(place), text_of(place, "iataCode").upper(), country.upper())
