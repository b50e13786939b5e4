import json

import pytest

from memcal_tui.api.owner import exporting, privacy
from memcal_tui.memory import events, memory_export
from memcal_tui.sources.files import jsonl
from memcal_tui.sources.read_options import ReadOptions
from tests.support.life import Life


def import_lines(life, path, source="jsonl"):
    for batch in jsonl.read(path, ReadOptions(zone=life.clock.zone, now=life.clock.now())):
        assert batch.set_aside == []
        life.deliver(*batch.messages, source=source)


@pytest.mark.parametrize("into", ["same home", "new home"])
def test_importing_an_export_lifts_no_rule(life, tmp_path, into):
    for number, thread in enumerate(["muted", "excluded", "platform"]):
        life.say(f"zanzibar {number}", thread)
    life.say("zanzibar 3", "open", sender="Sam", address="sam@example.org")
    life.say("hello", "open", sender="Kit")
    life.deliver(muted={"platform": True})
    rules = {"T1": "mute", "T2": "exclude", "sam@example.org": "mute", "Eve": "exclude"}
    for target, rule in rules.items():
        privacy.set_rule(life.home, target, rule)
    (tmp_path / "all.jsonl").write_bytes(b"".join(exporting.as_json_lines(life.home)))
    other = life if into == "same home" else Life(tmp_path / "new")
    import_lines(other, tmp_path / "all.jsonl")
    other.say("zanzibar 4", "dm", sender="Eve")
    assert {message["text"] for message in other.call("search")["messages"]} == {"hello"}


def test_importing_an_export_of_what_is_excluded_opens_no_hole(life, tmp_path):
    life.plan()
    privacy.set_rule(life.home, "Jordan", "exclude")
    (tmp_path / "all.jsonl").write_bytes(b"".join(exporting.as_json_lines(life.home)))
    import_lines(life, tmp_path / "all.jsonl")
    assert life.home.db.rows("SELECT * FROM holes") == []


def test_a_strangers_file_lifts_no_rule_and_silences_nobody_who_is_heard(life, tmp_path):
    life.plan()
    life.say("zanzibar", "gossip", sender="Sam")
    privacy.set_rule(life.home, "T2", "exclude")
    privacy.set_rule(life.home, "Sam", "exclude")
    before = privacy.rules(life.home.db)
    lines = [
        {"id": f"{thread}{rule}", "thread": thread, "sender": sender, "text": "hm"}
        | {"thread_rule": rule, "sender_rule": rule}
        for thread, sender in [("gossip", "Sam"), ("poker group", "Jordan")]
        for rule in ("unmute", "mute", None, 7)
    ]
    (tmp_path / "odd.jsonl").write_text("\n".join(map(json.dumps, lines)))
    import_lines(life, tmp_path / "odd.jsonl", "chat")
    assert privacy.rules(life.home.db) == before


@pytest.mark.parametrize("write", [exporting.as_ics, exporting.as_json, exporting.as_json_lines])
def test_no_export_holds_a_terminal_escape(life, write):
    life.plan()
    odd = "a\x1b]0;title\x07\x9b2Jb"
    life.home.db.run("UPDATE items SET uid = ?", [odd])
    life.home.db.run("UPDATE messages SET address = ?", [odd])
    life.home.db.run("UPDATE citations SET quote = ?", [odd])
    written = b"".join(write(life.home)).decode()
    assert ("Poker" in written, set(written) & set("\x1b\x07\x9b")) == (True, set())


@pytest.mark.parametrize("write", [exporting.as_ics, exporting.as_json])
def test_events_are_read_only_as_they_are_written(life, monkeypatch, write):
    for day in range(6, 0, -1):
        life.plan(f"Plan {day}", start=f"2027-03-1{day}T20:00:00-05:00")
    monkeypatch.setattr(memory_export, "_EVENTS_HELD", 2)
    held, by_ids = [], events.by_ids
    monkeypatch.setattr(events, "by_ids", lambda db, ids: held.append(ids) or by_ids(db, ids))
    chunks = [(chunk.decode(), len(held)) for chunk in write(life.home)]
    reads = [next(n for text, n in chunks if f"Plan {day}" in text) for day in range(1, 7)]
    assert [count - reads[0] for count in reads] == [0, 0, 1, 1, 2, 2]
