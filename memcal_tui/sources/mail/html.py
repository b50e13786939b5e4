"""HTML mail as plain text, with quoted blocks marked by `>`."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

_UNSEEN = ["head", "style", "script", "title", "template", "svg", "xml"]
_HIDDEN = '[hidden],[style*="display:none" i],[style*="display: none" i]'
_HISTORY = '.gmail_quote,.yahoo_quoted,.protonmail_quote,.zmail_extra,[name="quote"]'
_LINK_CHARS = 120
_QUOTE_DEPTH = 10
# Parsing takes time in the square of the nesting, so a page with very many tags is read in slices.
_SLICE_TAGS = 8000
_SLICES = 25
_SLICE = re.compile(rf"(?:<?[^<]*+){{1,{_SLICE_TAGS}}}")

# Layout is gathered as control characters, which no text keeps, and resolved in one pass.
_LINE, _PARAGRAPH, _BREAK, _CELL, _QUOTE, _UNQUOTE, _ITEM = map(chr, range(1, 8))
_RESERVED = re.compile(r"[\x01-\x07]|&#(?:0*[1-7](?!\d)|[xX]0*[1-7](?![\da-fA-F]));?")
_PADDING = re.compile("[\u00ad\u034f\u200b\ufeff]|(?<= )\u200c")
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
    for page in _slices(_RESERVED.sub("", html)):
        tree = LexborHTMLParser(page)
        tree.strip_tags(_UNSEEN, recursive=True)
        if tree.body is not None:
            _gather(tree.body, _special(tree, replies), pieces)
    return _laid_out("".join(pieces))


def _slices(html: str) -> Iterator[str]:
    if html.count("<") < _SLICE_TAGS:
        yield html
        return
    quotes = 0
    for _, found in zip(range(_SLICES), _SLICE.finditer(html), strict=False):
        yield '<blockquote type="cite">' * min(quotes, _QUOTE_DEPTH) + found[0]
        quotes += found[0].count("<blockquote") - found[0].count("</blockquote")


def _special(tree: LexborHTMLParser, replies: bool) -> dict[int, tuple[str, str] | None]:
    """What goes around the elements whose attributes matter. None hides one."""
    around: dict[int, tuple[str, str] | None] = {}
    for link in tree.css('a[href^="http"]'):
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
        for history in tree.css(_HISTORY):
            # Where it holds block quotes, what lies between them is an inline answer.
            if history.css_first("blockquote") is None:
                around[history.mem_id] = _QUOTE, _UNQUOTE
    for hidden in tree.css(_HIDDEN):
        around[hidden.mem_id] = None
    return around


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
    pieces = _GAP.split(marked if marked.isascii() else _PADDING.sub("", marked))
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
