"""Finds a kind of source, importing only the one that is asked for."""

from importlib.metadata import entry_points

from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Source

GROUP = "memcal_tui.sources"


def kinds() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def source_class(kind: str) -> type[Source]:
    for entry in entry_points(group=GROUP, name=kind):
        loaded: type[Source] = entry.load()
        return loaded
    raise SourceError(f"There is no kind of source '{kind}'. Use one of: {', '.join(kinds())}.")
