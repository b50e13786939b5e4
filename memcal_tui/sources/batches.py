"""When a reader hands over what it holds, which bounds its memory."""

from memcal_tui.limits import MIB
from memcal_tui.sources.records import Batch

BATCH_MESSAGES = 1000


def is_full(batch: Batch, bytes_read: int = 0, most_bytes: int = 16 * MIB) -> bool:
    return len(batch.messages) + len(batch.set_aside) >= BATCH_MESSAGES or bytes_read > most_bytes
