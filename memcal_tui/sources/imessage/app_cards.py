"""The words of a poll or another app's card in Messages, from its NSKeyedArchiver payload."""

import base64
import plistlib
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from memcal_tui.sources.chat_messages import poll

_POLLS = "com.apple.messages.Polls"
_CAPTIONS = ("image-title", "image-subtitle", "caption", "subcaption", "secondary-subcaption")


class _Option(Struct):
    text: str = ""


class _Poll(Struct, rename="camel"):
    ordered_poll_options: list[_Option]
    title: str = ""


class _Item(Struct):
    item: _Poll


def app_text(app: str, payload: bytes) -> str:
    """Empty if the payload is of no known form."""
    is_poll = app.endswith(_POLLS)
    try:
        archive = plistlib.loads(payload)
        objects = archive["$objects"]
        card = _entries(archive["$top"]["root"], objects)
        if is_poll:
            return _poll_text(_entries(card["URL"], objects)["NS.relative"])
        captions = _entries(card.get("userInfo", {}), objects)
        lines = [card.get("ldtext"), *map(captions.get, _CAPTIONS)]
    except Exception:  # plistlib raises many kinds, and each app writes its own payload.
        return poll("", []) if is_poll else ""
    texts = (line for line in lines if isinstance(line, str) and line not in ("", "$null"))
    return "\n".join(dict.fromkeys(texts))


def _entries(archived: Any, objects: list[Any]) -> dict[str, Any]:
    """An archived dictionary's entries, or another object's fields."""

    def resolved(value: Any) -> Any:
        return objects[value.data] if isinstance(value, plistlib.UID) else value

    node = resolved(archived)
    pairs = (
        zip(node["NS.keys"], node["NS.objects"], strict=True) if "NS.keys" in node else node.items()
    )
    return {resolved(key): resolved(value) for key, value in pairs}


def _poll_text(url: str) -> str:
    encoded = unquote(url.removeprefix("data:,").partition("?")[0])
    found = msgspec.json.decode(base64.urlsafe_b64decode(encoded + "=="), type=_Item).item
    return poll(found.title, (option.text for option in found.ordered_poll_options))
