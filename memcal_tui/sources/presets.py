"""The providers that `memcal source add` and the app offer."""

from importlib import import_module

from memcal_tui.errors import Refusal
from memcal_tui.sources.preset_type import Preset
from memcal_tui.sources.registry import kinds, source_class
from memcal_tui.text import one_line

_PROVIDERS = ("mail", "calendar", "matrix", "slack", "imessage", "whatsapp", "folder")
"""The folders that have a `<folder>_presets.py`, in the order that they are offered."""

PRESETS: dict[str, Preset] = {
    preset.name: preset
    for folder in _PROVIDERS
    for preset in import_module(f"memcal_tui.sources.{folder}.{folder}_presets").PRESETS
}


def preset(name: str) -> Preset:
    """A preset, or the bare form of a kind that a plug-in adds."""
    if name in PRESETS:
        return PRESETS[name]
    if name in kinds():
        secret = source_class(name).secret_name
        return Preset(
            name, name, name, "See its own documentation.", secret=secret and secret.title()
        )
    names = ", ".join(dict.fromkeys([*PRESETS, *kinds()]))
    raise Refusal(f"There is no provider '{one_line(name, 40)}'. Use one of: {names}.")
