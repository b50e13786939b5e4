"""What adding Messages asks for."""

from memcal_tui.sources.preset_type import MAC_APP_SIGN_IN, Preset

PRESETS = [Preset("imessage", "Messages (macOS)", "imessage", MAC_APP_SIGN_IN)]
