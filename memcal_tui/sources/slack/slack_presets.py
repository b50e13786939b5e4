"""What adding a Slack workspace asks for."""

from memcal_tui.sources.preset_type import Preset

PRESETS = [
    Preset(
        "slack",
        "Slack",
        "slack",
        "The user token of a Slack app that you create: see docs/sources/chats.md.",
        secret="User token",
    )
]
