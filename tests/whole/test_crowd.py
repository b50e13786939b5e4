import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

from memcal_tui.home import Home
from tests.support.integrity import assert_whole
from tests.support.servers import eventually
from tests.support.wire import Client, environment, memcal, serving

WRITERS, CLIENTS, EACH = 8, 50, 10

# Appends its name to the guest list, retrying when someone else wrote first.
WRITER = """
import sys
from memcal_tui.home import Home
from memcal_tui.api import rpc
from memcal_tui.api.assistant.operation import Stale
home, name, each = Home(), sys.argv[1], int(sys.argv[2])
for n in range(each):
    while True:
        text = f"Add guest{name}x{n}."
        turn = dict(session=name, turn=f"{n} {home.clock.now()}", role="user", text=text)
        event = rpc.call(home, "event", {"event": "E1"})
        evidence = [{"message": rpc.call(home, "turn", turn)["message"], "quote": text}]
        people = [*event["people"], f"guest{name}x{n}"]
        try:
            write = dict(event="E1", set={"people": people}, evidence=evidence, version=event["version"])
            assert rpc.call(home, "correct", write)["outcome"] == "applied"
            break
        except Stale:
            pass
"""


def archived(client, **turn):
    """On a machine so busy that a writer stalls for seconds, a turn is refused, and says so."""
    while not (reply := client.call("prefetch", text="hi", **turn))["message"]:
        assert "locked" in reply["problem"]
        assert "could not be archived" in reply["text"]
    return reply["message"]


def test_only_one_thread_of_a_process_keeps_trying_for_the_write_lock(life):
    home, waiting, tries = life.home, Barrier(9), []

    def write(name):
        home.db.connection.set_trace_callback(
            lambda sql: sql == "BEGIN IMMEDIATE" and tries.append(name)
        )
        waiting.wait()
        with home.db.writing():
            home.db.run("INSERT INTO sender_rules (sender, rule) VALUES (?, 'mute')", [name])
        home.release()

    with ThreadPoolExecutor(8) as pool:
        with home.db.writing():
            written = pool.map(write, "abcdefgh")
            waiting.wait()
            eventually(lambda: len(tries) > 100)
            assert len(set(tries)) == 1
        list(written)
    assert home.db.value("SELECT count(*) FROM sender_rules") == 8


def test_eight_writing_processes_and_fifty_clients_lose_no_update(home_path):
    turn = {"session": "s", "turn": "1", "role": "user", "text": "The party is on 1 June 2099."}
    memcal(home_path, "call", "turn", json.dumps(turn))
    party = {
        "title": "Party",
        "start": "2099-06-01",
        "evidence": [{"message": "M1", "quote": turn["text"]}],
    }
    assert json.loads(memcal(home_path, "call", "add", json.dumps(party)).stdout)["event"] == "E1"

    def converse(session):
        with Client(home_path) as client:
            return [archived(client, session=f"c{session}", turn=str(n)) for n in range(EACH)]

    with serving(home_path), ThreadPoolExecutor(CLIENTS) as pool, closing(Home(home_path)) as home:
        writers = [
            subprocess.Popen(
                [sys.executable, "-c", WRITER, str(n), str(EACH)],
                env=environment(home_path),
                stderr=subprocess.PIPE,
            )
            for n in range(WRITERS)
        ]
        eventually(lambda: home.db.value("SELECT version FROM items") > 1, 120)
        turns = [message for messages in pool.map(converse, range(CLIENTS)) for message in messages]
        assert [writer.communicate()[1] for writer in writers] == [b""] * WRITERS
        with Client(home_path) as client:
            assert len(set(client.call("event", event="E1")["people"])) == WRITERS * EACH
        stored = home.db.column("SELECT 'M' || id FROM messages WHERE text = 'hi'")
        assert sorted(turns) == sorted(stored)
        assert len(stored) == CLIENTS * EACH
        assert_whole(home)


def test_processes_that_race_to_make_a_home_all_succeed(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda _: memcal(tmp_path / "new", "brief"), range(4)))
    assert [each.stderr for each in done] == [""] * 4
