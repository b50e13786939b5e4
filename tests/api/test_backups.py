import zipfile

import pytest

from memcal_tui.api.owner import backups, privacy
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.memory.notes import note_actions
from memcal_tui.sources.records import Contact, Message
from tests.support.integrity import assert_whole
from tests.support.life import NEW_PLAN, SUNDAY, Life, engine_on
from tests.support.mailing import files_with
from tests.support.wire import Client


def test_backup_and_restore_beside_a_running_engine(life):
    life.plan()
    with engine_on(life.home), Client(life.home.path) as client:
        saved = backups.backup(life.home)
        life.correct("E1", life.say(NEW_PLAN), start=SUNDAY)
        life.plan("Dinner", SUNDAY, "Sunday", "dinner")
        assert "Dinner" in client.call("brief")["text"]
        another_process = Home(life.home.path, life.clock)
        replaced = backups.restore(another_process, saved).replaced
        after = client.call("brief")["text"]
        assert ("Sat 6 Mar" in after, "Dinner" in after) == (True, False)
        assert "may have changed" in after
        assert life.plan("Hike", SUNDAY, "Sunday", "hike") == "E3"
        backups.restore(another_process, replaced)
        assert "Dinner" in client.call("brief")["text"]


def test_a_backup_sets_up_a_new_home(life, tmp_path):
    life.plan()
    new = Life(tmp_path / "new")
    backups.restore(new.home, backups.backup(life.home))
    assert new.brief() == life.brief()


def test_a_damaged_database_is_kept_aside_and_replaced(life):
    life.plan()
    saved = backups.backup(life.home)
    life.home.close()
    life.home.database_path.write_bytes(b"ruined" * 1000)
    assert backups.restore(life.home, saved).replaced.read_bytes().startswith(b"ruined")
    assert "E1 Poker" in life.brief()


@pytest.mark.parametrize("kind", ["text", "empty", "other zip", "cut short"])
def test_what_is_not_a_backup_replaces_nothing(life, tmp_path, kind):
    life.plan()
    bad = tmp_path / "bad.zip"
    whole = backups.backup(life.home).read_bytes()
    bad.write_bytes({"text": b"hello" * 100, "cut short": whole[:2000]}.get(kind, b""))
    if kind == "other zip":
        with zipfile.ZipFile(bad, "w") as archive:
            archive.writestr("notes.txt", "hello")
    with pytest.raises(MemcalError, match="not a whole memcal backup"):
        backups.restore(life.home, bad)
    assert "E1 Poker" in life.brief()


def test_a_restore_keeps_later_mutes_and_exclusions_and_says_so(life):
    life.say("zanzibar one", "gossip")
    life.say("zanzibar two", "dm", sender="Sam", address="+12025550142")
    saved = backups.backup(life.home)
    life.say("zanzibar three", "later", source="other")
    life.deliver(contacts=[Contact("Sam Teal", ("sam@example.org", "+12025550142"))])
    for target, rule in ("T1", "mute"), ("sam@example.org", "mute"), ("T3", "exclude"):
        privacy.set_rule(life.home, target, rule)
    restored = backups.restore(life.home, saved)
    assert restored.carried.explained == ["Kept 3 privacy rules made since the backup."]
    assert life.deliver(Message("x", "later", "Kit", None, "zanzibar"), source="other").excluded
    assert life.call("search")["messages"] == []
    assert_whole(life.home)


def test_a_rule_of_the_backup_holds_again_and_is_named(life):
    life.say("zanzibar", "gossip")
    privacy.set_rule(life.home, "T1", "mute")
    saved = backups.backup(life.home)
    privacy.set_rule(life.home, "T1", "unmute")
    assert "had lifted" in backups.restore(life.home, saved).carried.explained[0]
    assert life.call("search")["messages"] == []


@pytest.mark.parametrize("noted", ["before", "after"])
def test_a_restore_keeps_a_note_restricted(life, noted):
    evidence = life.quoting(life.say("Sam lives at 9 Birch Road", "dm"))
    saved = backups.backup(life.home)
    life.call(
        "remember", subject="Sam", attribute="address", value="9 Birch Road", evidence=evidence
    )
    saved = backups.backup(life.home) if noted == "before" else saved
    note_actions.restrict(life.home, 1)
    assert backups.restore(life.home, saved).carried.restricted == 1
    assert life.home.db.column("SELECT restricted FROM notes") == [1]
    assert "Birch" not in life.brief(query="Sam address")


def test_a_restore_brings_back_nothing_that_was_purged(life):
    early = Message(
        "a", "zanzibar crew", "Sam", life.clock.now(), "zanzibar early", "zanzibar crew"
    )
    late = Message("b", "zanzibar too", "Sam", life.clock.now(), "zanzibar late", "zanzibar too")
    life.deliver(early)
    saved = backups.backup(life.home)
    life.deliver(late)
    privacy.purge(life.home, privacy.messages_of(life.home.db, "Sam"))
    assert backups.restore(life.home, saved).carried.purged == 2
    assert life.deliver(early, late).known == 2
    assert files_with("zanzibar", life.home.path, but=[saved]) == []
    assert_whole(life.home)


def test_only_events_that_lose_something_in_a_restore_are_flagged(life):
    life.plan()
    life.plan("Dinner", SUNDAY, "Dinner Sunday 8 pm", "dinner")
    saved = backups.backup(life.home)
    life.say("Cancelled, sorry")
    assert backups.restore(life.home, saved).carried.warned_events == 1
    assert life.home.db.rows("SELECT item_id, cause FROM holes") == [(1, "restored")]
    assert "may have changed" in life.brief(query="poker")


def damage(life, table):
    page = life.home.db.value("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    life.home.close()
    with life.home.database_path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


def test_no_backup_is_made_of_a_damaged_database_and_its_rules_outlive_it(life):
    life.plan()
    saved = backups.backup(life.home)
    privacy.set_rule(life.home, "T1", "mute")
    damage(life, "claims")
    with pytest.raises(MemcalError, match="No backup was made: the database is damaged"):
        backups.backup(life.home)
    assert list(saved.parent.iterdir()) == [saved]
    backups.restore(life.home, saved)
    assert life.call("search")["messages"] == []


@pytest.mark.parametrize("table", ["changes", "items"])
def test_a_restore_says_when_the_damaged_database_could_not_be_read_whole(life, table):
    life.plan()
    saved = backups.backup(life.home)
    damage(life, table)
    carried = backups.restore(life.home, saved).carried
    assert (carried.incomplete, carried.warned_events) == (True, 1)
