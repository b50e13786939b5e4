"""Each sample file, imported by the command, gives what the `.expect.json` beside it says."""

import json
from contextlib import closing
from datetime import datetime

import pytest

from memcal_tui.api.owner.importing import import_files
from tests.support.folders import DATA
from tests.support.life import Life
from tests.support.wire import memcal

FILES = DATA / "files"


@pytest.mark.parametrize("expectation", sorted(FILES.glob("*.expect.json")), ids=lambda p: p.name)
def test_a_file_gives_its_expected_result(home_path, expectation, monkeypatch):
    expected = json.loads(expectation.read_text())
    (sample,) = set(FILES.glob(expectation.name.replace("expect.json", "*"))) - {expectation}
    for name, value in {"TZ": expected["tz"], **expected.get("env", {})}.items():
        monkeypatch.setenv(name, value)
    life = Life(home_path, "2027-01-02T12:00", expected["tz"])
    life.configure(expected.get("config", ""))
    with closing(life.home):
        files = [sample, *(FILES / name for name in expected.get("then_import", []))]
        if "env" in expected:
            assert memcal(home_path, "import", *files).returncode == 0
        results = [result for file in files for result in import_files(life.home, [file])]
        messages = [found for found in life.call("search")["messages"] if "kind" not in found]
        if word := expected.get("refuse_naming"):
            assert word in results[0].error and not messages
            return
        assert not any(result.error or result.tally.set_aside for result in results)
        if "messages" in expected:
            for message, wanted in zip(messages, expected["messages"], strict=True):
                check_message(life, message, wanted)
        check_occurrences(life, expected.get("occurrences", []))
        if "threads" in expected:
            assert len({message["thread"] for message in messages}) == expected["threads"]
        assert [
            q for q in expected.get("finds", []) if not life.call("search", query=q)["messages"]
        ] == []
        again = import_files(life.home, files[-1:])[0].tally
        assert (again.new, again.revised) == (0, 0)


def check_message(life, message, wanted):
    assert wanted.get("sender_contains", "") in message["sender"]
    assert wanted.get("from_me", message["from_me"]) == message["from_me"]
    assert all(part in message["text"] for part in wanted.get("text_contains", []))
    assert not any(part in message["text"] for part in wanted.get("text_lacks", []))
    if "sent_at" in wanted:
        assert datetime.fromisoformat(message["sent_at"]) == datetime.fromisoformat(
            wanted["sent_at"]
        )
    if "address" in wanted:
        stored = life.home.db.value(
            "SELECT address FROM messages WHERE id = ?", [message["id"][1:]]
        )
        assert stored == wanted["address"]


def check_occurrences(life, wanted):
    events = life.call("events", **{"from": "2027-03-01", "to": "2027-05-01"})["events"]
    standing = [event for event in events if event["status"] != "cancelled"]
    for event, occurrence in zip(standing, wanted, strict=True):
        assert event["title"] == occurrence["title"]
        assert datetime.fromisoformat(event["start"]) == datetime.fromisoformat(occurrence["start"])
        assert event["location"] == occurrence.get("location", event["location"])
