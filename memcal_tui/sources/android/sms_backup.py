"""SMS and MMS from the XML of SMS Backup & Restore, plain or zipped."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import IO

from memcal_tui.limits import KIB
from memcal_tui.sources.android.backup_xml import BackupElement, elements
from memcal_tui.sources.chat_messages import UNSHOWN, Found, SetAside, attachment, batched
from memcal_tui.sources.file_formats import opens_sms_backup
from memcal_tui.sources.files import zipped
from memcal_tui.sources.files.decoding import decode_text, open_text
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Message
from memcal_tui.text import one_line

_RECEIVED, _SENT = "1", "2"
_NEVER_SENT = ("3", "4", "5", "6")
"""Draft, outbox, failed and queued."""
_REPORTS = ("134", "135", "136")
"""The `m_type` of delivery and read reports."""
_FROM = "137"
_OWN_PLACEHOLDER = "insert-address-token"
_NO_NAME = "(Unknown)"
_NUMBER = re.compile(r"\+?[0-9\s().-]{3,30}")
_DATE = re.compile(r"[0-9]{9,13}")


def matches(path: Path, head: bytes) -> bool:
    return zipped.holds(path, head, _backups)


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    with zipped.members(path) as files:
        backups = files if len(files) == 1 else _backups(files)
        zipped.check_expansion(path, backups)
        phone, done, total = _Phone(options), 0, sum(file.size for file in backups)
        reading: IO[bytes] | None = None

        def found() -> Iterator[Found]:
            nonlocal done, reading
            for file in backups:
                name = one_line(file.file_name)
                with file.open() as reading, open_text(reading) as text:
                    for element in elements(text, name):
                        if item := phone.message(element, name):
                            yield item
                done += file.size

        def progress() -> tuple[int, int]:
            return done + (reading.tell() if reading and not reading.closed else 0), total

        yield from batched(found(), path, progress)


def _backups(files: list[zipped.Member]) -> list[zipped.Member]:
    def is_backup(file: zipped.Member) -> bool:
        with file.open() as stream:
            return opens_sms_backup(decode_text(stream.read(16 * KIB)).lstrip())

    return [file for file in files if file.name.lower().endswith(".xml") and is_backup(file)]


class _Phone:
    def __init__(self, options: ReadOptions) -> None:
        self._own = {_party(alias) for alias in options.me if _NUMBER.fullmatch(alias)}
        self._names: dict[str, str] = {}
        """From chats with one person. A group's names are not in the order of its numbers."""

    def message(self, element: BackupElement, file_name: str) -> Found | None:
        fields, is_mms = element.fields, element.tag == "mms"
        box = fields.get("msg_box" if is_mms else "type", "").strip()
        if element.tag not in ("sms", "mms") or box in _NEVER_SENT:
            return None
        if fields.get("m_type") in _REPORTS:
            return None
        from_me, date = box == _SENT, fields.get("date", "").strip()
        addresses, author = _addresses(element)
        listed = {_party(address): address for address in addresses}
        own = self._own | ({_party(author)} if from_me and author else set())
        others = {key: address for key, address in listed.items() if key not in own} or listed
        thread = "~".join(sorted(others)) or "unknown"
        where = f"{file_name}, line {element.line}"
        if box not in (_RECEIVED, _SENT):
            return SetAside(thread, f"{where}: it is marked neither as received nor as sent")
        if not _DATE.fullmatch(date):
            return SetAside(thread, f"{where}: its date is not milliseconds since 1970")
        name = fields.get("contact_name", "").replace(_NO_NAME, "").strip(", ")
        if len(others) == 1:
            author = author or next(iter(others.values()))
            if name and len(listed) == 1:
                self._names[thread] = name
        address = "" if from_me else author
        text = (_mms_text(element) if is_mms else fields.get("body", "").strip()) or UNSHOWN
        # The file has no ids, and a message's place in it changes from backup to backup.
        identity = date, box, sorted(listed), _party(address), fields.get("m_id"), text
        return Message(
            blake2b(ascii(identity).encode(), digest_size=12).hexdigest(),
            thread,
            "Me" if from_me else self._name(address) or "Unknown",
            # Android keeps an MMS's date in seconds, and some versions copy it as it is.
            int(date) / (1000 if len(date) > 10 else 1),
            text,
            thread_name=name or ", ".join(map(self._name, others.values())) or "Unknown",
            address=address,
            from_me=from_me,
            # Some phones list the owner among a chat's members, in received messages only.
            thread_aliases=tuple("~".join(sorted({*others, key})) for key in sorted(own)),
        )

    def _name(self, address: str) -> str:
        return self._names.get(_party(address), address)


def _addresses(element: BackupElement) -> tuple[list[str], str]:
    """The chat's members, and the author if an MMS names one."""
    listed = [
        (address, child.fields.get("type"))
        for child in element.children
        if child.tag == "addr"
        and (address := child.fields.get("address", "").removesuffix("/TYPE=PLMN").strip())
        and address != _OWN_PLACEHOLDER
    ]
    members = [part.strip() for part in element.fields.get("address", "").split("~")]
    author = next((address for address, role in listed if role == _FROM), "")
    return list(filter(None, members)) or [address for address, _ in listed], author


def _mms_text(element: BackupElement) -> str:
    subject = element.fields.get("sub", "")
    lines = [] if subject == "NoSubject" else [subject]
    for part in (child.fields for child in element.children if child.tag == "part"):
        kind = part.get("ct", "").partition(";")[0].strip().lower()
        if kind == "text/plain":
            lines.append(part.get("text", ""))
        elif kind != "application/smil":
            lines.append(attachment(one_line(part.get("name") or part.get("cl", ""))))
    return "\n".join(filter(None, map(str.strip, lines)))


@lru_cache(maxsize=8192)
def _party(address: str) -> str:
    """One key for a number with or without its country code, whatever the owner's region."""
    if not _NUMBER.fullmatch(address):
        return address.casefold()
    import phonenumbers

    digits = re.sub(r"\D", "", address)
    international = address.startswith(("+", "00"))
    if international or len(digits) > 11:
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(f"+{digits.removeprefix('00')}")
            if international or phonenumbers.is_valid_number(number):
                digits = str(number.national_number)
    # The trunk prefix is 0 in most countries, 1 in North America and 8 around Russia.
    digits = digits.lstrip("0")
    return digits[1:] if len(digits) == 11 and digits[0] in "178" else digits or address
