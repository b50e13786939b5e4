"""The one source of time. Instants are seconds since the epoch."""

import os
import re
import time
from datetime import date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from memcal_tui.errors import MemcalError

MINUTE = 60
HOUR = 3600
DAY = 86400
_LOCALTIME = "/etc/localtime"


class Clock:
    """The system's time and zone. A long-running process follows a change of zone."""

    def __init__(self) -> None:
        self._zone: tuple[object, ZoneInfo] | None = None

    def now(self) -> float:
        return time.time()

    @property
    def zone(self) -> ZoneInfo:
        setting = os.environ.get("TZ"), _localtime_identity()
        if self._zone is None or self._zone[0] != setting:
            self._zone = setting, _system_zone()
        return self._zone[1]

    def local(self, instant: float) -> datetime:
        return datetime.fromtimestamp(instant, self.zone)

    def today(self) -> date:
        return self.local(self.now()).date()

    def stopped(self) -> "Clock":
        """This instant and zone, for work that asks often. Each look at the zone costs a `stat`."""
        return _StoppedClock(self.now(), self.zone)


class _StoppedClock(Clock):
    def __init__(self, now: float, zone: ZoneInfo) -> None:
        self._now, self._fixed_zone = now, zone

    def now(self) -> float:
        return self._now

    @property
    def zone(self) -> ZoneInfo:
        return self._fixed_zone


class FixedClock(_StoppedClock):
    """A clock that moves only when told to, for scenarios and tests."""

    def __init__(self, start: str, zone: str) -> None:
        self._fixed_zone = ZoneInfo(zone)
        self.set(start)

    def set(self, moment: str) -> None:
        parsed = datetime.fromisoformat(moment)
        self._now = parsed.replace(tzinfo=parsed.tzinfo or self.zone).timestamp()

    def advance(self, seconds: float) -> None:
        self._now += seconds


def _localtime_identity() -> tuple[int, float] | None:
    try:
        status = os.stat(_LOCALTIME)
    except OSError:
        return None
    return status.st_ino, status.st_mtime


def _linked_zone_name() -> str:
    """Most systems link to their zone's file. Asking tzlocal would add 6 ms to each start."""
    path = os.path.realpath(_LOCALTIME)
    return path.partition("/zoneinfo/")[2] if os.path.isfile(path) else ""


def _configured_zone_name() -> str:
    import tzlocal

    tzlocal.reload_localzone()
    return tzlocal.get_localzone_name() or "UTC"


def _system_zone() -> ZoneInfo:
    name = os.environ.get("TZ", "").removeprefix(":")
    try:
        if not name or name.startswith("/"):
            name = (not name and _linked_zone_name()) or _configured_zone_name()
        elif fixed := re.fullmatch(r"[A-Z]{3,5}([+-]?\d\d?)", name):
            # POSIX's form for a fixed offset, such as JST-9. These zones count the same way.
            name = f"Etc/GMT{int(fixed[1]):+}"
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise MemcalError(
            f"The time zone '{name}' is unknown. Set TZ to a name such as Europe/Paris."
        ) from error
