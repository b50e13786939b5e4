"""What is said of events that only a published link watches."""

from contextlib import closing

import pytest

from memcal_tui.api import rpc
from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import source_admin
from memcal_tui.api.owner.importing import import_files
from memcal_tui.brief.render import render
from memcal_tui.clock import FixedClock
from memcal_tui.config import SourceConfig
from memcal_tui.home import Home
from tests.support.accounts import ACCOUNTS

LAG = ": watched only through a published link, so the provider may lag by hours."


@pytest.fixture
def home(home_path):
    with closing(Home(home_path, FixedClock("2027-03-04T12:00", "America/New_York"))) as home:
        yield home


def follow(home, config):
    source_admin.add(home, config)
    with closing(Collector(home, config)) as collector:
        collector.collect()


def publish(home, folder, titles):
    with ACCOUNTS["ics"](folder) as feed:
        for title in titles:
            feed.deliver(title)
        follow(home, feed.config())


def lagging(text):
    return [line.removesuffix(LAG) for line in text.splitlines() if "may lag" in line]


@pytest.mark.parametrize("count", [1, 2, 6])
def test_it_is_said_once_for_the_events_shown_and_within_the_room(home, tmp_path, count):
    publish(home, tmp_path, "Poker Quiz Dentist Choir Tennis Opera".split()[:count])
    assert len(render(home).shown) == count
    for room in range(300, 2000, 17):
        brief = render(home, max_chars=room)
        said = [set(ids.split(", ")) for ids in lagging(brief.text)]
        assert said == ([{f"E{item_id}" for item_id in brief.shown}] if brief.shown else [])


def test_another_live_source_ends_it_and_an_import_does_not(home, tmp_path):
    publish(home, tmp_path, ["Poker"])
    (chats := tmp_path / "chats").mkdir()

    def cite(place):
        (message,) = rpc.call(home, "search", {"query": place, "source": source})["messages"]
        evidence = [{"message": message["id"], "quote": f"Poker is at {place}"}]
        rpc.call(home, "correct", {"event": "E1", "set": {"location": place}, "evidence": evidence})

    (tmp_path / "a.jsonl").write_text('{"id":1,"thread":1,"text":"Poker is at Alder Hall"}\n')
    source = import_files(home, [tmp_path / "a.jsonl"])[0].source
    cite("Alder Hall")
    assert lagging(render(home).text) == ["E1"]
    (chats / "b.jsonl").write_text('{"id":1,"thread":1,"text":"Poker is at Birch Hall"}\n')
    follow(home, SourceConfig(source := "chats", "folder", False, None, {"path": str(chats)}))
    cite("Birch Hall")
    assert lagging(render(home).text) == []
