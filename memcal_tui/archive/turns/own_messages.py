"""Archives what is said to memcal itself: conversation turns and the owner's forms."""

from memcal_tui.archive import messages
from memcal_tui.archive.ingest.save import save
from memcal_tui.archive.passes import source_id
from memcal_tui.home import Home
from memcal_tui.sources.records import Batch, Message


def archive(home: Home, source: str, thread: str, key: str, role: str, text: str) -> int:
    """The message's id. A key that is already there keeps its first text.

    An `unverified` prompt is stored as the user's turn, but not as from the owner.
    """
    owner = role == "user"
    message = Message(key, thread, "owner" if owner else role, None, text, from_me=owner)
    role = "user" if role == "unverified" else role
    with home.db.writing():
        save(home, source_id(home, source, "own"), Batch([message]), role=role)
        return messages.id_by_key(home.db, source, message.id) or 0
