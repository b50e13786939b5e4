"""Notes as rows, and one note with its evidence or beside its rival."""

from memcal_tui.api.views import note_tiers, note_view, time_labels
from memcal_tui.api.views.row_types import Note
from memcal_tui.home import Home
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
from memcal_tui.screens.styled_text import Key, Words, accent, bold, dim, info, joined, warn
from memcal_tui.text import counted

_COLUMNS = Column(), Column(1, most=24), Column(1, most=24), Column(2), Column(right=True)


def notes_sheet(home: Home, query: str, limit: int) -> Sheet:
    found = note_tiers.read_tiers(home, query, limit)
    rows: list[Row] = []
    for name, notes in found.tiers.items():
        rows += (
            [heading(name, first=not rows), *(_row(home, note) for note in notes)] if notes else []
        )
    none = ("No notes yet. ", Key("add_note"), " writes one; dream and assistants add the rest.")
    empty = ("No note matches. ", Key("back"), " clears the filter.") if query else none
    return Sheet("Notes", rows, dim(counted(found.total, "note")), _COLUMNS, empty, found.more)


def _row(home: Home, note: Note) -> Row:
    marks = [
        (note.restricted, accent("■")),
        (note_tiers.is_past(note), dim("–")),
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
    details = note_view.details(home, note.id)
    for rival in details.rivals[:3]:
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
        lines = [*_about(home, note), *change_lines.quotes(home, details.quotes[-5:])]
        if reason := details.why_not_applied:
            lines.append(Prose((info("◆ not applied: "), reason)))
    return Sheet(
        f"N{note.id} {note.subject}, {note.attribute}", [Row(tuple(lines), copied=note.text)]
    )


def _said(home: Home, note: Note) -> Words:
    quoted = change_lines.quoted(home, note_view.details(home, note.id).quotes[-2:], "\n")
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
