"""What `memcal source add` and the app must ask for to set up one provider."""

from typing import Any

import msgspec

from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal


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


APPLE_SIGN_IN = "An app-specific password: account.apple.com, Sign-In and Security."
FASTMAIL_SIGN_IN = "An app password: Settings, Privacy & Security, Connected apps."
MAC_APP_SIGN_IN = (
    "No sign-in. Give your terminal Full Disk Access in System Settings, Privacy & Security."
)
