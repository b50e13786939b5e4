"""Merge: near-duplicates become one note, the oldest, with all their evidence."""

from memcal_tui.dream.curation.curator import Curator, named
from memcal_tui.memory.notes import fact_comparison, note_store
from memcal_tui.memory.notes.note_model import Note


def merge(curator: Curator) -> None:
    curator.in_batches(note_store.crowded_keys(curator.db), _merge)


def _merge(curator: Curator, key: str) -> None:
    by_outline: dict[tuple[str, ...], list[list[Note]]] = {}
    for note in note_store.active(curator.db, key):
        groups = by_outline.setdefault(fact_comparison.outline(note.value), [])
        if group := next((group for group in groups if _belongs(curator, note, group)), None):
            group.append(note)
        else:
            groups.append([note])
    found = (group for groups in by_outline.values() for group in groups if len(group) > 1)
    for kept, *others in sorted(found, key=lambda group: group[0].id):
        _join(curator, kept, others)


def _belongs(curator: Curator, note: Note, group: list[Note]) -> bool:
    if curator.undone("merge", note.id) and any(
        curator.undone_for("merge", note.id, other.id) for other in group
    ):
        return False
    return fact_comparison.same(note.key, note.value, group[0].value)


def _join(curator: Curator, kept: Note, others: list[Note]) -> None:
    other_ids = [other.id for other in others]
    what = f"{named(other_ids)} into N{kept.id}"
    with curator.changing("merge", what, [kept.id, *other_ids]) as change:
        for other in others:
            for member in note_store.family(curator.db, other.id):
                change.set("notes", member, "merged_into", kept.id)
            if other.disputed:
                change.set("notes", other.id, "disputed", 0)
            if other.kind == "pattern":
                change.set("notes", kept.id, "kind", "pattern")
