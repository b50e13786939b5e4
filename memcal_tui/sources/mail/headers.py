"""The few header fields that matter, read from the raw bytes.

The MIME parser decodes fields too early: it breaks a character that is split over two encoded
words, and turns an encoded comma in a name into one that separates addresses.
"""

import binascii
import re
from functools import lru_cache
from typing import NamedTuple

from memcal_tui.limits import KIB
from memcal_tui.sources.mail.charsets import decode_labelled
from memcal_tui.text import one_line

Headers = dict[str, str]
"""The first value of each field, unfolded, under its name in lower case."""

_HEAD_BYTES = 512 * KIB
_VALUE_BYTES = 32 * KIB
_REFERENCES = 50
_HEAD_END = re.compile(rb"\n\r?\n")
_FIELD = re.compile(
    rb"\n(from|sender|to|cc|subject|date|received|message-id|in-reply-to|references|content-type"
    rb"|list-(?:id|post|unsubscribe)|precedence|auto-submitted"
    rb"|thread-index|reply-to"
    rb"|x-(?:gmail-labels|mozilla-status|original-(?:from|sender)"
    rb"|mailfrom))[ \t]*:(.*(?:\n[ \t].*)*)",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r""";\s*(charset|format|delsp)\s*=\s*["']?([^\s;"']+)""")
_ENCODED_WORD = re.compile(r"=\?([\w.:-]+)(?:\*[\w-]*)?\?([bBqQ])\?([^?]*)\?=")
_IDENTIFIER = re.compile(r"<([^<>]{1,500})>")
_BRACKETED = re.compile(r"<([^<>]*)>")
_ADDRESS = re.compile(r"""[^\s<>(),;:"]{1,200}@[^\s<>(),;:"]+""")
_MAILBOX = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|\([^()]*+\)|[^,;])++')
_GROUP_NAME = re.compile(r'^[^"<@:]*:')
_RECIPIENTS = 100
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_FORWARD = (
    "fwd?|wg|wtr|vb|tr|rv|enc|vl|doorst|pd|ilt|videresend|redir|fs|trs|továbbítás|chuyển tiếp"
    "|转发|轉寄|転送|전달|пересл|πρθ|הועבר|إعادة توجيه|ส่งต่อ"
)
_REPLY = (
    "re|ré|aw|sv|vs|antw|res|resp|odp|odg|ynt|yanıt|rif|vá|atb|ats|vast|bls|răsp|válasz|odpověď|svar"
    "|trả lời"
    "|回复|回覆|答复|答覆|回信|返信|회신|답장|отв|ответ|відп|відповідь"
    "|απ|σχετ|השב|תשובה|رد|پاسخ|ตอบกลับ|ตอบ|उत्तर"
)
_PREFIX = re.compile(
    r"(?P<tag>(?:\[[^\]]{1,40}\]:?|ext(?:ernal)?:) ?)?"
    rf"(?:(?P<forward>{_FORWARD})|{_REPLY})\.?(?:\[\d+\]|\(\d+\))? ?[:：] ?",
    re.IGNORECASE,
)
# Italian Outlook's. Only in a mail that follows another, as one letter can mean anything.
_ITALIAN = {"R: ": "Re: ", "I: ": "Fwd: "}
# "VS:" forwards in Danish and Norwegian, and replies in Finnish.
_TWO_WAY_PREFIX = re.compile(r"(?:\[[^\]]{1,40}\] ?)?vs ?:", re.IGNORECASE)
_NORDIC = re.compile(r"\b(?:Fra|Emne|Sendt)\*? ?:|\bskrev\b|(?i:videresend)")
_FINNISH = re.compile(r"\b(?:Lähettäjä|Aihe|Lähetetty)\*? ?:|\bkirjoitti\b")
_FORWARD_ROW = re.compile(rf"[:：|]\*?\s*(?:{_FORWARD})\.? ?[:：]", re.IGNORECASE)
_REPLY_ROW = re.compile(rf"[:：|]\*?\s*(?:{_REPLY})\.? ?[:：]", re.IGNORECASE)
_VIA_LIST = re.compile(r"""['"]?(.+?)['"]? \(?(?:via|über|través de|par) .+""", re.IGNORECASE)
_CONVERSATION_BYTES = 22
"""A Thread-Index opens with its conversation's time and GUID, and each reply adds five bytes."""
_ROBOT = re.compile(r"no[-_.]?reply|^notifications?@|^mailer-daemon@")


class SubjectLine(NamedTuple):
    topic: str
    replies: bool
    forwards: bool
    is_two_way: bool = False

    def settled_by(self, body: str) -> "SubjectLine":
        """The language in which the other mail is introduced says what the prefix meant."""
        nordic, finnish = _NORDIC.search(body), _FINNISH.search(body)
        if not (nordic or finnish):
            return self
        forwards = nordic is not None and (finnish is None or nordic.start() < finnish.start())
        return SubjectLine(self.topic, replies=not forwards, forwards=forwards)


def read_headers(raw: bytes) -> Headers:
    end = _HEAD_END.search(raw, 0, _HEAD_BYTES)
    fields = _FIELD.findall(b"\n" + raw[: end.start() if end else _HEAD_BYTES])
    values = {name.lower().decode(): value for name, value in reversed(fields)}
    return {
        name: " ".join(_field_text(value[:_VALUE_BYTES], values).split())
        for name, value in values.items()
    }


def _field_text(value: bytes, values: dict[str, bytes]) -> str:
    """Raw fields are UTF-8 (RFC 6532). Older programs write them in the body's charset."""
    if b"\x1b" not in value and "\ufffd" not in (text := value.decode(errors="replace")):
        return text
    content_type = values.get("content-type", b"").decode("latin-1")
    return decode_labelled(value, parameters(content_type).get("charset", ""))


def parameters(content_type: str) -> dict[str, str]:
    """Those that say how to read a text part."""
    return dict(_PARAMETER.findall(content_type.lower()))


def readable(value: str, limit: int = 500) -> str:
    """A field with its encoded words decoded, as one line."""
    runs: list[tuple[str, bytes]] = []
    pieces = _ENCODED_WORD.split(value)
    for index in range(1, len(pieces), 4):
        charset, method, payload, after = pieces[index : index + 4]
        data = _word_bytes(method, payload.encode())
        if runs and runs[-1][0] == charset.lower():
            data = runs.pop()[1] + data
        runs.append((charset.lower(), data))
        if after.strip():
            runs.append(("", after.encode()))
    return one_line(
        pieces[0] + "".join(decode_labelled(data, label) for label, data in runs), limit
    )


def _word_bytes(method: str, payload: bytes) -> bytes:
    if method in "qQ":
        return binascii.a2b_qp(payload, header=True)
    try:
        return binascii.a2b_base64(payload + b"==")
    except binascii.Error:
        return payload


def author(headers: Headers) -> tuple[str, str]:
    """The display name, or else the address, and the address in lower case."""
    name, address = _mailbox(headers.get("from") or headers.get("sender", ""))
    return name or address or "Unknown sender", address


def list_author(headers: Headers, name: str, address: str) -> tuple[str, str] | None:
    """Who wrote a mail that a list sent on under its own address, as DMARC makes them do."""
    if headers.keys().isdisjoint(("list-id", "list-post", "x-original-from")):
        return None
    via = _VIA_LIST.fullmatch(name)
    is_list_address = f"mailto:{address}>" in headers.get("list-post", "").lower()
    if not (via or is_list_address or "x-original-from" in headers):
        return None
    # Google Groups has a field for it. Mailman puts the author in Reply-To or Cc.
    for field in ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to", "cc"):
        for value in _MAILBOX.findall(headers.get(field, "")[:8000]):
            their_name, theirs = _mailbox(value)
            is_author = field != "cc" or (via and their_name == via[1])
            if "@" in theirs and theirs != address and is_author:
                return their_name or (via[1] if via else theirs), theirs
    return None


def recipients(headers: Headers) -> tuple[str, ...]:
    return _recipients(f"{headers.get('to', '')},{headers.get('cc', '')}"[:8000])


@lru_cache(maxsize=256)
def _recipients(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_recipient, _MAILBOX.findall(listed)[:_RECIPIENTS])))


def _recipient(value: str) -> str:
    name, address = _mailbox(_GROUP_NAME.sub("", value))
    return f"{name} <{address}>" if name and address and name.lower() != address else address


def _mailbox(value: str) -> tuple[str, str]:
    value = value[:2000]
    # A quoted name may hold anything, even another address.
    masked = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), value)
    if found := _BRACKETED.search(masked):
        name, address = value[: found.start()], found[1]
    elif found := _ADDRESS.search(masked):
        name, address = value.replace(found[0], "").strip(" ()"), found[0]
    else:
        name, address = value, ""
    name = readable(re.sub(r'\\(.)|"', r"\1", name) if '"' in name else name, 200)
    if not address and (found := _ADDRESS.search(name)):
        address = found[0]
    return name, one_line(address, 320).lower()


def subject(headers: Headers) -> SubjectLine:
    """Its first prefix says whether a mail replies or forwards."""
    topic = readable(headers.get("subject", ""))
    if topic[:3] in _ITALIAN and ancestors(headers):
        topic = _ITALIAN[topic[:3]] + topic[3:]
    first = prefix = _PREFIX.match(topic)
    is_two_way = _TWO_WAY_PREFIX.match(topic) is not None
    while prefix:
        tag, rest = prefix["tag"] or "", topic[prefix.end() :]
        topic = rest if tag.strip() in rest else tag + rest
        prefix = _PREFIX.match(topic)
    forwards = bool(first and first["forward"])
    return SubjectLine(topic, first is not None and not forwards, forwards, is_two_way)


def names_forward(fields: str) -> bool:
    """Whether the fields written above another mail give it a forward's subject."""
    return _FORWARD_ROW.search(fields[:4000]) is not None


def names_reply(fields: str) -> bool:
    return _REPLY_ROW.search(fields[:4000]) is not None


def conversation(headers: Headers) -> list[str]:
    """Outlook's key for a thread, which it keeps where References is lost."""
    if "thread-index" not in headers:
        return []
    root = _word_bytes("b", headers["thread-index"][:200].encode())[:_CONVERSATION_BYTES]
    is_sound = len(root) == _CONVERSATION_BYTES and any(root[6:])
    return [f"thread-index:{root.hex()}"] if is_sound else []


def own_id(headers: Headers) -> str:
    value = headers.get("message-id", "")
    return next(iter(_identifiers(value)), one_line(value.strip("<> "), 500))


def ancestors(headers: Headers) -> list[str]:
    """The ids of the mails that this one follows, the root first."""
    found = _identifiers(headers.get("references", "")) + _identifiers(
        headers.get("in-reply-to", "")
    )
    return list(dict.fromkeys(found[:1] + found[-_REFERENCES:]))


def parent(headers: Headers) -> str:
    """The id of the mail that this one answers."""
    answered = _identifiers(headers.get("in-reply-to", ""))[:1]
    return "".join(answered or _identifiers(headers.get("references", ""))[-1:])


def _identifiers(value: str) -> list[str]:
    # Some programs fold a line in the middle of an id.
    return _IDENTIFIER.findall(value.replace(" ", "")) or _ADDRESS.findall(value)


def is_bulk(headers: Headers, address: str) -> bool:
    """Mail to a crowd, and automatic replies. A booking system's mail to one person is not."""
    precedence = headers.get("precedence", "").lower()
    if (
        precedence in ("junk", "auto_reply")
        or headers.get("auto-submitted", "").lower().startswith("auto-replied")
        or headers.get("content-type", "").lower().startswith("multipart/report")
    ):
        return True
    if "mailto:" in headers.get("list-post", "") and not _ROBOT.search(address):
        return False  # A list on which people write to each other, and make plans.
    return precedence in ("bulk", "list") or "list-unsubscribe" in headers or "list-id" in headers
