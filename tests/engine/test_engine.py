import json
import socket

import pytest

from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import source_admin
from memcal_tui.archive import passes
from memcal_tui.archive.coverage import coverage, recent_passes
from memcal_tui.clock import DAY, MINUTE
from memcal_tui.config import SourceConfig
from memcal_tui.errors import SourceError
from memcal_tui.home import Home
from tests.support.life import engine_on
from tests.support.servers import eventually
from tests.support.wire import Client, serving


def states(life):
    return {source.name: source.state for source in coverage(life.home)}


def drop(folder, key, text="hello"):
    line = {
        "id": key,
        "thread": "t",
        "sender": "Ada",
        "sent_at": "2027-03-04T11:00:00-05:00",
        "text": text,
    }
    folder.mkdir(exist_ok=True)
    (folder / f"{key}.jsonl").write_text(json.dumps(line) + "\n")


def watching(folder):
    return SourceConfig("chat", "folder", False, None, {"path": str(folder)})


def test_a_running_engine_follows_the_config(life, tmp_path):
    drop(tmp_path, "a")
    with engine_on(life.home) as engine:
        source_admin.add(life.home, watching(tmp_path))
        eventually(lambda: states(life) == {"chat": "checked"})
        drop(tmp_path, "b")
        eventually(lambda: life.call("brief")["unreviewed"] == 2)
        good = life.home.config_path.read_text()
        life.configure("[sources")
        assert "config.toml cannot be used" in eventually(lambda: engine.problem)
        with Client(life.home.path) as client:
            assert "config.toml" in client.ask("brief")["error"]["message"]
        life.configure(good)
        eventually(lambda: not engine.problem)


def test_a_pass_is_due_on_waking(life, tmp_path):
    source_admin.add(life.home, watching(tmp_path))
    with engine_on(life.home):
        eventually(lambda: states(life) == {"chat": "checked"})
        life.clock.advance(DAY)
        eventually(lambda: coverage(life.home)[0].checked_through == life.clock.now())
    assert len(recent_passes(life.home.db, 0)["chat"]) == 2


def test_failures_back_off_and_never_advance_checked_through(life, tmp_path):
    folder = tmp_path / "exports"
    folder.mkdir()
    collector = Collector(life.home, watching(folder))
    source_admin.add(life.home, collector.config)
    collector.collect()
    succeeded = life.clock.now()
    folder.rmdir()
    waits = []
    for _ in range(4):
        life.clock.advance(MINUTE)
        with pytest.raises(SourceError):
            collector.collect()
        (source,) = coverage(life.home)
        waits.append(source.due_at - life.clock.now())
        assert (source.state, source.checked_through, passes.due(life.home)) == (
            "failed",
            succeeded,
            [],
        )
    assert waits == [10, 20, 40, 80]
    folder.mkdir()
    collector.collect()
    collector.close()
    assert states(life) == {"chat": "checked"}


def test_a_hung_server_holds_up_neither_another_source_nor_quitting(home_path, tmp_path):
    drop(tmp_path, "a")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        (home_path / "config.toml").write_text(
            f'[sources.mail]\nkind = "imap"\nhost = "127.0.0.1"\nport = {silent.getsockname()[1]}\n'
            'user = "me"\npassword_command = "echo pw"\nsecurity = "none"\n'
            f'[sources.chat]\nkind = "folder"\npath = "{tmp_path}"\n'
        )
        with serving(home_path) as engine, Client(home_path) as client, silent.accept()[0] as held:
            eventually(lambda: client.call("search")["messages"])
            assert "mail was never checked" in client.call("brief")["text"]
            engine.terminate()
            assert engine.wait() == 0
            # Had it waited for the server to time out, the failure would have been recorded.
            assert held.recv(1) == b""

    assert coverage(Home(home_path))[0].error is None


def test_what_arrived_while_the_clock_was_ahead_is_flagged_once_it_is_right(life):
    event = life.plan()
    life.clock.advance(400 * DAY)
    life.say("Sunday instead?")
    life.clock.advance(-400 * DAY)
    with engine_on(life.home):
        eventually(lambda: life.event(event)["new"] == 1)


def test_a_failing_secret_command_leaks_nothing(life):
    command = "echo hunter2; echo hunter2 >&2; exit 3"
    config = SourceConfig(
        "mail", "imap", False, command, {"host": "127.0.0.1", "user": "me", "port": 1}
    )
    with pytest.raises(SourceError) as raised:
        Collector(life.home, config).collect()
    life.home.close()
    assert "hunter2" not in str(raised.value)
    assert b"hunter2" not in life.home.database_path.read_bytes()
