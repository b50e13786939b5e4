"""When a mail was written."""

import re
from datetime import UTC, datetime, tzinfo
from email.utils import parsedate_to_datetime

from memcal_tui.clock import DAY
from memcal_tui.sources.mail.headers import Headers

_YEARS = range(1980, 2200)
_TWELVE_HOUR = re.compile(r"\d ?[AP]M\b", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_OFFSET = re.compile(r" (?:GMT|UTC)?([+-]\d\d):?(\d\d)\b")
# The standard knows only North America's names. These others are seen, and are not ambiguous.
_ZONES = {"BST": 1, "CET": 1, "MET": 1, "MEZ": 1, "CEST": 2, "MEST": 2, "MESZ": 2, "EET": 2}
_ZONES |= {"EEST": 3, "MSK": 3, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_NAMED_ZONE = re.compile(rf"(?<=:\d\d) ({'|'.join(_ZONES)})$")
_ZONE_BEFORE_YEAR = re.compile(r"(:\d\d) +([+-]\d{4}|[A-Z]{3,4}) +(\d{4})\b")


def sent_at(headers: Headers, zone: tzinfo, stored_at: float | None) -> float | None:
    """The Date field where it is believable, else the time of delivery."""
    written = _moment(headers.get("date", ""))
    if written and written.tzinfo and stored_at and written.timestamp() <= stored_at:
        return written.timestamp()
    received = instant(headers.get("received", "").rpartition(";")[2])
    if written is None:
        return received or stored_at
    if written.tzinfo is None:
        return received or written.replace(tzinfo=zone).timestamp()
    return received if received and written.timestamp() > received + DAY else written.timestamp()


def instant(text: str) -> float | None:
    """A time that a server wrote, which is in UTC unless it says otherwise."""
    moment = _moment(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None


def _moment(text: str) -> datetime | None:
    text = text.strip()[:100]
    if not text:
        return None
    try:
        if _ISO.match(text) or _TWELVE_HOUR.search(text):
            from dateutil.parser import parse

            # Left in, "GMT+1" would be read with the opposite sign, as POSIX has it.
            moment = parse(re.sub(r"(?:GMT|UTC)(?=[+-])", "", text), default=datetime.min)  # noqa: DTZ901
        else:
            text = _OFFSET.sub(r" \1\2", _ZONE_BEFORE_YEAR.sub(r"\1 \3 \2", text))
            text = _NAMED_ZONE.sub(lambda name: f" {_ZONES[name[1]] * 100:+05}", text)
            moment = parsedate_to_datetime(text.replace(" -0000", " +0000"))
        moment.utcoffset()
    except (ValueError, OverflowError, IndexError):
        return None
    return moment if moment.year in _YEARS else None
