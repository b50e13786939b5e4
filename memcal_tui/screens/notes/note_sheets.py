"""Notes as rows, and one note with its evidence or beside its rival."""

from functools import partial

from memcal_tui.api.views import time_labels
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import Quote
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.screens.sheet import (
    BLANK,
    Beside,
    Cells,
    Column,
    Line,
    Prose,
    Row,
    Sheet,
    facts,
    heading,
)
from memcal_tui.screens.show import change_lines
from memcal_tui.screens.words import Key, Words, accent, bold, dim, info, joined, warn
from memcal_tui.text import counted

_COLUMNS = Column(), Column(1, most=24), Column(1, most=24), Column(2), Column(right=True)


def notes_sheet(home: Home, query: str, limit: int) -> Sheet:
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
        name: [note for note in each.notes if note not in disputed] for name, each in found.items()
    }
    rows: list[Row] = []
    for name, notes in tiers.items():
        rows += [heading(name, first=not rows), *(_row(home, n) for n in notes)] if notes else []
    count = sum(len(each.notes) + each.omitted for each in found.values())
    none = ("No notes yet. ", Key("add_note"), " writes one; dream and assistants add the rest.")
    empty = ("No note matches. ", Key("back"), " clears the filter.") if query else none
    more = any(each.omitted for each in found.values())
    return Sheet("Notes", rows, dim(counted(count, "note")), _COLUMNS, empty, more)


def _row(home: Home, note: Note) -> Row:
    marks = [
        (note.restricted, accent("■")),
        (note.status in note_store.PAST, dim("–")),
        (note.disputed, warn("≠")),
        (note.status == "proposed", info("◆")),
        (note.kind != "fact", warn("!")),
    ]
    mark = next((symbol for applies, symbol in marks if applies), " ")
    when = dim(time_labels.stamp(home.clock, note.evidence_at))
    cells = Cells((mark, note.subject, dim(note.attribute), note.value, when))
    return Row((cells,), note.id, note, note.text)


def note_sheet(home: Home, note: Note | None) -> Sheet:
    if note is None:
        return Sheet("Evidence", [], empty="A note's evidence is shown here.")
    lines: list[Line] = []
    for rival in note_store.rivals(home.db, note, 3):
        lines += [
            Beside("", bold(note.value), warn(" ≠  "), bold(rival.value)),
            Beside("", _said(home, note), "    ", _said(home, rival)),
            BLANK,
        ]
    if lines:
        lines.append(
            Prose((Key("settle"), dim(" keeps the left one. Until then, both are shown.")))
        )
    else:
        lines = [*_about(home, note), *change_lines.quotes(home, _quotes(home, note))]
        lines += _doubt(home, note) if note.status == "proposed" else []
    return Sheet(
        f"N{note.id} {note.subject}, {note.attribute}", [Row(tuple(lines), copied=note.text)]
    )


def _doubt(home: Home, note: Note) -> list[Line]:
    entries = [
        change_history.entry(home.db, change) for change in note_store.changes(home.db, note.id)
    ]
    why = [each.reason for each in entries if each.outcome == "proposed" and each.reason]
    return [Prose((info("◆ not applied: "), reason)) for reason in why[-1:]]


def _quotes(home: Home, note: Note) -> list[Quote]:
    return note_store.quotes(home.db, note.id, for_owner=True)[-5:]


def _said(home: Home, note: Note) -> Words:
    quoted = change_lines.quoted(home, _quotes(home, note)[-2:], "\n")
    return joined(quoted, "\n") or dim("your own word")


def _about(home: Home, note: Note) -> list[Line]:
    state = joined(
        [
            note.status,
            (note.restricted and "restricted") or None,
            (note.stated and "stated by you") or None,
        ]
    )
    seen = f"{counted(note.records, 'time')}, on {counted(note.occasions, 'occasion')}"
    fades = (
        note.fades_at and note.status == "active" and time_labels.stamp(home.clock, note.fades_at)
    )
    return facts(
        [
            (note.kind.title(), bold(note.value)),
            ("State", state),
            ("Seen", seen if note.kind != "fact" else None),
            ("Fades", fades or None),
        ]
    )
