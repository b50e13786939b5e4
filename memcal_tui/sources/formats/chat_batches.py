"""What every chat reader does alike."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB
from memcal_tui.sources.formats.options import BATCH_MESSAGES
from memcal_tui.sources.records import Batch, Message

_BATCH_CHARS = 4 * MIB


def attachment(name: str = "") -> str:
    """What stands in a message's text for a file, which is never stored."""
    return f"[attachment: {name}]" if name else "[attachment]"


def sorted_out(found: Iterable[Message | str | None]) -> Batch:
    """Messages, and apart from them the reasons that others were set aside."""
    batch = Batch()
    for item in found:
        if isinstance(item, str):
            batch.set_aside.append(item)
        elif item is not None:
            batch.messages.append(item)
    return batch


def batched(
    found: Iterable[Message | str], path: Path, progress: Callable[[], tuple[int, int]]
) -> Iterator[Batch]:
    """An export in batches. What came before a fault in the file is still delivered."""
    written_at = path.stat().st_mtime
    held: list[Message | str] = []
    chars = 0

    def batch(done: int, total: int) -> Batch:
        full = sorted_out(held)
        full.written_at, full.progress = written_at, (done, total)
        return full

    try:
        for item in found:
            held.append(item)
            chars += len(item if isinstance(item, str) else item.text)
            if len(held) >= BATCH_MESSAGES or chars >= _BATCH_CHARS:
                yield batch(*progress())
                held, chars = [], 0
    except SourceError:
        if held:
            yield batch(*progress())
        raise
    total = progress()[1]
    yield batch(total, total)
