"""Notes as the owner sees them, restricted ones included."""

from msgspec import Struct

from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry, Quote
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.memory.notes.note_store import NotePage
from memcal_tui.text import counted

_RIVALS = 3


class NoteDetails(Struct, frozen=True):
    note: Note
    rivals: list[Note]
    """The notes that disagree with it."""
    quotes: list[Quote]
    history: list[LogEntry]

    @property
    def why_not_applied(self) -> str | None:
        reasons = (entry.reason for entry in self.history[::-1] if entry.outcome == "proposed")
        return next(filter(None, reasons), None) if self.note.status == "proposed" else None


def details(home: Home, note_id: int) -> NoteDetails:
    db = home.db
    note = note_store.load(db, note_id, for_owner=True)
    history = [change_history.entry(db, change_id) for change_id in note_store.changes(db, note.id)]
    quotes = note_store.quotes(db, note.id, for_owner=True)
    return NoteDetails(note, note_store.rivals(db, note), quotes, history)


def search(home: Home, query: str, limit: int, *, past: bool, only_restricted: bool) -> NotePage:
    """Newest first. `past` adds archived and superseded notes."""
    return note_store.search(
        home.db,
        query,
        statuses=note_store.CURRENT + note_store.PAST * past,
        restricted=only_restricted or None,
        limit=limit,
        for_owner=True,
    )


def marks(home: Home, note: Note) -> list[str]:
    """What sets it apart from a plain, active fact."""
    rivals = ", ".join(f"N{rival.id}" for rival in note_store.rivals(home.db, note, _RIVALS))
    applying = {
        "restricted": note.restricted,
        note.status: note.status != "active",
        "yours": note.stated,
        f"disagrees with {rivals}": rivals,
        f"caution, {counted(note.records, 'time')}": note.kind == "caution",
        f"standing warning, {counted(note.records, 'time')}": note.kind == "pattern",
    }
    return [mark for mark, applies in applying.items() if applies]
