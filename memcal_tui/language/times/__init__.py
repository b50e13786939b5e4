"""Days and times in text. `mentions` only finds them; the other modules resolve them."""
