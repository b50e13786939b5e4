"""A poll in WhatsApp's database, which keeps it in a protobuf among the message's receipts."""

from collections.abc import Iterator

from memcal_tui.sources.chat_messages import poll

_POLL, _QUESTION, _OPTION, _OPTION_NAME = 8, 2, 3, 1
_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def poll_text(receipts: bytes, question: str) -> str:
    """With the given `question` where the protobuf has none."""
    content = _first(receipts, _POLL)
    options = (_first(option, _OPTION_NAME) for option in _fields(content, _OPTION))
    return poll(
        _first(content, _QUESTION).decode(errors="replace") or question,
        (option.decode(errors="replace") for option in options),
    )


def _first(message: bytes, field: int) -> bytes:
    return next(_fields(message, field), b"")


def _fields(message: bytes, field: int) -> Iterator[bytes]:
    """The values of a field of bytes, as far as the message is sound."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        wire_type = tag & 7
        if wire_type == _VARINT:
            _, at = _varint(message, at)
        elif wire_type == _BYTES:
            size, start = _varint(message, at)
            at = start + size
            if tag >> 3 == field and at <= len(message):
                yield message[start:at]
        else:
            at += _FIXED_SIZES.get(wire_type, len(message))


def _varint(message: bytes, at: int) -> tuple[int, int]:
    """Its value and its end, which lies past the message if it is cut short."""
    value = 0
    for index, byte in enumerate(message[at : at + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at + index + 1
    return 0, len(message) + 1
