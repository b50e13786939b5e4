"""The commands, in their own processes and on the real clock."""

import json
from datetime import UTC, datetime, timedelta

from tests.support.model_server import Response
from tests.support.wire import memcal


def ok(home, *arguments):
    done = memcal(home, *arguments)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def arrives(home, text):
    sent = datetime.now(UTC).isoformat()
    line = {"id": text, "thread": "poker", "sender": "Jordan", "sent_at": sent, "text": text}
    (home / "chat.jsonl").write_text(json.dumps(line))
    ok(home, "import", home / "chat.jsonl")


def test_from_choosing_a_model_to_undoing_its_change(home_path, server):
    day = datetime.now(UTC) + timedelta(days=5)
    text = f"Poker on {day:%d %B} at 8 pm"
    arrives(home_path, f"{text} [/x]\x1b[2J")
    server.on(text, "new_event", title="Poker", start=f"{day:%Y-%m-%d}T20:00")
    assert "1 message went unreviewed" in ok(home_path, "dream")

    choosing = ["model", "set", "openai", "small", "--base-url", f"{server.url}/v1"]
    unconfirmed = memcal(home_path, *choosing)
    assert unconfirmed.returncode and "on this machine" in unconfirmed.stdout
    assert "No model is chosen" in ok(home_path, "model")
    ok(home_path, *choosing, "--yes")
    preview = ok(home_path, "dream", "--dry-run")
    assert f"{text} [/x]" in preview and "Nothing was sent" in preview and not server.requests

    told = ok(home_path, "dream")
    assert "add E1 Poker" in told and "1 call to small" in told and "Nothing is left" in told
    exact = ok(home_path, "dream", "show", "--exact")
    assert server.requests[0].body["messages"][1]["content"] in exact and "\x1b" not in exact
    assert ok(home_path, "dream", "list").count("done") == 2
    assert "Undid C1" in ok(home_path, "undo", "C1")
    assert "[undone]" in ok(home_path, "log", "E1")
    assert "0 changes" in ok(home_path, "dream")


def test_a_failed_model_exits_non_zero_with_its_cause(home_path, server):
    arrives(home_path, "hello")
    (home_path / "config.toml").write_text(server.config("openai"))
    server.interfere = lambda sent, good: Response(status=401)
    done = memcal(home_path, "dream")
    assert done.returncode == 1 and "refused the key" in done.stderr
    assert "Still unreviewed" in done.stdout and "Traceback" not in done.stderr


def test_bad_input_is_named(home_path):
    (home_path / "config.toml").write_text('[model]\nprovider = "anthropic"\n[dream]\nat = "3am"\n')
    for arguments, named in [
        (["dream"], "name"),
        (["dream", "list"], "03:00"),
        (["undo", "E1"], "change id"),
        (["log", "C9"], "no change C9"),
    ]:
        done = memcal(home_path, *arguments)
        assert done.returncode == 1 and named in done.stderr, done.stderr
