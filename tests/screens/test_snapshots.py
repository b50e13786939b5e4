"""Each screen at both sizes. After a change of looks: `pytest tests/screens --snapshot-update`."""

import shutil

import pytest

from tests.screens import scenes


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    path = tmp_path_factory.mktemp("lived")
    scenes.furnish(path)
    return path


@pytest.mark.parametrize("size", scenes.SIZES)
@pytest.mark.parametrize("name", scenes.SCENES)
def test_screen(snap_compare, name, size, lived, home_path, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    if name not in scenes.FIRST_RUN:
        shutil.copytree(lived, home_path, dirs_exist_ok=True)
    app, play = scenes.scene(name, home_path)
    assert snap_compare(app, terminal_size=scenes.SIZES[size], run_before=play)
