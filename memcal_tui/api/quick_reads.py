"""The reads that scripts run often. Each imports only what it needs, to start fast."""

from memcal_tui.api.expiring import erase_before_brief
from memcal_tui.home import Home


def brief_text(home: Home, query: str, max_chars: int | None) -> str:
    from memcal_tui.brief.render import DEFAULT_CHARS, render

    erase_before_brief(home)
    return render(home, query, max_chars or DEFAULT_CHARS).text


def due_sources(home: Home, name: str) -> list[str]:
    """Of that source, or of `all`, the names that want a pass now."""
    from memcal_tui.archive import passes

    return [due for due in passes.due(home) if name in ("all", due)]
