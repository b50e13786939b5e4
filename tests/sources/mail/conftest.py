from datetime import datetime

import pytest

from memcal_tui.clock import DAY, FixedClock
from memcal_tui.sources.base import Context
from memcal_tui.sources.mail.imap import ImapSource
from tests.support import imap

CLOCK = FixedClock("2025-03-04T12:00", "America/New_York")  # Dovecot keeps no future dates.


class Reader:
    """An IMAP source, with the cursor that the engine would keep for it."""

    def __init__(self, settings, password, **context):
        context = Context(
            name="mail",
            clock=CLOCK,
            secret=lambda: password,
            history_before=CLOCK.now() - 30 * DAY,
            **context,
        )
        self.source = ImapSource(settings, context)
        self.cursor = {}
        self.batches = []

    def steps(self):
        self.batches = []
        for batch in self.source.collect(self.cursor):
            self.batches.append(batch)
            self.cursor = self.cursor if batch.cursor is None else batch.cursor
            yield batch

    def collect(self):
        return [message for batch in self.steps() for message in batch.messages]

    def topics(self):
        return [message.thread_name for message in self.collect()]


@pytest.fixture
def connect():
    readers = []

    def connect(server, *, password=imap.PASSWORD, context=None, **settings):
        readers.append(Reader({**server.settings, **settings}, password, **(context or {})))
        return readers[-1]

    yield connect
    for reader in readers:
        reader.source.close()


@pytest.fixture
def put():
    def put(server, subject, days_ago=1, folder="INBOX", **details):
        moment = datetime.fromtimestamp(CLOCK.now() - days_ago * DAY, CLOCK.zone)
        raw = imap.mail(subject=subject, sent_at=moment, **details)
        server.deliver(raw, folder, stored_at=moment)
        return raw

    return put


@pytest.fixture(params=["pymap", "dovecot"])
def server(request):
    with getattr(imap, request.param)() as started:
        yield started


@pytest.fixture
def dovecot():
    with imap.dovecot() as started:
        yield started
