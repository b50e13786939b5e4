import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.clock import FixedClock
from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context
from memcal_tui.sources.batches import BATCH_MESSAGES
from memcal_tui.sources.folder.folder_source import FolderSource
from tests.support.caldav import vcalendar, vevent
from tests.support.folders import DATA
from tests.support.passes import Passes

FILES = DATA / "files"


def watching(path, **settings):
    clock = FixedClock("2027-03-04T12:00", "America/New_York")
    context = Context(name="chat", clock=clock, secret=str, history_before=0)
    return Passes(FolderSource({"path": str(path), **settings}, context))


@pytest.fixture
def passes(tmp_path):
    started = watching(tmp_path)
    yield started
    started.source.close()


def lines(*ids):
    rows = ({"id": each, "thread": "t", "sender": "Robin", "text": "café 😀"} for each in ids)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def test_each_file_is_read_once_in_subfolders_too(tmp_path, passes):
    (tmp_path / "deep" / "er").mkdir(parents=True)
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    shutil.copy(FILES / "cal-bom.ics", tmp_path / "deep" / "er")
    append(tmp_path / "a.jsonl", lines("a"))
    os.utime(tmp_path / "a.jsonl", (2e9, 2e9))
    for passing in (".hidden.jsonl", "b.jsonl.part"):
        append(tmp_path / passing, lines("b"))
    assert passes.ids() == ["a", "cafe@example.org"]
    assert passes.ids() == []
    [quiet] = passes.batches
    assert (quiet.cursor, quiet.gaps, quiet.written_at) == (None, [], 2e9)


def test_an_unpacked_export_is_read_as_one(tmp_path, passes):
    shutil.unpack_archive(FILES / "chat-slack-export.zip", tmp_path / "team")
    expected = json.loads((FILES / "chat-slack-export.expect.json").read_text())["messages"]
    assert (len(passes.ids()), passes.gaps, passes.ids()) == (len(expected), [], [])


@given(st.lists(st.integers(0, 300), max_size=8))
def test_however_the_writes_are_cut_each_line_arrives_once(cuts):
    data, arrived = lines(*"abcd"), []
    with tempfile.TemporaryDirectory() as folder:
        passes = watching(folder)
        for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
            append(Path(folder, "chat.jsonl"), data[start:end])
            arrived += [(each.id, each.text) for each in passes.run()]
            assert passes.set_aside == passes.gaps == []
    assert arrived == [(each, "café 😀") for each in "abcd"]


def test_a_bad_line_is_told_once_by_its_number(tmp_path, passes):
    append(path := tmp_path / "chat.jsonl", lines("a").rstrip())
    passes.run()
    append(path, b'\n{"id": "b"}')
    assert (passes.ids(), passes.set_aside) == ([], ["chat.jsonl, line 2: `text` is missing"])
    append(path, b"\n" + lines("c"))
    assert (passes.ids(), passes.set_aside) == (["c"], [])


@pytest.mark.parametrize("rewritten", ["x", "xb", "xbc"])
def test_a_rewritten_file_is_read_from_its_start(tmp_path, passes, rewritten):
    append(path := tmp_path / "chat.jsonl", lines(*"ab"))
    passes.run()
    path.write_bytes(lines(*rewritten))
    os.utime(path, (1e9, 1e9))
    assert passes.ids() == sorted(rewritten)


def test_an_interrupted_pass_resumes(tmp_path, passes):
    append(tmp_path / "chat.jsonl", lines(*range(BATCH_MESSAGES + 5)))
    assert (len(passes.ids(most_batches=1)), len(passes.ids())) == (BATCH_MESSAGES, 5)


def test_a_file_that_cannot_be_read_is_a_gap_until_it_can(tmp_path, passes):
    shutil.copy(FILES / "chat-wa-ambiguous-order.txt", tmp_path)
    (tmp_path / "link.jsonl").symlink_to(tmp_path / "nowhere")
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0\0")
    os.mkfifo(tmp_path / "pipe")
    append(tmp_path / "chat.jsonl", lines("a"))
    assert (passes.ids(), passes.ids()) == (["a"], [])
    link, chat = passes.gaps
    assert "link.jsonl" in link
    assert "chat-wa-ambiguous-order.txt" in chat
    (tmp_path / "link.jsonl").unlink()
    passes.source = watching(tmp_path, date_order="dmy").source
    assert passes.ids()
    assert passes.gaps == []


def test_the_owner_can_be_named(tmp_path):
    append(tmp_path / "chat.jsonl", lines("a"))
    assert watching(tmp_path, me="robin").run()[0].from_me


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(SourceError, match=r"no folder .*gone"):
        watching(tmp_path / "gone").run()


def test_waiting_misses_no_change_whenever_it_came(tmp_path, passes):
    passes.run()
    append(tmp_path / "chat.jsonl", lines("before the watch began"))
    assert passes.source.wait(30)
    passes.run()
    append(tmp_path / "chat.jsonl", lines("between two waits"))
    assert passes.source.wait(30)
    assert passes.ids() == ["between two waits"]


def test_a_folder_that_is_replaced_is_still_watched(tmp_path):
    (root := tmp_path / "exports").mkdir()
    passes = watching(root)
    passes.run()
    passes.source.wait(0.01)
    root.rmdir()
    root.mkdir()
    assert passes.source.wait(30)
    passes.run()
    passes.source.wait(0.01)
    append(root / "chat.jsonl", lines("a"))
    assert passes.source.wait(30)
    passes.source.close()


def test_waiting_ends_without_news_on_time_or_when_interrupted(passes):
    passes.run()
    assert not passes.source.wait(0.01)
    passes.source.context.interrupt.set()
    assert not passes.source.wait(3600)


def calendar(path, uids, *lines):
    path.write_text(vcalendar(*lines, *map(vevent, uids)))


def test_an_entry_that_leaves_a_calendar_is_withdrawn_unless_it_moved(tmp_path, passes):
    calendar(tmp_path / "home.ics", "abc")
    passes.run()
    calendar(tmp_path / "home.ics", "a")
    calendar(tmp_path / "work.ics", "c")
    assert (passes.ids(), passes.ids()) == (["-b", "a", "c"], [])
    (tmp_path / "work.ics").unlink()
    assert passes.ids() == []


@pytest.mark.parametrize("meanwhile", ["", vcalendar(), vcalendar(vevent("a"))[:-15]])
def test_a_calendar_caught_half_written_withdraws_nothing(tmp_path, passes, meanwhile):
    calendar(path := tmp_path / "home.ics", "ab")
    passes.run()
    path.write_text(meanwhile)
    assert (passes.ids(), len(passes.gaps)) == ([], 1)
    calendar(path, "a")
    assert (passes.ids(), passes.gaps) == (["-b", "a"], [])


def test_an_invitation_saved_over_another_withdraws_nothing(tmp_path, passes):
    for uid in "ab":
        calendar(tmp_path / "invite.ics", uid, "METHOD:REQUEST")
        assert passes.ids() == [uid]


def test_each_thread_has_the_age_of_its_own_file(tmp_path, passes):
    append(tmp_path / "chat.jsonl", lines("a"))
    calendar(tmp_path / "home.ics", "x")
    shutil.copy(FILES / "mail-invitation.eml", tmp_path)
    for path in tmp_path.iterdir():
        os.utime(path, (1e9, 1e9))
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    passes.run()
    last = passes.batches[-1]
    assert (last.written_at, last.threads_written_at) == (1e9, {"t": 1e9, "x": 1e9})
    (tmp_path / "chat.jsonl").rename(tmp_path / "renamed.jsonl")
    (tmp_path / "home.ics").unlink()
    passes.run()
    assert passes.batches[-1].threads_written_at == {"t": 1e9, "x": None}


def test_a_cursor_of_format_1_learns_its_threads(tmp_path, passes):
    append(tmp_path / "chat.jsonl", lines("a"))
    passes.run()
    for read in passes.cursor["files"].values():
        del read["threads"], read["written_at"]
    assert [message.current for message in passes.run()] == [False]
    assert list(passes.batches[-1].threads_written_at) == ["t"]
    assert passes.ids() == []


def test_what_cannot_be_read_names_its_thread_once_for_each_change(tmp_path, passes):
    def unreadable(day, line):
        entry = vevent("u", start=f"DTSTART;TZID=Mars:2027030{day}T200000")
        (tmp_path / "home.ics").write_text(vcalendar(entry))
        (tmp_path / "chat.jsonl").write_bytes(b'{"id":1,"thread":"t","sent_at":"?"}\n' + line)
        passes.run()
        return sorted(key for batch in passes.batches for key in batch.unreadable)

    assert unreadable(6, lines("a")) == ["t", "u"]
    assert unreadable(6, lines("b")) == []
    assert unreadable(7, lines("c")) == ["u"]


def test_an_export_in_a_form_that_is_not_read_is_a_gap(tmp_path, passes):
    (tmp_path / "messages.html").write_text("<html>Moved to Sunday</html>")
    assert (passes.ids(), len(passes.gaps)) == ([], 1)


def test_a_folder_of_very_many_files_saves_its_cursor_a_bounded_number_of_times(
    tmp_path, passes, monkeypatch
):
    monkeypatch.setattr("memcal_tui.sources.batches.BATCH_MESSAGES", 1)
    for number in range(300):
        append(tmp_path / f"{number}.jsonl", lines(number))
    assert len(passes.ids()) == 300 and len(passes.batches) <= 51
