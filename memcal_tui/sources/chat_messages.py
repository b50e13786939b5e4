"""What every chat reader does alike."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB
from memcal_tui.sources.batches import BATCH_MESSAGES
from memcal_tui.sources.records import Batch, Message, Span

UNSHOWN = "[a message that only its app can show]"
"""What stands for a kind of message that cannot be read, so that it still flags."""

_BATCH_CHARS = 4 * MIB


class SetAside(NamedTuple):
    thread: str
    reason: str


Found = Message | SetAside | Span


def attachment(name: str = "") -> str:
    """What stands in a message's text for a file, which is never stored."""
    return f"[attachment: {name}]" if name else "[attachment]"


def poll(question: str, options: Iterable[str]) -> str:
    """Without its votes, each of which would otherwise be an edit."""
    return "\n".join([f"Poll: {question}".rstrip(), *(f"- {option}" for option in options)])


def texts_within(layout: Any) -> Iterator[str]:
    """Each `text` in a nest of JSON blocks, in order, whatever kinds of block they are."""
    waiting = [(layout, False)]
    while waiting:
        value, is_text = waiting.pop()
        if isinstance(value, dict):
            waiting += [(inner, key == "text") for key, inner in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(inner, is_text) for inner in reversed(value)]
        elif is_text and isinstance(value, str) and value.strip():
            yield value.strip()


def sorted_out(found: Iterable[Found | None]) -> Batch:
    """Messages, and apart from them the reasons that others were set aside."""
    batch = Batch()
    for item in found:
        if isinstance(item, SetAside):
            batch.set_aside.append(item.reason)
            batch.unreadable.append(item.thread)
        elif isinstance(item, Span):
            batch.spans.append(item)
        elif item is not None:
            batch.messages.append(item)
    return batch


def batched(
    found: Iterable[Found], path: Path, progress: Callable[[], tuple[int, int]]
) -> Iterator[Batch]:
    """An export in batches. What came before a fault in the file is still delivered."""
    written_at = path.stat().st_mtime
    held: list[Found] = []
    chars = 0

    def batch(done: int, total: int) -> Batch:
        full = sorted_out(held)
        full.written_at, full.progress = written_at, (done, total)
        return full

    try:
        for item in found:
            held.append(item)
            chars += len(item.text) if isinstance(item, Message) else 0
            if len(held) >= BATCH_MESSAGES or chars >= _BATCH_CHARS:
                yield batch(*progress())
                held, chars = [], 0
    except SourceError:
        if held:
            yield batch(*progress())
        raise
    total = progress()[1]
    yield batch(total, total)
