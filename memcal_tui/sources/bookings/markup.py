"""The schema.org reservations in a page, from JSON-LD and microdata, in one shape."""

import json
import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from memcal_tui.limits import FIELD_CHARS, MIB
from memcal_tui.text import one_line

Thing = dict[str, Any]

_SCRIPT_TAG = re.compile(r"<script\b[^<>]{0,300}?ld\+json[^<>]{0,300}>", re.IGNORECASE)
_SCRIPT_END = re.compile(r"</script|\Z", re.IGNORECASE)
_WRAPPER = re.compile(r"^\s*(?://\s*)?(?:<!--|<!\[CDATA\[)")
TRAILING_COMMA = re.compile(r",(?=\s{0,200}[}\]])")
_MISSING_COMMA = re.compile(r'\}(?=\s{0,200}\{\s{0,200}"@)')
_BETWEEN_VALUES = re.compile(r"[\s,;]*")
_ITEM_TYPE = re.compile(r"itemtype\s?=\s?[\"']?[\w:/.]{0,40}Reservation", re.IGNORECASE)
_VALUE_ATTRIBUTES = ("content", "datetime", "href", "value")
_SCRIPTS = 100
_TAGS = 8000
"""Parsing takes time in the square of the nesting."""
_INLINE = re.compile(
    r"<(/?)(?:b|big|code|em|font|i|nobr|p|s|small|strike|strong|tt|u)(?=[\s/>])", re.I
)
_DEPTH = 12
_NESTING = 100
_PROPERTIES = 2000


def reservations(html: str) -> list[Thing]:
    things = list(_json_ld(html))
    by_id = {thing["@id"]: thing for thing in _walk(things) if _is_defined(thing)}
    found = [_resolved(thing, by_id) for thing in _walk(things) if _is_reservation(thing)]
    return found + [thing for thing in _walk(_microdata(html)) if _is_reservation(thing)]


def type_of(thing: Thing) -> str:
    return re.split(r"[/:]", text_of(thing, "@type"))[-1]


def part_of(thing: Thing, *names: str) -> Thing:
    """The first of these properties. Plain text stands for a thing of that name."""
    for name in names:
        value = thing.get(name)
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, dict):
            return value
        if isinstance(value, str | int) and str(value).strip():
            return {"name": str(value)}
    return {}


def text_of(thing: Thing, *names: str) -> str:
    part = part_of(thing, *names)
    value = part.get("name") or part.get("@value") or part.get("@id")
    value = value[0] if isinstance(value, list) else value
    return one_line(unescape(str(value))) if isinstance(value, str | int) else ""


def _is_reservation(thing: Thing) -> bool:
    return type_of(thing).endswith("Reservation")


def _is_defined(thing: Thing) -> bool:
    return isinstance(thing.get("@id"), str) and len(thing) > 1


def _resolved(thing: Thing, by_id: dict[str, Thing]) -> Thing:
    """A graph may describe the flight or hotel apart from the reservation."""
    named = part_of(thing, "reservationFor").get("@id")
    if isinstance(named, str) and not _is_defined(part_of(thing, "reservationFor")):
        return thing | {"reservationFor": by_id.get(named, {})}
    return thing


def _walk(value: object, depth: int = 0) -> Iterator[Thing]:
    if depth > _DEPTH:
        return
    if isinstance(value, list):
        for member in value:
            yield from _walk(member, depth + 1)
    elif isinstance(value, dict):
        yield value
        shared = ("reservationNumber", "reservationId", "reservationStatus", "modifiedTime")
        package = {name: value[name] for name in shared if name in value}
        for name, member in value.items():
            for thing in _walk(member, depth + 1):
                yield package | thing if name == "subReservation" else thing


def _json_ld(html: str) -> Iterator[object]:
    """Senders misplace commas, leave raw line ends, and put several values in one script."""
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(_SCRIPTS):
        tag = _SCRIPT_TAG.search(html, position)
        if not (tag and (end := _SCRIPT_END.search(html, tag.end()))):
            return
        position = end.end()
        script = html[tag.end() : min(end.start(), tag.end() + MIB)]
        script = TRAILING_COMMA.sub("", _MISSING_COMMA.sub("},", _WRAPPER.sub("", script)))
        at = 0
        while gap := _BETWEEN_VALUES.match(script, at):
            try:
                value, at = decoder.raw_decode(script, gap.end())
            except (ValueError, RecursionError):
                break
            yield value


def _microdata(html: str) -> list[Thing]:
    if not (first := _ITEM_TYPE.search(html)):
        return []
    start = max(html.rfind("<", 0, first.start()), 0)
    # A table's parts count only inside one.
    table = "<table>" if html[start : start + 3].lower() in ("<tr", "<td", "<tb") else ""
    tags = html[start : start + MIB].split("<", _TAGS)[:_TAGS]
    # As spans, a paragraph is not ended by a block, nor unclosed formatting repeated in each.
    tree = LexborHTMLParser(table + _INLINE.sub(r"<\1span", "<".join(tags)))
    scopes: dict[int, Thing] = {}
    roots: list[Thing] = []
    for node in islice(tree.css("[itemscope],[itemprop]"), _PROPERTIES):
        attributes = node.attributes
        if node.mem_id in scopes:
            continue
        value: object
        if "itemscope" in attributes:
            value = scopes[node.mem_id] = {"@type": attributes.get("itemtype")}
        else:
            value = next(filter(None, map(attributes.get, _VALUE_ATTRIBUTES)), "") or _text(node)
        names, owner = (attributes.get("itemprop") or "").split(), _owner(node, scopes)
        if owner is not None and names:
            for name in names[: 1 if isinstance(value, dict) else 5]:
                if isinstance(values := owner.setdefault(name, []), list):
                    values.append(value)
        elif isinstance(value, dict):
            roots.append(value)
    return roots


def _owner(node: LexborNode, scopes: dict[int, Thing]) -> Thing | None:
    for _ in range(_NESTING):
        if (parent := node.parent) is None:
            break
        if parent.mem_id in scopes:
            return scopes[parent.mem_id]
        node = parent
    return None


def _text(node: LexborNode) -> str:
    pieces = islice(node.traverse(include_text=True), _NESTING)
    return "".join((piece.text_content or "")[:FIELD_CHARS] for piece in pieces)[:FIELD_CHARS]
