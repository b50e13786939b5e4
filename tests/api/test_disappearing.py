"""A disappearing message counts like any other until it expires, and is then nowhere."""

import json
import sys
import time
import zipfile
from subprocess import run

import pytest

from memcal_tui.api.owner import backups, exporting, privacy
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive.privacy import erase, hidden_quotes, thread_names
from memcal_tui.clock import DAY, HOUR
from memcal_tui.flags import holes
from memcal_tui.memory import events
from memcal_tui.memory.items.hidden_items import rests_on_hidden
from memcal_tui.sources.records import Message
from tests.support.integrity import assert_whole
from tests.support.life import NEW_PLAN, SUNDAY, engine_on
from tests.support.mailing import files_with
from tests.support.servers import eventually
from tests.support.wire import memcal

SECRET = "Poker may move, the zanzibar lounge is closed on Saturday"
HOLE = holes.IN_WORDS["expired"]


def timed(life, text=SECRET, seconds=HOUR, **more):
    return life.say(text, expires_at=life.clock.now() + seconds, **more)


def deliver(life, key, text=SECRET, thread="poker group", **more):
    return life.deliver(Message(key, thread, "Jordan", life.clock.now(), text, thread, **more))


def texts(life):
    return [message["text"] for message in life.call("search")["messages"]]


def test_it_flags_until_it_expires_and_then_leaves_a_hole_and_no_word(life):
    life.plan()
    first = timed(life, id="a")
    life.say(f"{SECRET}, zanzibar says", id="a", edited_at=life.clock.now() + 1)
    life.say("> <@jordan:example.org> zanzibar?\n\nno idea", sender="Sam", replies_to="a")
    life.say(f"look\n> {SECRET}", thread="family", sender="Kit")
    life.say(SECRET, source="second")
    life.call("prefetch", session="s", turn="1", text="Where is poker?")
    life.call("turn", session="s", turn="1", role="assistant", text=f"Jordan wrote: {SECRET}.")
    assert life.correct("E1", first, location="2 Zanzibar Way")["outcome"] == "proposed"
    life.clock.advance(HOUR - 1)
    assert life.event("E1")["new"] == 3 and SECRET in texts(life)

    life.clock.advance(1)
    assert "zanzibar" not in life.call("prefetch", session="s", turn="2", text="?")["text"].lower()
    assert "zanzibar" not in json.dumps([texts(life), life.event("E1")]).lower()
    assert HOLE in life.brief(query="poker")
    assert {"> […]\n\nno idea", "look\n> […]"} <= set(texts(life))
    after_ingest(life.home)
    assert files_with("zanzibar", life.home.path) == []
    assert_whole(life.home)


def test_a_plan_that_it_established_stays_with_its_chat_and_no_warning(life):
    said = timed(life, NEW_PLAN)
    life.call("add", title="Poker", start=SUNDAY, evidence=life.quoting(said))
    life.clock.advance(HOUR)
    assert life.event("E1")["start"] == SUNDAY and texts(life) == []
    assert "may have changed" not in life.brief(query="poker")
    assert not rests_on_hidden(life.home.db, events.load(life.home.db, 1))
    deliver(life, "later", "who brings cards?")
    assert [m["thread_name"] for m in life.call("activity", event="E1")["messages"]] == [
        "poker group"
    ]


def test_a_muted_senders_plan_is_not_published_because_the_message_expired(life):
    said = timed(life, NEW_PLAN)
    life.call("add", title="Poker", start=SUNDAY, evidence=life.quoting(said))
    privacy.set_rule(life.home, "Jordan", "mute")
    life.clock.advance(HOUR)
    after_ingest(life.home)
    assert rests_on_hidden(life.home.db, events.load(life.home.db, 1))


def test_what_has_expired_is_never_stored_and_warns_once(life):
    life.plan()
    assert deliver(life, "a", expires_at=life.clock.now()).expired == 1
    assert files_with("zanzibar", life.home.path) == []
    assert HOLE in life.brief(query="poker")
    life.home.db.run("UPDATE holes SET active = 0")

    assert deliver(life, "a").new == 0
    assert deliver(life, "a", "", deleted=True).revised == 0
    assert holes.active(life.home.db) == []
    for _ in range(2):
        deliver(life, "reply", f"> {SECRET}\n\npity", replies_to="a")
    assert texts(life)[1:] == ["> […]\n\npity"]
    deliver(life, "a", "Zanzibar is open", edited_at=life.clock.now() + 5)
    assert len(holes.active(life.home.db)) == 1
    assert files_with("zanzibar", life.home.path) == []


def test_a_reread_after_expiry_changes_nothing(life):
    life.plan()
    life.call("review", messages=[timed(life, id="a")], event="E1")
    deliver(life, "b", f"> {SECRET}\n\npity", replies_to="a")
    life.clock.advance(HOUR)
    before = texts(life)
    deliver(life, "a", current=True)
    assert deliver(life, "b", f"> {SECRET}\n\npity", replies_to="a").revised == 0
    assert (texts(life), holes.active(life.home.db)) == (before, [])


def test_an_expired_message_of_a_muted_chat_warns_of_nothing_that_it_names(life):
    life.plan()
    life.say("hello", thread="noise")
    privacy.set_rule(life.home, "T2", "mute")
    deliver(life, "a", thread="noise", expires_at=1)
    assert holes.active(life.home.db) == []
    deliver(life, "b", thread="other", expires_at=1)
    assert len(holes.active(life.home.db)) == 1


def test_backups_and_exports_leave_it_out_while_the_home_keeps_it(life, tmp_path):
    life.plan()
    said = timed(life, f"{NEW_PLAN}, by the zanzibar lounge", id="a")
    life.correct("E1", said, start=SUNDAY)
    life.say("> zanzibar lounge\n\nfine", replies_to="a")
    timed(life)
    for export in exporting.as_json, exporting.as_json_lines:
        written = b"".join(export(life.home))
        assert b"Alder" in written and b"zanzibar" not in written
    saved = backups.backup(life.home, tmp_path / "saved.zip")
    with zipfile.ZipFile(saved) as archive:
        assert b"zanzibar" not in archive.read("memcal-tui.db")
    assert list((life.home.path / "backups").iterdir()) == [
        life.home.path / "backups/elsewhere.txt"
    ]
    assert SECRET in texts(life) and holes.active(life.home.db) == []

    backups.restore(life.home, saved)
    assert life.event("E1")["start"] == SUNDAY and HOLE in life.brief(query="poker")
    assert_whole(life.home)


def test_a_backup_older_than_the_timer_brings_back_nothing_for_good(life, tmp_path):
    deliver(life, "a", "zanzibar")
    deliver(life, "b", "timbuktu")
    saved = backups.backup(life.home, tmp_path / "saved.zip")
    deliver(life, "a", "zanzibar", expires_at=life.clock.now())
    deliver(life, "b", "timbuktu", expires_at=life.clock.now() + DAY)
    deliver(life, "never", "samarkand", expires_at=1)
    backups.restore(life.home, saved)
    deliver(life, "never", "samarkand")
    assert texts(life) == ["timbuktu"]
    life.clock.advance(DAY)
    assert texts(life) == []


def test_backup_and_restore_say_what_no_backup_holds(today, tmp_path):
    timed(today, seconds=9 * DAY)
    saved = tmp_path / "saved.zip"
    assert "leaves out 1 disappearing message" in memcal(today.home.path, "backup", saved).stdout
    assert "can lose 1 disappearing message" in memcal(today.home.path, "restore", saved).stderr


def test_the_engine_erases_it_unasked(life):
    timed(life)
    with engine_on(life.home):
        assert files_with("zanzibar", life.home.path)
        life.clock.advance(HOUR)
        eventually(lambda: not files_with("zanzibar", life.home.path))


def test_a_large_file_is_rewritten_once_for_many_expiries(life, monkeypatch):
    monkeypatch.setattr(erase, "_REWRITTEN_AT_ONCE_BYTES", -20 * 2**20)
    rewrites, rewrite = [], erase.rewrite
    monkeypatch.setattr(erase, "rewrite", lambda db: rewrites.append(rewrite(db)))
    for minutes in range(1, 6):
        timed(life, seconds=60 * minutes)
    for _ in range(5):
        life.clock.advance(60)
        after_ingest(life.home)
    assert (texts(life), rewrites) == ([], [])
    assert not privacy.purge_is_unfinished(life.home)
    with zipfile.ZipFile(backups.backup(life.home)) as archive:
        assert b"zanzibar" not in archive.read("memcal-tui.db")
    rewrites.clear()
    life.clock.advance(HOUR)
    after_ingest(life.home)
    assert len(rewrites) == 1 and files_with("zanzibar", life.home.path) == []


def test_an_expiry_reads_no_quote_that_came_before_it(life, monkeypatch):
    for number in range(20):
        life.say(f"> quoted {number}", thread=f"thread {number}")
        life.say(f"> quoted {number}", at="2027-03-01T09:00")
    timed(life)
    read, lines = [], hidden_quotes._repeated_lines
    monkeypatch.setattr(hidden_quotes, "_repeated_lines", lambda *a: read.append(a) or lines(*a))
    life.clock.advance(HOUR)
    monkeypatch.setattr(thread_names, "of_messages", lambda *a: read.append(a))
    assert life.call("search", query="zanzibar")["messages"] == [] and read == []


def test_a_held_database_gives_a_brief_but_no_expired_text(life):
    life.plan()
    timed(life)
    life.clock.advance(HOUR)
    other = type(life.home.db)(life.home.database_path)
    with other.writing(), life.home.db.waiting_at_most(0):
        assert "E1 Poker" in life.brief()
        with pytest.raises(Exception, match="locked"):
            texts(life)
    other.close()


@pytest.mark.parametrize("command", [["search", "lounge"], ["call", "search"], ["open", "M2"]])
def test_with_no_engine_the_next_command_erases_it_first(today, command):
    timed(today, seconds=1)
    done = memcal(today.home.path, *command)
    assert "zanzibar" not in done.stdout + done.stderr and "Traceback" not in done.stderr
    assert today.home.db.value("SELECT text FROM messages WHERE id = 2") == ""
    assert command[0] != "open" or "purged or expired" in done.stdout
    assert command[0] == "call" or files_with("zanzibar", today.home.path) == []


def test_json_lines_can_give_an_expiry(home_path, tmp_path):
    lines = (
        {"id": key, "thread": "t", "text": key, "expires_at": at}
        for key, at in {"gone": "2020-01-01T00:00Z", "kept": time.time() + DAY, "bad": "x"}.items()
    )
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    said = memcal(home_path, "import", tmp_path / "a.jsonl").stdout
    assert "1 new" in said and "1 expired" in said and "1 set aside" in said


def test_erasing_loads_no_orm():
    check = "import sys, memcal_tui.archive.privacy.disappearing; exit('sqlmodel' in sys.modules)"
    assert run([sys.executable, "-c", check], check=False).returncode == 0
