"""A mail's parts as one readable text, with its attachments named and its invitations kept."""

import re
from typing import NamedTuple

from memcal_tui.language.words import words
from memcal_tui.limits import MESSAGE_CHARS
from memcal_tui.sources.mail import headers as fields
from memcal_tui.sources.mail.charsets import decode_labelled
from memcal_tui.sources.mail.headers import Headers
from memcal_tui.sources.mail.html import html_text
from memcal_tui.sources.mail.mime import (
    CALENDAR,
    HTML,
    MAIL,
    PASS,
    PDFS,
    PLAIN,
    MimePart,
    read_parts,
)
from memcal_tui.sources.mail.quotes import Framing, Marked, mark_history, marked_like, quote_all

_TEXT_BYTES = 4 * MESSAGE_CHARS
_SHORT_CHARS = 200
_BOILERPLATE_CHARS = 1500
_STAND_IN = ("html", "browser", "online", "web version", "unsubscribe")
_LINK = re.compile(r"https?://\S+")
_CUT = "[Some of this mail was too long to read.]"
_ENCLOSED = "---------- Forwarded message ----------"
_NAMED_FILES = 50
_ID_TEXTS = 100
"""Bounds the time that a mail with countless enclosed ones takes."""
_UNNAMED = ("signature", "delivery-status", "disposition-notification", "rfc822-headers", "-html")
_META_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n\n\n+")


class MarkedUp(NamedTuple):
    headers: Headers
    text: str
    pages: list[str]
    passes: list[bytes]


class Body:
    def __init__(self, raw: bytes, headers: Headers, depth: int = 0) -> None:
        self.calendars: list[str] = []
        self.marked_up: list[MarkedUp] = []
        """This mail, and those enclosed in it, where they may hold a booking."""
        self.pdfs: list[MimePart] = []
        self._pages: list[str] = []
        self._passes: list[bytes] = []
        self._own_texts: list[str] = []
        self._files: list[str] = []
        self._enclosed: list[str] = []
        self._headers = headers
        self.subject = fields.subject(headers)
        root = read_parts(raw, depth)
        self._gather(root, "", depth)
        own, self.presumed_history = self._marked(root)
        if self._pages or self._passes:
            self.marked_up.append(MarkedUp(headers, own, self._pages, self._passes))
        own = _BLANK_LINES.sub("\n\n", _without_empty_quotes(own))
        self._own_texts.append(own)
        files = "\n".join(f"[Attachment: {name}]" for name in self._files[:_NAMED_FILES])
        sections = (own, *self._enclosed, files)
        self.text = _BLANK_LINES.sub("\n\n", "\n\n".join(filter(None, sections)))

    def text_for_id(self) -> str:
        """Stored ids were made without a last `>`. Other ids would import those mails twice."""
        text = self.text
        for own in self._own_texts[-_ID_TEXTS:]:
            if own.endswith(">"):
                text = text.replace(own, own.rstrip(">"), 1)
        return text

    @property
    def _replies(self) -> bool:
        subject = self.subject
        return not subject.forwards and (subject.replies or "in-reply-to" in self._headers)

    def _marked(self, root: MimePart) -> Marked:
        text = self._text(root)
        if self.subject.is_two_way:
            self.subject = self.subject.settled_by(text)
            text = self._text(root) if self.subject.forwards else text
        topic, replies, forwards, is_two_way = self.subject
        # A mail that encloses what it forwards has none of that in its text.
        forwards = forwards and not any(mail.startswith(_ENCLOSED) for mail in self._enclosed)
        has_prefix = (replies or forwards) and not is_two_way
        framing = Framing(topic, self._replies, forwards, has_prefix, self._is_party)
        marked = mark_history(text, framing)
        if replies and "\n>" not in marked.text and (html := _html_form(root)):
            return mark_history(marked_like(marked.text, self._text(html)), framing)
        return marked

    def _is_party(self, address: str) -> bool:
        return any(address in self._headers.get(name, "").lower() for name in ("from", "to", "cc"))

    def _gather(self, part: MimePart, parent: str, depth: int) -> None:
        """Everything but the text, from every alternative: each may carry something else."""
        if part.cut and _CUT not in self._enclosed:
            self._enclosed.append(_CUT)
        if part.kind == "multipart/encrypted" or part.kind.endswith("pkcs7-mime"):
            self._enclosed.append("[Encrypted or sealed: open it in your mail program.]")
        elif part.kind.startswith("multipart/"):
            for child in part.children:
                self._gather(child, part.kind, depth + 1)
        elif part.kind == CALENDAR:
            self.calendars.append(decode_labelled(part.content, _charset(part)))
        elif part.kind == MAIL:
            # A bounce returns the owner's own earlier words.
            bounced = parent == "multipart/report"
            text = self._enclosed_mail(part.content, depth + 1, bounced=bounced)
            self._enclosed.append(quote_all(text) if bounced else text)
        elif part.kind == HTML and b"Reservation" in part.content:
            # A reply repeats the microdata of what it quotes, but never its scripts.
            if not self._replies or b"ld+json" in part.content:
                self._pages.append(decode_labelled(part.content, _charset(part)))
        elif part.kind not in (PLAIN, HTML) and not part.kind.endswith(_UNNAMED):
            if part.kind == PASS:
                self._passes.append(part.content)
            elif part.kind in PDFS:
                self.pdfs.append(part)
            decoration = parent == "multipart/related" and part.kind.startswith("image/")
            if not decoration:
                self._files.append(part.filename or fields.readable(part.kind, 80))

    def _enclosed_mail(self, raw: bytes, depth: int, *, bounced: bool) -> str:
        headers = fields.read_headers(raw)
        inner = Body(raw, headers, depth)
        self.calendars += inner.calendars
        if not bounced:
            self.marked_up += inner.marked_up
            self.pdfs += inner.pdfs
        self._own_texts += inner._own_texts
        named = [name for name in ("from", "date", "subject") if name in headers]
        head = "".join(f"{name.title()}: {fields.readable(headers[name])}\n" for name in named)
        return f"{_ENCLOSED}\n{head}\n{inner.text}".rstrip()

    def _text(self, part: MimePart) -> str:
        if part.kind == PLAIN:
            return _plain_text(part)
        if part.kind == HTML:
            return html_text(decode_labelled(part.content, _charset(part)), replies=self._replies)
        if part.kind == "multipart/alternative":
            return self._best(part.children)
        return "\n\n".join(filter(None, map(self._text, part.children)))

    def _best(self, alternatives: list[MimePart]) -> str:
        """The plain form, unless it only stands in for a mail written in HTML."""
        plain = next((self._text(part) for part in alternatives if part.kind == PLAIN), "").strip()
        markup = plain[:9].lower().startswith(("<!doctype", "<html"))
        lower = plain.lower() if len(plain) < _BOILERPLATE_CHARS else ""
        boilerplate = any(clue in lower for clue in _STAND_IN)
        if len(plain) > _SHORT_CHARS and not (markup or boilerplate):
            return plain
        others = (self._text(part).strip() for part in alternatives[::-1] if part.kind != PLAIN)
        rich = next(filter(None, others), "")
        if rich == plain or _says_all_of(plain, rich):
            return rich if markup else plain
        return rich if markup or _says_all_of(rich, plain) else f"{plain}\n\n{rich}"


def _html_form(part: MimePart) -> MimePart | None:
    """The HTML that stands beside a plain text."""
    if part.kind == "multipart/alternative":
        return next((child for child in part.children[::-1] if child.kind != PLAIN), None)
    return next(filter(None, map(_html_form, part.children)), None)


def _without_empty_quotes(text: str) -> str:
    """Drops the last lines if they hold only quote marks. A `>` that ends a link stays."""
    text = text.lstrip("\n")
    kept = text.rstrip("\n>")
    return kept and kept + text[len(kept) :].partition("\n")[0]


def _says_all_of(text: str, other: str) -> bool:
    """Links and wrapping differ between the forms of a mail, and so may a word or two."""
    theirs = set(words(_LINK.sub("", other)))
    missing = theirs.difference(words(text))
    return len(missing) <= len(theirs) // 8


def _charset(part: MimePart) -> str:
    if charset := fields.parameters(part.content_type).get("charset"):
        return charset
    meta = _META_CHARSET.search(part.content, 0, 2048) if part.kind == HTML else None
    return meta[1].decode() if meta else ""


def _plain_text(part: MimePart) -> str:
    parameters = fields.parameters(part.content_type)
    lines = decode_labelled(part.content[:_TEXT_BYTES], parameters.get("charset", "")).splitlines()
    if parameters.get("format") == "flowed":
        lines = _unflowed(lines, delete_space=parameters.get("delsp") == "yes")
    return "\n".join(map(str.rstrip, lines)).replace("\xa0", " ")


def _unflowed(lines: list[str], *, delete_space: bool) -> list[str]:
    """RFC 3676: a line that ends in a space goes on in the next one of the same quote depth."""
    paragraphs: list[list[str]] = []
    open_depth = None
    for line in lines:
        text = line.lstrip(">")
        depth = len(line) - len(text)
        text = text.removeprefix(" ")
        if depth != open_depth or text == "-- ":
            # A stuffed ">" is the writer's own, and must not pass for a quote.
            own_mark = not depth and text.startswith(">")
            paragraphs.append([">" * depth + " " if depth else "\\" * own_mark])
        flows = text.endswith(" ") and text != "-- "
        paragraphs[-1].append(text[:-1] if flows and delete_space else text)
        open_depth = depth if flows else None
    return ["".join(pieces) for pieces in paragraphs]
