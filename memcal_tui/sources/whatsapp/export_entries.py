"""Tells a person's message in a WhatsApp export from a notice, and finds the chat's name."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

from memcal_tui.sources.chat_messages import UNSHOWN, attachment
from memcal_tui.text import printable

# iPhones put this invisible mark before whatever WhatsApp wrote rather than a person.
MARK = "\u200e"


_ENCRYPTION = re.compile(
    r"end-to-end|ende-zu-ende|bout en bout|extremo a extremo|ponta a ponta|ponto a ponto|сквозн"
    r"|наскрізн|uçtan uca|端到端|端對端|エンドツーエンド|종단간|päästä päähän|totalsträck|مشفرة",
    re.I,
)
_UNQUOTED_NOTICE = re.compile(
    r" (?:changed (?:the|this) (?:group|subject)|created (?:the )?(?:group|community)|pinned a )"
    r"|^Messages (?:and calls|to this|you send)|^Your security code|^Disappearing messages"
)
_QUOTE_MARKS = re.compile('["“”„«»「」]')
# A poll, a location or a link; or an address pasted with its own mark.
_LABELLED = re.compile(
    r"\u200e\d|[^\s:]{1,24}(?: [^\s:]{1,24})?\s?(?::\s|：)|[^\n]{0,80}https?://"
    # Whatever its heading, a poll or an event goes on in marked lines.
    r"|[^\n]*\n(?:[^\n]*\n){0,20}\u200e[^\n:：]{1,40}[:：]"
)
_HOUR = re.compile(r"(?<![\d.])\d\d?(?:[:h]\d\d|\s?(?:[ap]\.?m|Uhr))\b", re.I)
_OMITTED = re.compile(
    r"[^\n<]{0,24} (?:omitted|weggelassen|omitid[oa]|absente?|omise?|omess[oa]|ocultad[oa]"
    r"|weggelaten|отсутствует|retiré|dahil edilmedi|tidak disertakan|הושמטה?)$"
)
_ATTACHED = re.compile(
    r"\u200e?<[^<>\n:]{1,24}:\s?\d{8}-[^<>\n]{1,255}>"
    r"|\A\u200e?[^\n]{1,255}\.\w{2,5} \([^()\n]{0,16}(?:attached|angehängt|adjunto|joint|anexado"
    r"|allegato|bijgevoegd|добавлен|прикреплен|ekli|מצורף|مرفق)\)(?=\n|\Z)"
    r"|\A\u200e?<(?:Medi|Médi|Mídi|Multimedia|Archivo|Arquivo|Ficheiro|Medya|Без медиа"
    r"|Fichier omis|ה?מדיה|تم استبعاد الوسائط)"
    r"[^<>\n]{0,32}>(?=\n|\Z)"
)
_EDITED = re.compile(
    r"(?:\u200e<[^<>\n:]{1,60}>|<[^<>\n:]{0,40}(?:edited|bearbeitet|editó[^<>\n]{0,20}|editad[oa]"
    r"|modifié|modificato|bewerkt|изменено|düzenlendi|diedit|נערכה|تعديل هذه الرسالة)\.?>)\Z"
)
_DELETED = re.compile(
    r"(?:This message was deleted(?: by admin[^\n]{0,80})?|You deleted this message"
    r"|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Eliminaste este mensaje"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada"
    r"|Questo messaggio è stato eliminato|Hai eliminato questo messaggio"
    r"|Dit bericht is verwijderd|(?:Je|U) hebt dit bericht verwijderd|Este mensaje fue eliminado"
    r"|Es[st]a mensagem foi apagada|Você apagou esta mensagem|Bu mesaj silindi|Bu mesajı sildiniz"
    r"|(?:Данное|Это) сообщение удалено|Вы удалили (?:данное|это) сообщение|تم حذف هذه الرسالة)\.?"
)
# What is written for a message that the phone could not export or has not yet decrypted.
_UNEXPORTED = re.compile(r"null|Waiting for this message(?:\. This may take a while)?\.?|")
_NO_MESSAGE = re.compile(
    r"(?:Missed (?:group )?(?:voice|video) call|Verpasster (?:Sprach|Video)anruf"
    r"|Messages and calls are end-to-end[^\n]*)\.?"
)
_CALL = re.compile(r"^(?:Voice|Video) call\b|^You (?:(?:un)?blocked|turned|pinned|added|removed) ")
_COPY_SUFFIX = re.compile(r"(?: ?\(\d{1,3}\)| - Copy| copy(?: \d+)?)+$")
_EXPORT_NAME = re.compile(
    r"(?:WhatsApp[ _-]?(?:Chat|chat|Sohbeti)|(?:Chat|Conversa|Discussion|Чат)(?: \w+)? WhatsApp)"
    r"[ _](?:-|with|mit|met|con|com|avec|amb|dengan|с|z)[ _](.+)"
)


def spoken(entry: str, line_is_marked: bool) -> tuple[str, str] | None:
    """The sender and text of what follows a stamp, or None for a notice.

    A deleted message has no text.
    """
    name, colon, text = entry.partition(": ")
    sender, opens_quote = _sender(name) if colon else ("", False)
    # The colon can lie within a notice, as in: Jo created group "Cards: Saturdays".
    if not sender or (opens_quote and _QUOTE_MARKS.search(text)):
        return None
    if "\n" in (text := text.strip()):
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    if text.endswith(">"):
        text = _EDITED.sub("", text).rstrip()
    if _DELETED.fullmatch(bare := text.strip(MARK)):
        return sender, ""
    if _UNEXPORTED.fullmatch(bare):
        return sender, attachment() if line_is_marked else UNSHOWN
    text, attached = _ATTACHED.subn("", text) if "<" in text or "(" in text else (text, 0)
    caption, mark, written = text.rpartition(MARK)
    if mark and _OMITTED.match(written):
        text, attached = caption, 1
    elif (
        text.startswith(MARK)
        and not attached
        and not _LABELLED.match(text)
        and not _is_pasted(text)
    ):
        if not line_is_marked or _ENCRYPTION.search(text) or _NO_MESSAGE.fullmatch(written):
            return None
        text, attached = "", 1
    text = text.replace(MARK, "").strip()
    if attached:
        # One form, so that exports with and without their media agree.
        return sender, f"{text} {attachment()}".lstrip()
    if not text or _NO_MESSAGE.fullmatch(text):
        return None
    return sender, text


def _is_pasted(text: str) -> bool:
    """Text copied from elsewhere can open with a notice's mark, but a notice sets no hour."""
    return text.count(MARK) == 1 and not _QUOTE_MARKS.search(text) and bool(_HOUR.search(text))


def marked_words(entry: str) -> tuple[str, str] | None:
    """The sender and text of an entry that has a notice's mark and no other sign of being one.

    A notice under a person's name mentions them, quotes a title or has further marks.
    """
    name, marked, text = entry.partition(f": {MARK}")
    sender = _sender(name)[0] if marked else ""
    signs = (_QUOTE_MARKS, _ENCRYPTION, _UNQUOTED_NOTICE, _NO_MESSAGE, _CALL)
    if not sender or MARK in text or sender in _cleaned(text):
        return None
    return None if any(sign.search(text) for sign in signs) else spoken(f"{name}: {text}", False)


def goes_on(entry: str) -> bool:
    """Whether further lines follow one that is not known to be a notice."""
    first, _, rest = entry.partition("\n")
    return bool(rest.strip()) and not _UNQUOTED_NOTICE.search(first)


def is_named(sender: str, title: str) -> bool:
    return name_key(_cleaned(sender)) == name_key(title)


def name_in_notice(entry: str) -> str | None:
    """An iPhone opens an export with a notice on encryption, sent under the chat's name."""
    name, _, text = entry.partition(f": {MARK}")
    return _cleaned(name) if _ENCRYPTION.search(text) else None


def is_from_chat(entry: str, title: str) -> bool:
    """Whether it is a notice under a chat name that has a colon, which `spoken` would split."""
    name, marked, _ = entry.partition(f": {MARK}")
    return bool(marked) and ": " in name and is_named(name, title)


def bare_name(path: Path) -> str:
    """A file's name without what downloading or copying it adds."""
    name = re.sub(r"(?:\.txt|\.zip)+$", "", _cleaned(path.name), flags=re.I)
    return _COPY_SUFFIX.sub("", name)


def name_given_by_whatsapp(path: Path) -> str | None:
    known = _EXPORT_NAME.fullmatch(bare_name(path))
    return known[1] if known else None


def name_key(name: str) -> str:
    """Equal for a chat's name and for what a file system makes of it."""
    return re.sub(r'[\s_\\/:*?"<>|]', "", name).casefold() or name


@lru_cache(maxsize=1024)
def _sender(name: str) -> tuple[str, bool]:
    """The name, if it can be one, and whether it leaves a quotation open."""
    if len(name) > 200 or "\n" in name or _UNQUOTED_NOTICE.search(name):
        return "", False
    return _cleaned(name).lstrip("~ ") or "Unknown", len(_QUOTE_MARKS.findall(name)) % 2 == 1


def _cleaned(name: str) -> str:
    visible = re.sub("[\u200e\u200f]", "", printable(name)).replace("\u2011", "-")
    return " ".join(unicodedata.normalize("NFC", visible).split())
