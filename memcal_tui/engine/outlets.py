"""The engine's duty to what goes out: the published calendar, and alerts."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from memcal_tui import priority
from memcal_tui.alerts import alert_config, alert_log, delivery, raising
from memcal_tui.api.failures import describe
from memcal_tui.api.owner.publishing import recording
from memcal_tui.config import collect_interval
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.publish import publish_config
from memcal_tui.publish.publisher import OUTLET, EntriesBehind, Publisher
from memcal_tui.store import outlet_problems

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 2, 300


def tick(home: Home) -> None:
    """Returns at once. When idle it costs a small query for each outlet, and starts no thread."""
    home.kept(Outlets).tick(home)


class Duty:
    """One job at a time in a thread of its own, so that a silent server holds up no other."""

    def __init__(self) -> None:
        self.worker: threading.Thread | None = None
        self.pause = 0.0
        """Not zero while it is failing."""
        self._failed_at = 0.0

    def is_free(self, now: float) -> bool:
        is_busy = self.worker and self.worker.is_alive()
        return not (is_busy or 0 <= now - self._failed_at < self.pause)

    def start(self, home: Home, work: Callable[[], object]) -> None:
        def guarded() -> None:
            priority.work_in_background()
            try:
                work()
                self.pause = 0
            except Exception as error:
                describe(error, home.path)
                self._failed_at = home.clock.now()
                self.pause = min(2 * self.pause or _FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS)
            finally:
                home.release()

        self.worker = threading.Thread(target=guarded, daemon=True)
        self.worker.start()


def _publish(home: Home, work: Callable[[], object]) -> None:
    with suppress(EntriesBehind):
        recording(home, OUTLET, work)


class Outlets:
    def __init__(self) -> None:
        names = OUTLET, alert_config.APP, alert_config.DESKTOP, alert_config.NTFY
        self.duties = {name: Duty() for name in names}
        self._config: object = None
        self._publisher: Publisher | None = None
        self._alert_outlets: list[str] = []
        self._published_at = self._look_at = 0.0
        self._version: object = None

    def tick(self, home: Home) -> None:
        now = home.clock.now()
        if home.config is not self._config:
            self._reconfigure(home)
        self._publish_if_due(home, now)
        self._raise_if_due(home, now)
        for outlet in self._alert_outlets:
            if self.duties[outlet].is_free(now) and alert_log.any_waiting(home.db, outlet):
                work = partial(recording, home, outlet, partial(delivery.deliver, home, outlet))
                self.duties[outlet].start(home, work)

    def _reconfigure(self, home: Home) -> None:
        self._publisher, self._alert_outlets = None, []
        config = home.config
        try:
            if destination := publish_config.destination(config):
                self._publisher = Publisher(home, destination)
        except MemcalError as error:
            # A slip in [publish] must not silence the alerts.
            outlet_problems.record(home.db, home.clock.now(), OUTLET, str(error))
        self._alert_outlets = alert_config.read(config).outlets
        self._config, self._published_at = config, 0.0
        for duty in self.duties.values():
            duty.pause = 0

    def _publish_if_due(self, home: Home, now: float) -> None:
        """A whole pass, which finds the owner's edits, is due as often as a source is."""
        duty, publisher = self.duties[OUTLET], self._publisher
        if publisher is None or not duty.is_free(now):
            return
        if duty.pause or not 0 <= now - self._published_at < collect_interval():
            self._published_at = now
            duty.start(home, partial(_publish, home, publisher.publish))
        elif publisher.is_behind:
            duty.start(home, partial(_publish, home, publisher.follow))

    def _raise_if_due(self, home: Home, now: float) -> None:
        def look() -> None:
            self._look_at = raising.raise_due(home)

        duty, version = self.duties[alert_config.APP], home.db.outside_commits()
        if duty.is_free(now) and (duty.pause or version != self._version or now >= self._look_at):
            self._version = version
            duty.start(home, look)
