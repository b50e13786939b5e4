"""One of Beeper's messages, as a record for the archive."""

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote
from zlib import crc32

from msgspec import Struct, field

from memcal_tui.sources.beeper.beeper_api import BeeperChat, Instant, Participant
from memcal_tui.sources.chat_messages import UNSHOWN, attachment
from memcal_tui.sources.records import Message

_MARKUP = re.compile(
    r"</(a|b|i|u|s|p|em|strong|del|code|pre|span|div|li|blockquote|h[1-6])>|<br\s*/?>"
    r"|&(amp|lt|gt|quot|#[0-9]+|#x[0-9a-f]+);",
    re.IGNORECASE,
)
_LINE_END_IN_TEXT = re.compile(r"(?<!>)\n|\n(?!<)")


class _Attachment(Struct, rename="camel"):
    file_name: str | None = None


class Posted(Struct, rename="camel"):
    id: str
    timestamp: Instant
    sender_id: str = field(default="", name="senderID")
    sender_name: str | None = None
    is_sender: bool | None = None
    text: str | None = None
    type: str | None = None
    attachments: list[_Attachment] | None = None
    edited_timestamp: Instant | None = None
    is_deleted: bool | None = None
    is_hidden: bool | None = None
    answers: str | None = field(default=None, name="linkedMessageID")

    @property
    def sent_at(self) -> float:
        return self.timestamp.timestamp()

    @property
    def digest(self) -> int:
        form = self.text, self.attachments, bool(self.is_deleted), bool(self.is_hidden)
        return crc32(ascii(form).encode())


def archive_id(chat_id: str, message_id: str) -> str:
    """A message's own id may be unique only within its chat."""
    return f"{chat_id}/{quote(message_id, safe='')}"


def split_id(stored: str) -> tuple[str, str]:
    chat_id, _, message_id = stored.rpartition("/")
    return chat_id, unquote(message_id)


def deletion(chat_id: str, message_id: str) -> Message:
    return Message(archive_id(chat_id, message_id), chat_id, "", None, "", deleted=True)


def record(
    posted: Posted, chat: BeeperChat, people: Mapping[str, Participant], expires_at: float | None
) -> Message | None:
    if posted.is_deleted:
        return deletion(chat.id, posted.id)
    if posted.is_hidden or posted.type == "REACTION":
        return None
    person = people.get(posted.sender_id) or Participant(posted.sender_id)
    address = person.phone_number or person.email or person.id
    files = (attachment(file.file_name or "") for file in posted.attachments or ())
    return Message(
        archive_id(chat.id, posted.id),
        chat.id,
        posted.sender_name or person.full_name or address or "Unknown",
        posted.sent_at,
        "\n".join(filter(None, [_plain(posted.text or ""), *files])) or UNSHOWN,
        thread_name=chat.name,
        address=address,
        from_me=bool(posted.is_sender),
        bulk=posted.type == "NOTICE" or bool(person.is_network_bot),
        edited_at=posted.edited_timestamp.timestamp() if posted.edited_timestamp else None,
        current=True,
        replies_to=archive_id(chat.id, posted.answers) if posted.answers else "",
        expires_at=expires_at,
    )


def _plain(text: str) -> str:
    """Nothing marks which texts are HTML, and a plain one may hold a "<"."""
    if not _MARKUP.search(text):
        return text.strip()
    from memcal_tui.sources.mail.html import html_text

    return html_text(_LINE_END_IN_TEXT.sub("<br>", text), replies=True).strip()
