"""Chooses where alerts go besides the app."""

from contextlib import closing

import msgspec

from memcal_tui.alerts import alert_config
from memcal_tui.alerts.alert_config import DESKTOP, NTFY
from memcal_tui.alerts.alert_config import AlertConfig as AlertConfig
from memcal_tui.alerts.notices import Notice
from memcal_tui.config import editing
from memcal_tui.home import Home
from memcal_tui.store import outlet_problems

_TRIAL = Notice("memcal", "Alerts will reach you here.")


def current(home: Home) -> AlertConfig:
    return alert_config.read(home.config)


def choose(home: Home, chosen: AlertConfig) -> None:
    """An outlet that is new gets a trial alert, and nothing is saved unless that goes through."""
    before = current(home)
    is_new = {
        DESKTOP: not before.desktop,
        NTFY: msgspec.structs.replace(before, desktop=chosen.desktop) != chosen,
    }
    send_trial(home, chosen, [outlet for outlet in chosen.outlets if is_new[outlet]])
    with editing(home.config_path) as document:
        document["alerts"] = msgspec.to_builtins(chosen)


def send_trial(home: Home, chosen: AlertConfig, outlets: list[str]) -> None:
    from memcal_tui.alerts import desktop, ntfy

    for outlet in outlets:
        if outlet == DESKTOP:
            desktop.show(_TRIAL)
        else:
            with closing(ntfy.NtfyTopic(chosen)) as topic:
                topic.send(_TRIAL, "memcal-trial")
        outlet_problems.record(home.db, home.clock.now(), outlet, None)
