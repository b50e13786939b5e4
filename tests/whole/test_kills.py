"""SIGKILL at seeded moments. `MEMCAL_TEST_KILLS=200` runs the long form."""

import json
import os
import random
import subprocess
import threading
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest

from memcal_tui.api import rpc
from memcal_tui.home import Home
from tests.support.caldav import vcalendar, vevent
from tests.support.dreaming import sound_journal
from tests.support.integrity import assert_whole
from tests.support.model_server import ModelServer
from tests.support.servers import eventually
from tests.support.wire import MEMCAL, Client, environment, memcal, serving

ROUNDS = range(int(os.environ.get("MEMCAL_TEST_KILLS", 8)) // 4)
MESSAGES, ENTRIES = 12_000, 150
NOW = datetime.now(UTC).replace(microsecond=0)
DAY = (NOW + timedelta(2)).date().isoformat()


@pytest.fixture
def home(home_path):
    with closing(Home(home_path)) as home:
        yield home


def lines(first, count):
    return "".join(
        json.dumps(
            {
                "id": n,
                "thread": f"t{n % 50}",
                "sender": "Ada",
                "sent_at": NOW.isoformat(),
                "text": f"{DAY} at {n} Birch Road",
            }
        )
        + "\n"
        for n in range(first, first + count)
    )


def with_poker(home, folder):
    (folder / "first.jsonl").write_text(lines(0, 1))
    assert memcal(home.path, "import", folder / "first.jsonl", "--source", "chat").returncode == 0
    evidence = [{"message": "M1", "quote": DAY}]
    rpc.call(
        home,
        "add",
        {"title": "Poker", "start": DAY, "evidence": evidence},
    )


def count(home, table):
    return home.db.value(f"SELECT count(*) FROM {table}")


def kill_midway(home, arguments, chance):
    """Once a seeded share of the work is stored, and then a seeded moment later."""
    target = chance.randrange(2, MESSAGES + 2 * ENTRIES)
    process = subprocess.Popen(
        [MEMCAL, *map(str, arguments)], env=environment(home.path), stdout=subprocess.DEVNULL
    )
    eventually(
        lambda: (
            count(home, "messages") + count(home, "items") >= target or process.poll() is not None
        ),
        120,
    )
    time.sleep(chance.random() / 50)
    process.kill()
    process.wait()


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("way", ["import", "collect"])
def test_a_killed_arrival_loses_and_doubles_nothing(home, tmp_path, way, seed):
    with_poker(home, tmp_path)
    (tmp_path / "a.jsonl").write_text(lines(1, MESSAGES))
    (tmp_path / "b.ics").write_text(
        vcalendar(*(vevent(f"u{n}", title=f"Entry {n}") for n in range(ENTRIES)))
    )
    arguments = ["import", tmp_path / "a.jsonl", tmp_path / "b.ics", "--source", "chat"]
    if way == "collect":
        home.config_path.write_text(f'[sources.chat]\nkind = "folder"\npath = "{tmp_path}"\n')
        arguments = ["ingest", "all"]
    kill_midway(home, arguments, random.Random(f"{way} {seed}"))
    assert_whole(home)
    assert memcal(home.path, *arguments).returncode == 0
    assert (count(home, "messages"), count(home, "items")) == (1 + MESSAGES + ENTRIES, 1 + ENTRIES)
    assert rpc.call(home, "event", {"event": "E1"})["new"] == MESSAGES // 50
    assert_whole(home)


@pytest.mark.parametrize("seed", ROUNDS)
def test_a_killed_engine_keeps_every_correction_that_it_acknowledged(home, tmp_path, seed):
    with_poker(home, tmp_path)
    (tmp_path / "a.jsonl").write_text(lines(1, 400))
    memcal(home.path, "import", tmp_path / "a.jsonl", "--source", "chat")
    chance, acknowledged = random.Random(seed), []

    def correct(client, n):
        evidence = [{"message": f"M{n + 1}", "quote": f"{n} Birch Road"}]
        return client.call(
            "correct", event="E1", set={"location": f"{n} Birch Road"}, evidence=evidence
        )

    with serving(home.path) as engine, Client(home.path) as client:
        last_safe = chance.randrange(1, 40)
        with suppress(OSError, ValueError):
            for n in range(1, 401):
                acknowledged.append(correct(client, n)["change"])
                if n == last_safe:
                    threading.Timer(chance.random() / 50, engine.kill).start()
        engine.wait()
    assert_whole(home)
    with serving(home.path), Client(home.path) as client:
        in_doubt = min(len(acknowledged) + 1, 400)
        assert correct(client, in_doubt)["outcome"] in ("applied", "unchanged")
    applied = home.db.column("SELECT 'C' || id FROM changes WHERE kind = 'correct' ORDER BY id")
    assert (applied[: len(acknowledged)], len(applied)) == (acknowledged, in_doubt)


@pytest.mark.parametrize("seed", ROUNDS)
def test_a_killed_dream_is_finished_by_the_next(home, tmp_path, seed):
    with_poker(home, tmp_path)
    (tmp_path / "a.jsonl").write_text(lines(1, 400))
    memcal(home.path, "import", tmp_path / "a.jsonl", "--source", "chat")
    chance = random.Random(seed)
    with ModelServer() as server:
        server.correct("at 400 Birch Road", "E1", location="400 Birch Road")
        server.on(
            "at 7 Birch Road",
            "new_event",
            title="Hike",
            start=DAY,
        )
        home.config_path.write_text(server.config("openai"))
        target = chance.randrange(count(home, "backlog") + 1)
        process = subprocess.Popen(
            [MEMCAL, "dream"], env=environment(home.path), stdout=subprocess.DEVNULL
        )
        eventually(
            lambda: (
                (server.requests and count(home, "backlog") <= target) or process.poll() is not None
            ),
            120,
        )
        time.sleep(chance.random() / 50)
        process.kill()
        process.wait()
        assert_whole(home)
        assert memcal(home.path, "dream").returncode == 0
    assert (count(home, "backlog"), count(home, "items")) == (0, 2)
    assert home.db.value("SELECT count(*) FROM changes WHERE kind = 'correct'") == 1
    assert [commit.split(":")[0] for commit in sound_journal(home)] == [
        "Assistant",
        "Dreaming",
        "Dreaming",
    ]
    assert_whole(home)
