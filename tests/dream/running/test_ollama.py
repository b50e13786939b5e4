"""A real server and a real, very weak model. Opt in by naming the program and the model's folder:

MEMCAL_TEST_OLLAMA=/path/to/ollama MEMCAL_TEST_OLLAMA_MODEL=/path/to/SmolLM2-135M-Instruct pytest -s
"""

import os
import subprocess

import pytest

from memcal_tui.api.owner import dreaming
from memcal_tui.text import squeezed
from tests.support.dreaming import sound_journal
from tests.support.life import NEW_PLAN
from tests.support.servers import free_port, running

PROGRAM, FOLDER = (os.environ.get(f"MEMCAL_TEST_OLLAMA{part}") for part in ("", "_MODEL"))
pytestmark = pytest.mark.skipif(not (PROGRAM and FOLDER), reason="needs Ollama and a model")


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    scratch, port = tmp_path_factory.mktemp("ollama"), free_port()
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(scratch),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_CONTEXT_LENGTH": "4096",
    }
    (scratch / "Modelfile").write_text(f"FROM {FOLDER}\nPARAMETER seed 1\nPARAMETER num_thread 1\n")
    with running([PROGRAM, "serve"], port, scratch / "log", env=env):
        subprocess.run(
            [PROGRAM, "create", "small"], cwd=scratch, env=env, capture_output=True, check=True
        )
        yield f"http://127.0.0.1:{port}"


def calls_of_a_dream(life):
    run = dreaming.dream(life.home)
    calls = dreaming.calls_of(life.home, run)
    for call in calls:
        answer = dreaming.texts_of(life.home, call).answer
        print(call.state, call.fault, call.input_tokens, call.verdicts, repr(answer[:300]))
    assert calls and all(call.input_tokens for call in calls), run.error
    return calls


@pytest.mark.parametrize(("api", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_whatever_it_answers_no_write_breaks_the_evidence_rules(life, nights, ollama, api, path):
    life.plan()
    arrived = [
        life.say(NEW_PLAN),
        life.say("Dentist on Monday at 9:30", "clinic"),
        life.say("lol", "Sam"),
    ]
    nights.set("model", provider=api, name="small", base_url=ollama + path, context_tokens=4096)
    calls, db = calls_of_a_dream(life), life.home.db
    quoted = "SELECT quote, text FROM citations JOIN messages m ON m.id = message_id"
    assert all(quote and quote in squeezed(text) for quote, text in db.rows(quoted))
    assert not db.value(
        """SELECT 1 FROM claims k WHERE NOT EXISTS (SELECT 1 FROM citations q
        WHERE q.change_id = k.change_id AND q.message_id = k.message_id)"""
    )
    answers = "".join(dreaming.texts_of(life.home, c).answer for c in calls if not c.fault)
    assert all(message in answers for message in arrived if message not in nights.backlog())
    assert life.event("E1")["location"] in ("14 Alder St", "9 Birch Road")
    assert sound_journal(life.home)


def test_a_prompt_that_it_silently_cuts_clears_nothing(life, nights, ollama):
    arrived = [
        life.say(f"{n} " + "we talked about the garden again " * 60, f"t{n}") for n in range(16)
    ]
    nights.set(
        "model", provider="openai", name="small", base_url=f"{ollama}/v1", timeout_seconds=590
    )

    def only_the_first_call(step, share):
        if step == "Review" and share == 0:
            nights.set(
                "dream",
                budget_tokens=20_000 * (not life.home.db.value("SELECT 1 FROM dream_calls")),
            )

    (call,) = dreaming.calls_of(life.home, dreaming.dream(life.home, only_the_first_call))
    print(call.error)
    assert (call.fault, nights.backlog()) == ("cut", arrived)
