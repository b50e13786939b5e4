"""Turns publishing on and off, and runs it on demand."""

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

import msgspec

from memcal_tui import secrets
from memcal_tui.api.failures import describe
from memcal_tui.config import editing
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.publish import publish_config, sent_entries
from memcal_tui.publish.publish_config import KEYRING_ACCOUNT, Destination
from memcal_tui.publish.publish_config import ToCalDav as ToCalDav
from memcal_tui.publish.publish_config import ToFile as ToFile
from memcal_tui.publish.publisher import OUTLET, Publisher, PublishReport
from memcal_tui.store import outlet_problems

Result = TypeVar("Result")


def recording(home: Home, outlet: str, work: Callable[[], Result]) -> Result:
    """Runs an outlet's work, and keeps its failure for `status` and the app."""
    try:
        result = work()
    except Exception as error:
        outlet_problems.record(home.db, home.clock.now(), outlet, describe(error, home.path))
        raise
    outlet_problems.record(home.db, home.clock.now(), outlet, None)
    return result


def publish(home: Home, *, again: bool = False) -> PublishReport:
    if (destination := publish_config.destination(home.config)) is None:
        raise Refusal(
            "Publishing is off. Turn it on with 'memcal publish --file PATH', "
            "or 'memcal publish --url URL --user NAME' for CalDAV."
        )
    return recording(home, OUTLET, lambda: Publisher(home, destination).publish(again=again))


def where(home: Home) -> str | None:
    """In words. None while publishing is off."""
    destination = publish_config.destination(home.config)
    if isinstance(destination, ToCalDav):
        return f"memcal's calendar for {destination.user} at {destination.url}"
    return destination.path if destination else None


def turn_on(home: Home, destination: Destination, password: str | None = None) -> None:
    """Saved only once it is known to work. `password` goes to the keyring."""
    if isinstance(destination, ToFile):
        from memcal_tui.publish.calendar_file import checked_path

        checked_path(destination.path, home.path)
    else:
        from memcal_tui.publish.caldav_calendar import PublishedCalendar

        url, user, secret = destination.url, destination.user, password or destination.password()
        with closing(PublishedCalendar(url, user, secret)) as calendar:
            calendar.open(sent_entries.calendar(home.db))
        if password:
            secrets.to_keyring(KEYRING_ACCOUNT, password)
    with editing(home.config_path) as document:
        document["publish"] = msgspec.to_builtins(destination)
    outlet_problems.record(home.db, home.clock.now(), OUTLET, None)


def turn_off(home: Home) -> None:
    """What was published stays where it is."""
    with editing(home.config_path) as document:
        document.pop("publish", None)
    secrets.forget(KEYRING_ACCOUNT)


def caldav_sources(home: Home) -> dict[str, ToCalDav]:
    """The accounts that are sources already, by the source's name."""
    return {
        name: ToCalDav(source.settings["url"], source.settings["user"], source.secret_command)
        for name, source in home.config.sources.items()
        if source.kind == "caldav" and {"url", "user"} <= source.settings.keys()
        # A sign-in is for reading only.
        if not source.oauth
    }


def use_source(home: Home, name: str) -> None:
    """Publish to a source's account, with the password that it has."""
    from memcal_tui.api.collector import keyring_account

    if (destination := caldav_sources(home).get(name)) is None:
        raise Refusal(
            f"'{name}' is not a CalDAV source with a password. "
            "'memcal source list' shows the sources."
        )
    stored = None if destination.password_command else secrets.from_keyring(keyring_account(name))
    turn_on(home, destination, stored)
