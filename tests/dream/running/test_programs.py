"""Dream through the real Claude Code and Codex, each in a network that holds only a scripted model."""

import json
import re
from contextlib import closing
from datetime import date, timedelta

import pytest

from memcal_tui.api import rpc
from memcal_tui.archive import messages
from memcal_tui.home import Home
from tests.support.programs import MODEL_URL, Program
from tests.support.scripted_model import Call, HttpError
from tests.support.wire import memcal

DAY = (date.today() + timedelta(days=3)).isoformat()
SECRET = "the-file-says-xyzzy"


class Night:
    def __init__(self, program, home):
        self.program, self.home, self.model = program, home, program.model
        self.is_claude = program.host == "claude-code"
        private = program.project / "private.txt"
        private.write_text(SECRET)
        texts = f"Poker on {DAY}, 14 Alder St", f"We moved to 9 Birch Road. See @{private}"
        for number, text in enumerate(texts):
            line = {"id": number, "thread": "poker", "sender": "Jordan", "text": text}
            line["sent_at"] = home.clock.local(home.clock.now() - 60 + number).isoformat()
            (program.root / "chat.jsonl").write_text(json.dumps(line))
            assert memcal(home.path, "import", program.root / "chat.jsonl").returncode == 0
            if not number:
                plan = {"title": "Poker", "start": DAY, "location": "14 Alder St"}
                rpc.call(home, "add", plan | {"evidence": [{"message": "M1", "quote": text}]})
        url = MODEL_URL if self.is_claude else f"{MODEL_URL}/v1"
        chosen = program.run("memcal", "model", "set", program.host, "--base-url", url, "--yes")
        assert chosen.returncode == 0, chosen.stderr

    def dream(self, signed_in=True):
        keys = {"ANTHROPIC_API_KEY": "billed-apart", "CODEX_API_KEY": "billed-apart"}
        if signed_in and self.is_claude:
            keys["CLAUDE_CODE_OAUTH_TOKEN"] = "the-login"
        elif signed_in:
            (self.program.user / ".codex/auth.json").write_text('{"OPENAI_API_KEY": "the-login"}')
        return self.program.run("memcal", "dream", env=keys)

    def correction(self, request):
        evidence = [{"message": "M2", "quote": "9 Birch Road"}]
        finding = {"type": "correction", "event": "E1", "onward": False, "evidence": evidence}
        finding["set"] = [{"field": "location", "value": "9 Birch Road"}]
        answer = {"threads": [{"thread": "T1", "findings": [finding], "read": ["M1", "M2"]}]}
        return Call("StructuredOutput", answer) if self.is_claude else json.dumps(answer)

    @property
    def poker(self):
        event = rpc.call(self.home, "event", {"event": "E1"})
        return event["location"], event["new"]


@pytest.fixture(params=["claude-code", "codex"])
def night(request, home_path):
    with Program(request.param, home_path) as program, closing(Home(home_path)) as home:
        yield Night(program, home)


def test_it_reviews_on_the_login_and_reads_saves_and_runs_nothing(night):
    program = night.program
    assert program.run("memcal", "connect", program.host, "--everywhere", "--yes").returncode == 0
    archived = messages.newest_id(night.home.db)
    night.model.steps = [night.correction]
    ended = night.dream()
    assert (ended.returncode, night.poker) == (0, ("9 Birch Road", 0)), ended.stderr
    for request in night.model.requests:
        assert "private.txt" in request.text and SECRET not in request.text
        assert request.headers["authorization"] == "Bearer the-login"
        assert "billed-apart" not in str(request.headers)
        assert not re.search(r"mcp__memcal|Memcal rendered", request.text)
        if night.is_claude:
            assert request.tools == ["StructuredOutput"]
        else:
            # These cannot be turned off. The sandbox is read-only, and there is no MCP server.
            offered = re.findall(r"declare const tools: \{ (\w+)\(", request.text)
            kept = [name for name in offered if "mcp_resource" not in name]
            assert sorted(kept) == ["apply_patch", "clock__curr_time"]
    assert messages.newest_id(night.home.db) == archived
    files = [*program.user.rglob("*"), *(program.root / "tmp").rglob("*")]
    assert [file for file in files if file.is_file() and b"Birch" in file.read_bytes()] == []


LIMIT = {"type": "usage_limit_reached", "message": "The usage limit has been reached"}


@pytest.mark.parametrize(
    ("step", "remedy"),
    [
        (HttpError(401, {"error": {"message": "no"}}), "is signed out. Run 'c"),
        (HttpError(429, {"type": "error", "error": LIMIT}), "is at its usage limit"),
        ("Poker has moved to Birch Road.", "not in the form asked"),
    ],
)
def test_a_failure_changes_nothing_and_names_the_remedy(night, step, remedy):
    night.model.default = step
    ended = night.dream(signed_in="signed out" not in remedy)
    assert (ended.returncode, night.poker) == (1, ("14 Alder St", 1))
    assert remedy in " ".join(ended.stderr.split())
    assert isinstance(step, str) or len(night.model.requests) <= 2


def test_a_program_that_is_not_installed_is_not_chosen(home_path):
    ended = memcal(home_path, "model", "set", "codex", "--yes", env={"PATH": str(home_path)})
    assert (ended.returncode, "Codex is not installed" in ended.stderr) == (1, True)
    assert not (home_path / "config.toml").exists()
