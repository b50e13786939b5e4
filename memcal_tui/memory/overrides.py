"""The gate's thresholds as calibration set them. They are here because the log can undo them."""

from typing import Annotated

import msgspec

from memcal_tui.store.database import Database

NAMES = ("possible", "notice")
FLOOR = 0.2
"""Lower scores are not kept, so no threshold can be lower."""
_HEADING = (
    "# Set by calibration. Delete this file, or run 'memcal calibrate --revert', to go back.\n"
    "# A threshold in config.toml wins over one here.\n[gate]\n"
)
_Threshold = Annotated[float, msgspec.Meta(ge=FLOOR, le=1)] | None


class Chosen(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A `[gate]` table."""

    possible: _Threshold = None
    notice: _Threshold = None


def overrides(db: Database) -> Chosen:
    return Chosen(*db.rows("SELECT possible, notice FROM overrides")[0])


def as_text(chosen: Chosen) -> str:
    lines = [f"{name} = {value}\n" for name in NAMES if (value := getattr(chosen, name))]
    return _HEADING + "".join(lines) if lines else ""
