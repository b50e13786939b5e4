"""What the listing commands print with `--json`, in the socket's shapes where it has them."""

from collections.abc import Iterable
from datetime import timedelta

from memcal_tui.api.assistant import loose_end_reads, reads, shapes
from memcal_tui.api.assistant.operation import Json
from memcal_tui.api.views import source_view
from memcal_tui.archive.pages import Archived, MessagePage
from memcal_tui.home import Home
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.store.dream_status import Run

_NOTE_FIELDS = ("kind", "subject", "attribute", "value", "status", "restricted", "disputed")


def events(home: Home, days: int) -> Json:
    today = home.clock.today()
    return reads.events(home, {"from": str(today), "to": str(today + timedelta(days))})


def item(home: Home, public_id: str) -> Json:
    return reads.event(home, {"event": public_id})


def loose_ends(home: Home, *, closed: bool) -> Json:
    return loose_end_reads.loose_ends(home, {"closed": closed})


def changes(home: Home, entries: Iterable[LogEntry]) -> Json:
    listed = [shapes.change(home.clock, e) | {"item": e.public_item_id} for e in entries]
    return {"changes": listed}


def messages(home: Home, page: MessagePage) -> Json:
    return shapes.page(home.clock, page)


def message(home: Home, found: Archived) -> Json:
    return shapes.message(home.clock, found)


def notes(home: Home, found: Iterable[Note], omitted: int = 0) -> Json:
    listed = [
        {"id": f"N{note.id}", "evidence_at": shapes.instant(home.clock, note.evidence_at)}
        | {field: getattr(note, field) for field in _NOTE_FIELDS}
        for note in found
    ]
    return {"notes": listed, "omitted": omitted}


def sources(home: Home) -> Json:
    listed = [
        {
            "name": view.coverage.name,
            "kind": view.coverage.kind,
            "state": view.coverage.state,
            "checked_through": shapes.instant(home.clock, view.coverage.checked_through),
            "troubles": view.troubles,
        }
        for view in source_view.sources(home)
    ]
    return {"sources": listed}


def dreams(home: Home, runs: Iterable[Run]) -> Json:
    listed = [
        {
            "id": run.id,
            "began_at": shapes.instant(home.clock, run.began_at),
            "state": run.state,
            "model": run.model,
            "error": run.error,
            "remarks": run.remarks,
        }
        for run in runs
    ]
    return {"dreams": listed}
