import os
import subprocess
import sys
import threading

import pytest

from memcal_tui.api.owner import dreaming, privacy
from memcal_tui.errors import MemcalError, Refusal
from tests.support.life import NEW_PLAN
from tests.support.model_server import Response


def test_a_dream_killed_at_any_step_ends_as_an_unbroken_one(life, server, nights, tmp_path):
    """Every eleventh step; MEMCAL_TEST_KILL_STRIDE=1 tries them all."""
    life.plan()
    life.say(NEW_PLAN)
    for number in range(42):
        life.say(f"Class{number} is at 6 pm on {number % 20 + 8} March", f"thread {number}")
    life.say("Jordan is allergic to walnuts", "health")
    server.correct(NEW_PLAN, "E1", start="2027-03-07T20:00")
    server.on("allergic to walnuts", "fact", subject="Jordan", attribute="allergy", value="walnuts")
    server.on("Class7 ", "not_attending", event="E99")
    for number in (0, 1, 15, 30, 41):
        start = f"2027-03-{number % 20 + 8:02}T18:00"
        server.on(f"Class{number} is at 6 pm", "new_event", title=f"Class{number}", start=start)
    nights.choose("anthropic", parallel=2)
    life.home.close()
    stride = os.environ.get("MEMCAL_TEST_KILL_STRIDE", "11")
    script = [sys.executable, "-m", "tests.dream.running.killing", life.home.path, tmp_path, stride]
    done = subprocess.run(script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    steps, commits = map(int, done.stdout.split())
    assert steps > 80 and commits >= 8


def stopped_during_its_call(life, nights):
    stop = threading.Event()
    nights.server.interfere = lambda sent, good: stop.set() or Response(hang=True)
    with pytest.raises(MemcalError, match="stopped"):
        dreaming.dream(life.home, stop=stop)
    nights.server.interfere = lambda sent, good: good
    nights.server.requests.clear()


def test_a_resumed_call_leaves_out_what_was_muted_meanwhile(life, nights):
    life.say("PRIVATE", "one")
    other = life.say("hello", "two")
    stopped_during_its_call(life, nights)
    privacy.set_rule(life.home, "T1", "mute")
    assert nights.dream().id == 1
    assert nights.asked() == [other] and "PRIVATE" not in nights.all_sent()


def test_a_resumed_call_leaves_out_what_expired_meanwhile(life, nights):
    life.say("PRIVATE", "one", expires_at=life.clock.now() + 60)
    other = life.say("hello", "two")
    stopped_during_its_call(life, nights)
    life.clock.advance(60)
    nights.dream()
    assert "PRIVATE" not in nights.all_sent()
    nights.dream()
    assert nights.asked() == [other]


def test_a_message_that_expires_while_the_key_is_fetched_is_not_sent(life, nights, monkeypatch):
    life.say("PRIVATE", "one", expires_at=life.clock.now() + 60)
    other = life.say("hello", "two")
    monkeypatch.setattr(
        "memcal_tui.dream.llm.api_keys.key_for", lambda _: life.clock.advance(60) and None
    )
    nights.dream()
    assert nights.asked() == [other] and "PRIVATE" not in nights.all_sent()


def test_a_dream_stopped_last_night_is_closed_and_its_messages_read(life, nights):
    life.say("hello")
    stopped_during_its_call(life, nights)
    life.clock.advance(86400)
    nights.dream()
    assert [run.state for run in dreaming.runs(life.home)] == ["done", "interrupted"]
    assert nights.backlog() == []


def test_a_saved_answer_is_not_paid_for_again(life, nights, monkeypatch):
    life.say("hello")
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr("memcal_tui.dream.review.apply.settle", lambda *_: sys.exit())
        dreaming.dream(life.home)
    nights.dream()
    assert (len(nights.server.requests), nights.backlog()) == (1, [])


def test_one_dream_at_a_time(life, nights):
    def meanwhile(step, share):
        if step == "Curation":
            assert dreaming.is_dreaming(life.home)
            with pytest.raises(Refusal, match="already running"):
                dreaming.dream(life.home)

    nights.dream(progress=meanwhile)
    assert not dreaming.is_dreaming(life.home)
