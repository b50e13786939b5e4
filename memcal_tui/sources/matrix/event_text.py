"""The text of a Matrix event's content, whatever its type."""

from typing import Any

from memcal_tui.sources.chat_messages import UNSHOWN, attachment, poll

_FILES = ("m.image", "m.file", "m.audio", "m.video")
# Each in its stable form and as clients send it until then (MSC1767, MSC3381, MSC3672).
_TEXTS = ("m.text", "org.matrix.msc1767.text", "m.message", "org.matrix.msc1767.message")
_POLLS = ("m.poll", "m.poll.start", "org.matrix.msc3381.poll.start")
_POLL_ENDS = ("m.poll.end", "org.matrix.msc3381.poll.end")
_LIVE_LOCATIONS = ("m.beacon_info", "org.matrix.msc3672.beacon_info")


def text_of(kind: str, content: dict[str, Any], *, is_state: bool) -> str:
    """Empty for an event that says nothing to people, such as a bridge's bookkeeping."""
    if kind == "m.room.topic":
        return f"Topic: {_string(content, 'topic')}".rstrip()
    if kind in _LIVE_LOCATIONS and content.get("live"):
        return f"Live location: {_string(content, 'description')}".rstrip()
    if is_state and kind != "m.room.tombstone":
        return ""
    for name in _POLLS:
        match content.get(name):
            case {"question": question, "answers": list(answers)}:
                return poll(_words(question), map(_words, answers))
    # A reply's fallback already quotes with `>`, as quoted history should.
    body = _words(content)
    if kind == "m.sticker" or content.get("msgtype") in _FILES:
        name = _string(content, "filename") or body
        return attachment(name) if name == body else f"{body}\n{attachment(name)}"
    if content.get("msgtype") == "m.location":
        point = _string(content, "geo_uri")
        return body if point in body else f"{body} ({point})"
    if kind in _POLL_ENDS:
        return body or "The poll has ended."
    return body or (UNSHOWN if kind in ("m.room.message", "m.location", *_POLLS) else "")


def _words(block: Any) -> str:
    if not isinstance(block, dict):
        return ""
    for form in map(block.get, ("body", *_TEXTS)):
        if isinstance(form, str) and form:
            return form
        for variant in form if isinstance(form, list) else ():
            if isinstance(variant, dict) and variant.get("mimetype", "text/plain") == "text/plain":
                return _string(variant, "body")
    return ""


def _string(content: dict[str, Any], key: str) -> str:
    value = content.get(key)
    return value if isinstance(value, str) else ""
