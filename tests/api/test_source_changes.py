"""Sources that are removed, added again, changed or named like an import."""

import json
import os

import pytest

from memcal_tui.api.collector import Collector, open_source
from memcal_tui.api.owner import source_admin
from memcal_tui.api.owner.importing import import_files
from memcal_tui.archive import passes
from memcal_tui.clock import DAY
from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal
from memcal_tui.memory.items.decisions import confirm
from memcal_tui.memory.items.reviewing import review_holes
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.life import OLD_PLAN, SATURDAY
from tests.support.wire import memcal


def collect(life, name):
    life.clock.advance(60)
    collector = Collector(life.home, life.home.config.sources[name])
    try:
        return collector.collect()
    finally:
        collector.close()


def folder(path, name="files"):
    path.mkdir(exist_ok=True)
    return SourceConfig(name, "folder", False, None, {"path": str(path)})


def chat_line(key, text, thread="poker"):
    sent = "2027-03-04T11:00:00-05:00"
    line = {"id": key, "thread": thread, "sender": "Jordan", "sent_at": sent, "text": text}
    return json.dumps(line) + "\n"


def warned(life):
    return [event["title"] for event in life.call("events", flagged=True)["events"]]


def poker_from(life, path):
    source_admin.add(life.home, folder(path))
    (path / "chat.jsonl").write_text(chat_line("1", OLD_PLAN))
    os.utime(path / "chat.jsonl", (life.clock.now(),) * 2)
    collect(life, "files")
    added = life.call("add", title="Poker", start=SATURDAY, evidence=life.quoting("M1"))
    confirm(life.home, int(added["change"][1:]))


@pytest.mark.parametrize("days_away", [0, 10])
def test_an_entry_deleted_while_its_source_was_removed_is_the_only_one_warned_of(life, days_away):
    with caldav_server() as account:
        config = SourceConfig("cal", "caldav", False, f"echo {account.password}", account.settings)
        account.put(vcalendar(vevent("poker")))
        account.put(vcalendar(vevent("quiz", title="Quiz")))
        source_admin.add(life.home, config)
        collect(life, "cal")
        source_admin.remove(life.home, "cal")
        account.delete("quiz")
        life.clock.advance(days_away * DAY)
        source_admin.add(life.home, config, review_days=30)
        assert "not watched" in life.brief(query="poker")
        collect(life, "cal")
        assert warned(life) == ["Quiz"]
        assert life.brief(query="poker").count("not watched") == 1
        (quiz,) = life.call("events", flagged=True)["events"]
        # After the lapse a deletion cannot flag, so it leaves a hole.
        assert (quiz["new"], len(quiz["holes"])) == ((0, 1) if days_away else (1, 0))
        life.call("review", messages=["M3"], event=quiz["id"])
        review_holes(life.home, int(quiz["id"][1:]))
        collect(life, "cal")
        assert warned(life) == []


def test_a_conversation_read_again_has_a_hole_but_is_watched(life, tmp_path):
    poker_from(life, tmp_path)
    source_admin.remove(life.home, "files")
    source_admin.add(life.home, folder(tmp_path))
    assert collect(life, "files").known == 1
    assert "set up again, and changes" in life.brief() and "not watched" not in life.brief()


@pytest.mark.parametrize("by_hand", [False, True])
def test_another_account_inherits_neither_the_cursor_nor_the_watch(life, tmp_path, by_hand):
    poker_from(life, tmp_path / "a")
    other = folder(tmp_path / "other")
    if by_hand:
        path = life.home.config_path
        path.write_text(path.read_text().replace(str(tmp_path / "a"), str(tmp_path / "other")))
    else:
        assert source_admin.change(life.home, other)
    assert passes.due(life.home) == ["files"]
    passes.begin(life.home, other)
    assert life.home.db.value("SELECT cursor FROM sources WHERE name = 'files'") == "{}"
    collect(life, "files")
    assert warned(life) == ["Poker"]
    review_holes(life.home, 1)
    assert "not watched: files has not brought it" in life.brief()


def test_a_setting_that_names_no_account_keeps_the_cursor(life, tmp_path):
    poker_from(life, tmp_path)
    config = source_admin.with_changes(life.home.config.sources["files"], {"me": "Robin"})
    assert not source_admin.change(life.home, config)
    assert collect(life, "files").known == 0
    assert warned(life) == [] and "not watched" not in life.brief()
    with pytest.raises(Refusal, match="cannot be set"):
        source_admin.with_changes(config, {"kind": "imap"})


@pytest.mark.parametrize(
    "order", ["import, add, collect", "add, import, collect", "add, collect, import"]
)
def test_an_import_under_a_live_name_is_watched_only_once_the_source_brings_it(
    life, tmp_path, order
):
    clinic = tmp_path / "clinic.ics"
    clinic.write_text(vcalendar(vevent("dentist", title="Dentist")))
    config = folder(tmp_path / "watched", "ics")
    (tmp_path / "watched" / "other.ics").write_text(vcalendar(vevent("poker")))
    os.utime(tmp_path / "watched" / "other.ics", (life.clock.now(),) * 2)
    steps = {
        "import": lambda: import_files(life.home, [clinic], source="ics"),
        "add": lambda: source_admin.add(life.home, config, review_days=30),
        "collect": lambda: collect(life, "ics"),
    }
    for step in order.split(", "):
        steps[step]()
    text = life.brief()
    assert text.partition("Dentist")[2].splitlines()[1].startswith("  It is not watched: it came")
    assert text.count("not watched") == 1 and warned(life) == []
    clinic.rename(tmp_path / "watched" / "clinic.ics")
    collect(life, "ics")
    assert "not watched" not in life.brief()


def test_a_source_is_told_which_of_its_messages_current_events_cite(life, tmp_path):
    poker_from(life, tmp_path)
    life.plan("Dinner")
    context = open_source(life.home, life.home.config.sources["files"]).context
    assert context.relied_on() == ["1"]
    life.clock.advance(10 * DAY)
    assert context.relied_on() == []


def test_an_entry_that_moves_into_an_unknown_zone_warns_until_checked(life, tmp_path):
    source_admin.add(life.home, folder(tmp_path))
    for day in (6, 7, 8):
        zone = "America/New_York" if day == 6 else "Nowhere/Special"
        start = f"DTSTART;TZID={zone}:2027030{day}T200000"
        (tmp_path / "home.ics").write_text(vcalendar(vevent("poker", start=start)) + " " * day)
        os.utime(tmp_path / "home.ics", (life.clock.now(),) * 2)
        collect(life, "files")
        assert warned(life) == ([] if day == 6 else ["Poker"])
        review_holes(life.home, 1)
        collect(life, "files")
        assert warned(life) == []


@pytest.mark.parametrize("gone", [False, True])
def test_a_fresh_photo_does_not_hide_an_old_or_missing_export(life, tmp_path, gone):
    poker_from(life, tmp_path)
    if gone:
        (tmp_path / "chat.jsonl").unlink()
    else:
        os.utime(tmp_path / "chat.jsonl", (life.clock.now() - 20 * DAY,) * 2)
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff")
    collect(life, "files")
    assert warned(life) == ["Poker"]
    assert ("file is gone" if gone else "last written Fri 12 Feb, 20 days ago") in life.brief()


def test_the_command_lists_sets_and_unsets_and_saves_nothing_that_fails(home_path, tmp_path):
    def source(*arguments):
        return memcal(home_path, "source", *arguments)

    source("add", "folder", "--set", f"path={tmp_path}")
    config = home_path / "config.toml"
    config.write_text("# mine\n" + config.read_text())
    assert "goes on where it was" in source("set", "folder", 'me=["Robin", "Rob"]').stdout
    assert '["Robin", "Rob"]' in source("set", "folder").stdout
    saved = config.read_text()
    for bad in ("colour=red", f"path={tmp_path}/missing", "password=hunter2", "path"):
        done = source("set", "folder", bad)
        assert done.returncode and "Traceback" not in done.stderr
    assert config.read_text() == saved
    source("set", "folder", "me=")
    assert "Robin" not in config.read_text() and "# mine" in config.read_text()
