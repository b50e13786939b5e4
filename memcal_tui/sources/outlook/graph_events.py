"""Graph's event resource, as far as it is read. Any of its fields can be null."""

from datetime import UTC, date, datetime
from typing import Literal

from msgspec import Struct, field, structs

_GLOBAL_ID = bytes.fromhex("040000008200E00074C5B7101A82E008")
_INSTANCE_DATE, _DATA = slice(16, 20), 40
_FOREIGN_UID = b"vCal-Uid\1\0\0\0"


class GraphTime(Struct, rename="camel"):
    date_time: datetime
    time_zone: Literal["UTC"] = "UTC"
    """No other is asked for. An all-day event has midnight here, whatever its zone."""

    @property
    def instant(self) -> datetime:
        return self.date_time.replace(tzinfo=self.date_time.tzinfo or UTC)


class EmailAddress(Struct):
    name: str | None = None
    address: str | None = None


class _Response(Struct):
    response: str | None = None


class Attendee(Struct, rename="camel"):
    email_address: EmailAddress | None = None
    type: str | None = None
    status: _Response | None = None


class _Body(Struct, rename="camel"):
    content_type: str | None = None
    content: str | None = None


class _Location(Struct, rename="camel"):
    display_name: str | None = None


class _Pattern(Struct, rename="camel"):
    type: Literal[
        "daily", "weekly", "absoluteMonthly", "relativeMonthly", "absoluteYearly", "relativeYearly"
    ]
    interval: int = 1
    month: int = 0
    day_of_month: int = 0
    days_of_week: list[str] | None = None
    first_day_of_week: str | None = None
    index: Literal["first", "second", "third", "fourth", "last"] | None = None


class _Range(Struct, rename="camel"):
    type: Literal["endDate", "noEnd", "numbered"]
    end_date: str | None = None
    """Under the other types it is a placeholder, which need not be a date."""
    number_of_occurrences: int = 0
    recurrence_time_zone: str | None = None


class GraphRecurrence(Struct):
    pattern: _Pattern
    range: _Range


class GraphEvent(Struct, rename="camel"):
    id: str
    start: GraphTime
    end: GraphTime | None = None
    global_id: str | None = field(name="iCalUId", default=None)
    subject: str | None = None
    body: _Body | None = None
    location: _Location | None = None
    organizer: Attendee | None = None
    attendees: list[Attendee] | None = None
    is_all_day: bool | None = None
    is_cancelled: bool | None = None
    is_organizer: bool | None = None
    response_status: _Response | None = None
    show_as: str | None = None
    original_start: datetime | None = None
    original_start_time_zone: str | None = None
    last_modified_date_time: datetime | None = None
    recurrence: GraphRecurrence | None = None


class GraphEntry(GraphEvent, rename="camel"):
    """A single event, or a series with all that differs from its pattern."""

    cancelled_occurrences: list[str] | None = None
    """Each is `OID.<series id>.<date>`."""
    exception_occurrences: list[GraphEvent] | None = None


FIELDS = [found.encode_name for found in structs.fields(GraphEvent)]


def icalendar_identity(global_id: str) -> tuple[str, date | None]:
    """The UID under which a meeting is mailed, and the date of the occurrence, if it is one.

    `iCalUId` is Exchange's global object id in hex. It holds an occurrence's date, which a UID
    has as zeros, and it wraps the UID of a meeting from elsewhere (MS-OXCICAL 2.1.3.1.1.20.26).
    """
    try:
        packed = bytes.fromhex(global_id)
        if not packed.startswith(_GLOBAL_ID) or len(packed) <= _DATA:
            return global_id, None
        year, (month, day) = int.from_bytes(packed[_INSTANCE_DATE][:2]), packed[_INSTANCE_DATE][2:]
        occurrence = date(year, month, day) if year else None
    except ValueError:
        return global_id, None
    if packed.startswith(_FOREIGN_UID, _DATA):
        uid = packed[_DATA + len(_FOREIGN_UID) :].rstrip(b"\0").decode(errors="replace")
        return uid or global_id, occurrence
    return (_GLOBAL_ID + bytes(4) + packed[_INSTANCE_DATE.stop :]).hex().upper(), occurrence
