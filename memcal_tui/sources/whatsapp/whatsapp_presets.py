"""What adding WhatsApp's Mac app asks for."""

from memcal_tui.sources.preset_type import MAC_APP_SIGN_IN, Preset

PRESETS = [Preset("whatsapp", "WhatsApp Desktop (macOS)", "whatsapp", MAC_APP_SIGN_IN)]
