"""Alerts for the app, and how publishing and the other outlets are doing."""

from memcal_tui.alerts import alert_config, delivery, raising
from memcal_tui.alerts.notices import Notice
from memcal_tui.api.owner import publishing
from memcal_tui.api.views.time_labels import stamp
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.publish.publisher import OUTLET
from memcal_tui.store import outlet_problems

_NAMES = {OUTLET: "Publishing", "desktop": "Alerting on the desktop", "ntfy": "Alerting by ntfy"}


def take(home: Home) -> Notice | None:
    """What the app has not shown yet. It is given once, whichever app asks."""
    raising.raise_due(home)
    notice = delivery.take_for_app(home)
    return notice and notice._replace(text=notice.text.replace("\n", "; "))


def trouble(home: Home) -> str:
    """Empty while every outlet that is turned on works."""
    chosen = [OUTLET] * home.config.has("publish") + alert_config.read(home.config).outlets
    failing = ((outlet, _failure(home, outlet)) for outlet in chosen)
    return " ".join(f"{_NAMES[outlet]} is {failure}" for outlet, failure in failing if failure)


def outlet_facts(home: Home) -> dict[str, str]:
    """By label, for `status`."""
    try:
        where = publishing.where(home)
    except MemcalError as error:
        where = f"nowhere: {error}"
    outlets = [
        ", ".join(filter(None, (outlet, _failure(home, outlet))))
        for outlet in alert_config.read(home.config).outlets
    ]
    return {
        "Publishing": ", ".join(filter(None, (f"to {where}", _failure(home, OUTLET))))
        if where
        else "off: nothing is written anywhere",
        "Alerts": "; ".join(["in the app", *outlets]),
    }


def _failure(home: Home, outlet: str) -> str:
    held = outlet_problems.get(home.db, outlet)
    return f"failing since {stamp(home.clock, held.since)}: {held.problem}" if held else ""
