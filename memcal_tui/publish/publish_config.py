"""The `[publish]` table of config.toml."""

import msgspec

from memcal_tui import secrets
from memcal_tui.config import Config
from memcal_tui.errors import MemcalError

KEYRING_ACCOUNT = "publish"


class ToFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="file"):
    path: str


class ToCalDav(
    msgspec.Struct,
    frozen=True,
    forbid_unknown_fields=True,
    omit_defaults=True,
    tag_field="kind",
    tag="caldav",
):
    url: str
    user: str
    password_command: str | None = None

    def password(self) -> str:
        if self.password_command:
            return secrets.from_command(self.password_command)
        if stored := secrets.from_keyring(KEYRING_ACCOUNT):
            return stored
        raise MemcalError(
            "There is no password for the published calendar. "
            "Run 'memcal publish --url URL --user NAME', or set password_command in [publish]."
        )


Destination = ToFile | ToCalDav


def destination(config: Config) -> Destination | None:
    return config.section("publish", Destination) if config.has("publish") else None  # type: ignore[arg-type]
