"""Each screen at both sizes. After a change of looks: `pytest tests/screens --snapshot-update`."""

import os
import shutil

import pytest

from memcal_tui import gate
from memcal_tui.dream.calibration import explanation
from memcal_tui.flags import definition
from tests.support import scenes

CALIBRATION = """Rung      Joined  Changed  Threshold
possible       0        0  0.50 (default)
notice         0        0  0.50 (default)
quiet          0        0

No move: not enough data."""
REMARKS = '["No model is chosen, so nothing was sent."]'


def scripted_gate(home, briefly=False):
    """The dentist's mail is a possible link and the brunch a notice, however the gate is tuned."""
    db = home.db
    with db.writing():
        nominated = db.column(
            """INSERT OR IGNORE INTO nominations (message_id, item_id, score, reasons)
            SELECT m.id, e.id, 0.9, '["from Elm Dental", "names its day", "speaks of a change"]'
            FROM messages m, items e
            WHERE instr(m.text, 'moved your cleaning') AND e.plan ->> 'title' = 'Dentist'
            RETURNING message_id"""
        )
        definition.refresh(db, home.clock.now(), set(nominated))
        db.run(
            """UPDATE open_threads SET rung = CASE
            WHEN thread_id IN (SELECT thread_id FROM flag_counts WHERE link != 'checked')
                THEN 'possible'
            WHEN thread_id IN (SELECT id FROM threads WHERE name = 'kit') THEN 'notice'
            ELSE 'quiet' END"""
        )


@pytest.fixture(scope="module", autouse=True)
def _steady():
    """These pictures are of the app alone: not of the machine, the gate or dream's wording."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("NO_COLOR", "MEMCAL_"))]:
            patch.delenv(name)
        patch.setattr(gate, "run", scripted_gate)
        patch.setattr(explanation, "report", lambda found: CALIBRATION)
        yield


@pytest.fixture(scope="module")
def lived(tmp_path_factory, _steady):
    path = tmp_path_factory.mktemp("lived")
    home = scenes.furnish(path)
    with home.db.writing():
        home.db.run("UPDATE dream_runs SET remarks = ?", [REMARKS])
    home.close()
    return path


@pytest.mark.parametrize("size", scenes.SIZES)
@pytest.mark.parametrize("name", scenes.SCENES)
def test_screen(snap_compare, name, size, lived, home_path):
    if name not in scenes.FIRST_RUN:
        shutil.copytree(lived, home_path, dirs_exist_ok=True)
    app, play = scenes.scene(name, home_path)
    assert snap_compare(app, terminal_size=scenes.SIZES[size], run_before=play)
