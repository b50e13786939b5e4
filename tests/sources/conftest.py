import io
import json
import zipfile
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from memcal_tui.clock import DAY, Clock, FixedClock
from memcal_tui.sources.base import Context
from memcal_tui.sources.files.detect import read_file
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.registry import source_class


class Follower:
    """Collects as the engine does, keeping the cursor as JSON between passes."""

    def __init__(self, account, clock=None, **context):
        clock = clock or Clock()
        usual = {"secret": lambda: account.secret, "history_before": clock.now() - 30 * DAY}
        self.context = Context(name="chat", clock=clock, **usual | context)
        self.source = source_class(account.kind)(account.settings, self.context)
        self.cursor, self.batches = "{}", []

    def collect(self, most=None):
        """The messages of a pass, or of its first few batches."""
        self.batches = []
        for batch in islice(self.source.collect(json.loads(self.cursor)), most):
            self.batches.append(batch)
            if batch.cursor is not None:
                self.cursor = json.dumps(batch.cursor)
        return self.all("messages")

    def texts(self, most=None):
        return [message.text for message in self.collect(most)]

    def all(self, field):
        return [item for batch in self.batches for item in getattr(batch, field) or []]

    @property
    def muted(self):
        return {key: value for batch in self.batches for key, value in batch.muted.items()}


@pytest.fixture
def follow():
    followers = []

    def start(*arguments, **context):
        followers.append(Follower(*arguments, **context))
        return followers[-1]

    yield start
    for follower in followers:
        follower.source.close()


@pytest.fixture
def clock():
    return FixedClock("2027-01-02T12:00", "Etc/UTC")


@pytest.fixture
def read(tmp_path, clock):
    """Reads a file as an import does, first writing it if given its content."""

    def messages(name, content=None, zone="Etc/UTC", **options):
        path = tmp_path / name
        if content is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        messages.batches = []
        for batch in read_file(path, ReadOptions(ZoneInfo(zone), clock.now(), **options)):
            messages.batches.append(batch)
        messages.set_aside = [why for batch in messages.batches for why in batch.set_aside]
        return [message for batch in messages.batches for message in batch.messages]

    return messages


@pytest.fixture
def zipped():
    def pack(files):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                text = content if isinstance(content, str | bytes) else json.dumps(content)
                archive.writestr(name, text)
        return data.getvalue()

    return pack
