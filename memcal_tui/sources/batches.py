"""When a file reader hands over what it holds."""

from memcal_tui.limits import MIB
from memcal_tui.sources.read_options import BATCH_MESSAGES
from memcal_tui.sources.records import Batch

_BATCH_BYTES = 16 * MIB


def is_full(batch: Batch, bytes_read: int) -> bool:
    return len(batch.messages) + len(batch.set_aside) >= BATCH_MESSAGES or bytes_read > _BATCH_BYTES
