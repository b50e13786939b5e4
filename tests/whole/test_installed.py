"""Installed as people install it, with nothing of the checkout or its development tools."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from uv import find_uv_bin

from tests.support.folders import ROOT
from tests.support.terminal import in_terminal, wait_for
from tests.support.wire import environment


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


def wheel(folder):
    """By way of the source distribution, as a release is built."""
    uv("build", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of the files as they are now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    for name in ("memcal_tui", "styles"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    unconfigured = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    for step in ("init -q", "add .", "commit -qm All"):
        subprocess.run([*git, *step.split()], check=True, env=unconfigured)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module")
def fresh_environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    uv("venv", "--python", sys.executable, folder)
    return folder


@pytest.mark.parametrize("origin", [wheel, git_url])
async def test_it_runs_the_demo_the_hook_and_the_mcp_server(
    origin, fresh_environment, tmp_path, home_path, monkeypatch
):
    (built := tmp_path / "built").mkdir()
    anew = ("--reinstall-package", "memcal-tui")
    uv("pip", "install", "--python", fresh_environment, *anew, origin(built))
    memcal = str(fresh_environment / "bin" / "memcal")
    monkeypatch.chdir(tmp_path)
    for setting in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(setting, raising=False)

    def run(*arguments, given=""):
        command = [memcal, *arguments]
        return subprocess.check_output(command, input=given, env=environment(home_path), text=True)

    with in_terminal(home_path, "demo", program=memcal) as (process, terminal):
        wait_for(terminal, b"to decide")
        os.write(terminal, b"q")
        wait_for(terminal, b"\x1b[?1049l")
        assert process.wait(60) == 0

    assert "Added E1" in run("add", "Poker", "--when", "tomorrow 8pm")
    prompt = json.dumps({"session_id": "s", "prompt": "Poker moved to Sunday."})
    context = json.loads(run("hook", "claude-code", given=prompt))["hookSpecificOutput"]
    assert "E1 Poker" in context["additionalContext"]

    server = StdioServerParameters(command=memcal, args=["mcp"], env=environment(home_path))
    async with Client(server) as client:
        brief = await client.call_tool("memcal_brief", {})
    assert "E1 Poker" in brief.structured_content["text"]
