"""The demo, on any day and at any hour."""

import pytest

from memcal_tui.api import rpc
from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import dreaming
from memcal_tui.clock import FixedClock
from memcal_tui.demo import stage
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from tests.support.driving import using


@pytest.mark.parametrize(
    ("now", "zone"),
    [
        ("2027-12-31T23:50", "Pacific/Auckland"),
        ("2028-02-28T00:10", "Asia/Kathmandu"),
        ("2027-03-14T11:30", "America/New_York"),
    ],
)
def test_the_week_is_counted_from_today(home_path, now, zone):
    home = Home(home_path, FixedClock(now, zone))
    stage.furnish(home)
    Collector(home, home.config.sources["calendar"]).collect()
    events = rpc.call(home, "events", {})["events"]
    assert len({each["title"] for each in events}) == 10
    assert [each["new"] for each in events if each["title"] == "Poker"] == [0]
    assert [each["new"] for each in events if each["title"] == "Bike service"] == [0]
    awaiting = change_history.awaiting_owner(home.db, home.clock.now())
    assert [change.writer for change in awaiting] == ["calendar", "assistant"]
    assert home.db.value("SELECT count(*) FROM changes WHERE outcome = 'proposed'") == 1
    assert dreaming.next_dream(home) > home.clock.now() + 3600
    home.close()


async def test_poker_moves_while_you_watch_and_nothing_is_kept(monkeypatch):
    monkeypatch.setattr(stage, "POKER_SECONDS", 3600)
    with stage.staged() as home:
        async with using(home, live=True, demo=True) as owner:
            await owner.until("● collecting")
            assert "new" not in owner.line("Poker")
            stage.move_poker(home)
            await owner.until("A plan may have changed")
            await owner.until(lambda: "lead" in owner.line("Poker"))
            await owner.press("7", "a")
            assert "keeps nothing" in owner.screen
    assert not home.path.exists()


async def test_the_first_run_offers_it(life):
    async with using(life.home) as owner:
        await owner.pilot.press("enter")
    assert owner.app.return_value == "demo"
