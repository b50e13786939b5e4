"""Each page of the app and its common keys, on a usual home and on one ten times as full."""

from collections import defaultdict

from benchmarks.app import DATA, MEMCAL, opened
from benchmarks.corpus import Corpus
from benchmarks.two_sizes import Timings, compare
from memcal_tui.api.owner import dreaming
from memcal_tui.config import editing
from memcal_tui.home import Home

KEYS = {"enter": b"\r", "back": b"\x1bOQ"}
"""F2 stands for Esc, which a terminal has to wait out."""
TOURS = {
    "week": "2 j G l h v l v t enter back",
    "search": "3 d i n enter j enter back back",
    "brief": "4",
    "notes": "5 j G g",
    "dream": "6",
    "sources": "7",
    "to do": "8 j x u g",
    "triage": "1 j G g ? back enter k j e back i back x u back",
}
_ROUNDS = 2
"""The faster counts: the first also imports the page."""


def toured(home: Home, _: Corpus) -> Timings:
    """From each key to the last paint that it brings."""
    taken: Timings = defaultdict(list)
    dreaming.dream(home)
    with editing(home.config_path) as document:
        document["app"] = {"keys": {"back": "f2"}}
    with opened(MEMCAL, home.path) as terminal:
        terminal.wait_for(DATA)
        terminal.drain(3)
        for page, tour in [*TOURS.items()] * _ROUNDS:
            for step, key in enumerate(tour.split()):
                seconds, painted = terminal.settled(KEYS.get(key, key.encode()))
                assert b"Not loaded" not in painted and b"Not done" not in painted, (page, key)
                taken[f"{page}: {f'{step}. {key}' if step else 'load'}"].append(seconds)
    return taken


if __name__ == "__main__":
    compare(__doc__, toured, "^week")
