import pytest

from memcal_tui import journal
from memcal_tui.journal import file_format
from memcal_tui.memory.changes.following import JOURNAL, Follower
from memcal_tui.memory.events.event_write import Write, write


def test_a_second_follower_keeps_its_own_position_and_gets_a_failed_batch_again(life):
    db, second, seen = life.home.db, Follower(2), []
    write(life.home, Write(writer="owner", values={"title": "Poker", "start": "2027-03-06"}))
    journal.catch_up(life.home)
    level = JOURNAL.position(db)
    assert second.behind(db) == level.done

    def offline(batch):
        raise ConnectionError

    def store(batch):
        seen.extend(subject for logged in batch for subject in logged.states)
        return "etag"

    with pytest.raises(ConnectionError):
        second.catch_up(db, offline)
    second.catch_up(db, store)
    second.catch_up(db, store)
    assert (seen, second.behind(db), second.position(db).mark) == (["E1"], None, "etag")
    second.start_again(db)
    assert second.behind(db) and JOURNAL.position(db) == level


def test_any_kind_of_item_has_a_file():
    assert file_format.path("R207") == "items/0200/R207.json"
    assert file_format.content("R207", '{"title":"Form"}') == b'{\n  "title": "Form"\n}\n'
