"""Curation: mechanical upkeep of notes. It needs no model and asks nobody."""

from memcal_tui.dream.curation import contradict, fading, failed_prefetches, merge, mine, patterns
from memcal_tui.dream.curation.curator import Curator
from memcal_tui.home import Home

# No step makes work for an earlier one, so a run that is repeated goes on where it stopped.
_STEPS = (
    mine.mine,
    merge.merge,
    patterns.supersede,
    patterns.synthesise,
    contradict.contradict,
    fading.archive,
)


def curate(home: Home) -> list[str]:
    """Run every step. Returns a line for each change."""
    failed_prefetches.collect(home)
    curator = Curator(home)
    for step in _STEPS:
        step(curator)
    return curator.lines
