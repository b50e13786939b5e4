import json
import shutil

import pytest
from dulwich.object_store import DiskObjectStore

from memcal_tui import journal
from memcal_tui.api.owner import backups
from memcal_tui.journal import repository
from memcal_tui.memory.changes import following
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_actions, remembering
from tests.support.dreaming import git, sound_journal
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY


def move(life, place):
    life.clock.advance(60)
    return write(life.home, Write(writer="owner", event=1, values={"location": place})).change


def everything_in(home):
    return git(home, "log", "--all", "--patch")


def test_each_writer_commits_under_its_own_name_at_the_time_of_the_change(life):
    life.plan()
    life.correct("E1", life.say(f"{NEW_PLAN}. Bring chips."), start=SUNDAY)
    life.call("review", messages=[life.say("ok")], event="E1")
    decisions.undo(life.home, move(life, "3 Cedar Lane"))
    changed_at = life.clock.now()
    life.clock.advance(3600)
    assert journal.catch_up(life.home) == [] and journal.behind(life.home.db) is None
    assert sound_journal(life.home) == [
        'Dreaming: Add E1 "Poker"',
        'Assistant: Correct E1 "Poker": start',
        'Owner: Correct E1 "Poker": location',
        'Owner: Undo E1 "Poker"',
    ]
    assert int(git(life.home, "log", "-1", "--format=%ct")) == changed_at
    poker = json.loads((life.home.path / "journal/events/0000/E1.json").read_text())
    assert poker["start"] == SUNDAY and poker["evidence"]["start"].startswith("M2, ")
    assert "chips" not in everything_in(life.home)


def test_undoing_the_only_event_leaves_an_empty_tree(life):
    life.plan()
    journal.catch_up(life.home)
    decisions.undo(life.home, 1)
    journal.catch_up(life.home)
    assert len(sound_journal(life.home)) == 2 and git(life.home, "ls-files") == ""


def test_a_title_cannot_forge_a_line_of_the_commit(life):
    title = 'x"\n\nChange: C999\x1b[2J\u202e'
    write(life.home, Write(writer="owner", values={"title": title, "start": SATURDAY}))
    journal.catch_up(life.home)
    assert git(life.home, "log", "--format=%(trailers:key=Change,valueonly)").split() == ["C1"]
    assert not {"\x1b", "\u202e"} & set(everything_in(life.home))


def test_a_note_restricted_before_its_commit_never_reaches_the_journal(life):
    life.plan()
    remembering.remember(life.home, "owner", "Me", "diagnosis", "FROMBIRTH", [], restricted=True)
    later = remembering.remember(life.home, "owner", "Me", "salary", "AFTERWARDS", [])
    note_actions.restrict(life.home, later.note)
    journal.catch_up(life.home)
    assert len(sound_journal(life.home)) == 1


def test_a_note_restricted_later_leaves_the_files_and_a_rebuild_drops_its_history(life):
    life.plan()
    note = remembering.remember(life.home, "owner", "Me", "salary", "AFTERWARDS", []).note
    journal.catch_up(life.home)
    note_actions.restrict(life.home, note)
    journal.catch_up(life.home)
    assert not list(life.home.path.glob("journal/notes/*/*"))
    assert "AFTERWARDS" in everything_in(life.home)
    journal.catch_up(life.home, rebuild=True)
    assert "AFTERWARDS" not in git(life.home, "cat-file", "--batch-all-objects", "--batch-check")
    assert "AFTERWARDS" not in everything_in(life.home)


def overwrite(pattern, change):
    def damage(folder):
        file = min(folder.glob(pattern))
        file.chmod(0o600)
        file.write_bytes(change(file.read_bytes()))

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: shutil.rmtree(folder / ".git"),
        lambda folder: min(folder.glob(".git/objects/pack/*.pack")).unlink(),
        overwrite(".git/objects/pack/*.pack", lambda old: old[:40] + b"junk" + old[44:]),
        overwrite(".git/objects/pack/*.idx", lambda old: old[:100]),
        overwrite(".git/index", lambda old: b"junk"),
        overwrite(".git/HEAD", lambda old: b""),
        overwrite(".git/HEAD", lambda old: b"junk"),
        overwrite(".git/config", lambda old: b"[junk"),
        overwrite(".git/refs/heads/main", lambda old: b"f" * 40),
    ],
)
def test_a_damaged_journal_is_rebuilt_with_the_same_commits(life, damage):
    life.plan()
    journal.catch_up(life.home)
    move(life, "3 Cedar Lane")
    journal.catch_up(life.home)
    head = git(life.home, "rev-parse", "HEAD")
    damage(life.home.path / "journal")
    move(life, "4 Cedar Lane")
    (remark,) = journal.catch_up(life.home, verify=True)
    assert "rebuilt" in remark
    assert len(sound_journal(life.home)) == 3 and git(life.home, "rev-parse", "HEAD~") == head


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: shutil.rmtree(folder / "events"),
        lambda folder: (folder / ".git/index").unlink(),
        overwrite("events/*/E1.json", lambda old: b"edited"),
    ],
)
def test_lost_and_edited_files_are_written_again(life, damage):
    life.plan()
    journal.catch_up(life.home)
    damage(life.home.path / "journal")
    assert journal.catch_up(life.home, verify=True) == []
    assert len(sound_journal(life.home)) == 1


@pytest.mark.parametrize("committed_before_the_backup", [True, False])
def test_after_a_restore_it_follows_the_database_and_keeps_the_rest(
    life, committed_before_the_backup
):
    life.plan()
    if committed_before_the_backup:
        journal.catch_up(life.home)
    saved = backups.backup(life.home)
    move(life, "3 Cedar Lane")
    journal.catch_up(life.home)
    backups.restore(life.home, saved)
    move(life, "4 Cedar Lane")
    (remark,) = journal.catch_up(life.home)
    assert len(sound_journal(life.home)) == 2
    assert "3 Cedar" not in git(life.home, "log", "--patch")
    assert "3 Cedar" in git(life.home, "log", "--patch", remark.split()[-1].rstrip("."))


def test_packs_stay_few_and_git_may_tidy_the_repository(life):
    life.plan()
    for number in range(40):
        move(life, f"{number} Cedar Lane")
        assert journal.catch_up(life.home) == []
    assert len(list(life.home.path.glob("journal/.git/objects/pack/*.pack"))) <= 17
    git(life.home, "gc", "--quiet")
    move(life, "Elm Hall")
    assert journal.catch_up(life.home, verify=True) == []
    assert len(sound_journal(life.home)) == 42


def trailers(home, commit="HEAD"):
    lines = git(home, "log", "-1", "--format=%(trailers)", commit).split("\n")
    return dict(line.split(": ", 1) for line in lines if line)


def test_a_commit_names_the_dream_the_model_the_occurrence_and_every_field(life, server, nights):
    weekly = {"end": "2027-03-06T23:00:00-05:00", "recurrence": "FREQ=WEEKLY"}
    write(life.home, Write(writer="owner", values={"title": "Poker", "start": SATURDAY, **weekly}))
    nights.dream()
    life.clock.advance(60)
    life.say("Poker on 13 March is at 9 Birch Road")
    server.correct("9 Birch Road", "E1@2027-03-13", location="9 Birch Road")
    nights.dream()
    assert sound_journal(life.home)[-1] == 'Dreaming: Correct E1@2027-03-13 "Poker": location'
    named = {"Dream": "2", "Model": "stub", "Occurrence": "E1@2027-03-13", "Fields": "location"}
    assert trailers(life.home).items() >= named.items()

    moved = write(life.home, Write(writer="owner", event=1, values={"start": SUNDAY}))
    decisions.undo(life.home, moved.change)
    nights.dream()
    for commit in ("HEAD", "HEAD~"):
        assert trailers(life.home, commit)["Fields"].startswith("start, end")
        assert not trailers(life.home, commit).keys() & {"Dream", "Model"}
    head = git(life.home, "rev-parse", "HEAD")
    journal.catch_up(life.home, rebuild=True)
    assert git(life.home, "rev-parse", "HEAD") == head


def test_a_long_log_makes_small_packs_that_git_accepts_and_reads_no_file_back(life, monkeypatch):
    """Each lookup tries every pack, so one for each file would take quadratic time."""
    monkeypatch.setattr(following, "_BATCH", 70)
    made = [
        write(life.home, Write(writer="owner", values={"title": f"Plan {n}", "start": SATURDAY}))
        for n in range(130)
    ]
    for gone in (*made[5:8], *made[99:]):
        decisions.undo(life.home, gone.change)
    move(life, "Elm Hall")
    lookups, get_raw = [], DiskObjectStore.get_raw
    monkeypatch.setattr(
        DiskObjectStore, "get_raw", lambda *given: lookups.append(given) or get_raw(*given)
    )
    assert journal.catch_up(life.home) == []
    assert len(lookups) < 20
    assert len(sound_journal(life.home)) == 165
    assert len(git(life.home, "ls-files").split()) == 96
    assert git(life.home, "ls-tree", "--name-only", "HEAD:events").split() == ["0000"]
    assert sum(p.stat().st_size for p in life.home.path.glob("journal/.git/**/*.pack")) < 165_000


@pytest.mark.parametrize("form", ["--index-version=2", "--index-version=4", "--split-index"])
def test_git_may_rewrite_the_index(life, form):
    life.plan()
    write(life.home, Write(writer="owner", values={"title": "Choir", "start": SUNDAY}))
    journal.catch_up(life.home)
    git(life.home, "read-tree", "HEAD")
    git(life.home, "update-index", form)
    move(life, "Elm Hall")
    assert journal.catch_up(life.home) == []
    assert len(sound_journal(life.home)) == 3


@pytest.mark.parametrize(
    "upkeep", ["-c pack.writeReverseIndex=true repack -adb", "multi-pack-index write"]
)
def test_gathering_packs_leaves_none_of_gits_own_files_dangling(life, monkeypatch, upkeep):
    monkeypatch.setattr(repository, "_SMALL_PACKS", 2)
    life.plan()
    journal.catch_up(life.home)
    git(life.home, *upkeep.split())
    for number in range(3):
        move(life, f"{number} Cedar Lane")
        assert journal.catch_up(life.home) == []
    assert len(sound_journal(life.home)) == 4
    assert "\ngarbage: 0\n" in git(life.home, "count-objects", "--verbose")


def test_a_folder_that_is_emptied_and_filled_within_one_pack_can_be_read(life):
    for title in ("Choir", "Poker"):
        made = write(life.home, Write(writer="owner", values={"title": title, "start": SUNDAY}))
        decisions.undo(life.home, made.change)
    life.plan()
    assert journal.catch_up(life.home) == journal.catch_up(life.home, verify=True) == []
    git(life.home, "gc", "--quiet", "--aggressive", "--prune=now")
    assert len(sound_journal(life.home)) == 5
