"""Edits of messages and entries, with and without a purge before them."""

import json

import pytest

from memcal_tui.api.owner import privacy
from memcal_tui.api.owner.importing import import_files
from tests.support.invitations import Routes, copy

NOTES = "DESCRIPTION:The door code is zebra"


@pytest.fixture
def by(life):
    return Routes(life)


def line(text, **more):
    return json.dumps({"id": "m1", "thread": "t", "sender": "Jo", "text": text, **more}) + "\n"


def texts(life):
    return life.home.db.column("SELECT text FROM messages ORDER BY id")


def purge(life, target="M1"):
    privacy.purge(life.home, privacy.messages_of(life.home.db, target))


def is_in_a_file(life, word):
    return any(word.encode() in path.read_bytes() for path in life.home.path.glob("memcal-tui.*"))


@pytest.mark.parametrize("route", ["load", "rewrite"])
def test_a_purged_entry_moves_without_its_notes(by, life, route):
    deliver = getattr(by, route)
    deliver(copy(6, 0, NOTES))
    for sequence, day in enumerate((7, 6, 8), 1):
        purge(life)
        before = len(texts(life))
        deliver(copy(by.night()[0], sequence - 1, NOTES))
        assert len(texts(life)) == before
        deliver(copy(day, sequence, NOTES))
        assert (by.flagged(), by.night(), is_in_a_file(life, "zebra")) == (True, [day], False)
    by.load(copy(6, 0))
    assert by.night() == [8]


def test_a_purged_entry_moves_back_though_its_stamp_stands_still(by, life):
    for sequence, day in enumerate((6, 7, 6)):
        by.load(copy(day, sequence, stamp=0))
        assert by.night() == [day]
        purge(life)


def test_an_edit_of_a_purged_message_arrives_and_a_redelivery_does_not(by, life):
    by.write("chat.jsonl", line("code zebra\nSaturday"))
    purge(life)
    by.write("chat.jsonl", line("code zebra\nSaturday", edited_at=life.clock.now() + 1), "a")
    assert texts(life) == [""]
    by.write("chat.jsonl", line("code zebra\nSunday"), "a")
    by.write("again.jsonl", (by.folder / "chat.jsonl").read_text())
    assert texts(life) == ["", "[purged]\nSunday"]
    by.write("chat.jsonl", line("code zebra\nSaturday"), "a")
    assert (texts(life)[2:], is_in_a_file(life, "zebra")) == (["[purged]"], False)


def test_the_database_alone_cannot_tell_a_purged_text(by, life):
    by.write("chat.jsonl", line("code zebra"))
    purge(life)
    marks = life.home.db.value("SELECT marks FROM purged_texts")
    key = life.home.path / "memcal-tui.key"
    assert key.read_bytes() not in life.home.db.path.read_bytes()
    key.unlink()
    by.write("again.jsonl", line("code zebra"))
    assert texts(life) == [""]
    assert life.home.db.value("SELECT marks FROM purged_texts")[8:] != marks[8:]


def test_an_appended_line_edits_a_message_back(by, life):
    for text in ("Saturday", "Sunday", "Saturday", "Saturday"):
        by.write("chat.jsonl", line(text), "a")
    by.write("copy.jsonl", (by.folder / "chat.jsonl").read_text())
    by.write("chat.jsonl", line("Sunday"))
    assert texts(life) == ["Saturday", "Sunday", "Saturday"]


def test_an_imported_file_edits_a_message_back_once(life, tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text(line("Saturday") + line("Sunday") + line("Saturday"))
    for _ in range(2):
        import_files(life.home, [path])
    assert texts(life) == ["Saturday", "Sunday", "Saturday"]
