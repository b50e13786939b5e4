import socket
from contextlib import closing, suppress
from datetime import datetime
from threading import Thread

import pytest

from memcal_tui.clock import DAY, FixedClock
from memcal_tui.sources.base import Context
from memcal_tui.sources.mail.imap_source import ImapSource
from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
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


@pytest.fixture(scope="session")
def options():
    return ReadOptions(zone=CLOCK.zone, now=CLOCK.now(), me=frozenset({imap.USER}))


@pytest.fixture(scope="session")
def parse(options):
    def parse(raw, **details):
        batch = Batch()
        add_mail(batch, raw if isinstance(raw, bytes) else raw.encode(), "it", options, **details)
        assert batch.set_aside == []
        return batch.messages[0]

    return parse


class Relay:
    """Stands between the source and a real server, to stall, drop or reword their talk."""

    def __init__(self, port):
        self.on_command = self.on_answer = lambda line: line
        self.commands = []
        self._target = port
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        port = self._listener.getsockname()[1]
        self.settings = {"host": "127.0.0.1", "port": port, "user": imap.USER, "security": "none"}
        Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", self._target))
                self._sockets += [near, far]
                for ends in ((near, far, self._command), (far, near, self._answer)):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _command(self, line):
        self.commands.append(line)
        return self.on_command(line)

    def _answer(self, line):
        return self.on_answer(line)

    def _pass_on(self, source, sink, reword):
        with suppress(OSError), source.makefile("rb") as lines:
            for line in lines:
                sink.sendall(reword(line))

    def reply(self, command, text):
        """Answer in the server's place."""
        self._sockets[-2].sendall(command.split()[0] + b" " + text + b"\r\n")
        return b""

    def drop(self):
        # The source may connect again before the last of these is closed.
        ends, self._sockets = self._sockets, []
        for end in ends:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)
        return b""

    def close(self):
        self._sockets.append(self._listener)
        self.drop()


@pytest.fixture
def relay(dovecot):
    with closing(Relay(dovecot.plain_port)) as started:
        yield started
