"""Outcomes are set here score by score. `test_joining` gets them from the real gate."""

import itertools
import os
import random
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from memcal_tui import gate
from memcal_tui.archive import passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.clock import DAY, HOUR
from memcal_tui.dream import calibration
from memcal_tui.errors import Refusal
from memcal_tui.gate import thresholds
from memcal_tui.memory.items import decisions
from memcal_tui.memory.items.reviewing import review
from memcal_tui.memory.overrides import Chosen, as_text
from memcal_tui.sources.records import Batch, Message

_KEYS = itertools.count()
MISSED, SILENT = (0.47, 0, True), (0, 0, False)
NEEDLESS, SOUND = (0.52, 0, False), (0.9, 0, True)


def night(life, routings):
    """A day later, dream has reviewed one thread for each (link, plan, changed)."""
    home, db = life.home, life.home.db
    life.clock.advance(DAY)
    keys = [str(next(_KEYS)) for _ in routings]
    batch = Batch([Message(key, key, "Robin", life.clock.now(), "hm") for key in keys])
    with db.writing():
        save(home, passes.source_id(home, "file", "import"), batch)
        rows = db.rows("SELECT id, thread_id FROM messages ORDER BY id DESC LIMIT ?", [len(keys)])
        review(home, "dream", [message for message, _ in rows])
        for (message, thread), (link, plan, changed) in zip(rows, routings, strict=True):
            db.run("INSERT INTO scores VALUES (?, ?, ?, ?, 0)", [message, thread, link, plan])
            calibration.record_outcome(home, thread, [message], changed)
    life.clock.advance(1)


def nights(life, routings, days=3):
    for day in range(days):
        night(life, routings[day::days])


def in_force(life):
    found = calibration.assess(life.home).in_force
    return found.possible, found.notice


def on_disk(life):
    path = life.home.path / "overrides.toml"
    return tomllib.loads(path.read_text())["gate"] if path.exists() else None


def lowered(life):
    nights(life, [MISSED] * 8 + [SILENT] * 7)
    assert calibration.calibrate(life.home).startswith("Moved possible from 0.50 to 0.45")
    return life.home.db.value("SELECT max(id) FROM changes")


@pytest.mark.parametrize(
    "routings, days, moved",
    [
        ([MISSED] * 8 + [SILENT] * 6, 3, 0.5),
        ([MISSED] * 8 + [SILENT] * 7, 3, 0.45),
        ([MISSED] * 8 + [SILENT] * 7, 2, 0.5),
    ],
    ids=["14 joined", "15 joined", "two days"],
)
def test_it_needs_15_joined_over_three_days(life, routings, days, moved):
    nights(life, routings, days)
    said = calibration.calibrate(life.home)
    assert in_force(life) == (moved, 0.5)
    assert ("not enough data" in said and f"{len(routings)} joined" in said) == (moved == 0.5)


@pytest.mark.parametrize("on_rung, moved", [(7, 0.5), (8, 0.45)])
def test_it_needs_8_on_the_rung_that_it_would_take_threads_from(life, on_rung, moved):
    nights(life, [MISSED] * on_rung + [(0, 0.9, False)] * 20 + [SOUND] * 20)
    said = calibration.calibrate(life.home)
    assert in_force(life) == (moved, 0.5)
    assert ("not enough data" in said and "quiet 7" in said) == (on_rung == 7)


@pytest.mark.parametrize(
    "routings, moved",
    [
        ([NEEDLESS] * 8 + [SOUND] * 8, (0.55, 0.5)),
        ([(0, 0.52, False)] * 8 + [(0, 0.9, True)] * 8, (0.5, 0.55)),
        ([(0, 0.47, True)] * 8 + [SILENT] * 8, (0.5, 0.45)),
        ([MISSED] * 8 + [(0, 0.47, True)] * 12 + [SILENT] * 90, (0.5, 0.45)),
        ([(0.52, 0, True), (0.47, 0, False), (0, 0.52, True), SILENT] * 10, (0.5, 0.5)),
        ([(0.42, 0, True), SILENT] * 10, (0.5, 0.5)),
    ],
    ids=["raise possible", "raise notice", "lower notice", "the better of two", "right", "no gain"],
)
def test_it_makes_one_step_that_would_have_been_better(life, routings, moved):
    nights(life, routings)
    calibration.calibrate(life.home)
    assert in_force(life) == moved


def test_it_spends_evidence_once(life):
    nights(life, [MISSED, (0.42, 0, True), SILENT] * 10)
    calibration.calibrate(life.home)
    for _ in range(3):
        assert "not enough data. 0 joined" in calibration.calibrate(life.home)
        life.clock.advance(HOUR)
    assert in_force(life) == (0.45, 0.5)


def test_it_does_not_swing_back_within_a_month(life):
    lowered(life)
    nights(life, [(0.47, 0, False)] * 10 + [SOUND] * 10)
    assert "went the other way" in calibration.calibrate(life.home)
    life.clock.advance(28 * DAY)
    calibration.calibrate(life.home)
    assert in_force(life) == (0.5, 0.5)


@pytest.mark.parametrize(
    "bound, routings",
    [(0.3, [(0.27, 0, True), SILENT]), (0.8, [(0.82, 0, False), (0.99, 0, True)])],
)
def test_it_stays_inside_its_bounds(life, bound, routings):
    thresholds.set_overrides(life.home, "dream", Chosen(possible=bound), "set")
    nights(life, routings * 12)
    calibration.calibrate(life.home)
    assert in_force(life) == (bound, 0.5)


def test_a_move_is_one_change_by_dream_with_a_file_and_a_snapshot(life):
    change, db = lowered(life), life.home.db
    writer, reason = db.row("SELECT writer, reason FROM changes WHERE id = ?", [change])
    assert writer == "dream" and reason.startswith("calibrate: possible 0.50 to 0.45, 8 of 8")
    assert on_disk(life) == {"possible": 0.45}
    assert db.rows("SELECT subject, state FROM snapshots WHERE change_id = ?", [change]) == [
        ("overrides", (life.home.path / "overrides.toml").read_text())
    ]
    assert db.value("SELECT possible FROM gate_state") == 0.45


@pytest.mark.parametrize("way", ["undo", "revert", "delete the file"])
def test_the_owner_can_go_back_and_it_is_not_moved_again(life, way):
    change, db = lowered(life), life.home.db
    if way == "undo":
        decisions.undo(life.home, change)
    elif way == "revert":
        calibration.revert(life.home)
    else:
        (life.home.path / "overrides.toml").unlink()
    gate.run(life.home)
    assert (on_disk(life), db.value("SELECT possible FROM gate_state")) == (None, 0.5)
    assert db.row("SELECT subject, state FROM snapshots ORDER BY change_id DESC") == (
        "overrides",
        None,
    )
    nights(life, [MISSED, SILENT] * 10)
    assert calibration.calibrate(life.home).startswith("No move")
    with pytest.raises(Refusal, match="nothing to revert"):
        calibration.revert(life.home)


def test_the_owners_threshold_wins_and_is_not_calibrated(life):
    lowered(life)
    life.configure("[gate]\npossible = 0.5\n")
    nights(life, [MISSED, SILENT] * 10)
    assert "you have set possible" in calibration.calibrate(life.home)
    assert "0.50 (set in config.toml, over the calibrated 0.45)" in calibration.report(life.home)
    gate.run(life.home)
    assert life.home.db.value("SELECT possible FROM gate_state") == 0.5


@pytest.mark.parametrize("file_written", [False, True])
def test_a_crash_between_the_database_and_the_file_loses_and_doubles_nothing(life, file_written):
    thresholds.set_overrides(life.home, "dream", Chosen(notice=0.55), "moved")
    if file_written:
        thresholds.file_of(life.home).write_text(as_text(Chosen(notice=0.55)))
    gate.run(life.home)
    assert on_disk(life) == {"notice": 0.55}
    assert life.home.db.column("SELECT writer FROM changes") == ["dream"]


def test_an_edited_file_is_taken_in_and_a_damaged_one_is_named_and_kept(life):
    lowered(life)
    path = thresholds.file_of(life.home)
    path.write_bytes(b"\xef\xbb\xbf[gate]\r\npossible = 0.4\r\n")
    assert "0.40 (calibrated)" in calibration.report(life.home)
    path.write_text("[gate")
    nights(life, [(0.37, 0, True), SILENT] * 10)
    gate.run(life.home)
    assert calibration.calibrate(life.home).startswith("No move")
    assert "overrides.toml is ignored" in calibration.report(life.home)
    assert (path.read_text(), in_force(life)) == ("[gate", (0.4, 0.5))


def simulate(life, seed, changed):
    """The thresholds before, and after each of 90 nights of 30 threads."""
    pick, seen = random.Random(seed), [in_force(life)]
    for _ in range(90):
        scores = [(round(pick.random() ** 1.5, 3), round(pick.random() ** 3, 3)) for _ in range(30)]
        night(life, [(link, plan, pick.random() < changed(link, plan)) for link, plan in scores])
        calibration.calibrate(life.home)
        seen.append(in_force(life))
    return seen


@pytest.mark.parametrize("seed, start", [(1, 0.8), (2, 0.3), (3, 0.75)])
def test_ninety_nights_converge_in_single_steps_and_then_stay_put(life, seed, start):
    thresholds.set_overrides(life.home, "dream", Chosen(possible=start), "set")
    life.clock.advance(31 * DAY)
    seen = simulate(life, seed, lambda link, plan: 0.85 if link >= 0.5 or plan >= 0.5 else 0.03)
    steps = [round(abs(b[0] - a[0]) + abs(b[1] - a[1]), 3) for a, b in itertools.pairwise(seen)]
    assert set(steps) == {0, 0.05}
    assert steps.count(0.05) == round(abs(start - 0.5) / 0.05)
    assert set(seen[60:]) == {(0.5, 0.5)}


@pytest.mark.parametrize("seed, share", [(1, 0.05), (2, 0.3), (3, 0.5), (4, 0.9)])
def test_on_noise_it_does_not_wander(life, seed, share):
    assert set(simulate(life, seed, lambda *_: share)) == {(0.5, 0.5)}


def test_the_command_shows_applies_and_reverts(life):
    def memcal(*arguments):
        command = [Path(sys.executable).with_name("memcal"), "calibrate", *arguments]
        environment = os.environ | {"MEMCAL_HOME": str(life.home.path)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    life.clock.advance(life.home.database_path.stat().st_mtime - 5 * DAY - life.clock.now())
    nights(life, [MISSED] * 8 + [SILENT] * 7)
    code, shown = memcal()
    assert code == 0 and "Would move possible from 0.50 to 0.45: 8 of 8 threads" in shown
    assert ["quiet", "15", "8"] in [line.split() for line in shown.splitlines()]
    assert on_disk(life) is None
    assert memcal("--apply")[0] == 0 and on_disk(life) == {"possible": 0.45}
    assert memcal("--revert")[0] == 0 and on_disk(life) is None
    code, said = memcal("--revert")
    assert code and "nothing to revert" in said
