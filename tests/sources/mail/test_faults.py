"""A real server behind a relay that injects faults, or Gmail's extensions."""

import re
from threading import Event

import pytest

from memcal_tui.errors import SourceError
from memcal_tui.sources.mail import imap_pass
from tests.support.imap import mail
from tests.support.pdfs import pdf


def test_an_unchanged_mailbox_downloads_nothing_and_nothing_is_ever_written(
    dovecot, relay, connect, put
):
    put(dovecot, "Old", 100)
    put(dovecot, "New", folder="Work")
    reader = connect(relay)
    assert len(reader.collect()) == 2
    verbs = set(re.findall(rb"^\S+ (?:UID )?(\w+)", b"".join(relay.commands), re.MULTILINE))
    assert verbs <= {b"CAPABILITY", b"LOGIN", b"LIST", b"STATUS", b"EXAMINE", b"SEARCH", b"FETCH"}
    relay.commands.clear()
    reader.collect()
    assert not any(b"FETCH" in line or b"SEARCH" in line for line in relay.commands)


@pytest.mark.parametrize("fault", ["drop", "hang"])
def test_a_fault_in_the_middle_of_a_download_loses_nothing(
    dovecot, relay, connect, put, monkeypatch, fault
):
    monkeypatch.setattr(imap_pass, "BATCH_MAILS", 1)
    for days in (3, 2, 1):
        put(dovecot, f"Day {days}", days)

    def fail(line):
        if b"Day 2" in line:
            relay.on_answer = lambda _: relay.drop() if fault == "drop" else b""
        return line

    relay.on_answer = fail
    reader = connect(relay, context={"timeout": 2})
    with pytest.raises(SourceError, match="was lost" if fault == "drop" else "within 2 seconds"):
        reader.collect()
    assert reader.source.wait(0) is False
    relay.on_answer = lambda line: line
    assert reader.topics() == ["Day 2", "Day 1"]


def test_a_drop_while_signing_in_is_not_called_a_wrong_password(relay, connect):
    relay.on_command = lambda line: relay.drop() if b" LOGIN " in line else line
    with pytest.raises(SourceError, match="was lost"):
        connect(relay).collect()


def test_a_lost_connection_is_news_and_the_next_pass_reconnects(dovecot, relay, connect, put):
    reader = connect(relay)
    reader.collect()
    assert reader.source.wait(0.05) is False
    relay.drop()
    assert reader.source.wait(60) is True
    assert reader.collect() == []
    relay.drop()
    put(dovecot, "Later")
    assert reader.topics() == ["Later"]


def test_a_server_that_hangs_does_not_hold_up_quitting(relay, connect):
    interrupt = Event()
    reader = connect(relay, context={"interrupt": interrupt, "timeout": 3600})
    reader.collect()
    relay.on_command = lambda _: interrupt.set() or b""
    reader.source.wait(3600)
    assert interrupt.is_set()


@pytest.mark.parametrize("manner", ["refuses", "remarks"])
def test_an_odd_answer_to_idle_is_not_news(dovecot, relay, connect, put, manner):
    if manner == "refuses":
        relay.on_command = lambda line: relay.reply(line, b"NO no") if b"IDLE" in line else line
    else:
        relay.on_answer = lambda line: b"* OK hi\r\n" + line if line.startswith(b"+ ") else line
    reader = connect(relay)
    reader.collect()
    assert reader.source.wait(0.3) is False
    put(dovecot, "New")
    assert reader.topics() == ["New"]


@pytest.mark.parametrize(
    ("command", "busy", "pause"),
    [
        (b"PEEK", b"NO [THROTTLED] Slow down", 300),
        (b"PEEK", b"NO [ALERT] Account exceeded command or bandwidth limits.", 300),
        (b"LOGIN", b"NO [ALERT] Account exceeded command or bandwidth limits. (Failure)", 300),
        (b"PEEK", b"BAD Request is throttled. Suggested Backoff Time: 900000 milliseconds", 900),
        (b"LIST", b"BAD User is authenticated but not connected.", 300),
    ],
)
def test_throttling_asks_for_a_pause(dovecot, relay, connect, put, command, busy, pause):
    put(dovecot, "New")
    relay.on_command = lambda line: relay.reply(line, busy) if command in line else line
    with pytest.raises(SourceError, match="limiting") as caught:
        connect(relay).collect()
    assert caught.value.retry_after == pause


@pytest.mark.parametrize(
    ("greeting", "read"),
    [
        (b"The Microsoft Exchange IMAP4 service is ready.", ["Labels"]),
        (b"Proton Mail Bridge 03.04.02", ["Calendar"]),
        (b"Ready.", ["Calendar", "Labels"]),
    ],
)
def test_a_providers_folders_that_hold_no_mail_of_their_own(
    dovecot, relay, connect, put, greeting, read
):
    for name in ("Calendar", "Labels"):
        put(dovecot, name, folder=name)
    relay.on_answer = lambda line: re.sub(rb"Dovecot.*ready\.", greeting, line)
    assert sorted(connect(relay).topics()) == read


def test_a_withheld_mail_is_a_gap_until_it_comes(dovecot, relay, connect, put):
    for days in (3, 2, 1):
        put(dovecot, str(days), days)
    second = re.compile(rb"FETCH \S*2\S* \(BODY")
    relay.on_command = lambda line: relay.reply(line, b"NO Bad") if second.search(line) else line
    reader = connect(relay)
    assert reader.topics() == ["3", "1"]
    assert sum(len(batch.set_aside) for batch in reader.batches) == 1
    assert reader.batches[-1].gaps == ["The server will not give 1 recent mail in INBOX."]
    relay.on_command = lambda line: line
    assert reader.topics() == ["2"]
    assert reader.batches[-1].gaps == []


def test_a_folder_that_will_not_open_is_a_gap(dovecot, relay, connect, put):
    put(dovecot, "Open")
    put(dovecot, "Shut", folder="Shared")
    relay.on_command = lambda line: relay.reply(line, b"NO Denied") if b"Shared" in line else line
    reader = connect(relay)
    assert reader.topics() == ["Open"]
    assert "Shared cannot be opened" in reader.batches[-1].gaps[0]
    relay.on_command = lambda line: line
    assert reader.topics() == ["Shut"]


def test_large_attachments_are_not_downloaded(dovecot, relay, connect, parse):
    raw = mail("Sunday.", html="<p>Sunday.</p>", files={"map.png": bytes(2_000_000)})
    dovecot.deliver(raw)
    answers = []
    relay.on_answer = lambda line: answers.append(line) or line
    assert connect(relay).collect() == [parse(raw)]
    assert sum(map(len, answers)) < 10_000


def test_a_pdf_in_a_large_mail_is_read_unless_it_is_too_large(server, connect, parse):
    raw = mail(files={"a.pdf": pdf("Recital at six"), "b.pdf": bytes(5_600_000)})
    server.deliver(raw)
    (message,) = connect(server).collect()
    assert message == parse(raw)
    assert "Recital at six" in message.text
    assert "over 5 MiB" in message.text


def test_large_mail_reads_the_same_from_either_server(server, connect, parse):
    enclosed = mail("At the hall.", subject="Recital")
    mails = [mail(files={"a.bin": bytes(900_000), "b.eml": enclosed}), mail("word " * 250_000)]
    for raw in mails:
        server.deliver(raw)
    assert connect(server).collect() == [parse(raw) for raw in mails]


def test_gmail_is_read_through_all_mail_alone(dovecot, relay, connect, put):
    labels = [rb'"\\Inbox"', b"", rb'"\\Sent"', rb'"\\Draft"', b'"Lists/News" 2024']
    for days, subject in enumerate(["Inbox", "Archived", "Sent", "Draft", "Skipped"]):
        put(dovecot, subject, 9 - days, "Everything")
    put(dovecot, "Inbox")

    def answer(line):
        if listed := re.match(rb"\* (\d) FETCH \(.*INTERNALDATE", line):
            return line.replace(b"(", b"(X-GM-LABELS (%s) " % labels[int(listed[1]) - 1], 1)
        return line.replace(b"IMAP4rev1", b"IMAP4rev1 X-GM-EXT-1")

    relay.on_answer = answer
    relay.on_command = lambda line: line.replace(b" X-GM-LABELS", b"")
    messages = connect(relay, skip_folders=["Lists"]).collect()
    found = [(message.thread_name, message.from_me) for message in messages]
    assert found == [("Inbox", False), ("Archived", False), ("Sent", True)]
    assert b"INBOX" not in b"".join(relay.commands)
