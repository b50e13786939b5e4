"""Typing aids for the owner's form. The detector never uses them: it infers no date or place."""
