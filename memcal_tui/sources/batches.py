"""When a reader hands over what it holds, which bounds its memory and a turn's wait."""

from memcal_tui.limits import MIB
from memcal_tui.sources.records import Batch

BATCH_MESSAGES = 400
"""Saving so many takes under 10 ms, and a turn that comes meanwhile has to wait for it."""


def is_full(batch: Batch, bytes_read: int = 0, most_bytes: int = 4 * MIB) -> bool:
    return len(batch.messages) + len(batch.set_aside) >= BATCH_MESSAGES or bytes_read > most_bytes
