"""Imports made-up mails, and looks for words in every file of a home."""

import subprocess
from email.utils import format_datetime
from itertools import count

from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from tests.support.life import OLD_PLAN, SATURDAY

_numbers = count()


def mail(life, sender, subject, body, key=None, after=(), days_ago=0):
    """As the mail reader hands it to ingest. Each is sent a second after the last."""
    life.clock.advance(1)
    sent = format_datetime(life.clock.local(life.clock.now() - days_ago * 86_400))
    references = " ".join(f"<{parent}@x>" for parent in after)
    raw = (
        f"From: {sender} <{sender.lower()}@example.org>\nSubject: {subject}\nDate: {sent}\n"
        f"Message-ID: <{key or next(_numbers)}@x>\nReferences: {references}\n"
        f"Content-Type: text/plain; charset=utf-8\n\n{body}\n"
    )
    batch = Batch()
    options = ReadOptions(zone=life.clock.zone, now=life.clock.now())
    add_mail(batch, raw.encode(), "mail", options)
    return batch.messages[0]


def poker_by_mail(life, subject="Saturday", days_ago=0):
    """E1 rests on Jordan's mail `root`, to which Kit has replied. Nothing is open."""
    life.deliver(
        mail(life, "Jordan", subject, OLD_PLAN, "root", days_ago=days_ago),
        mail(life, "Kit", f"Re: {subject}", "I am in", "kit", ["root"], days_ago),
    )
    values, cited = {"title": "Poker", "start": SATURDAY}, [Citation(1, OLD_PLAN)]
    write(life.home, Write(writer="owner", values=values, evidence=cited))
    life.call("review", messages=["M2"])


def files_with(word, home_path, but=()):
    """Reads through another process, as closing a database's file would drop our locks on it."""
    found = subprocess.run(["grep", "-rlia", word, home_path], capture_output=True, text=True)
    return sorted(set(found.stdout.splitlines()) - set(map(str, but)))
