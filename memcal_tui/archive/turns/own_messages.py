"""Archives what is said to memcal itself: conversation turns and the owner's forms."""

from memcal_tui.archive.ingest.save import save
from memcal_tui.archive.passes import source_id
from memcal_tui.home import Home
from memcal_tui.sources.records import Batch, Message


def archive(home: Home, source: str, thread: str, key: str, role: str, text: str) -> int:
    """The message's number. A key that is already there keeps its first text."""
    owner = role == "user"
    message = Message(key, thread, "owner" if owner else role, None, text, from_me=owner)
    with home.db.writing():
        number = source_id(home, source, "own")
        save(home, number, Batch([message]), role=role)
        found = "SELECT id FROM messages WHERE source_id = ? AND external_id = ?"
        return int(home.db.value(found, [number, message.id]) or 0)
