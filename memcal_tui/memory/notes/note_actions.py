"""What only the owner does to a note. Each act is one change, which can be undone."""

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.notes import fact_comparison, note_edits, note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.store.database import json_list, to_json


class Restricted(msgspec.Struct, frozen=True):
    change: int
    notes: list[int]
    """The note, and all that say the same."""
    in_earlier_commits: bool
    messages: list[int]
    """Those that it rests on, which an assistant can still find until they are muted or purged."""

    @property
    def explained(self) -> str:
        lines = [f"Restricted {', '.join(f'N{note}' for note in self.notes)} (C{self.change})."]
        if self.in_earlier_commits:
            lines.append(
                "It leaves the journal's files, but earlier commits still hold it. "
                "'memcal log --rebuild' makes the journal afresh without it."
            )
        if self.messages:
            lines.append(
                f"Assistants can still find {', '.join(map('M{}'.format, self.messages))}, "
                "where it was said. 'memcal mute' hides a thread; 'memcal purge' erases a message."
            )
        return "\n".join(lines)


def restrict(home: Home, note_id: int) -> Restricted:
    """Take a note, and every note that says the same, from assistants, models and the journal."""
    db = home.db
    with db.writing():
        note = note_store.load(db, note_id, for_owner=True)
        if note.restricted:
            raise Refusal(f"N{note.id} is already restricted.")
        members = sorted(
            member
            for other in note_store.with_key(db, note.key)
            if not (other.restricted or other.merged_into)
            if fact_comparison.same(note.key, note.value, other.value)
            for member in note_store.family(db, other.id)
        )
        with changing(home, "owner", "restrict", reason=f"N{note.id}") as change:
            for member in members:
                change.set("notes", member, "restricted", 1)
                change.set("notes", member, "disputed", 0)
            note_edits.unmark_lone(change, note.key)
        committed = any(note_store.get(db, member).journaled for member in members)
        return Restricted(change.id, members, committed, note_store.visible_sources(db, members))


def unrestrict(home: Home, note_id: int) -> int:
    with home.db.writing():
        note = note_store.load(home.db, note_id, for_owner=True)
        if not note.restricted:
            raise Refusal(f"N{note.id} is not restricted.")
        with changing(home, "owner", "unrestrict", reason=f"N{note.id}") as change:
            for member in note_store.family(home.db, note.id):
                change.set("notes", member, "restricted", 0)
    return change.id


def restore(home: Home, note_id: int) -> int:
    """Bring back an archived or superseded note, with its score renewed."""
    with home.db.writing():
        note = _existing(home, note_id)
        if note.status not in ("archived", "superseded"):
            raise Refusal(f"N{note.id} is {note.status}. There is nothing to restore.")
        with changing(home, "owner", "restore", reason=f"N{note.id}") as change:
            change.set("notes", note.id, "state", "active")
            note_edits.add_evidence(change, note.id, "restored", change.now)
    return change.id


def keep(home: Home, note_id: int) -> int:
    """Stand behind a fact: a proposed one applies, and those that disagree are superseded."""
    with home.db.writing():
        note = _existing(home, note_id)
        if note.kind != "fact":
            raise Refusal(f"N{note.id} is a {note.kind}. Only a fact can be kept as your own word.")
        with changing(home, "owner", "keep", reason=f"N{note.id}") as change:
            stand_behind(change, note)
    return change.id


def stand_behind(change: Change, note: Note) -> None:
    change.set("notes", note.id, "state", "active")
    change.set("notes", note.id, "disputed", 0)
    note_edits.add_evidence(change, note.id, "stated", change.now)
    for other in [] if note.restricted else note_store.active(change.db, note.key):
        if fact_comparison.disagree(note.key, note.value, other.value):
            note_edits.retire(change, other.id, "superseded")
    note_edits.unmark_lone(change, note.key)


def forget(home: Home, note_id: int) -> int:
    """Withdraw a note with all its evidence. It does not come back on the same evidence."""
    with home.db.writing():
        note = _existing(home, note_id)
        with changing(home, "owner", "forget", reason=f"N{note.id}") as change:
            family = to_json(note_store.family(home.db, note.id))
            change.deactivate("note_evidence", f"note_id IN {json_list()}", [family])
            change.set("notes", note.id, "disputed", 0)
            note_edits.unmark_lone(change, note.key)
    return change.id


def _existing(home: Home, note_id: int) -> Note:
    note = note_store.load(home.db, note_id, for_owner=True)
    if note.status == "withdrawn":
        raise Refusal(f"N{note.id} was withdrawn. Undo that change, or add the note again.")
    return note
