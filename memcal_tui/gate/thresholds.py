"""The two thresholds: the owner's, else calibration's, else the defaults."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.errors import MemcalError
from memcal_tui.flags.backlog import Rung
from memcal_tui.gate import progress
from memcal_tui.home import Home
from memcal_tui.memory.overrides import NAMES, Chosen, as_text, overrides

DEFAULT = 0.5
LOWEST, HIGHEST = 0.3, 0.8
"""Calibration's bounds."""
REMEMBERED_SECONDS = 90 * DAY
"""How long a reviewed routing can count for calibration."""


class Thresholds(msgspec.Struct, frozen=True):
    possible: float
    notice: float

    def rung(self, link: float, plan: float) -> Rung:
        return "possible" if link >= self.possible else "notice" if plan >= self.notice else "quiet"


def owners(home: Home) -> Chosen:
    return home.config.section("gate", Chosen)


def in_force(owner: Chosen, calibrated: Chosen) -> Thresholds:
    return Thresholds(
        owner.possible or calibrated.possible or DEFAULT,
        owner.notice or calibrated.notice or DEFAULT,
    )


def file_of(home: Home) -> Path:
    return home.path / "overrides.toml"


def in_file(home: Home) -> Chosen:
    path = file_of(home)
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")).get("gate", {}), Chosen)
    except FileNotFoundError:
        return Chosen()
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise MemcalError(f"{path} is ignored: {error}. Fix it, or delete it.") from error


def file_agrees(home: Home, calibrated: Chosen, last_written: str) -> bool:
    """A file that cannot be read counts as agreeing: it must not stop collection."""
    with suppress(MemcalError):
        return as_text(calibrated) == last_written and in_file(home) == calibrated
    return as_text(calibrated) == last_written


def reconcile(home: Home) -> None:
    """Write out a change that the file lacks; failing that, take in the owner's edit of it."""
    db, path = home.db, file_of(home)
    with db.writing():
        calibrated, written = overrides(db), progress.state(db).overrides_file
        if file_agrees(home, calibrated, written):
            return
        if (text := as_text(calibrated)) == written:
            set_overrides(home, "owner", in_file(home), "overrides.toml was edited")
        elif text:
            draft = path.with_suffix(".draft")
            draft.write_text(text, "utf-8")
            draft.replace(path)
        else:
            path.unlink(missing_ok=True)
        progress.update(db, overrides_file=as_text(overrides(db)))


def set_overrides(
    home: Home, writer: Literal["owner", "dream"], chosen: Chosen, reason: str
) -> int:
    """One undoable change. The file follows at the next `reconcile`."""
    from memcal_tui.memory.changes.change_log import changing

    with changing(home, writer, "calibrate", reason=reason) as change:
        for name in NAMES:
            change.set("overrides", 1, name, getattr(chosen, name))
    return change.id
