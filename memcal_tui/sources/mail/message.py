"""A raw mail as a message for the archive."""

from hashlib import blake2b

from memcal_tui.errors import SourceError
from memcal_tui.limits import MESSAGE_CHARS, MIB, RAW_MESSAGE_BYTES
from memcal_tui.sources.mail import headers as fields
from memcal_tui.sources.mail import sent_time
from memcal_tui.sources.mail.body import Body
from memcal_tui.sources.mail.headers import Headers
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Entry, MailFacts, Message

READ_BYTES = RAW_MESSAGE_BYTES + 1
"""How much of a mail to hand over: one byte past the limit shows that there was more."""

_CUT_MAIL = f"[Only the first {RAW_MESSAGE_BYTES // MIB} MiB of this mail were read.]"
_CUT_TEXT = "\n[The rest of this mail's text was too long to keep.]"


def add_mail(
    batch: Batch,
    raw: bytes,
    where: str,
    options: ReadOptions,
    *,
    stored_at: float | None = None,
    sent: bool = False,
    discarded: bool = False,
    headers: Headers | None = None,
) -> None:
    """Add the mail to the batch, or set it aside. `stored_at` is when its mailbox got it."""
    problems: list[str] = []
    headers = headers or fields.read_headers(raw)
    try:
        message = _message(raw, headers, options, stored_at, problems, batch.unreadable, discarded)
    except SourceError as error:
        problems.append(str(error))
    except Exception as error:  # No mail, however odd, may hold up those behind it.
        problems.append(f"it is too damaged to read ({type(error).__name__})")
    else:
        # A draft in the trash often loses its flag, and must not pass for what the owner said.
        if discarded and message.from_me and not sent and "received" not in headers:
            return
        message.from_me |= sent
        message.discarded = discarded
        batch.messages.append(message)
    if problems:
        batch.unreadable += filter(None, [*fields.ancestors(headers), fields.own_id(headers)])
    # Damaged junk is no news, except to an item that rests on its thread.
    if not discarded:
        batch.set_aside += [f"{where}: {problem}" for problem in problems]


def _message(
    raw: bytes,
    headers: Headers,
    options: ReadOptions,
    stored_at: float | None,
    problems: list[str],
    unreadable: list[str],
    discarded: bool,
) -> Message:
    if headers.keys().isdisjoint(("from", "to", "subject", "date", "message-id", "received")):
        raise SourceError("it has no mail headers, such as From or Date")
    body = Body(raw, headers)
    subject = body.subject
    sender, address = fields.author(headers)
    sent_at = sent_time.sent_at(headers, options.zone, stored_at)
    own_id = fields.own_id(headers)

    # Programs reuse Message-IDs or leave them out, so what the mail says is part of its identity.
    when = headers.get("date") or ("" if own_id else str(sent_at))
    calendars = ("".join(calendar.split()) for calendar in body.calendars)
    said = "\0".join((address, when, subject.topic, body.text_for_id(), *calendars))
    digest = blake2b(said.encode(errors="replace"), digest_size=8).hexdigest()
    identity = f"{own_id}#{digest}"

    bulk, list_address = fields.is_bulk(headers, address), ""
    if author := fields.list_author(headers, sender, address):
        list_address, (sender, address) = address, author

    entries: tuple[Entry, ...] = ()
    descriptions: list[str] = []
    added: list[str] = []
    if body.calendars:
        from memcal_tui.sources.calendar.calendar_reader import read_invitations

        passes_on = subject.forwards or subject.replies
        found = read_invitations(body.calendars, options, address, passes_on=passes_on)
        entries, descriptions, added = found.entries, found.descriptions, found.answers
        problems += found.problems
        unreadable += found.unreadable
    if body.marked_up:
        from memcal_tui.sources.mail.mailed_bookings import bookings_in

        booked, described = bookings_in(body.marked_up, address, options.zone, stored_at)
        entries += booked
        added += described
    if body.pdfs:
        from memcal_tui.sources.mail.pdf_text import pdf_sections

        added += pdf_sections(body.pdfs, discarded=discarded)
    # A new subject is the sender's own words, and often all of them.
    heading = f"Subject: {subject.topic}" if subject.topic and not subject.replies else ""
    cut = _CUT_MAIL if len(raw) > RAW_MESSAGE_BYTES else ""
    text = "\n\n".join(filter(None, (heading, body.text, *descriptions, cut, *added)))
    if len(text) > MESSAGE_CHARS:
        text = text[: MESSAGE_CHARS - len(_CUT_TEXT)] + _CUT_TEXT

    keys = [*fields.ancestors(headers), own_id or identity]
    # A mailing program can give one Thread-Index to all that it sends.
    thread, *aliases = dict.fromkeys(keys if bulk else keys + fields.conversation(headers))
    return Message(
        id=identity,
        thread=thread,
        thread_aliases=tuple(aliases),
        thread_name=subject.topic or "(no subject)",
        sender=sender,
        address=address,
        sent_at=sent_at,
        text=text or subject.topic,
        from_me="@" in address and address in options.me,
        bulk=bulk and not entries,
        entries=entries,
        reply=subject.replies,
        recipients=fields.recipients(headers),
        replies_to=fields.parent(headers),
        mail=MailFacts(subject.forwards, body.presumed_history, list_address),
    )
