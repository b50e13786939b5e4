"""Says whose bookings a mail holds, and whether its sender speaks for that firm."""

import re
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.limits import BOOKINGS
from memcal_tui.sources.bookings.booking_entries import describe_booking, read_bookings
from memcal_tui.sources.bookings.firms import firm_of
from memcal_tui.sources.mail import headers as fields
from memcal_tui.sources.mail import sent_time
from memcal_tui.sources.mail.body import MarkedUp
from memcal_tui.sources.records import READ_FROM, Entry

_FIRST_AUTHOR = re.compile(r"^.{1,20}[:：].{0,200}?([\w.+-]{1,64}@[\w.-]*\w)", re.MULTILINE)
_MAILS = 10


def bookings_in(
    mails: list[MarkedUp], sender: str, zone: ZoneInfo, stored_at: float | None
) -> tuple[tuple[Entry, ...], list[str]]:
    """The entries, and a section of text for each."""
    entries: dict[str, Entry] = {}
    for mail in mails[-_MAILS:]:
        author = fields.author(mail.headers)[1]
        written_at = sent_time.sent_at(mail.headers, zone, stored_at)
        if fields.subject(mail.headers).forwards and (
            first := _FIRST_AUTHOR.search(mail.text, 0, 5000)
        ):
            author, written_at = first[1].lower(), None
        senders = (sender,) if firm_of(sender) == firm_of(author) else ()
        for entry in read_bookings(mail.pages, mail.passes[:BOOKINGS], author, written_at, zone):
            entries.setdefault(entry.uid, replace(entry, senders=senders))
    kept = tuple(entries.values())[:BOOKINGS]
    return kept, [f"{READ_FROM}the booking's data]\n{describe_booking(entry)}" for entry in kept]
