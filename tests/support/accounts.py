"""An account of every kind of source, behind one shape: a config, and a way to deliver a text."""

import json
import threading
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import utime
from uuid import uuid4

from memcal_tui.config import SourceConfig
from tests.support.beeper import beeper_desktop
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.chat_databases import messages_database, whatsapp_database
from tests.support.graph import microsoft_graph
from tests.support.imap import dovecot, mail, pymap
from tests.support.matrix import matrix_account, synapse
from tests.support.slack import slack_workspace


@dataclass
class Account:
    kind: str
    settings: dict
    secret: str
    deliver: Callable[[str], object]
    """Every text goes to the same conversation, where the source has conversations."""
    pushes: bool = True
    sign_in: Callable[[object], None] = lambda vault: None

    def config(self, secret=None):
        secret = secret or self.secret
        command = f"echo '{secret}'" if secret else None
        return SourceConfig("account", self.kind, False, command, self.settings)


@contextmanager
def _imap(start, _):
    with start() as server:
        deliver = lambda text: server.deliver(mail(text, references=["root@example.org"]))  # noqa: E731
        yield Account("imap", server.settings, server.password, deliver)


@contextmanager
def _caldav(_):
    with caldav_server() as server:
        deliver = lambda text: server.put(vcalendar(vevent(uuid4().hex, title=text)))  # noqa: E731
        yield Account("caldav", server.settings, server.password, deliver, pushes=False)


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def _feed(folder):
    entries, feed = [], folder / "private-link.ics"

    def deliver(text):
        entries.append(vevent(uuid4().hex, title=text))
        feed.write_text(vcalendar(*entries))
        utime(feed, (0, 1e9 + len(entries)))

    feed.write_text(vcalendar())
    utime(feed, (0, 1e9))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield Account(
            "ics", {}, f"http://127.0.0.1:{server.server_port}/{feed.name}", deliver, pushes=False
        )
        server.shutdown()


@contextmanager
def _folder(folder):
    def deliver(text):
        line = {"id": uuid4().hex, "thread": "poker", "sender": "Jordan", "text": text}
        with open(folder / "chat.jsonl", "a") as lines:
            lines.write(json.dumps(line | {"sent_at": datetime.now(UTC).isoformat()}) + "\n")

    yield Account("folder", {"path": str(folder)}, "", deliver)


@contextmanager
def _chat(start, folder, pushes=True):
    with start(folder) as chat:
        yield Account(chat.kind, chat.settings, chat.secret, chat.deliver, pushes)


@contextmanager
def _graph(_):
    with microsoft_graph() as graph:
        yield Account(graph.kind, graph.settings, "", graph.deliver, False, graph.sign_in)


@contextmanager
def _homeserver(folder):
    with synapse(folder) as url, matrix_account(url) as account:
        yield account


ACCOUNTS = {
    "pymap": partial(_imap, pymap),
    "dovecot": partial(_imap, dovecot),
    "caldav": _caldav,
    "graph": _graph,
    "ics": _feed,
    "folder": _folder,
    "matrix": partial(_chat, _homeserver),
    "slack": partial(_chat, lambda _: slack_workspace(), pushes=False),
    "beeper": partial(_chat, lambda _: beeper_desktop()),
    "imessage": partial(_chat, messages_database),
    "whatsapp": partial(_chat, whatsapp_database),
}
"""Each takes an empty folder and is a context manager."""
