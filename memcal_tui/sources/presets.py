"""The providers that `memcal source add` and the app offer, and what each must ask for."""

from typing import Any

import msgspec

from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal
from memcal_tui.text import one_line


class Preset(msgspec.Struct, frozen=True):
    name: str
    label: str
    kind: str
    sign_in: str
    """What the owner needs, and where to get it."""
    asks: dict[str, str] = {}
    """Each setting that the owner must give, with its prompt."""
    settings: dict[str, Any] = {}
    secret: str | None = None
    """The prompt for its secret, if it has one."""
    needs_command: bool = False
    """The secret expires, so only a command can supply it."""

    def config(
        self, name: str, answers: dict[str, Any], secret_command: str | None
    ) -> SourceConfig:
        if missing := [key for key in self.asks if not answers.get(key)]:
            raise Refusal(f"{self.label} needs these settings: {', '.join(missing)}.")
        if self.needs_command and not secret_command:
            raise Refusal(f"{self.label} needs a command that prints a token. {self.sign_in}")
        return SourceConfig(name, self.kind, False, secret_command, self.settings | answers)


def _mail(name: str, label: str, host: str, sign_in: str, **more: Any) -> Preset:
    settings = {"host": host, "port": 993, "security": "tls"}
    preset = Preset(name, label, "imap", sign_in, {"user": "Address"}, settings, "App password")
    return msgspec.structs.replace(preset, **more)


def _caldav(name: str, label: str, url: str, sign_in: str) -> Preset:
    return Preset(name, label, "caldav", sign_in, {"user": "Address"}, {"url": url}, "App password")


def _feed(name: str, label: str, sign_in: str) -> Preset:
    return Preset(name, label, "ics", sign_in, secret="Calendar link")


_APPLE = "An app-specific password: account.apple.com, Sign-In and Security."
_FASTMAIL = "An app password: Settings, Privacy & Security, Connected apps."
_FULL_DISK = (
    "No sign-in. Give your terminal Full Disk Access in System Settings, Privacy & Security."
)

PRESETS = {
    preset.name: preset
    for preset in (
        _mail(
            "gmail",
            "Gmail",
            "imap.gmail.com",
            "An app password (needs two-step verification): myaccount.google.com/apppasswords.",
        ),
        _mail(
            "icloud",
            "iCloud Mail",
            "imap.mail.me.com",
            f"{_APPLE} Give your iCloud address, even if you sign in to Apple with another. "
            "If it is refused, give only the part before the @.",
        ),
        _mail("fastmail", "Fastmail", "imap.fastmail.com", _FASTMAIL),
        _mail(
            "outlook",
            "Outlook",
            "",
            "Outlook takes only OAuth: register an app with Microsoft for the scope "
            "IMAP.AccessAsUser.All, and give a command that prints its access token.",
            settings={"host": "outlook.office365.com", "port": 993, "auth": "xoauth2"},
            secret="Access token",
            needs_command=True,
        ),
        _mail(
            "proton",
            "Proton Bridge",
            "",
            "A paid plan, Bridge running here, the password that Bridge shows, and the cert.pem "
            "from its Advanced settings, Export TLS certificates.",
            settings={"host": "127.0.0.1", "port": 1143, "security": "starttls"},
            asks={"user": "Address", "certificate": "Path of cert.pem"},
            secret="Bridge password",
        ),
        Preset(
            "imap",
            "Other mail (IMAP)",
            "imap",
            "Your password or app password. It connects with TLS on port 993.",
            {"host": "Server", "user": "User"},
            secret="Password",
        ),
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
        _caldav("icloud-calendar", "iCloud Calendar", "https://caldav.icloud.com/", _APPLE),
        _caldav(
            "fastmail-calendar", "Fastmail Calendar", "https://caldav.fastmail.com/dav/", _FASTMAIL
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
        Preset(
            "matrix",
            "Matrix",
            "matrix",
            "An access token from a sign-in of its own (see docs/sources/chats.md): one copied "
            "from a client can expire within minutes. Encrypted rooms cannot be read.",
            {"url": "Homeserver address"},
            secret="Access token",
        ),
        Preset(
            "slack",
            "Slack",
            "slack",
            "The user token of a Slack app that you create: see docs/sources/chats.md.",
            secret="User token",
        ),
        Preset("imessage", "Messages (macOS)", "imessage", _FULL_DISK),
        Preset("whatsapp", "WhatsApp Desktop (macOS)", "whatsapp", _FULL_DISK),
        Preset(
            "folder",
            "A folder of exports",
            "folder",
            "No sign-in. Any file that can be imported is read when it appears or grows.",
            {"path": "Folder"},
        ),
    )
}


def preset(name: str) -> Preset:
    """A preset, or the bare form of a kind that a plug-in adds."""
    from memcal_tui.sources.registry import kinds, source_class

    if name in PRESETS:
        return PRESETS[name]
    if name in kinds():
        secret = source_class(name).secret_name
        return Preset(
            name, name, name, "See its own documentation.", secret=secret and secret.title()
        )
    names = ", ".join(dict.fromkeys([*PRESETS, *kinds()]))
    raise Refusal(f"There is no provider '{one_line(name, 40)}'. Use one of: {names}.")
