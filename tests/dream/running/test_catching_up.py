from memcal_tui.api.owner import backlog_catch_up
from memcal_tui.sources.records import Message
from tests.support.driving import using
from tests.support.model_server import ModelServer


def month_of_chatter(life):
    now = life.clock.now()
    text = "some words about nothing in particular, number"
    life.deliver(
        *(Message(f"m{n}", f"t{n % 9}", "Ada", now - n, f"{text} {n}") for n in range(600))
    )
    life.configure("[dream]\nbudget_tokens = 15000\n")


def test_it_says_how_many_nights_and_can_do_them_now(life):
    month_of_chatter(life)
    with ModelServer() as server:
        life.configure(life.home.config_path.read_text() + server.config("openai"))
        planned = backlog_catch_up.estimate(life.home)
        assert (planned.messages, server.requests) == (600, [])
        runs = list(backlog_catch_up.dreams(life.home, lambda *_: None))
    assert 2 <= len(runs) <= planned.nights
    assert (life.call("brief")["unreviewed"], backlog_catch_up.estimate(life.home)) == (0, None)


async def test_the_app_offers_the_programs_that_it_finds_and_still_asks(
    life, tmp_path, monkeypatch
):
    month_of_chatter(life)
    (tmp_path / "codex").touch(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    async with using(life.home) as owner:
        await owner.press("6", "m")
        await owner.until("Codex")
        assert "Claude Code" not in owner.screen
        await owner.press("j", "enter")
        await owner.until("Use this model?")
        assert not life.home.config.has("model")
        await owner.press("y")
        await owner.until("600 messages to read")
        await owner.press("n")
    assert 'provider = "codex"' in life.home.config_path.read_text()
