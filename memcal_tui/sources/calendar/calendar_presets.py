"""The calendar providers that can be added by name."""

from memcal_tui.sources.preset_type import APPLE_SIGN_IN, FASTMAIL_SIGN_IN, Preset


def _caldav(name: str, label: str, url: str, sign_in: str) -> Preset:
    return Preset(name, label, "caldav", sign_in, {"user": "Address"}, {"url": url}, "App password")


def _feed(name: str, label: str, sign_in: str) -> Preset:
    return Preset(name, label, "ics", sign_in, secret="Calendar link")


PRESETS = [
    _feed(
        "google-calendar",
        "Google Calendar",
        "The secret address in iCal format: the calendar's settings, Integrate calendar.",
    ),
    _feed(
        "outlook-calendar",
        "Outlook Calendar",
        "A published ICS link: Settings, Calendar, Shared calendars.",
    ),
    _feed("proton-calendar", "Proton Calendar", "A shared link: Settings, Calendars, Share."),
    _caldav("icloud-calendar", "iCloud Calendar", "https://caldav.icloud.com/", APPLE_SIGN_IN),
    _caldav(
        "fastmail-calendar",
        "Fastmail Calendar",
        "https://caldav.fastmail.com/dav/",
        FASTMAIL_SIGN_IN,
    ),
    Preset(
        "caldav",
        "Other calendar (CalDAV)",
        "caldav",
        "The server's address, and your password or app password.",
        {"url": "Server address", "user": "User"},
        secret="Password",
    ),
    _feed("ics", "Calendar link (ICS)", "An https or webcal link. It is kept as a secret."),
]
