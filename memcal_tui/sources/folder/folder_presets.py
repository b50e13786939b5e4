"""What adding a watched folder asks for."""

from memcal_tui.sources.preset_type import Preset

PRESETS = [
    Preset(
        "folder",
        "A folder of exports",
        "folder",
        "No sign-in. Any file that can be imported is read when it appears or grows.",
        {"path": "Folder"},
    )
]
