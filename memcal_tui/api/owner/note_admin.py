"""The owner's actions on notes. They load the ORM when called, so keep them off the UI loop."""

from memcal_tui.home import Home
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note


def add(
    home: Home,
    subject: str,
    attribute: str,
    value: str,
    *,
    restricted: bool,
    replaces: int | None = None,
) -> tuple[Note, int | None]:
    """On the owner's word. Returns the note, and the change unless it was noted already."""
    from memcal_tui.memory.notes.remembering import remember

    said = subject, attribute, value
    result = remember(home, "owner", *said, [], replaces=replaces, restricted=restricted)
    return note_store.load(home.db, result.note or 0, for_owner=True), result.change
