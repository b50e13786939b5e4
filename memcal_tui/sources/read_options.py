"""What a file reader needs to know that the file does not say."""

from typing import Literal
from zoneinfo import ZoneInfo

from msgspec import Struct

DateOrder = Literal["dmy", "mdy"]


class ReadOptions(Struct, frozen=True):
    zone: ZoneInfo
    """For times that name none."""
    now: float
    me: frozenset[str] = frozenset()
    """The owner's names and addresses, casefolded."""
    date_order: DateOrder | None = None
