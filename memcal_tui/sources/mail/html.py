"""HTML mail as plain text, with quoted blocks marked by `>`."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from memcal_tui.limits import MESSAGE_CHARS
from memcal_tui.sources.mail.introductions import says_forwarded

_UNSEEN = ["head", "style", "script", "title", "template", "svg", "xml"]
_HIDDEN = '[hidden],[style*="display:none" i],[style*="display: none" i]'
_STRUCK = '[style*="line-through" i]'
_HISTORY = (
    '.gmail_quote,.yahoo_quoted,.protonmail_quote,.zmail_extra,[name="quote"],#yahoo_quoted,'
    "#OLK_SRC_BODY_SECTION,#mail-editor-reference-message-container,.tutanota_quote"
)
_OUTLOOK_FIELDS = '[id$="divRplyFwdMsg"],div[style*="border-top:solid" i]'
_RULE = "_" * 32
_EMBEDDED_FILE = re.compile(r";base64,[A-Za-z0-9+/=\r\n]+")
_HTML_CHARS = 3 * MESSAGE_CHARS
_LINK_CHARS = 120
_QUOTE_DEPTH = 10
# Parsing takes time in the square of the nesting, so a page with very many tags is read in slices.
_SLICE_TAGS = 8000
_FORMATTED_TAGS = 1000
_FORMATTING = re.compile(
    r"<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^<>]*", re.IGNORECASE
)
_INSPECTED = 100
_SLICES = 8
_CUT = "<p>[The rest of this mail was too long to read.]"
_SLICE = re.compile(rf"(?:<?[^<]*+){{1,{_SLICE_TAGS}}}")

# Layout is gathered as control characters, which no text keeps, and resolved in one pass.
_RESERVED = [chr(code) for code in range(1, 8)]
_LINE, _PARAGRAPH, _BREAK, _CELL, _QUOTE, _UNQUOTE, _ITEM = _RESERVED
_RESERVED_ENTITY = re.compile(r"&#(?:0*[1-7](?!\d)|[xX]0*[1-7](?![\da-fA-F]));?")
_PADDING = ("\u00ad", "\u034f", "\u200b", "\ufeff", " \u200c")
_GAP = re.compile(r"([\x01-\x07][\x01-\x07 ]*)")
_AROUND = {
    **dict.fromkeys(
        ("div", "tr", "table", "dt", "dd", "section", "article", "header", "footer", "center"),
        (_LINE, _LINE),
    ),
    **dict.fromkeys(("address", "caption", "figure", "figcaption", "main", "nav"), (_LINE, _LINE)),
    **dict.fromkeys(
        ("p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "hr", "pre", "blockquote"),
        (_PARAGRAPH, _PARAGRAPH),
    ),
    **dict.fromkeys(("s", "strike", "del"), ("~~", "~~")),
    **dict.fromkeys(("td", "th"), (_CELL, "")),
    "li": (_ITEM, _LINE),
    "br": (_BREAK, ""),
}


def html_text(html: str, *, replies: bool) -> str:
    pieces: list[str] = []
    for mark in _RESERVED:
        html = html.replace(mark, "")
    for page in _slices(_RESERVED_ENTITY.sub("", html)):
        tree = LexborHTMLParser(page)
        tree.strip_tags(_UNSEEN, recursive=True)
        if tree.body is not None:
            _gather(tree.body, _special(tree, replies), pieces)
    return _laid_out("".join(pieces))


def _slices(html: str) -> Iterator[str]:
    html = _EMBEDDED_FILE.sub("", html)
    html, cut = html[:_HTML_CHARS], len(html) > _HTML_CHARS
    tags = html.count("<")
    if tags > _FORMATTED_TAGS:
        # Unclosed, these are repeated in every paragraph; without attributes, three at most.
        html = _FORMATTING.sub(r"<\1", html)
    quotes = 0
    pages = (found[0] for found in _SLICE.finditer(html)) if tags >= _SLICE_TAGS else [html]
    for page in islice(pages, _SLICES):
        yield '<blockquote type="cite">' * min(quotes, _QUOTE_DEPTH) + page
        quotes += page.count("<blockquote") - page.count("</blockquote")
    if cut or tags > _SLICES * _SLICE_TAGS:
        yield _CUT


def _special(tree: LexborHTMLParser, replies: bool) -> dict[int, tuple[str, str] | None]:
    """What goes around the elements whose attributes matter. None hides one."""
    around: dict[int, tuple[str, str] | None] = {}
    for struck in tree.css(_STRUCK)[:_INSPECTED]:
        before, after = _AROUND.get(struck.tag or "", ("", ""))
        if before != "~~":
            around[struck.mem_id] = f"{before}~~", f"~~{after}"
    for link in tree.css('a[href^="http"]')[:_INSPECTED]:
        target = link.attrs.sget("href")
        if len(target) <= _LINK_CHARS and (label := link.text(strip=True)) and label not in target:
            around[link.mem_id] = "", f" ({target})"
    for quote in tree.tags("blockquote"):
        attributes = quote.attrs
        cited = attributes.get("type") == "cite" or "quote" in attributes.sget("class")
        # Outside a reply, or without its bar, a block quote is only an indent.
        if cited or (replies and "border:none" not in attributes.sget("style").replace(" ", "")):
            around[quote.mem_id] = _QUOTE, _UNQUOTE
    if replies:
        for history in tree.css(_HISTORY)[:_INSPECTED]:
            # Where it holds block quotes, what lies between them is an inline answer.
            if history.css_first("blockquote") is None and not _holds_forward(history):
                around[history.mem_id] = _QUOTE, _UNQUOTE
        for fields in tree.css(_OUTLOOK_FIELDS)[:_INSPECTED]:
            # The rule that Outlook's plain form has above them.
            around.setdefault(fields.mem_id, (f"{_PARAGRAPH}{_RULE}{_LINE}", _LINE))
    for hidden in tree.css(_HIDDEN):
        around[hidden.mem_id] = None
    return around


def _holds_forward(container: LexborNode) -> bool:
    """Programs put a forward in the same container as history."""
    texts = (node.text_content or "" for node in container.traverse(include_text=True))
    return says_forwarded(next((text for text in texts if text.strip()), ""))


def _gather(
    body: LexborNode, special: dict[int, tuple[str, str] | None], pieces: list[str]
) -> None:
    add = pieces.append
    open_elements: list[tuple[LexborNode, str, bool]] = []
    node, verbatim = body.first_child, False
    while node is not None or open_elements:
        if node is None:
            node, closing, verbatim = open_elements.pop()
            add(closing)
        elif (tag := node.tag or "") == "-text":
            text = node.text_content or ""
            add(text.replace("\n", _BREAK) if verbatim else text)
        elif around := special.get(node.mem_id, _AROUND.get(tag, ("", ""))):
            add(around[0])
            open_elements.append((node, around[1], verbatim))
            node, verbatim = node.first_child, verbatim or tag == "pre"
            continue
        node = node.next


def _laid_out(marked: str) -> str:
    marked = " ".join(marked.split())
    for invisible in _PADDING:
        marked = marked.replace(invisible, "")
    pieces = _GAP.split(marked)
    lines, depth = [pieces[0].strip()], 0
    for gap, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if not gap.strip(_CELL + " "):
            lines[-1] += f" | {text.strip()}" if text else ""
            continue
        before, depth = depth, depth + gap.count(_QUOTE) - gap.count(_UNQUOTE)
        blank = _PARAGRAPH in gap or gap.count(_BREAK) > 1 or (_BREAK in gap and gap[0] == _LINE)
        if _ITEM in gap and text:
            text = f"- {text}"
        elif blank:
            lines.append(">" * min(before, depth, _QUOTE_DEPTH))
        if text:
            lines.append(f"{'>' * min(depth, _QUOTE_DEPTH)} {text.strip()}".lstrip())
    return "\n".join(lines)
