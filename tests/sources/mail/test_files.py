from datetime import datetime

import pytest

from memcal_tui.errors import SourceError
from memcal_tui.limits import RAW_MESSAGE_BYTES
from memcal_tui.sources.batches import BATCH_MESSAGES
from memcal_tui.sources.files.detect import read_file
from memcal_tui.sources.mail import eml, maildir, mbox
from tests.support.imap import mail

FROM_LINE = b"From a@x Mon Dec 14 09:00:07 2026\n"


def messages(reader, path, options):
    return [message for batch in reader.read(path, options) for message in batch.messages]


def test_a_mail_saved_from_an_editor_reads_the_same(tmp_path, options, parse):
    text = mail("Café at 8.").decode()
    path = tmp_path / "a.eml"
    for saved in (
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace("\r\n", "\r").encode(),
        b"\n\n" + text.encode(),
        FROM_LINE + text.encode(),
    ):
        path.write_bytes(saved)
        assert messages(eml, path, options) == [parse(text)]


@pytest.mark.parametrize(
    "line",
    [
        FROM_LINE,
        b"From - Mon Dec 14 09:00:07 2026\r\n",
        b"From 18512@xxx Mon Dec 14 09:00:07 +0000 2026\r\n",
        b"From a@x  Mon Dec 14 10:00:07 2026 +0100\n",
        b"From a at x.org  Mon, 14 Dec 2026 09:00:07 GMT\n",
        b"From \r\n",
    ],
)
def test_from_lines_split_and_date_mail_but_prose_does_not(tmp_path, options, line):
    body = "Hi.\n\nFrom Monday 14 Dec 2026 at 10:00\nNote: bring shoes\n\nFrom Jo\nTo: all"
    path = tmp_path / "a.mbox"
    path.write_bytes((line + f"From: a@x\n\n{body}\n\n".encode()) * 2)
    dated = datetime.fromisoformat("2026-12-14T09:00:07Z").timestamp() if line[5:].strip() else None
    found = [(message.text, message.sent_at) for message in messages(mbox, path, options)]
    assert found == [(body, dated)] * 2


def test_an_mbox_streams_and_one_bad_mail_is_set_aside(tmp_path, options):
    mails = [b"From: a@x\n\n%d\n" % number for number in range(BATCH_MESSAGES + 5)]
    mails[3] = b"\x00\xff garbage\n"
    path = tmp_path / "a.mbox"
    path.write_bytes(b"".join(FROM_LINE + raw for raw in mails))
    first, last = mbox.read(path, options)
    assert len(first.messages) + len(last.messages) == len(mails) - 1
    assert first.set_aside[0].startswith("a.mbox, mail 4: ")
    assert first.progress[0] < last.progress[0] == last.progress[1] == path.stat().st_size


def test_labels_and_deletions_in_an_mbox_count(tmp_path, options):
    marks = [
        "X-Gmail-Labels: Opened,Spam",
        "X-Mozilla-Status: 0009",
        "X-Gmail-Labels: Sent",
        "A: b",
        "X-Gmail-Labels: Drafts",
    ]
    path = tmp_path / "a.mbox"
    path.write_bytes(b"".join(FROM_LINE + f"{mark}\n".encode() + mail() for mark in marks))
    found = [(message.from_me, message.discarded) for message in messages(mbox, path, options)]
    assert found == [(False, True), (False, True), (True, False), (False, False)]


@pytest.mark.parametrize("folder", ["", ".Trash"])
def test_a_mail_that_cannot_be_read_names_its_thread(tmp_path, options, folder):
    nested = b"Content-Type: message/rfc822\n\n" * 200
    (tmp_path / folder / "cur").mkdir(parents=True)
    (tmp_path / folder / "cur/1.a").write_bytes(b"From: a@x\nReferences: <p@x>\n" + nested)
    (batch,) = maildir.read(tmp_path, options)
    assert (batch.messages, batch.unreadable) == ([], ["p@x"])


def test_a_mail_past_the_size_limit_still_gives_its_text(tmp_path, options):
    head, tail = mail("Sunday.", files={"film.mov": b"abc"}).split(b"YWJj")
    path = tmp_path / "a.mbox"
    with path.open("wb") as file:
        file.write(FROM_LINE + head)
        file.writelines([b"A" * 1023 + b"\n"] * (RAW_MESSAGE_BYTES // 1024 + 1))
        file.write(tail + FROM_LINE + mail("Next."))
    huge, following = messages(mbox, path, options)
    path.unlink()
    assert "Sunday.\n\n[Attachment: film.mov]\n\n[Only the first 64 MiB" in huge.text
    assert following.text.endswith("Next.")


def test_a_maildir_is_read_with_its_folders_oldest_first(tmp_path, options):
    for name, raw in {
        "new/1700000003.a": b"From: a@x\n\nUndated",
        "cur/1700000001.b:2,S": mail(subject="First"),
        ".Sent/cur/1700000002.c:2,S": mail(subject="Sent"),
        "Work/Drafts/cur/1700000004.d:2,": mail(subject="Nested"),
        ".Trash.Old/cur/1700000005.e:2,": mail(subject="Binned"),
        ".Entw&APw-rfe/cur/1700000005.f:2,": mail(),
        "cur/1700000006.g:2,ST": mail(subject="Flagged"),
        "cur/1700000006.j:2,DS": mail(),
        "tmp/1700000007.h": mail(),
        "cur/.DS_Store": b"\0",
        "cur/1700000008.i:2,": b"",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(raw)
    (batch,) = maildir.read(tmp_path, options)
    names = [message.thread_name for message in batch.messages]
    assert names == ["First", "Sent", "(no subject)", "Nested", "Binned", "Flagged"]
    assert [message.discarded for message in batch.messages] == [False] * 4 + [True] * 2
    assert (batch.messages[1].from_me, batch.messages[2].sent_at) == (True, 1700000003)
    assert (len(batch.set_aside), batch.progress) == (1, (7, 7))


@pytest.mark.parametrize("reader", [eml, mbox, maildir])
def test_what_is_not_mail_is_refused_with_a_reason(tmp_path, options, reader):
    (tmp_path / "notes").write_text("Buy milk.\n")
    with pytest.raises(SourceError, match=r"no mail headers|not an mbox|not a Maildir"):
        messages(reader, tmp_path if reader is maildir else tmp_path / "notes", options)
    with pytest.raises(SourceError, match="cannot be read"):
        list(read_file(tmp_path / "absent", options))
