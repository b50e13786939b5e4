"""The system's zone, when TZ is not set."""

import pytest
import tzlocal

from memcal_tui import clock


@pytest.fixture
def localtime(tmp_path, monkeypatch):
    monkeypatch.delenv("TZ", raising=False)
    monkeypatch.setattr(clock, "_LOCALTIME", str(tmp_path / "localtime"))
    monkeypatch.setattr(tzlocal, "reload_localzone", lambda: None)
    monkeypatch.setattr(tzlocal, "get_localzone_name", lambda: "Asia/Tokyo")
    return tmp_path / "localtime"


def test_a_link_names_the_zone_and_a_new_link_is_followed(localtime):
    running = clock.Clock()
    for name in ("Europe/Paris", "America/Argentina/Salta"):
        target = localtime.parent / "zoneinfo" / name
        target.parent.mkdir(parents=True)
        target.touch()
        localtime.unlink(missing_ok=True)
        localtime.symlink_to(target)
        assert running.zone.key == name


def test_a_broken_link_or_a_copy_leaves_it_to_the_other_settings(localtime):
    localtime.symlink_to(localtime.parent / "zoneinfo/Europe/Paris")
    assert clock.Clock().zone.key == "Asia/Tokyo"
    localtime.unlink()
    localtime.touch()
    assert clock.Clock().zone.key == "Asia/Tokyo"
