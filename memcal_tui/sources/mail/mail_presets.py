"""The mail providers that can be added by name."""

from typing import Any

import msgspec

from memcal_tui.sources.preset_type import APPLE_SIGN_IN, FASTMAIL_SIGN_IN, Preset


def _mail(name: str, label: str, host: str, sign_in: str, **more: Any) -> Preset:
    settings = {"host": host, "port": 993, "security": "tls"}
    preset = Preset(name, label, "imap", sign_in, {"user": "Address"}, settings, "App password")
    return msgspec.structs.replace(preset, **more)


PRESETS = [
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
        f"{APPLE_SIGN_IN} Give your iCloud address, even if you sign in to Apple with another. "
        "If it is refused, give only the part before the @.",
    ),
    _mail("fastmail", "Fastmail", "imap.fastmail.com", FASTMAIL_SIGN_IN),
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
]
