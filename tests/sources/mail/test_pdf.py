"""The text of attached PDFs, and the limits on reading it."""

import os
import signal
from zoneinfo import ZoneInfo

import pytest

from memcal_tui import limits
from memcal_tui.sources.mail import pdf_text
from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from tests.support.pdfs import mail_with, pdf

LETTER = "The recital is on Tuesday 9 March at 6 pm"


@pytest.fixture(autouse=True)
def _no_child_is_left():
    pdf_text.end_children()
    yield
    pdf_text.end_children()


def read(*files, **more):
    batch = Batch()
    add_mail(batch, mail_with(*files), "mail", ReadOptions(ZoneInfo("UTC"), 1.8e9), **more)
    return batch.messages[0]


def test_its_text_is_searched_and_citable(life):
    life.deliver(read(pdf(LETTER, "> Bring a hat")))
    (found,) = life.call("search", query="recital")["messages"]
    assert f"[Read from 0.pdf]\n{LETTER}\n\n\\> Bring a hat" in found["text"]
    evidence = [{"message": "M1", "quote": LETTER}]
    added = life.call("add", title="Recital", start="2027-03-09T18:00:00-05:00", evidence=evidence)
    assert added["outcome"] == "applied"


def test_a_mail_is_the_same_whether_or_not_its_pdf_was_read():
    unread = read(pdf(LETTER), discarded=True)
    assert "could not be read: the mail was in the trash" in unread.text
    assert unread.id == read(pdf(LETTER)).id


@pytest.mark.parametrize(
    ("file", "why"),
    [(pdf(LETTER)[:60], "damaged"), (b"plain words", "damaged"), (pdf(""), "may be a scan")],
    ids=["cut off", "no PDF", "blank"],
)
def test_one_that_cannot_be_read_says_so_and_the_next_is_read(file, why):
    text = read(file, pdf(LETTER)).text
    assert f"{why}.]" in text
    assert LETTER in text


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("PDF_BYTES", 100, "or over"),
        ("PDF_FILES", 0, "Only the first"),
        ("PDF_PAGES", 1, "The rest of this PDF"),
        ("PDF_CHARS", 10, "The rest of this PDF"),
        ("PDF_CPU_SECONDS", 0.001, "too much time or memory"),
        ("PDF_MEMORY_BYTES", limits.MIB, "too much time or memory"),
    ],
)
def test_each_limit_holds_and_says_so(monkeypatch, limit, value, said):
    monkeypatch.setattr(limits, limit, value)
    text = read(pdf("first " * 50_000, "the last page")).text
    assert said in text
    assert "the last page" not in text


def test_a_child_is_reused_and_one_that_hangs_is_replaced(monkeypatch):
    read(pdf(LETTER))
    (child,) = pdf_text._waiting
    os.kill(child._process.pid, signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "PDF_MAIL_SECONDS", 0.2)
        assert "too much time" in read(pdf(LETTER) + bytes(limits.MIB)).text
    assert child._process.returncode == -signal.SIGKILL
    assert LETTER in read(pdf(LETTER)).text
