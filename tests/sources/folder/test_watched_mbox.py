import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from tests.sources.folder.test_folder import append, watching


def mails(*names):
    return "".join(
        f"From jo@x.org Thu Mar  4 09:00:00 2027\nFrom: jo@x.org\nMessage-ID: <{name}@x.org>\n\n"
        f"Said {name}.\n\n"
        for name in names
    ).encode()


def texts(passes):
    return [message.text for message in passes.run()]


def test_a_grown_mbox_is_read_from_its_last_mail_and_a_rewritten_one_whole(tmp_path):
    passes, path = watching(tmp_path), tmp_path / "Inbox"
    append(path, mails("a", "b", "c"))
    assert len(texts(passes)) == 3
    append(path, mails("d"))
    assert texts(passes) == ["Said c.", "Said d."]
    assert len(passes.batches[-1].threads_written_at) == 4
    path.write_bytes(mails("a", "x", "c", "d", "e"))
    assert len(texts(passes)) == 5
    path.write_bytes(mails("a", "x", "c", "d"))
    assert (len(texts(passes)), passes.gaps) == (4, [])
    append(path, mails("f"))
    assert texts(passes) == ["Said d.", "Said f."]


@given(st.lists(st.integers(60, 400), max_size=6))
def test_however_the_writes_are_cut_each_mail_arrives_whole(cuts):
    data, arrived = mails(*"abcd"), set()
    with tempfile.TemporaryDirectory() as folder:
        passes = watching(folder)
        for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
            append(Path(folder, "all.mbox"), data[start:end])
            arrived.update(texts(passes))
    assert arrived >= {f"Said {name}." for name in "abcd"} and passes.gaps == []
