import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from dulwich import porcelain

from memcal_tui.assistants import connect
from memcal_tui.cli.doctor_checks import findings
from memcal_tui.errors import MemcalError, Refusal
from tests.support.wire import memcal

THEIRS = {"matcher": "x", "hooks": [{"type": "command", "command": "their-hook"}]}
SETTINGS = (
    json.dumps({"theme": "é", "hooks": {"Stop": [THEIRS]}}, indent=2, ensure_ascii=False) + "\n"
)
EXISTING = {
    "project/.claude/settings.local.json": SETTINGS,
    "project/.codex/hooks.json": SETTINGS,
    "project/.codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"\n',
    "project/.gemini/settings.json": SETTINGS,
    ".claude.json": '{\n  "numStartups": 3\n}\n',
    ".hermes/config.yaml": "# mine\nmemory:\n  provider: honcho # theirs\ntoolsets:\n  - memory\nflag: 'on'\n",
    ".openclaw/openclaw.json": json.dumps({"plugins": {"allow": ["other"]}}, indent=2),
}


@pytest.fixture
def project(user):
    porcelain.init(user / "project").close()
    return user / "project"


def files(user):
    return {
        path: path.read_text()
        for path in user.rglob("*")
        if path.is_file() and path.name != "index"
    }


def change(life, host, project, connecting=True, **options):
    target = connect.target(life.home, host, folder=project, **options)
    connect.apply(life.home, connect.plan(life.home, target, connecting=connecting))
    return target


@pytest.mark.parametrize("host", ["claude-code", "codex", "hermes", "openclaw"])
def test_the_command_shows_asks_and_ends_with_a_round_trip(today, user, project, host):
    before = files(user)
    asked = memcal(today.home.path, "connect", host, cwd=project)
    assert asked.returncode == 1
    assert "--yes" in asked.stderr
    assert "it can read all your archived mail" in asked.stdout
    assert files(user) == before
    done = memcal(today.home.path, "connect", host, "--yes", cwd=project)
    untried = host == "openclaw" and not shutil.which("node")
    assert ("was not tried" if untried else "brought a brief") in done.stdout, done.stderr
    assert all(
        str(path) in asked.stdout for path, text in files(user).items() if before.get(path) != text
    )
    assert not today.home.db.value("SELECT count(*) FROM turns")
    assert (
        "no longer connected"
        in memcal(today.home.path, "disconnect", host, "-y", cwd=project).stdout
    )
    assert files(user) == before


@pytest.mark.parametrize("everywhere", [False, True])
@pytest.mark.parametrize("host", connect.HOSTS)
def test_others_settings_are_kept_and_a_repeat_changes_nothing(
    life, user, project, host, everywhere
):
    for name, text in EXISTING.items():
        (user / name).parent.mkdir(exist_ok=True)
        (user / name).write_text(text)
    before = files(user)
    target = change(life, host, project, everywhere=everywhere)
    assert files(user) != before
    assert connect.plan(life.home, target).edits == []
    assert connect.status(life.home) == [connect.HostStatus(target, None)]
    change(life, host, project, connecting=False, everywhere=everywhere)
    assert {path: text.strip() for path, text in files(user).items()} == {
        path: text.strip() for path, text in before.items()
    }
    assert connect.status(life.home) == []


def test_by_default_only_this_project_is_connected_and_git_sees_nothing(life, user, project):
    (project / "src").mkdir()
    for host in ("claude-code", "codex", "gemini"):
        change(life, host, project / "src")
    assert sorted(path.name for path in user.iterdir()) == [".claude.json", "project"]
    assert porcelain.status(project, untracked_files="all").untracked == []
    (server,) = json.loads((user / ".claude.json").read_text())["projects"][str(project)][
        "mcpServers"
    ].values()
    assert server["alwaysLoad"]
    codex = tomllib.loads((project / ".codex/config.toml").read_text())["mcp_servers"]["memcal"]
    assert codex["env"] == {"MEMCAL_HOME": str(life.home.path)}
    gemini = json.loads((project / ".gemini/settings.json").read_text())
    assert gemini["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 15_000


def test_the_hook_reaches_the_home_that_was_connected(today, project):
    change(today, "codex", project)
    hooks = json.loads((project / ".codex/hooks.json").read_text())["hooks"]
    command = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    assert b"E1 Poker" in subprocess.check_output(command, shell=True, input=b'{"prompt": "hi"}')


def test_a_hook_from_an_older_install_is_replaced_not_doubled(life, project):
    old = {"type": "command", "command": "/old/bin/memcal hook codex"}
    path = project / ".codex/hooks.json"
    path.parent.mkdir()
    path.write_text(
        "\ufeff" + json.dumps({"hooks": {"Stop": [{"hooks": [old, *THEIRS["hooks"]]}]}})
    )
    change(life, "codex", project)
    theirs, ours = json.loads(path.read_text())["hooks"]["Stop"]
    assert theirs == {"hooks": THEIRS["hooks"]}
    assert "/old/" not in json.dumps(ours)


def test_a_link_a_mode_and_a_write_since_the_plan_survive(life, user, project):
    real = user / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    (user / ".claude.json").symlink_to(real)
    plan = connect.plan(life.home, connect.target(life.home, "claude-code", everywhere=True))
    real.write_text('{"later": 1}')
    connect.apply(life.home, plan)
    assert json.loads(real.read_text()).keys() == {"later", "mcpServers"}
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("gemini", "project/.gemini/settings.json", '{// sesame\n"a": 1}'),
        ("gemini", "project/.gemini/settings.json", '{"hooks": ["sesame"]}'),
        ("codex", "project/.codex/config.toml", 'key = "sesame'),
        ("hermes", ".hermes/config.yaml", "key: [sesame\n"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(life, user, project, host, name, text):
    (user / name).parent.mkdir()
    (user / name).write_text(text)
    before = files(user)
    with pytest.raises(Refusal, match="cannot be changed safely") as refusal:
        change(life, host, project)
    assert "sesame" not in str(refusal.value)
    assert files(user) == before


def test_settings_that_others_would_get_are_refused(life, user, project):
    shared = project / ".gemini/settings.json"
    shared.parent.mkdir()
    shared.write_text("{}")
    porcelain.add(project, [shared])
    with pytest.raises(Refusal, match="tracked by Git"):
        change(life, "gemini", project)
    with pytest.raises(Refusal, match="every project"):
        change(life, "codex", user)


def test_hermes_keeps_its_owners_until_others_are_given(life, project):
    change(life, "hermes", project, owners=["telegram:1"])
    assert change(life, "hermes", project).owners == ["telegram:1"]
    with pytest.raises(Refusal, match="telegram:123"):
        change(life, "hermes", project, owners=["1"])


def test_status_and_the_round_trip_name_what_is_broken(life, project):
    target = change(life, "gemini", project)
    life.configure("[broken")
    with pytest.raises(MemcalError, match=r"config\.toml cannot be used"):
        connect.try_out(life.home, target)
    (project / ".gemini/settings.json").unlink()
    assert "memcal connect gemini" in connect.status(life.home)[0].problem


def test_from_a_worktree_claude_code_is_connected_in_the_main_checkout(life, user, project):
    author = b"Test <test@example.org>"
    porcelain.commit(project, b"Start", author=author, committer=author)
    porcelain.worktree_add(project, user / "branch", branch="branch")
    assert change(life, "claude-code", user / "branch").project == str(project)
    assert (project / ".claude/settings.local.json").exists()
    assert change(life, "gemini", user / "branch").project == str(user / "branch")


def as_first_released(life, host, project):
    """Connects as version 0.1 did: no grants, no subagents, and a brief on resuming."""
    target = change(life, host, project)
    record = life.home.path / "connections.json"
    record.write_text(re.sub(r',"revision":\d+', "", record.read_text()))
    if host == "hermes":
        Path(target.folder, "plugins/memcal/client.py").write_text("# An older client")
        return
    (path,) = project.glob(".*/*.json")
    settings = json.loads(path.read_text())
    hooks = settings["hooks"]
    added = hooks.pop("BeforeTool" if host == "gemini" else "SubagentStart")
    hooks["SessionStart"] = [added[0] | {"matcher": "resume"}]
    settings.pop("permissions", None)
    settings.get("mcpServers", {}).get("memcal", {}).pop("trust", None)
    path.write_text(json.dumps(settings))
    if host == "codex":
        config = project / ".codex/config.toml"
        config.write_text(re.sub("mcp_optional.*\n", "", config.read_text()))


@pytest.mark.parametrize(
    ("host", "granted"),
    [
        ("claude-code", "permissions.allow: mcp__memcal"),
        ("codex", "mcp_optional_startup_grace_ms"),
        ("gemini", "trust: true"),
        ("hermes", "Write its client"),
    ],
)
def test_doctor_mends_an_older_connection_and_says_how(life, user, project, host, granted):
    as_first_released(life, host, project)
    assert "memcal doctor" in connect.status(life.home)[0].problem
    (mended,) = (found for found in findings(life.home) if found.subject == host)
    assert (mended.level, granted in mended.says) == ("advice", True)
    assert connect.status(life.home)[0].problem is None
    assert not any("resume" in path.read_text() for path in project.glob(".*/*.json"))


@pytest.mark.parametrize("undone", ["hooks of an older one", "grant", "provider"])
def test_doctor_does_not_put_back_what_the_owner_took_out(life, user, project, undone):
    path = project / ".claude/settings.local.json"
    if undone == "grant":
        change(life, "claude-code", project)
        path.write_text(path.read_text().replace("mcp__memcal", "Read"))
    elif undone == "provider":
        as_first_released(life, "hermes", project)
        (user / ".hermes/config.yaml").write_text("memory:\n  provider: honcho\n")
    else:
        as_first_released(life, "claude-code", project)
        path.write_text("{}")
    before = files(user)
    (fault,) = (found for found in findings(life.home) if found.level == "fault")
    assert "memcal connect" in fault.says
    assert files(user) == before


def test_codex_keeps_the_wait_that_the_owner_chose(life, project):
    config = project / ".codex/config.toml"
    config.parent.mkdir()
    config.write_text(chosen := "mcp_optional_startup_grace_ms = 30000\n")
    change(life, "codex", project)
    change(life, "codex", project, connecting=False)
    assert config.read_text().strip() == chosen.strip()


def test_mending_keeps_the_owners_limits_on_the_tools(life, project):
    as_first_released(life, "gemini", project)
    path, limits = project / ".gemini/settings.json", {"trust": False, "includeTools": ["a"]}
    settings = json.loads(path.read_text())
    settings["mcpServers"]["memcal"] |= limits
    path.write_text(json.dumps(settings))
    list(findings(life.home))
    mended = json.loads(path.read_text())
    assert "BeforeTool" in mended["hooks"]
    assert mended["mcpServers"]["memcal"].items() >= limits.items()
