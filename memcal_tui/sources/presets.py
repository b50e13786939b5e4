"""The providers that `memcal source add` and the app offer, and what each must ask for.

They are data: a `*_presets.toml` in a provider's folder.
"""

import re
from pathlib import Path
from typing import Any

import msgspec

from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal
from memcal_tui.sources.oauth.oauth_client import OWN_SERVER
from memcal_tui.sources.registry import kinds, source_class
from memcal_tui.text import one_line


class Offer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    label: str
    example: str
    pattern: str
    """What a typed value must match, in lower case."""

    def checked(self, typed: str) -> str:
        if not re.fullmatch(self.pattern, typed.lower()):
            raise Refusal(f"{self.label} cannot be '{one_line(typed, 20)}'. Give {self.example}.")
        return typed.lower()


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    label: str
    kind: str
    sign_in: str
    """What the owner needs, and where to get it."""
    asks: dict[str, str] = {}
    """Each setting that the owner must give, with its prompt."""
    optional: list[str] = []
    """Those of them that may be left empty after all."""
    offers: dict[str, Offer] = {}
    """Each setting that a form shows and may leave empty."""
    settings: dict[str, Any] = {}
    secret: str | None = None
    """The prompt for its secret, if it has one."""
    or_command: bool = False
    """It signs in, unless the owner has a command that prints access tokens."""

    def unanswered(self, answers: dict[str, Any]) -> list[str]:
        return [key for key in self.asks if not (answers.get(key) or key in self.optional)]

    def config(
        self, name: str, answers: dict[str, Any], secret_command: str | None
    ) -> SourceConfig:
        answers = {k: value for k, value in answers.items() if value or k not in self.optional}
        if missing := self.unanswered(answers):
            options = " ".join(f"--set {key}=..." for key in missing)
            raise Refusal(f"{self.label} needs more settings. Add: {options}")
        settings = self.settings | answers
        if self.or_command and secret_command:
            settings = {key: value for key, value in settings.items() if key != "oauth"}
            settings["auth"] = "xoauth2"
        elif secret_command and settings.get("oauth"):
            raise Refusal(f"{self.label} signs in with a browser, so it takes no secret command.")
        return SourceConfig(name, self.kind, False, secret_command, settings)


class _PresetFile(msgspec.Struct):
    position: int
    """Where its presets come in the list."""
    preset: list[Preset]


def _all_presets() -> dict[str, Preset]:
    paths = sorted(Path(__file__).parent.glob("*/*_presets.toml"))
    files = [msgspec.toml.decode(path.read_bytes(), type=_PresetFile) for path in paths]
    files.sort(key=lambda file: file.position)
    return {preset.name: preset for file in files for preset in file.preset}


PRESETS = _all_presets()


def preset(name: str) -> Preset:
    """A preset, or the bare form of a kind that a plug-in adds."""
    if name in PRESETS:
        return PRESETS[name]
    if name in kinds():
        source = source_class(name)
        secret = source.secret_name and source.secret_name.title()
        providers = [known for known in source.oauth_scopes if known != OWN_SERVER]
        settings = {"oauth": providers[0]} if providers and not secret else {}
        return Preset(
            name, name, name, "See its own documentation.", settings=settings, secret=secret
        )
    names = ", ".join(dict.fromkeys([*PRESETS, *kinds()]))
    raise Refusal(f"There is no provider '{one_line(name, 40)}'. Use one of: {names}.")
