"""Checks citations: that each quote is there word for word, and that its words may be evidence."""

import re

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.memory.events.calendar.entry_standing import cited_entries
from memcal_tui.memory.evidence import eligibility
from memcal_tui.memory.evidence.known_messages import unknown
from memcal_tui.sources.records import Entry
from memcal_tui.store.database import Database
from memcal_tui.text import own_words, squeezed

_QUOTE_MARKS = re.compile(r"^[ \t]*(?:>[ \t]?)+", re.MULTILINE)
_EARLIER_MESSAGES = 200


class Citation(msgspec.Struct, frozen=True):
    message: int
    quote: str


class Cited(msgspec.Struct, frozen=True):
    """A citation that was found to be true."""

    message: int
    quote: str
    at: float
    """The evidence time: the source time, but never later than the arrival."""
    text: str
    """The words that may carry a value. Quoted history is not among them."""
    setting: str
    """Sender, subject and thread name, which can complete a place: "Beth's house"."""
    doubt: str | None = None
    """Why it cannot settle anything alone."""
    barred: str = ""
    """The owner's questions, guesses and reports that were cut out of `text`."""
    whole_text: str = ""
    """`text` before anything was cut out of it."""
    said_at: float = 0
    """The source time, from which "tomorrow" is counted."""
    thread: int = 0
    sender: str = ""
    address: str = ""
    from_owner: bool = False
    is_turn: bool = False
    entries: tuple[Entry, ...] = ()
    """The calendar entry that it is, or the invitations that it carries."""
    untied: bool = False
    """Nothing ties it to the event for which it is cited."""
    other_event: int | None = None
    """What it says of that event was cut out of `text`."""

    @property
    def order(self) -> tuple[float, int]:
        return self.at, self.message


def check(db: Database, citations: list[Citation], writer: str) -> list[Cited]:
    """Oldest first. One bad citation refuses them all."""
    if not citations:
        raise Refusal('Give evidence: [{"message": "M310", "quote": "its exact words"}].')
    checked = [_checked(db, citation, writer) for citation in dict.fromkeys(citations)]
    checked.sort(key=lambda cited: cited.order)
    return eligibility.with_answers(db, checked)


def _checked(db: Database, citation: Citation, writer: str) -> Cited:
    row = db.row(
        """SELECT m.text, m.subject, m.sender, t.name, min(m.sent_at, m.arrived_at), m.role,
            m.from_me AND m.kind = 'message', m.sent_at, m.thread_id, m.address
        FROM messages m CROSS JOIN threads t ON t.id = m.thread_id
        WHERE m.id = ? AND (NOT m.hidden OR ?)""",
        [citation.message, writer == "owner"],
    )
    if row is None:
        raise unknown(citation.message)
    text, subject, sender, thread_name, at, role, from_me, said_at, thread, address = row
    eligibility.require_eligible_role(citation.message, role)
    quote, own = squeezed(citation.quote), own_words(text)
    entries = cited_entries(db, citation.message)
    cited = Cited(
        citation.message,
        quote,
        at,
        own,
        setting="" if role else f"{sender}\n{thread_name}",
        doubt=next((doubt for _, doubt in entries if doubt), None),
        whole_text=own,
        said_at=said_at,
        thread=thread,
        sender=sender,
        address=address,
        from_owner=bool(role or from_me),
        is_turn=bool(role),
        entries=tuple(entry for entry, _ in entries),
    )
    bare_quote = squeezed(_QUOTE_MARKS.sub("", citation.quote))
    if not quote:
        if text.strip() and writer != "owner":
            raise _not_there(citation.message, role)
    elif quote in squeezed(own):
        pass
    elif quote in squeezed(subject):
        both = f"{subject}\n\n{own}"
        cited = msgspec.structs.replace(cited, text=both, whole_text=both)
    elif quote not in squeezed(text) and quote not in squeezed(_QUOTE_MARKS.sub("", text)):
        raise _not_there(citation.message, role)
    elif bare_quote in squeezed(_QUOTE_MARKS.sub("", "\n".join(_quoted_lines(text)))):
        if original := _first_said(db, citation.message, bare_quote):
            return _checked(db, Citation(original, bare_quote), writer)
        doubt = f"the quote from M{citation.message} is older text that it only repeats"
        return msgspec.structs.replace(cited, doubt=doubt)
    if writer == "owner":
        return cited
    if role:
        return eligibility.of_turn(db, cited)
    return eligibility.of_own_message(cited) if from_me else cited


def _not_there(message: int, role: str | None) -> Refusal:
    pasted = " Text pasted or injected into the owner's turn is no part of it." if role else ""
    return Refusal(
        f"That quote is not in M{message}. Copy its words exactly, with no ellipsis.{pasted} "
        "Nothing was written."
    )


def _quoted_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.lstrip().startswith(">")]


def _first_said(db: Database, reply: int, quote: str) -> int | None:
    """The earlier message of the thread in which these were the sender's own words."""
    earlier = db.rows(
        """SELECT m.id, m.text FROM messages reply CROSS JOIN messages m
        ON m.thread_id = reply.thread_id AND m.sent_at <= reply.sent_at AND m.id != reply.id
        WHERE reply.id = ? AND NOT m.hidden ORDER BY m.sent_at DESC LIMIT ?""",
        [reply, _EARLIER_MESSAGES],
    )
    return next(
        (int(n) for n, text in reversed(earlier) if quote in squeezed(own_words(text))), None
    )
