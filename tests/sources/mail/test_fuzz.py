import re
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from memcal_tui.sources.mail import mbox
from memcal_tui.sources.mail.html import html_text
from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.mail.quotes import Framing, mark_history
from memcal_tui.sources.records import Batch
from tests.support.folders import DATA
from tests.support.imap import mail

SAMPLES = [path.read_bytes() for path in sorted((DATA / "files").glob("*.eml"))]
FIELDS = ["From", "Subject", "Date", "Received", "References", "Message-ID", "Content-Type"]
FIELD_PIECES = [
    *("=?utf-8?b?", "=?utf-7?q?+2AA-", "=?utf-16?q?", "?=", "<", ">", '"', "\\", "@", ";", "\n "),
    *("Re: ", "4 Mar 2027 ", "2027-03-04", "25:61", "1:00 PM ", "+9999", "9" * 30, "XYZ", "("),
    *("multipart/mixed", "message/rfc822", "; boundary=", "; charset=", "; name*=x''%ff", "utf-16"),
]
LINES = [
    *("", "word", "> word", ">", "From: a", "Sent: b", "To: c", "Subject: d", "________", "wrote:"),
    *(
        "On 1 May 2027 at 9:00, a@x wrote:",
        "-----Original Message-----",
        "Begin forwarded message:",
    ),
    "> Begin forwarded message:",
]
TAGS = ["div", "p", "td", "table", "blockquote", "pre", "li", "br", "b", 'div class="gmail_quote"']


def check(raw, options):
    batch = Batch()
    add_mail(batch, raw, "it", options)
    assert batch.messages or batch.set_aside
    assert not any("too damaged" in reason for reason in batch.set_aside), batch.set_aside
    for message in batch.messages:
        assert message.id and message.thread and message.sender
        for text in (message.id, message.thread, message.text, message.sender, message.thread_name):
            text.encode()


@settings(max_examples=300)
@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.tuples(st.integers(0, 2000), st.integers(0, 60), st.binary(max_size=6)), max_size=5
    ),
)
def test_damaged_mail_is_read_or_refused_with_a_reason(options, raw, edits):
    for position, length, inserted in edits:
        position %= len(raw) + 1
        raw = raw[:position] + inserted + raw[position + length :]
    check(raw, options)


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.sampled_from(FIELDS),
        st.lists(st.sampled_from(FIELD_PIECES) | st.text(max_size=3), max_size=7).map("".join),
    ),
    st.binary(max_size=30),
)
def test_any_fields_are_survived(options, fields, body):
    head = "".join(f"{name}: {value}\n" for name, value in fields.items())
    check(f"{head}\n".encode() + body, options)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES)), st.booleans(), st.booleans())
def test_marking_history_changes_only_the_marks(lines, replies, forwards):
    framing = Framing("Poker", replies, forwards, replies or forwards, lambda address: False)
    marked = mark_history("\n".join(lines), framing).text
    assert re.sub(r"[>\s]", "", marked) == re.sub(r"[>\s]", "", "".join(lines))


@given(st.lists(st.tuples(st.sampled_from(["<", "</"]), st.sampled_from(TAGS))), st.booleans())
def test_html_loses_no_words(tags, replies):
    html = "".join(f"{bracket}{tag}>word" for bracket, tag in tags)
    text = html_text(html, replies=replies)
    assert (text.count("word"), "<" in text) == (len(tags), False)


@given(st.lists(st.text("From ab\n", max_size=40), min_size=1, max_size=4), st.integers(1, 400))
def test_an_mbox_gives_its_mails_wherever_the_chunks_fall(
    tmp_path_factory, options, parse, bodies, chunk
):
    mails = [mail(body, message_id="a@x", sent_at="2027-03-04T12:00Z") for body in bodies]
    path = tmp_path_factory.mktemp("mbox") / "a.mbox"
    escaped = (raw.replace(b"\nFrom ", b"\n>From ") for raw in mails)
    path.write_bytes(b"".join(b"From a Thu Mar  4 12:00:00 2027\n%s\n" % raw for raw in escaped))
    with patch.object(mbox, "_CHUNK", chunk):
        found = [message for batch in mbox.read(path, options) for message in batch.messages]
    assert found == [parse(raw) for raw in mails]
