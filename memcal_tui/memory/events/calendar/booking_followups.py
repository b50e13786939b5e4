"""Later mail can be collected before the booking that it is about, as history is newest first."""

from memcal_tui.archive.ingest import booking_legs
from memcal_tui.home import Home
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.memory.events.calendar.entry_copies import Copy
from memcal_tui.sources.bookings import firms


def queue_followups(home: Home, copy: Copy) -> None:
    """Queue, for a new leg, the stored cancellations of its booking and the mails that name it."""
    db, leg = home.db, copy.entry
    if not (leg.booking and leg.booking.reference):
        return
    for notice in entry_copies.with_uid(db, firms.booking_prefix(leg.booking)):
        entry_copies.queue(db, notice.message_id, booking_legs.notice_for(leg, notice.entry))
    if booking_legs.is_ahead(leg, home.clock.now()):
        for message_id, address, text in entry_copies.later_mail(db, copy, leg.booking.reference):
            if firms.firm_of(address) == leg.booking.firm and booking_legs.is_named(leg, text):
                entry_copies.queue(db, message_id, booking_legs.mention_of(leg))
