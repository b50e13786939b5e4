"""Each screen on the demo's week at a fixed time: for the snapshots and the screenshots."""

import os

from memcal_tui.api.collector import Collector
from memcal_tui.api.views.header_state import take_alert
from memcal_tui.clock import FixedClock
from memcal_tui.demo import stage
from memcal_tui.home import Home
from tests.support.driving import Owner, app_on

SIZES = {"80x24": (80, 24), "140x40": (140, 40)}


def _find(title):
    return ["slash", *title, "enter"]


SCENES = {
    "triage": [],
    "lead": [*_find("lunch"), "enter"],
    "new-plan": [*_find("brunch"), "enter"],
    "thread": [*_find("poker"), "enter"],
    "correct": [*_find("poker"), "enter", "w", "e"],
    "compare": [*_find("poker"), "enter", "w", "e", "enter"],
    "confirm": [*_find("dinner"), "enter"],
    "possible": [*_find("dentist"), "enter"],
    "unreviewed": ["tab", "j", "enter"],
    "select": ["tab", "j", "space", "space"],
    "history": [*_find("dinner"), "i"],
    "week": ["2"],
    "month": ["2", "v"],
    "search": ["3", *"poker", "enter"],
    "brief": ["4"],
    "turn": ["4", "j"],
    "to-do": ["8"],
    "notes": ["5"],
    "dream": ["6"],
    "calibration": ["6", "tab", "j"],
    "sources": ["7"],
    "help": ["enter", "question_mark"],
    "palette": ["colon"],
    "welcome": [],
    "model": ["j", "j", "j", "j", "enter"],
    "add-source": ["j", "enter", "enter"],
}
FIRST_RUN = {"welcome", "model", "add-source"}


class Serving:
    """Stands for the engine, whose threads would make a picture depend on timing."""

    serving, problem = True, None

    def stop(self):
        pass


def clock():
    return FixedClock("2027-03-05T12:00", "America/New_York")


def furnish(path):
    home = Home(path, clock())
    stage.furnish(home)
    stage.move_poker(home)
    # By the machine's clock, the file would look weeks old on the scene's.
    for export in home.path.glob("exports/*/*"):
        os.utime(export, (home.clock.now(),) * 2)
    Collector(home, home.config.sources["chat"]).collect()
    with home.db.writing():
        home.db.run("UPDATE sources SET written_at = NULL")
    # An alert is shown once, so it would be in whichever picture is taken first.
    take_alert(home)
    return home


def scene(name, path):
    """The app, and what to do with it before the picture is taken."""
    app = app_on(Home(path, clock()))
    app.engine = Serving()

    async def play(pilot):
        owner = Owner(pilot)
        await owner.settle()
        await owner.press(*SCENES[name])

    return app, play
