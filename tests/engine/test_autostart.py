"""Against scratch folders, with a script standing in for systemctl and launchctl."""

import os
import plistlib
import sys

import pytest

from memcal_tui.engine import autostart
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from tests.support.wire import memcal

FAKE = """#!/bin/sh
echo "$*" >> "$HOME/calls"
if [ -e "$HOME/broken" ]; then echo "Failed to connect to bus" >&2; exit 1; fi
case "$*" in *is-active*) echo active;; print*) echo "state = running";; esac
"""


@pytest.fixture
def account(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name in ("systemctl", "launchctl"):
        (tmp_path / "bin" / name).write_text(FAKE)
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "never-copied")
    return tmp_path


def calls(account):
    return (account / "calls").read_text().splitlines()


def test_systemd(account, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    home = Home(account / 'a "home" 100%')
    status = autostart.install(home)
    unit = status.file.read_text()
    assert status.running and status.file.parent == account / "settings/systemd/user"
    assert f'Environment="MEMCAL_HOME={account}/a \\"home\\" 100%%"' in unit
    assert '"memcal_tui" "serve"' in unit and "never-copied" not in unit
    assert calls(account)[:2] == ["--user daemon-reload", f"--user enable --now {status.file.name}"]
    assert not autostart.status(Home(account / "another")).installed
    assert autostart.remove(home) and not status.file.exists() and not autostart.remove(home)
    assert f"--user disable --now {status.file.name}" in calls(account)


def test_launchd(account, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    home = Home(account / "<home> & co")
    autostart.install(home)
    status = autostart.install(home)
    job = plistlib.loads(status.file.read_bytes())
    assert status.running and job["EnvironmentVariables"]["MEMCAL_HOME"] == str(home.path)
    assert calls(account)[2:4] == [
        f"bootout gui/{os.getuid()}/{job['Label']}",
        f"bootstrap gui/{os.getuid()} {status.file}",
    ]
    assert autostart.remove(home) and not status.file.exists()


def test_a_manager_that_refuses_leaves_nothing_behind(account):
    (account / "broken").touch()
    home = Home(account / "home")
    with pytest.raises(MemcalError, match="Failed to connect to bus"):
        autostart.install(home)
    assert not autostart.status(home).installed


def test_the_commands(account, home_path):
    told = [memcal(home_path, "service", act).stdout for act in ("install", "status", "remove")]
    assert [line.split()[:2] for line in told[1:]] == [["Installed", "and"], ["Removed", "the"]]
