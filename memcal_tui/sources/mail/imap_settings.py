"""An IMAP source's table in `config.toml`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta

from memcal_tui.errors import SourceError
from memcal_tui.sources.base import read_settings
from memcal_tui.sources.http import is_loopback
from memcal_tui.sources.oauth.oauth_client import OAuthSettings

_Text = Annotated[str, Meta(min_length=1)]


class ImapSettings(OAuthSettings, frozen=True):
    host: _Text
    user: _Text
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    security: Literal["tls", "starttls", "none"] = "tls"
    auth: Literal["password", "xoauth2"] = "password"
    certificate: str = ""
    fingerprint: str = ""
    folders: tuple[str, ...] = ()
    skip_folders: tuple[str, ...] = ()

    @property
    def server_port(self) -> int:
        return self.port or (993 if self.security == "tls" else 143)

    @property
    def server(self) -> str:
        return f"{self.host}:{self.server_port}"

    @property
    def pinned_digest(self) -> str:
        return re.sub(r"^sha256|[:\s=]", "", self.fingerprint.lower())

    @property
    def on_loopback(self) -> bool:
        return is_loopback(self.host)


def read_account(settings: Mapping[str, Any], name: str) -> ImapSettings:
    account = read_settings(settings, ImapSettings, name)
    if account.security == "none" and not account.on_loopback:
        fault = (
            'security = "none" would send the password in the clear, so it is refused except on'
            ' loopback. Use "tls" or "starttls"'
        )
    elif account.security == "none" and (account.certificate or account.fingerprint):
        fault = 'A pinned certificate needs encryption. Set security to "tls" or "starttls"'
    elif account.fingerprint and not re.fullmatch(r"[0-9a-f]{64}", account.pinned_digest):
        fault = "fingerprint must be a SHA-256 digest. Give its 64 hexadecimal digits"
    else:
        return account
    raise SourceError(f"{fault} under [sources.{name}] in config.toml.")
