"""The gate: possible links and rungs. It nominates, and never decides."""

from memcal_tui.home import Home


def run(home: Home, *, briefly: bool = False) -> None:
    """Score whatever is waiting."""
