"""Checks citations: that each quote is there word for word, and that its words may be evidence."""

import re

import msgspec

from memcal_tui.archive import messages
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.errors import Refusal
from memcal_tui.memory.evidence import eligibility
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.evidence.cited_entries import cited_entries
from memcal_tui.memory.evidence.known_messages import unknown
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import own_words, squeezed

_QUOTE_MARKS = re.compile(r"^[ \t]*(?:>[ \t]?)+", re.MULTILINE)
_EARLIER_MESSAGES = 200


class Citation(msgspec.Struct, frozen=True):
    message: int
    quote: str


def check(db: Database, citations: list[Citation], writer: str) -> list[Cited]:
    """Oldest first. One bad citation refuses them all."""
    if not citations:
        raise Refusal('Give evidence: [{"message": "M310", "quote": "its exact words"}].')
    checked = [_checked(db, citation, writer) for citation in dict.fromkeys(citations)]
    checked.sort(key=lambda cited: cited.order)
    return eligibility.with_answers(checked)


def cited_for(db: Database, item_id: int) -> list[int]:
    """The messages that an item rests on."""
    return db.column("SELECT message_id FROM citations WHERE item_id = ? AND active", [item_id])


def quotes_for(db: Database, item_id: int) -> dict[int, str]:
    """By message. Empty where the owner cited the whole of it."""
    quoted = "SELECT message_id, max(quote) FROM citations WHERE item_id = ? AND active GROUP BY 1"
    return dict(db.rows(quoted, [item_id]))


def items_citing(db: Database, message_ids: list[int]) -> list[int]:
    return db.column(
        f"SELECT DISTINCT item_id FROM citations WHERE message_id IN {json_list()} AND active",
        [to_json(message_ids)],
    )


def _checked(db: Database, citation: Citation, writer: str) -> Cited:
    message = messages.get(db, citation.message, hidden_too=writer == "owner")
    if message is None:
        raise unknown(citation.message)
    text, subject, role = message.text, message.subject, message.role
    eligibility.require_eligible_role(message.id, role)
    quote, own = squeezed(citation.quote), own_words(text)
    entries = cited_entries(db, citation.message)
    cited = Cited(
        citation.message,
        quote,
        message.said_at,
        own,
        setting="" if role else f"{message.sender}\n{message.thread_name}",
        doubt=next((doubt for _, doubt in entries if doubt), None),
        whole_text=own,
        said_at=message.sent_at,
        thread=message.thread_id,
        sender=message.sender,
        address=message.address,
        from_me=message.from_me,
        kind=message.kind,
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
        if original := _first_said(db, message, bare_quote):
            return _checked(db, Citation(original, bare_quote), writer)
        doubt = f"the quote from M{citation.message} is older text that it only repeats"
        return msgspec.structs.replace(cited, doubt=doubt)
    if writer == "owner":
        return cited
    if role:
        return eligibility.of_turn(db, cited)
    return eligibility.of_own_message(cited) if cited.from_owner else cited


def _not_there(message_id: int, role: str | None) -> Refusal:
    pasted = " Text pasted or injected into the owner's turn is no part of it." if role else ""
    return Refusal(
        f"That quote is not in M{message_id}. Copy its words exactly, with no ellipsis.{pasted} "
        "Nothing was written."
    )


def _quoted_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.lstrip().startswith(">")]


def _first_said(db: Database, reply: StoredMessage, quote: str) -> int | None:
    """The earliest message of the thread in which these were the sender's own words."""
    earlier = messages.latest_in_thread(
        db, reply.thread_id, _EARLIER_MESSAGES + 1, until=reply.sent_at
    )
    for message in messages.by_ids(db, reversed(earlier)):
        if message.id != reply.id and quote in squeezed(own_words(message.text)):
            return message.id
    return None
