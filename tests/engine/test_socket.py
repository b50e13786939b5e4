import json
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memcal_tui import limits
from memcal_tui.engine.supervisor import Engine
from tests.support.life import NEW_PLAN, SUNDAY, Life, engine_on
from tests.support.servers import eventually
from tests.support.wire import Client, answers


@pytest.fixture
def client(life):
    with engine_on(life.home), Client(life.home.path) as client:
        yield client


def test_the_socket_and_the_home_are_private(tmp_path):
    life = Life(tmp_path / "home")
    with engine_on(life.home):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in life.home.path.iterdir()}
    assert stat.S_IMODE(life.home.path.stat().st_mode) == 0o700
    assert modes["memcal.sock"] == modes["memcal-tui.db"] == 0o600
    assert not (life.home.path / "memcal.sock").exists()


@pytest.mark.parametrize(
    ("line", "code", "says"),
    [
        (b"{nope", -32700, "not JSON"),
        (b"\xff\xfe\xfa", -32700, "not JSON"),
        (b"[" * 100_000, -32700, "not JSON"),
        (b"[]", -32600, "not a request"),
        (b'{"id": 1, "method": "forget"}', -32601, "Use one of: brief"),
        (b'{"id": 1, "method": "brief", "params": [1]}', -32602, "takes: query?, max_chars?"),
        (b'{"id": 1, "method": "event", "params": {"event": "poker"}}', -32000, "E42"),
        (b'{"id": 1, "method": "activity", "params": {"cursor": "x"}}', -32000, "leave it out"),
        (b"x" * (limits.SOCKET_LINE_BYTES + 10), -32600, "over the limit"),
    ],
    ids=range(9),
)
def test_a_bad_request_gets_a_remedy_and_the_connection_goes_on(client, line, code, says):
    error = client.send(line)["error"]
    assert error["code"] == code
    assert says in error["message"]
    assert client.call("brief")["text"].startswith("Memcal rendered")


def test_notifications_get_no_reply_and_batches_get_one(client):
    client.socket.sendall(b'{"jsonrpc": "2.0", "method": "brief"}\n\n')
    replies = client.send(json.dumps([{"id": n, "method": "events"} for n in "ab"]).encode())
    assert [(reply["id"], reply["result"]) for reply in replies] == [
        (n, {"events": []}) for n in "ab"
    ]


def test_half_an_emoji_does_not_cost_the_turn_its_brief(client):
    assert client.call("prefetch", session="s", turn="1", text="cut \ud83d")["message"] == "M1"


def test_an_outdated_write_carries_the_current_event(life, client):
    life.plan()
    evidence = life.quoting(life.say(NEW_PLAN))
    error = client.ask("correct", event="E1", set={"start": SUNDAY}, evidence=evidence, version=7)[
        "error"
    ]
    assert (error["data"]["id"], error["data"]["version"]) == ("E1", 1)


def test_of_racing_corrections_to_one_version_exactly_one_lands(life, client):
    life.plan()
    evidence = [life.quoting(life.say(f"now at {n} Birch Road")) for n in range(20)]

    def correct(n):
        with Client(life.home.path) as own:
            values = {"location": f"{n} Birch Road"}
            return own.ask("correct", event="E1", set=values, evidence=evidence[n], version=1)

    with ThreadPoolExecutor(20) as pool:
        assert sum("result" in reply for reply in pool.map(correct, range(20))) == 1


def test_a_stale_socket_is_replaced(life):
    (life.home.path / "memcal.sock").write_text("left by a crash")
    with engine_on(life.home):
        assert answers(life.home.path)


def test_a_home_too_deep_for_a_socket_still_serves(tmp_path):
    life = Life(tmp_path / ("deep" * 40))
    with engine_on(life.home), Client(life.home.path) as client:
        assert client.call("events") == {"events": []}


def test_a_second_engine_takes_over_when_the_first_ends(life):
    second = Engine(life.home)
    standing_by = threading.Thread(target=second.run)
    try:
        with engine_on(life.home):
            standing_by.start()
            assert answers(life.home.path) and not second.serving
        eventually(lambda: second.serving)
        assert answers(life.home.path)
    finally:
        second.stop()
        standing_by.join()
