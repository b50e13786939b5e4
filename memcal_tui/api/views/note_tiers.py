"""The notes under the headings that the owner sees, those that need a decision first."""

from functools import partial

from msgspec import Struct

from memcal_tui.home import Home
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note


class NoteTiers(Struct, frozen=True):
    tiers: dict[str, list[Note]]
    total: int
    more: bool


def read_tiers(home: Home, query: str, limit: int) -> NoteTiers:
    """`limit` holds for each tier."""
    find = partial(
        note_store.search, home.db, query, statuses=["active"], limit=limit, for_owner=True
    )
    found = {
        "Proposed: not in use until you confirm": find(statuses=["proposed"]),
        "Standing warnings": find(kind="pattern", restricted=False),
        "Facts": find(kind="fact", restricted=False),
        "Restricted: yours alone": find(restricted=True),
        "Cautions": find(kind="caution", restricted=False),
        "Faded or superseded": find(statuses=note_store.PAST),
    }
    matching = {note.id for note in found["Facts"].notes}
    disputed = [
        note
        for sides in note_store.contradictions(home.db)[:limit]
        if not query or matching.intersection(side.id for side in sides)
        for note in sides
    ]
    tiers = {"Contradictions": disputed} | {
        name: [note for note in page.notes if note not in disputed] for name, page in found.items()
    }
    omitted = sum(page.omitted for page in found.values())
    return NoteTiers(tiers, sum(len(page.notes) for page in found.values()) + omitted, omitted > 0)


def count_proposed(home: Home) -> int:
    page = note_store.search(home.db, statuses=["proposed"], limit=1, for_owner=True)
    return len(page.notes) + page.omitted


def is_past(note: Note) -> bool:
    """Faded or superseded."""
    return note.status in note_store.PAST
