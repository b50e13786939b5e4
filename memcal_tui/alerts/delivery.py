"""Hands what is waiting to an outlet, as one notice, once."""

import os
from contextlib import closing

from memcal_tui.alerts import alert_config, alert_log
from memcal_tui.alerts.alert_config import APP, DESKTOP, NTFY
from memcal_tui.alerts.notices import Notice, notice_of
from memcal_tui.clock import DAY
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.locks import locked

_KEPT_SECONDS = 7 * DAY


def take_for_app(home: Home) -> Notice | None:
    if not alert_log.any_waiting(home.db, APP):
        return None
    with home.db.writing():
        batch = _waiting(home, APP)
        alert_log.finish(home.db, APP, batch)
    return notice_of(home, batch)


def deliver(home: Home, outlet: str) -> None:
    """Each batch is marked before it is sent, so that the next process knows what is in doubt."""
    with locked(home.lock_path(f"alerts-{outlet}")):
        {DESKTOP: _to_desktop, NTFY: _to_ntfy}[outlet](home)


def _waiting(home: Home, outlet: str) -> list[alert_log.Delivery]:
    batch, oldest = alert_log.waiting(home.db, outlet), home.clock.now() - _KEPT_SECONDS
    if stale := [delivery for delivery in batch if delivery.raised_at < oldest]:
        alert_log.finish(home.db, outlet, stale)
    return [delivery for delivery in batch if delivery.raised_at >= oldest]


def _to_desktop(home: Home) -> None:
    """A desktop cannot be asked what it has shown, so a batch in doubt counts as shown."""
    from memcal_tui.alerts import desktop

    batch = _waiting(home, DESKTOP)
    unsent = [delivery for delivery in batch if not delivery.attempt]
    if notice := notice_of(home, unsent):
        alert_log.set_attempt(home.db, DESKTOP, unsent, "shown")
        try:
            desktop.show(notice)
        except MemcalError:
            alert_log.set_attempt(home.db, DESKTOP, unsent, None)
            raise
    alert_log.finish(home.db, DESKTOP, batch)


def _to_ntfy(home: Home) -> None:
    from memcal_tui.alerts.ntfy import NtfyTopic

    with closing(NtfyTopic(alert_config.read(home.config))) as topic:
        while waiting := _waiting(home, NTFY):
            in_doubt = waiting[0].attempt
            batch = [delivery for delivery in waiting if delivery.attempt == in_doubt]
            if (notice := notice_of(home, batch)) and not (in_doubt and topic.has(in_doubt)):
                attempt = in_doubt or f"memcal-{os.urandom(8).hex()}"
                alert_log.set_attempt(home.db, NTFY, batch, attempt)
                topic.send(notice, attempt)
            alert_log.finish(home.db, NTFY, batch)
