import os
import shutil

import pytest

from memcal_tui.api.collector import Collector
from memcal_tui.clock import DAY
from memcal_tui.flags import counts
from memcal_tui.sources import batches
from memcal_tui.sources.folder import folder_listings
from tests.sources.folder.test_folder import watching


def deliver(maildir, name, text="Hello", folder="new", answers=None, at=None):
    for needed in "cur", "new", folder:
        (maildir / needed).mkdir(parents=True, exist_ok=True)
    path = maildir / folder / name
    parent = f"In-Reply-To: <{answers}@x.org>\n" if answers else ""
    path.write_text(
        f"From: Jo <jo@x.org>\nMessage-ID: <{name.partition(':')[0]}@x.org>\n{parent}"
        f"Date: Thu, 4 Mar 2027 09:00:00 -0500\nSubject: Cards\n\n{text}\n"
    )
    if at:
        os.utime(path, (at, at))
    return path


def names(passes, most_batches=None):
    return sorted(m.id.strip("<").partition("@")[0] for m in passes.run(most_batches))


@pytest.fixture
def passes(tmp_path):
    started = watching(tmp_path)
    yield started
    started.source.close()


def test_only_new_changed_and_renamed_mail_is_read(tmp_path, passes):
    deliver(tmp_path, "a:2,S", folder="cur")
    moved = deliver(tmp_path, "b")
    deliver(tmp_path, "draft:2,D", folder="cur")
    assert names(passes) == ["a", "b"]
    deliver(tmp_path, "c", folder=".Entwürfe alt/cur", at=1e9)
    deliver(tmp_path, "unfinished", folder="tmp")
    assert (names(passes), names(passes)) == (["c"], [])
    moved.rename(tmp_path / "cur" / "b:2,S")
    assert names(passes) == ["b"]
    deliver(tmp_path, "a:2,S", "Written out in full", folder="cur")
    assert names(passes) == ["a"]
    (tmp_path / "cur" / "draft:2,D").rename(tmp_path / "cur" / "draft:2,S")
    (tmp_path / "cur" / "b:2,S").unlink()
    assert (names(passes), passes.gaps) == (["draft"], [])


def test_a_first_read_that_is_cut_short_goes_on_in_a_new_process(tmp_path, passes, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_MESSAGES", 2)
    for number in range(5):
        deliver(tmp_path, f"m{number}", folder="cur" if number % 2 else "new", at=1e9 + number)
    assert names(passes, 1) == ["m0", "m1"]
    again = watching(tmp_path)
    again.cursor = passes.cursor
    assert (names(again), names(again)) == (["m2", "m3", "m4"], [])


def test_a_mail_that_could_not_be_opened_is_tried_again(tmp_path, passes):
    deliver(tmp_path / "mail", "a")
    (tmp_path / "mail" / "new" / "b").symlink_to(tmp_path / ".elsewhere" / "new" / "b")
    assert (names(passes), len(passes.set_aside)) == (["a"], 1)
    deliver(tmp_path / ".elsewhere", "b")
    deliver(tmp_path / "mail", "c")
    assert (names(passes), passes.set_aside) == (["b", "c"], [])


def test_the_engine_looks_only_at_the_files_that_the_watch_names(tmp_path, passes, monkeypatch):
    for number in range(20):
        deliver(tmp_path, f"m{number}", folder="cur")
    passes.run()
    assert not passes.source.wait(0.01)
    looked_at, listed = [], folder_listings._listed
    monkeypatch.setattr(
        folder_listings, "_listed", lambda name, at: looked_at.append(name) or listed(name, at)
    )
    for name in "late", "m7":
        deliver(tmp_path, name, "Moved to Sunday", folder="cur")
        assert passes.source.wait(30)
        assert names(passes) == [name]
    assert looked_at == ["late", "m7"]
    # A regular pass trusts no watch.
    deliver(tmp_path, "m3", "Off", folder="cur")
    assert names(passes) == ["m3"]


@pytest.fixture
def collect(life):
    life.configure(f'[sources.mail]\nkind = "folder"\npath = "{life.home.path}/mail"\n')
    return Collector(life.home, life.home.config.sources["mail"]).collect


def plan_on(life, message):
    values = {"title": "Poker", "start": "2027-03-27T20:00:00-04:00"}
    assert life.call("add", **values, evidence=life.quoting(message))["outcome"] == "applied"


def holes(life):
    found = counts.by_item(life.home.db, life.clock.now()).get(1)
    return found.holes if found else []


def test_any_new_mail_vouches_for_all_threads_until_the_maildir_is_stale(life, collect):
    inbox = life.home.path / "mail" / "inbox"
    deliver(inbox, "a", "Poker on 27 March at 8 pm", at=life.clock.now())
    collect()
    plan_on(life, "M1")
    life.clock.advance(6 * DAY)
    collect()
    assert "Its file was last written Thu 4 Mar, 6 days ago." in life.brief()
    deliver(inbox, "b", at=life.clock.now())
    assert collect().new == 1
    assert "Its file" not in life.brief()
    life.clock.advance(6 * DAY)
    collect()
    assert holes(life) == []
    life.clock.advance(2 * DAY)
    collect()
    assert holes(life) == ["stale file"]


def test_a_thread_is_watched_while_any_maildir_that_brought_it_is_left(life, collect):
    mail, now = life.home.path / "mail", life.clock.now()
    deliver(mail / "inbox", "a", "Poker on 27 March at 8 pm", at=now)
    collect()
    plan_on(life, "M1")
    deliver(mail / "archive", "c", answers="b", at=now)
    collect()
    deliver(mail / "inbox", "b", answers="a", at=now)  # It joins the two threads.
    collect()
    shutil.rmtree(mail / "inbox")
    collect()
    assert holes(life) == [] and "its file is gone" not in life.brief()
    shutil.rmtree(mail / "archive")
    collect()
    assert holes(life) == ["stale file"] and "its file is gone" in life.brief()
