"""A source's state in words."""

from typing import Literal

from msgspec import Struct

from memcal_tui.archive.coverage import Coverage, State, coverage
from memcal_tui.home import Home

Tone = Literal["good", "info", "warn", "bad", "dim"]
"""How much something should stand out. Each interface has its own style for it."""

STATE_TONES: dict[State, Tone] = {
    "checked": "good",
    "never checked": "warn",
    "catching up": "info",
    "failed": "bad",
    "overdue": "warn",
    "paused": "dim",
    "removed": "dim",
    "imported": "dim",
}


class SourceView(Struct, frozen=True):
    coverage: Coverage
    tone: Tone
    troubles: list[str]
    """Its error, what it cannot read and what it set aside, in that order."""


def sources(home: Home) -> list[SourceView]:
    """The configured sources in their order, then imports and removed sources."""
    return [SourceView(one, STATE_TONES[one.state], troubles(one)) for one in coverage(home)]


def troubles(source: Coverage) -> list[str]:
    set_aside = f"{source.set_aside:,} set aside" if source.set_aside else None
    return list(filter(None, [source.error, *source.gaps, set_aside]))
