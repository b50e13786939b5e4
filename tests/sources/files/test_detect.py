import os
import shutil
import subprocess
import sys
import zipfile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.errors import SourceError
from memcal_tui.sources.files.decoding import decode_text, open_text
from memcal_tui.sources.files.detect import detect, read_file
from memcal_tui.sources.read_options import ReadOptions
from tests.support.folders import DATA

FILES = DATA / "files"
SAMPLES = {
    "cal-*.ics": "ics",
    "*.eml": "eml",
    "*.mbox": "mbox",
    "chat-wa-*.txt": "whatsapp",
    "chat-slack-*.zip": "slack",
    "chat-telegram-entities.json": "telegram",
}


@pytest.mark.parametrize(("pattern", "name"), SAMPLES.items())
def test_content_outranks_the_extension(tmp_path, pattern, name):
    assert {detect(shutil.copy(each, tmp_path / "x.vcf")) for each in FILES.glob(pattern)} == {name}


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("log.txt", '\n{"id": 1, "thread": 1, "text": "BEGIN:VCALENDAR"}', "jsonl"),
        ("log", '{"text": "' + "long " * 9000 + '", "id": 1, "thread": 1}\n', "jsonl"),
        ("log.json", '{"id": 1, "deleted": true}\n{"id": 2, "thread": 1, "text": ""}', "jsonl"),
        ("log.JSONL", "damaged first line", "jsonl"),
        ("people", "begin:vcard\n", "vcard"),
    ],
    ids=lambda value: value[:10],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_text_formats(tmp_path, file, text, name, encoding):
    (tmp_path / file).write_text(text, encoding)
    assert detect(tmp_path / file) == name


def test_folders(tmp_path):
    for part in ("cur", "new", "tmp"):
        (tmp_path / "mail" / part).mkdir(parents=True)
    shutil.unpack_archive(FILES / "chat-slack-export.zip", tmp_path / "team")
    assert (detect(tmp_path / "mail"), detect(tmp_path / "team")) == ("maildir", "slack")


def test_what_cannot_be_imported_says_why(tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    os.mkfifo(tmp_path / "pipe")
    for name, told in {
        "photo.png": "JSON Lines",
        "pipe": "Save it",
        "gone": "No such file",
    }.items():
        with pytest.raises(SourceError, match=f"{name}.*{told}"):
            detect(tmp_path / name)


def test_reading_json_lines_imports_no_other_reader(tmp_path):
    (path := tmp_path / "log").write_text('{"id": 1, "thread": 1, "text": "hello"}')
    script = (
        "import sys, pathlib, zoneinfo; from memcal_tui.sources.files.detect import *;"
        "options = ReadOptions(zoneinfo.ZoneInfo('UTC'), 0);"
        "list(read_file(pathlib.Path(sys.argv[1]), options)); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert not {"chardet", "httpx", "ijson", "memcal_tui.sources.calendar.ics"} & set(loaded)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Mañana en la peña, Noor’s café", "cp1252"),
        ("Встреча в субботу", "cp1251"),
        ("土曜日に会議があります", "cp932"),
        ("Zoë 😀", "utf-16"),
        ("Zoë 😀", "utf-8"),
    ],
)
def test_an_encoding_that_shows_only_late_in_a_file(tmp_path, text, encoding):
    whole = "see you there\n" * 30_000 + text
    (tmp_path / "chat").write_text(whole, encoding, newline="\r\n")
    with open_text(tmp_path / "chat") as file:
        assert file.read()[-100:] == whole[-100:]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decode_text(text.encode()) == decode_text(text.encode("utf-8-sig")) == text


@pytest.mark.parametrize("plain_lines", [0, 30_000])
def test_a_stray_byte_does_not_change_how_the_rest_is_read(plain_lines):
    data = b"it\x92s\n" + b"see you there\n" * plain_lines + "Jürgen: Grüße".encode()
    assert decode_text(data).split("\n")[:: plain_lines + 1] == ["it\ufffds", "Jürgen: Grüße"]


def test_apple_mails_folder_and_googles_zip(tmp_path):
    (tmp_path / "Inbox.mbox").mkdir()
    shutil.copy(FILES / "mail-mbox-from-escape.mbox", tmp_path / "Inbox.mbox" / "mbox")
    assert detect(tmp_path / "Inbox.mbox") == "mbox"
    with zipfile.ZipFile(path := tmp_path / "me.ical.zip", "w") as archive:
        for name in ("cal-bom.ics", "cal-floating.ics"):
            archive.write(FILES / name, name)
    batches = read_file(path, ReadOptions(ZoneInfo("UTC"), 0))
    assert [len(batch.messages) for batch in batches] == [1, 1]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("Mail/All mail.mbox", "")
    with pytest.raises(SourceError, match="Name the files inside it"):
        detect(path)


def test_an_unfinished_zip_is_named_as_that(tmp_path):
    (tmp_path / "a.zip").write_bytes((FILES / "chat-slack-export.zip").read_bytes()[:-40])
    with pytest.raises(SourceError, match="unfinished zip"):
        detect(tmp_path / "a.zip")
