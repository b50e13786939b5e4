"""A booking is known by its firm and its reference."""

import re

from memcal_tui.sources.records import Booking

# Under a country's ending, these are not yet a firm's own name: example.co.uk.
_REGISTRY_LABELS = frozenset({"co", "com", "org", "net", "gov", "edu", "ac", "ne", "or", "go"})
_SHARED_DOMAIN = re.compile(
    r"(?:gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|mac|proton|protonmail"
    r"|pm|fastmail|gmx|web|mail|t-online|orange|free|libero|yandex|zoho|qq|163|126|naver|comcast"
    r"|onmicrosoft)\."
)
_TELLING_CHARS = 5
_LABEL = r"(?i:#|\b(?:no|nr|number|ref|reference|booking|reservation|confirmation))\W{0,3}"


def firm_of(address: str) -> str:
    """The registered domain. Where anyone can have an address, it is the whole address."""
    labels = address.rpartition("@")[2].split(".")
    under_registry = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _REGISTRY_LABELS
    domain = ".".join(labels[-3:] if under_registry else labels[-2:])
    return address if _SHARED_DOMAIN.match(domain) else domain


def firm_prefix(firm: str) -> str:
    """What the UIDs of a firm's bookings start with. They outlast a purge, so are digests."""
    return f"booking-{_digest(firm)}-"


def booking_prefix(booking: Booking) -> str:
    """What the UIDs of all its legs start with."""
    reference = "".join(filter(str.isalnum, booking.reference.upper()))
    return f"{firm_prefix(booking.firm)}{_digest(booking.kind, reference)}-"


def leg_uid(booking: Booking, start: str) -> str:
    """For a leg that is new. It keeps this UID when it moves."""
    return booking_prefix(booking) + _digest(*booking.route, start)


def names_reference(text: str, reference: str) -> bool:
    """A short one could be a year or a price, and one without digits an ordinary word."""
    if reference.upper() not in text.upper():
        return False
    label = _LABEL if len(reference) < _TELLING_CHARS else r"(?<![A-Za-z0-9])"
    case = re.NOFLAG if reference.isalpha() else re.IGNORECASE
    return bool(re.search(rf"{label}{re.escape(reference)}(?![A-Za-z0-9])", text, case))


def _digest(*parts: str) -> str:
    from hashlib import blake2b  # 2 ms, which archiving a turn does not need.

    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
