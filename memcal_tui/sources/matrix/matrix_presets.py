"""What adding a Matrix account asks for."""

from memcal_tui.sources.preset_type import Preset

PRESETS = [
    Preset(
        "matrix",
        "Matrix",
        "matrix",
        "An access token from a sign-in of its own (see docs/sources/chats.md): one copied "
        "from a client can expire within minutes. Encrypted rooms cannot be read.",
        {"url": "Homeserver address"},
        secret="Access token",
    )
]
