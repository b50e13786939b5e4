"""Standing warnings, and the notes that bear on a turn. Their text goes through `outside_text`."""

from memcal_tui.clock import Clock
from memcal_tui.memory.notes import note_index, note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.memory.outside_text import bare, in_quotes
from memcal_tui.plans import wording
from memcal_tui.store.database import Database
from memcal_tui.text import counted, one_line

_WARNINGS = 3
_NOTES = 6
_SIDES = 4
_SHARE_OF_BRIEF = 3
_ALWAYS_ALLOWED = 600


def note_lines(db: Database, clock: Clock, query: str, room: int) -> list[str]:
    """As many as fit in a third of the room. Notes on one matter fit together or not at all."""
    warnings = note_store.warnings(db, _WARNINGS)
    matters = {note.key: note for note in note_index.bearing_on(db, query, _NOTES)}
    blocks = [_matter(db, clock, note) for note in matters.values()]
    # Neither kind can crowd the other out: the best note, the warnings, then the other notes.
    room = max(room // _SHARE_OF_BRIEF, min(room, _ALWAYS_ALLOWED))
    kept = set()
    for block in (*blocks[:1], *map(_warning, warnings), *blocks[1:]):
        if len(block) < room:
            room -= len(block) + 1
            kept.add(block)
    return [block for block in (*blocks, *map(_warning, warnings)) if block in kept]


def _warning(note: Note) -> str:
    return (
        f"Standing warning N{note.id} ({bare(note.subject, 40)}, "
        f"{counted(note.records, 'time')}): {bare(note.value, 160)}."
    )


def _matter(db: Database, clock: Clock, note: Note) -> str:
    """With the others of its key, which curation may not have compared yet."""
    others = note_store.beside(db, note, _SIDES)
    shown = sorted([note, *others[: _SIDES - 1]], key=lambda side: (side.evidence_at, side.id))
    lines = [_fact(db, clock, side) for side in shown]
    if len(others) == _SIDES:
        lines.append("  More on this: memcal_notes.")
    if len(disputed := [f"N{side.id}" for side in shown if side.disputed]) > 1:
        lines.append(f"  {' and '.join(disputed)} disagree. Give each, or ask the owner.")
    return "\n".join(lines)


def _fact(db: Database, clock: Clock, note: Note) -> str:
    when = wording.day(clock.local(note.evidence_at), clock.today().year)
    about = f"{one_line(note.subject, 40)}, {one_line(note.attribute, 40)}"
    said = in_quotes(f"{about}: {one_line(note.value, 140)}", 230)
    source = "the owner, "
    if not note.stated:
        # In quotes, so that nobody passes for the owner by taking that name.
        sender = in_quotes(note_store.said_by(db, note.id), 30)
        source = f'said by "{sender}", ' if sender else ""
    return f'Note N{note.id} "{said}" ({source}{when}).'
