"""Seeded kills in the middle of work. `MEMCAL_TEST_KILLS=1000` runs the long form.

After each kill the database must be whole. The work is then run again, and must leave just what
it leaves when nothing disturbs it.
"""

import json
import os
import random
import shutil
import tarfile
from collections import Counter
from contextlib import closing, contextmanager

import icalendar
import pytest

from memcal_tui.api import rpc
from memcal_tui.api.owner import backups, importing, privacy, source_admin
from memcal_tui.archive.privacy import erase, expiries
from memcal_tui.clock import DAY, HOUR, Clock
from memcal_tui.home import Home
from memcal_tui.memory.changes import following
from memcal_tui.sources import batches
from memcal_tui.store.database import FORMAT
from tests.store.make_home import HOMES, contents
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.dreaming import git, sound_journal
from tests.support.element import element
from tests.support.encrypted_chat import Chat
from tests.support.integrity import assert_whole
from tests.support.kills import command, finish, finish_here, kill, steps_of
from tests.support.life import ZONE, Life, engine_on
from tests.support.mailing import files_with
from tests.support.matrix import matrix_account, synapse
from tests.support.model_server import ModelServer
from tests.support.wire import Client

KINDS = 18
KILLS = -(-int(os.environ.get("MEMCAL_TEST_KILLS", KINDS)) // KINDS)
"""Of each kind."""
SEED = os.environ.get("MEMCAL_TEST_SEED", "")
SECRET = "xylocarp"
OUTCOME = (
    """SELECT m.id, external_id, t.name, text, m.hidden, history FROM messages m
    JOIN threads t ON t.id = thread_id ORDER BY 1""",
    "SELECT id, plan, version FROM items ORDER BY 1",
    "SELECT id, kind, writer, item_id, outcome, state FROM changes ORDER BY 1",
    "SELECT item_id, message_id, link FROM flags ORDER BY 1, 2",
    "SELECT item_id, cause FROM holes ORDER BY 1, 2",
    "SELECT message_id FROM backlog ORDER BY 1",
    "SELECT * FROM unfinished_purges",
)

pytestmark = pytest.mark.timeout(300 + 10 * KILLS)


class Trial:
    """A home that is set up once, and put back as it was for each kill."""

    def __init__(self, life, scratch, name):
        self.life, self.path, self.scratch = life, life.home.path, scratch
        self.chance = random.Random(f"{name} {SEED}")
        self.folders = [self.path]
        self.found = Counter()

    def chat(self, count, thread="poker group", first=0, ago=0, text="at {} Birch Road", **more):
        """Adds to a file of messages, and returns it."""
        path, sent_at = self.path / "chat" / "chat.jsonl", self.life.clock.now() - ago
        path.parent.mkdir(exist_ok=True)
        with path.open("a") as file:
            for n in range(first, first + count):
                message = {"id": n, "thread": thread, "thread_name": thread, "sender": "Jordan"}
                message |= {"sent_at": sent_at - count + n - first, "text": text.format(n)}
                print(json.dumps(message | more), file=file)
        return path

    def calendar(self, count, *lines):
        path = self.path / "chat" / "calendar.ics"
        entries = (vevent(f"u{n}", *lines, title=f"Entry {n}") for n in range(count))
        path.write_text(vcalendar(*entries))
        return path

    def take_in(self, *files):
        results = importing.import_files(self.life.home, files, "chat")
        assert not any(result.error for result in results)

    def run(self, work, after_kill=lambda home: None, outcome=lambda home: None):
        """`after_kill` checks a copy, so that the next run meets all that the kill left."""
        self.life.home.close()
        saved = [shutil.copytree(one, self.scratch / f"saved-{one.name}") for one in self.folders]

        def reset():
            for folder, copy in zip(self.folders, saved, strict=True):
                shutil.rmtree(folder)
                shutil.copytree(copy, folder)

        def state():
            with self.opened() as home:
                assert_whole(home)
                return stored(home), outcome(home)

        def progress(check=lambda home: None):
            files = [path for folder in self.folders for path in sorted(folder.rglob("*"))]
            written = [path.stat().st_size for path in files if is_product(path)]
            with self.copy(check) as home:
                assert_whole(home)
                return stored(home), written

        before = progress()
        finish_here(work)
        expected = state()
        after = progress()
        reset()
        steps = steps_of(work)
        assert state() == expected
        while self.found.total() < KILLS:
            reset()
            # Now and then the run that recovers is killed too.
            for _ in range(self.chance.choice([1, 1, 1, 2])):
                if self.found.total() < KILLS and kill(work, steps, self.chance):
                    now = progress(after_kill)
                    stage = "none" if now == before else "all" if now == after else "part"
                    self.found[f"{stage} stored"] += 1
            finish(work)
            assert state() == expected
        return expected[1]

    def opened(self, path=None):
        return closing(Home(path or self.path))

    @contextmanager
    def copy(self, check=lambda home: None):
        shutil.rmtree(self.scratch / "copy", ignore_errors=True)
        ignore = shutil.ignore_patterns("*.sock", "journal")
        with self.opened(shutil.copytree(self.path, self.scratch / "copy", ignore=ignore)) as home:
            check(home)
            yield home


def is_product(path):
    """A file that the work writes, other than the database."""
    is_scratch = path.name.startswith(("memcal", "precomputed")) and path.suffix != ".ics"
    return path.is_file() and path.parent.name != "locks" and not is_scratch


def stored(home):
    return [home.db.rows(query) for query in OUTCOME]


@pytest.fixture
def trial(life, tmp_path, monkeypatch, request):
    monkeypatch.setenv("MEMCAL_HOME", str(life.home.path))
    monkeypatch.setenv("TZ", ZONE)
    monkeypatch.setattr(Clock, "now", lambda _: life.clock.now())
    # Small transactions, so that a little work has many.
    monkeypatch.setattr(batches, "BATCH_MESSAGES", 20)
    monkeypatch.setattr(importing, "_LARGE_BATCH", 40)
    monkeypatch.setattr(following, "_BATCH", 8)
    life.plan()
    trial = Trial(life, tmp_path, request.node.name)
    yield trial
    print(f"\n{request.node.name}: {dict(trial.found)}")


def count(home, table):
    return home.db.value(f"SELECT count(*) FROM {table}")


def flagged(home):
    return rpc.call(home, "event", {"event": "E1"})["new"]


def journal(home):
    assert not list(home.path.glob("journal-damaged*"))
    return sound_journal(home), git(home, "ls-files", "--stage"), git(home, "branch")


@pytest.mark.parametrize("way", ["import", "collect"])
def test_arrival(trial, way):
    trial.chat(60)
    chat = trial.chat(60, "climbing", first=60, text="is poker still at {} Birch Road?")
    work = command("import", chat, "--source", "chat")
    if way == "collect":
        work = command("ingest", "all")
    assert trial.run(work, outcome=lambda home: (count(home, "messages"), flagged(home))) == (
        121,
        60,
    )


def test_calendar_import(trial):
    trial.take_in(trial.calendar(10))
    work = command("import", trial.calendar(30, "SEQUENCE:1", "LOCATION:Hall"), "--source", "chat")
    assert trial.run(work, outcome=lambda home: count(home, "items")) == 31


def test_cut_off(trial):
    chat = trial.chat(120, "old", ago=60 * DAY, text="poker at {} Birch Road?")
    importing.import_files(trial.life.home, [chat], "old")
    assert count(trial.life.home, "backlog") == 0
    work = command("source", "cutoff", "old", "2026-01-01")
    assert trial.run(work, outcome=lambda home: count(home, "backlog")) == 120


def test_unmuting(trial):
    privacy.set_rule(trial.life.home, "T1", "mute")
    trial.take_in(trial.chat(120))

    def all_or_none(home):
        assert flagged(home) == (0 if privacy.rules(home.db) else 120)

    assert trial.run(command("unmute", "T1"), all_or_none, flagged) == 120


def test_correcting(trial):
    trial.take_in(trial.chat(8))
    record = trial.path / "acknowledged"
    record.touch()

    def correct():
        """As a client would, it goes on from the last correction that was acknowledged."""
        with (
            trial.opened() as home,
            engine_on(home),
            Client(home.path) as client,
            record.open("a", buffering=1) as acknowledged,
        ):
            for n in range(len(record.read_text().split()), 8):
                place = f"{n} Birch Road"
                evidence = [{"message": f"M{n + 2}", "quote": place}]
                done = client.call(
                    "correct", event="E1", set={"location": place}, evidence=evidence
                )
                assert done["outcome"] in ("applied", "unchanged")
                print(n, file=acknowledged)

    def corrections(home):
        return count(home, "changes WHERE kind = 'correct'")

    def none_lost(home):
        assert corrections(home) - len(record.read_text().split()) in (0, 1)

    trial.life.configure("")
    assert trial.run(correct, none_lost, corrections) == 8


def test_dreaming(trial):
    trial.chat(30)
    trial.take_in(trial.chat(1, "walkers", first=30, text="Hike on 2027-03-09"))
    with ModelServer() as server:
        server.correct("at 29 Birch Road", "E1", location="29 Birch Road")
        server.on("Hike on 2027-03-09", "new_event", title="Hike", start="2027-03-09")
        trial.life.configure(server.config("openai"))
        left, commits = trial.run(
            command("dream"), outcome=lambda home: (count(home, "backlog"), sound_journal(home))
        )
    assert (left, [commit.split(":")[0] for commit in commits]) == (0, ["Dreaming"] * 3)


@pytest.mark.parametrize("packs", [0, 16])
def test_journal(trial, packs):
    """From nothing, and when the next pack makes it gather the small ones."""
    for size in range(1, packs + 1):
        trial.take_in(trial.calendar(size))
        finish_here(command("log"))
    trial.take_in(trial.calendar(30))
    assert len(trial.run(command("log"), outcome=journal)[0]) == 31


def test_migrating(trial):
    trial.life.home.close()
    shutil.rmtree(trial.path)
    with tarfile.open(HOMES / "format-1.tar.gz") as stored_home:
        stored_home.extractall(trial.path, filter="data")

    def held(home):
        with closing((life := Life(home.path)).home):
            return contents(life)

    def saved_copy(home):
        (saved,) = (home.path / "backups").iterdir()
        assert saved.name == f"before-format-{FORMAT}.db"
        with trial.copy() as other:
            backups.restore(other, saved)
            return held(home), held(other)

    migrated, restored = trial.run(command("status"), outcome=saved_copy)
    assert migrated["messages"] and migrated == restored


def test_backing_up(trial):
    trial.take_in(trial.chat(40))
    file = trial.path / "out" / "backup.zip"
    file.parent.mkdir()

    def back_up():
        if not file.exists():
            command("backup", file)()

    def restored(_home):
        with trial.copy() as other:
            backups.restore(other, file)
            return os.listdir(file.parent), flagged(other)

    assert trial.run(back_up, outcome=restored) == ([file.name], 40)


def test_restoring(trial):
    trial.take_in(trial.chat(40))
    file = backups.backup(trial.life.home, trial.scratch / "backup.zip")
    trial.take_in(trial.chat(20, first=40))

    def old_or_new(home):
        assert flagged(home) in (40, 60)

    assert trial.run(command("restore", file, "--yes"), old_or_new, flagged) == 40


def holds_secret(home):
    return files_with(SECRET, home.path)


def test_purging(trial):
    trial.chat(40)
    chat = trial.chat(40, "clinic", first=40, text=f"{SECRET} {{}} on poker night")
    trial.take_in(chat)
    chat.unlink()
    trial.life.call("prefetch", session="s", turn="1", text="Where is poker?")

    def purge():
        with trial.opened() as home:
            is_due = privacy.messages_of(home.db, "T2") or privacy.purge_is_unfinished(home)
        if is_due:
            command("purge", "T2", "--yes")()

    def gone_or_visibly_not(home):
        in_files, kept = holds_secret(home), count(home, f"messages WHERE text LIKE '{SECRET}%'")
        assert kept in (0, 40)
        assert kept or not in_files or privacy.purge_is_unfinished(home)

    assert trial.run(purge, gone_or_visibly_not, holds_secret) == []


def test_expiring(trial):
    trial.chat(40)
    expires_at = trial.life.clock.now() + HOUR
    chat = trial.chat(40, first=40, text=f"{SECRET} {{}}", expires_at=expires_at)
    trial.take_in(chat)
    chat.unlink()
    assert holds_secret(trial.life.home)
    trial.life.clock.advance(2 * HOUR)

    def gone_or_still_due(home):
        in_files, now = holds_secret(home), home.clock.now()
        assert not in_files or expiries.any_due(home.db, now) or erase.needs_rewrite(home.db, now)
        assert rpc.call(home, "search", {"query": SECRET})["messages"] == []

    assert trial.run(command("status"), gone_or_still_due, holds_secret) == []


def change_what_is_published(trial):
    """One entry to keep, one to change, one to retract and three to add."""
    life = trial.life
    life.plan("Dentist", text="Dentist", thread="dentist")
    life.plan("Recital", text="Recital", thread="school")
    life.home.close()
    finish_here(command("publish"))
    life.correct("E1", life.say("Poker is at 9 Birch Road now"), location="9 Birch Road")
    life.correct("E2", life.say("The dentist is cancelled", "dentist"), status="cancelled")
    for title in ("Hike", "Supper", "Choir"):
        life.plan(title, text=title, thread=title)


def entries_in(text):
    entries = icalendar.Calendar.from_ical(text).walk("VEVENT")
    return sorted((str(entry["SUMMARY"]), str(entry.get("LOCATION", ""))) for entry in entries)


PUBLISHED = [
    ("Choir", ""),
    ("Hike", ""),
    ("Poker", "9 Birch Road"),
    ("Recital", ""),
    ("Supper", ""),
]


def test_publishing_to_a_file(trial):
    file = trial.path / "out" / "memcal.ics"
    trial.life.configure(f'[publish]\nkind = "file"\npath = "{file}"\n')
    change_what_is_published(trial)
    old = entries_in(file.read_text())

    def old_or_new(_home):
        assert entries_in(file.read_text()) in (old, PUBLISHED)

    def published(_home):
        return entries_in(file.read_text()), os.listdir(file.parent)

    assert trial.run(command("publish"), old_or_new, published) == (PUBLISHED, [file.name])


def test_publishing_to_caldav(trial):
    with caldav_server() as account:
        trial.life.configure(
            f'[publish]\nkind = "caldav"\nurl = "{account.url}"\nuser = "{account.user}"\n'
            f'password_command = "echo {account.password}"\n'
        )
        change_what_is_published(trial)
        trial.folders.append(account.folder / "data")

        def published(_home):
            return entries_in(account.http.get("memcal/").text)

        assert trial.run(command("publish"), outcome=published) == PUBLISHED


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    with synapse(tmp_path_factory.mktemp("synapse")) as url, element(url) as sdk:
        yield url, sdk


@pytest.mark.parametrize("stage", ["first pass", "new keys"])
def test_decrypting(matrix, home_path, tmp_path, stage, request, monkeypatch):
    """A server forgets the keys that it has delivered, so its state cannot be put back.

    With no recovery key, no backup can make up for a key that was lost.
    """
    url, sdk = matrix
    monkeypatch.setenv("MEMCAL_HOME", str(home_path))
    life = Life(home_path)
    trial, work, said = Trial(life, tmp_path, request.node.name), command("ingest", "all"), []
    with matrix_account(url) as account, trial.opened() as home:
        chat = Chat(account, sdk, home, tmp_path)

        def say():
            chat.await_device(signed=False)
            for new_key in (True, False):
                said.append(f"message {len(said)}")
                chat.say(said[-1], new_key=new_key)

        def prepare():
            if stage == "new keys":
                say()
            else:
                source_admin.remove(home, "matrix")
                home.close()
                shutil.rmtree(home_path)
                shutil.copytree(tmp_path / "new", home_path)
                said.clear()
            home.close()

        def check():
            if stage == "first pass":
                say()
                chat.collect()
            assert chat.texts() == said
            if stage == "new keys":
                assert not chat.gaps()
            assert_whole(home)

        source_admin.add(home, chat.config())
        home.close()
        shutil.copytree(home_path, tmp_path / "new")
        finish_here(work)
        prepare()
        steps = steps_of(work)
        check()
        while trial.found.total() < KILLS:
            prepare()
            if kill(work, steps, trial.chance):
                with trial.copy(assert_whole):
                    trial.found["killed"] += 1
            finish(work)
            check()
        sdk("stop", account.friend)
        sdk("stop", account.owner)
    print(f"\n{request.node.name}: {dict(trial.found)}")
