"""Tells a mail's own words from the history that it quotes, which gets a leading `>`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from memcal_tui.sources.mail.headers import names_forward, names_reply
from memcal_tui.sources.mail.introductions import (
    Introduction,
    glued_at,
    introduction_at,
    next_text,
    says_forwarded,
)
from memcal_tui.text import bare_letters, marked_as_history

_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_REPORTED = re.compile(r"""\s*["“„«»「‘'].*["”“»«」’'][.!?]?\s*""", re.DOTALL)
_BRACKET_FIRST = re.compile(r">(?: (?:wrote|schrieb|a écrit ))?:")
_OPEN_LINK = re.compile(r"[(<]https?://[^\s()<>]+$")
_BRACKETED_LINK = re.compile(r" ?\(https?://\S+\)[ >]*")
_EMPHASIS = re.compile(r">>[^<>]+<<|>>>[^<>][^<]*<<<")
"""The writer's own arrows around a line, as in: >>> New time <<<"""
_FULL_LINE = 70
_MOST_UNQUOTINGS = 20
_MOST_SPLITS = 200
_MOST_COMPARED = 2000


class Framing(NamedTuple):
    """What a mail's header says about the other mail in its body."""

    topic: str
    replies: bool
    """By its subject, or by naming a parent."""
    forwards: bool
    has_prefix: bool
    is_party: Callable[[str], bool]
    """Whether an address is the sender's or a recipient's."""


class Marked(NamedTuple):
    text: str
    presumed: tuple[str, ...] = ()
    """The lines that are marked only because they follow an introduction."""


def mark_history(text: str, framing: Framing) -> Marked:
    """What a mail forwards is its own text, though that may quote history in turn."""
    if not (framing.replies or framing.forwards or ">" in text or "--" in text):
        return Marked(text)
    return _Marker(text, framing).marked()


def quote_all(text: str) -> str:
    return "\n".join(map(marked_as_history, text.split("\n")))


def marked_like(plain: str, rich: str) -> str:
    """The plain form of a mail, with the history that only its HTML form sets apart."""
    rich_lines = [line for line in rich.split("\n") if line.strip("> ")]
    quoted = "".join(bare_letters(line) for line in rich_lines if _is_quoted(line))
    lines = plain.split("\n")
    if not quoted or len(lines) > _MOST_COMPARED:
        return plain
    own = "".join(bare_letters(line) for line in rich_lines if not _is_quoted(line))
    in_history = False
    for index, line in enumerate(lines):
        if letters := bare_letters(line):
            in_history = letters not in own and (in_history or letters in quoted)
        if in_history:
            lines[index] = marked_as_history(line)
    return "\n".join(lines)


class _Marker:
    def __init__(self, text: str, framing: Framing) -> None:
        self._lines = text.split("\n")
        self._framing = framing
        self._expected = framing.replies or framing.forwards
        self._forward_is_due = framing.forwards
        self._is_first = True
        """No other mail has been met yet."""
        self._unquoted = False
        """The forward being read has lost its quote marks already."""
        self._unquotings = self._splits = 0
        self._presumed: tuple[str, ...] = ()

    def marked(self) -> Marked:
        lines, index = self._lines, 0
        while index < len(lines):
            line = lines[index]
            is_settled = not (self._is_first or self._forward_is_due)
            if not line or (is_settled and line[0] == ">" and line[-1] != "<"):
                index += 1
            elif line.lstrip()[:1] == ">":
                if line[-1] == "<" and _EMPHASIS.fullmatch(line):
                    lines[index] = f"\\{line}"
                    continue
                if self._is_first and index and _closes_address(lines[index - 1], line):
                    index -= 1
                    lines[index] += lines.pop(index + 1)
                    continue
                if not is_settled:
                    if self._opens_forward(index) and self._unquote(index):
                        self._forward_is_due = self._expected = True
                        continue
                    self._is_first = False
                index += 1
            elif _may_introduce(line) and (found := self._introduction(index)):
                index = max(self._follow(found), index + 1)
            else:
                is_between = not self._is_first and 0 < index < len(lines) - 1
                if is_between and _is_spill(*lines[index - 1 : index + 2]):
                    lines[index] = marked_as_history(line)
                index += 1
        return Marked("\n".join(lines), self._presumed)

    def _introduction(self, index: int) -> Introduction | None:
        line = self._lines[index]
        if self._splits < _MOST_SPLITS and (at := glued_at(line)) and line[:at].strip("\ufeff \t"):
            self._splits += 1
            self._lines[index : index + 1] = line[:at].rstrip(), line[at:]
        return introduction_at(self._lines, index, self._framing.topic)

    def _opens_forward(self, index: int) -> bool:
        """Apple's programs put what they forward in a quote, with or without its banner."""
        if self._forward_is_due:
            return True
        return not self._framing.has_prefix and says_forwarded(self._lines[index].lstrip("> "))

    def _follow(self, found: Introduction) -> int:
        """Treat what it introduces as forwarded or as history. Returns where to go on."""
        lines = self._lines
        following = next_text(lines, found.end)
        has_marks = following < len(lines) and _is_quoted(lines[following])
        if not has_marks and (found.kind == "hint" or self._is_reported(found, following)):
            return found.end
        head = "\n".join(lines[found.start : found.end])
        is_forward = found.kind == "forward" or self._forward_is_due or self._passes_on(found, head)
        self._is_first = False
        if is_forward:
            return self._forward(found, head, following if has_marks else None)
        if has_marks:
            end = found.end
        elif self._expected or found.kind == "banner" or self._names_party(head):
            return self._mark_rest(found, following)
        else:
            return found.end
        lines[found.start : end] = map(marked_as_history, lines[found.start : end])
        return end

    def _is_reported(self, found: Introduction, following: int) -> bool:
        """A writer who reports what somebody wrote puts it in quotation marks, and goes on."""
        if found.kind != "attribution":
            return False
        paragraph = "\n".join(self._lines[following : following + 20]).partition("\n\n")[0]
        return any(map(_REPORTED.fullmatch, (paragraph, paragraph.partition("\n")[0])))

    def _passes_on(self, found: Introduction, head: str) -> bool:
        """With no known prefix: a reply goes to the earlier author and a forward does not."""
        if not self._is_first or self._framing.has_prefix or found.kind not in ("banner", "fields"):
            return False
        return "@" in head and not self._names_party(head)

    def _names_party(self, head: str) -> bool:
        author = _ADDRESS.search(head[:2000])
        return author is not None and self._framing.is_party(author[0].lower())

    def _forward(self, found: Introduction, head: str, quoted_from: int | None) -> int:
        # The banner alone leaves the fields to come, inside the quote.
        fields_are_quoted = found.kind == "forward" and "\n" not in head and "@" not in head
        if found.kind == "forward" and not self._forward_is_due:
            self._unquoted = False
        opened = quoted_from is not None and not names_reply(head) and self._unquote(quoted_from)
        self._expected = True
        if opened and fields_are_quoted and quoted_from is not None:
            fields = introduction_at(self._lines, quoted_from, self._framing.topic)
            if fields and fields.kind == "fields":
                return self._forward(
                    fields, "\n".join(self._lines[fields.start : fields.end]), None
                )
        self._forward_is_due = names_forward(head)
        self._unquoted = not self._forward_is_due
        return found.end

    def _unquote(self, start: int) -> bool:
        """Take off one level of marks, up to the next unmarked introduction."""
        if self._unquoted or self._unquotings >= _MOST_UNQUOTINGS:
            return False
        self._unquoted, self._unquotings = True, self._unquotings + 1
        lines = self._lines
        for index in range(start, len(lines)):
            if _is_quoted(lines[index]):
                lines[index] = lines[index].lstrip()[1:].removeprefix(" ")
            elif lines[index].endswith((":", "：", "--")):
                break
        return True

    def _mark_rest(self, found: Introduction, following: int) -> int:
        """History without marks runs to the end, or for as long as it is indented."""
        lines = self._lines
        indent = ("    ", "\t")
        is_indented = (
            found.kind == "attribution"
            and following < len(lines)
            and lines[following].startswith(indent)
            and not lines[found.start].startswith(indent)
        )
        for index in range(found.start, len(lines)):
            if index < following or not is_indented or lines[index].startswith(indent):
                lines[index] = marked_as_history(lines[index])
        if not is_indented and not self._unquoted:
            self._presumed = tuple(lines[following:])
        return len(lines)


def _may_introduce(line: str) -> bool:
    return ":" in line or "--" in line or "：" in line or line.endswith((">", "wrote"))


def _closes_address(above: str, line: str) -> bool:
    """An attribution can wrap just before the `>` that ends its address."""
    return "@" in above and above.rfind("<") > -1 and _BRACKET_FIRST.fullmatch(line) is not None


def _is_spill(above: str, line: str, below: str) -> bool:
    """The end of a quoted line that was wrapped again, and left without its mark."""
    if above[:1] != ">" or below[:1] != ">":
        return False
    if _BRACKETED_LINK.fullmatch(line):
        return True
    is_cut = len(above) >= _FULL_LINE and (above[-1].isalnum() or above[-1] == ",")
    return (is_cut and line[0].islower()) or (" " not in line and bool(_OPEN_LINK.search(above)))


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")
