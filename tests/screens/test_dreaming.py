"""Choosing a model, dreaming and drafting, against a stand-in for the model on loopback."""

import pytest

from memcal_tui.api.owner import dreaming
from tests.support.driving import using
from tests.support.life import NEW_PLAN
from tests.support.model_server import ModelServer, Response


@pytest.fixture
def server(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with ModelServer() as server:
        server.correct("9 Birch Road", "E1", location="9 Birch Road")
        yield server


@pytest.fixture
def poker(life, server):
    life.configure(server.config("openai"))
    poker = life.plan()
    life.say(NEW_PLAN)
    return poker


async def test_a_model_is_chosen_only_after_reading_what_is_sent(life, server):
    async with using(life.home) as owner:
        await owner.press("G", "k", "enter", "j", "enter", *"stub", "tab")
        await owner.type(f"{server.url}/v1")
        await owner.press("enter")
        assert "Never sent" in owner.screen and dreaming.model(life.home) is None
        await owner.press("y")
        assert dreaming.model(life.home).name == "stub"
        await owner.press("6", "m", "enter")
    assert dreaming.model(life.home) is None and not server.requests


async def test_a_dream_shows_its_changes_and_inputs_and_can_be_undone(life, server, poker):
    async with using(life.home, size=(140, 40)) as owner:
        await owner.press("6", "r")
        assert "14 Alder St" in owner.line("→ 9 Birch Road")
        assert "dream 12 pm, next 3 am" in owner.screen
        await owner.press("i", "c")
        assert server.requests[0].body["messages"][-1]["content"] in owner.app.clipboard
        await owner.press("escape", "shift+tab", "U")
        assert life.event(poker)["location"] == "14 Alder St"
        await owner.press("shift+tab", "j")
        assert "not enough data" in owner.screen


async def test_a_failed_dream_says_so_and_clears_nothing(life, server, poker):
    server.interfere = lambda sent, response: Response("no such model", status=404)
    async with using(life.home) as owner:
        await owner.press("6", "r")
        assert "✗ dream 12 pm failed" in owner.screen
    assert life.event(poker)["new"] == 1


async def test_a_draft_arrives_as_a_proposal(life, poker):
    async with using(life.home) as owner:
        await owner.press("enter", "D")
        assert "not applied" in owner.screen and life.event(poker)["location"] == "14 Alder St"
        await owner.press("y")
    assert (life.event(poker)["location"], life.event(poker)["new"]) == ("9 Birch Road", 0)


async def test_a_draft_with_no_model_offers_the_choice(life):
    life.plan()
    async with using(life.home) as owner:
        await owner.press("enter", "D")
        assert "A draft needs a model" in owner.screen


async def test_a_silent_model_holds_up_neither_keys_nor_quitting(life, server, poker):
    server.interfere = lambda sent, response: Response(hang=True)
    async with using(life.home) as owner:
        await owner.pilot.press("6", "r")
        await owner.until(lambda: server.requests, settled=False)
        await owner.pilot.press("1")
        await owner.until(
            lambda: "↻ Review" in owner.screen and "Unreviewed" in owner.screen, settled=False
        )
        await owner.pilot.press("q")
    assert owner.app.return_code == 0


async def test_the_run_just_asked_for_is_selected(life):
    dreaming.dream(life.home, cause="schedule")
    async with using(life.home) as owner:
        await owner.press("6", "r")
        assert "by you" in owner.line("▌")
