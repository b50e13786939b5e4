"""What the readers of mail files share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB
from memcal_tui.sources.formats.options import BATCH_MESSAGES
from memcal_tui.sources.records import Batch

_BATCH_BYTES = 16 * MIB


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SourceError(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from error


def is_full(batch: Batch, bytes_read: int) -> bool:
    return len(batch.messages) + len(batch.set_aside) >= BATCH_MESSAGES or bytes_read > _BATCH_BYTES
