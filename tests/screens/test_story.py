"""The poker story on a real IMAP server, with the running app and a client on its socket."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from memcal_tui.api.collector import Collector
from memcal_tui.home import Home
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from tests.support import imap
from tests.support.driving import using
from tests.support.wire import Client, answers

NOW = datetime.now(UTC).replace(microsecond=0)
OLD_START = (NOW + timedelta(days=3)).replace(hour=20, minute=0, second=0)
NEW_START = OLD_START + timedelta(days=1)
OLD = f"Poker on {OLD_START:%A} at 8 pm, my place, 14 Alder St."
NEW = f"Moving poker to {NEW_START:%A} at 8 pm, at 9 Birch Road."
REPLIED_AT = NOW - timedelta(hours=1)


@pytest.fixture
def server():
    with imap.pymap() as server:
        yield server


@pytest.fixture
def home(server, home_path, monkeypatch):
    """As last night's dream left it."""
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("MEMCAL_COLLECT_INTERVAL_MINUTES", "0.02")
    home = Home(home_path)
    settings = server.settings | {"kind": "imap", "password_command": f"echo {server.password}"}
    table = "".join(f"{key} = {value!r}\n" for key, value in settings.items())
    home.config_path.write_text(f"[sources.mail]\n{table}")
    server.deliver(imap.mail(OLD, message_id="first@x", sent_at=NOW - timedelta(days=2)))
    collector = Collector(home, home.config.sources["mail"])
    collector.collect()
    collector.close()
    values = {"title": "Poker", "start": OLD_START.isoformat(), "location": "14 Alder St"}
    write(home, Write(writer="dream", values=values, evidence=[Citation(1, OLD)]))
    yield home
    home.close()


async def until_corrected(owner, server, home):
    """Steps 2 to 5. Returns the client, as a function."""
    await owner.until(lambda: answers(home.path))
    assert "none flagged" in owner.screen

    def calling(method, **parameters):
        with Client(home.path) as client:
            return client.call(method, **parameters)

    async def call(method, **parameters):
        return await asyncio.to_thread(calling, method, **parameters)

    server.deliver(imap.mail(NEW, subject="Re: Poker", references=["first@x"], sent_at=REPLIED_AT))
    await owner.until("1 lead")
    assert "●" in owner.line("1 lead") and "Poker" in owner.line("1 lead")

    brief = await call("prefetch", session="s", turn="1", text="Where is poker?")
    assert "14 Alder St" in brief["text"] and "New activity" in brief["text"]
    (reply,) = (await call("activity", event="E1"))["messages"]
    assert NEW in reply["text"]
    await owner.press("enter")
    assert "9 Birch Road" in owner.screen
    await owner.press("escape")
    assert (await call("event", event="E1"))["new"] == 1

    correction = {
        "event": "E1",
        "set": {"start": NEW_START.isoformat(), "location": "9 Birch Road"},
        "evidence": [{"message": reply["id"], "quote": NEW}],
    }
    assert (await call("correct", **correction))["outcome"] == "applied"
    assert (await call("correct", **correction))["outcome"] == "unchanged"
    event = await call("event", event="E1")
    assert datetime.fromisoformat(event["evidence_at"]["location"]) == REPLIED_AT

    await owner.until("to confirm")
    await owner.press("enter")
    assert "14 Alder St" in owner.line("→ 9 Birch Road")
    assert "checked by the assistant" in owner.screen
    return call


async def test_the_owner_confirms_the_assistants_correction(server, home):
    async with using(home, live=True) as owner:
        call = await until_corrected(owner, server, home)
        await owner.press("y")
        await owner.until("none flagged")
        brief = (await call("brief"))["text"]
    assert "9 Birch Road" in brief
    assert "New activity" not in brief and "not yet confirmed" not in brief
    assert server.flags() == [set(), set()]
    assert not (home.path / "memcal.sock").exists() or not answers(home.path)


async def test_the_owner_rejects_it_and_the_flag_comes_back(server, home):
    async with using(home, live=True) as owner:
        call = await until_corrected(owner, server, home)
        await owner.press("n")
        await owner.until("1 to review")
        event = await call("event", event="E1")
        assert (event["location"], event["new"]) == ("14 Alder St", 1)
        assert "New activity" in (await call("brief"))["text"]
    assert server.flags() == [set(), set()]


async def test_a_first_run_adds_a_mail_account_after_a_live_test(server, home_path):
    server.deliver(imap.mail("See you there.", subject="Picnic"))
    home = Home(home_path)
    async with using(home, live=True) as owner:
        await owner.press("j", "enter")
        await owner.type("other mail")
        await owner.press("enter")
        for text in (
            "127.0.0.1",
            imap.USER,
            "",
            "echo wrong",
            str(server.settings["port"]),
            "None",
        ):
            await owner.type(text)
            await owner.press("tab")
        await owner.press("enter")
        await owner.until("✗")
        assert not home.config.sources and imap.USER in owner.screen

        await owner.press("shift+tab", "shift+tab", "shift+tab")
        await owner.type(f"echo {server.password}")
        await owner.press("enter")
        await owner.until("How far back")
        await owner.press("j", "enter")
        await owner.until("Picnic")
        await owner.until("✓ checked")
        assert "✓" in owner.line("Add a source") and "○" in owner.line("Choose a model")
    cutoff = home.db.value("SELECT history_before FROM sources WHERE name = 'imap'")
    assert round((home.clock.now() - cutoff) / 86400) == 7
