"""The file formats that can be imported, and how each is recognised."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

IMPORTABLE = (
    "JSON Lines, calendars (.ics), contacts (.vcf), mail (.eml, mbox, Maildir) "
    "and exports from SMS Backup & Restore, WhatsApp, Slack or Telegram (made as JSON, not HTML)"
)
_HEADER = re.compile(r"[A-Za-z][\w-]*:")
_MAIL_HEADER = re.compile(
    r"^(from|to|date|subject|message-id|received|return-path|delivered-to|mime-version):",
    re.IGNORECASE | re.MULTILINE,
)
# Telegram's export is one object too, but with its messages or chats nested in it.
_JSON_LINE = re.compile(r'\{(?![^\n]*(?<!\\)"(messages|chats)"\s*:)[^\n]*"(id|thread|text)"\s*:')
_CALENDAR = re.compile(r"BEGIN:(VCALENDAR|VEVENT)", re.IGNORECASE)
_CARD = re.compile(r"BEGIN:VCARD", re.IGNORECASE)
_MAILBOX = re.compile(r"From [^\r\n]*[\r\n]+[!-9;-~]+:")
_SMS_ROOT = re.compile(r"<smses[\s/>]")


class FileFormat(NamedTuple):
    module: str
    """Under `sources`. It has `read(path, options)`, which streams batches."""
    extensions: tuple[str, ...] = ()
    opening: Callable[[str], object] | None = None
    """Recognises a file by its first text."""
    folder: Callable[[Path], bool] | None = None
    """Recognises a folder that is one export."""
    has_matches: bool = False
    """The module has `matches(path, head)`, for what an opening cannot show, such as a zip."""

    def reader(self) -> ModuleType:
        """Imported late, so that reading one format does not load the others' libraries."""
        return import_module(f"memcal_tui.sources.{self.module}")


def _opens_a_mail(text: str) -> bool:
    names = (found[1].lower() for found in _MAIL_HEADER.finditer(text))
    first = next(names, None) if _HEADER.match(text) else None
    return first is not None and any(name != first for name in names)


def opens_sms_backup(text: str) -> bool:
    return text.startswith("<") and bool(_SMS_ROOT.search(text))


def _is_maildir(path: Path) -> bool:
    return (path / "cur").is_dir() and (path / "new").is_dir()


def _is_apple_mailbox(path: Path) -> bool:
    return path.suffix == ".mbox" and (path / "mbox").is_file()


FORMATS = {
    "slack": FileFormat("slack.slack_export", has_matches=True),
    "telegram": FileFormat("telegram.telegram_export", has_matches=True),
    "whatsapp": FileFormat("whatsapp.whatsapp_export", has_matches=True),
    "ics": FileFormat("calendar.ics", (".ics", ".ical"), _CALENDAR.match, has_matches=True),
    "sms": FileFormat("android.sms_backup", opening=opens_sms_backup, has_matches=True),
    "vcard": FileFormat("contacts.vcard", (".vcf", ".vcard"), _CARD.match),
    "maildir": FileFormat("mail.maildir", folder=_is_maildir),
    "mbox": FileFormat("mail.mbox", (".mbox",), _MAILBOX.match, _is_apple_mailbox),
    "jsonl": FileFormat("files.jsonl", (".jsonl", ".ndjson"), _JSON_LINE.match),
    "eml": FileFormat("mail.eml", (".eml",), _opens_a_mail),
}
"""Openings are tried first, then `matches`, then extensions, each in this order."""
