"""The `[alerts]` table of config.toml. The app shows alerts whatever it says."""

import msgspec

from memcal_tui.config import Config

APP, DESKTOP, NTFY = "app", "desktop", "ntfy"


class AlertConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    desktop: bool = False
    ntfy_url: str | None = None
    """With its topic."""
    ntfy_url_command: str | None = None
    """For a server that has no sign-in, where the topic's name is the password."""
    ntfy_token_command: str | None = None

    @property
    def outlets(self) -> list[str]:
        """Those beside the app."""
        chosen = {DESKTOP: self.desktop, NTFY: self.ntfy_url or self.ntfy_url_command}
        return [outlet for outlet, is_on in chosen.items() if is_on]


def read(config: Config) -> AlertConfig:
    return config.section("alerts", AlertConfig)
