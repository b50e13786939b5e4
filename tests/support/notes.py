"""Shorthand for notes in a `Life`."""

from memcal_tui.archive import incidents
from memcal_tui.dream.curation import curate
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.remembering import remember


def tell(life, value, subject="Jordan", attribute="address", text=None, replaces=None, **message):
    """A minute passes, a message gives the value, and the assistant notes it. Returns the result."""
    life.clock.advance(60)
    said = life.say(text or f"For the record: {value}", **message)
    return cite(life, said, value, subject, attribute, replaces)


def cite(life, message, value, subject="Jordan", attribute="address", replaces=None):
    said = {"subject": subject, "attribute": attribute, "value": value, "replaces": replaces}
    return life.call("remember", **said, evidence=life.quoting(message))


def fact(life, *arguments, **more):
    """Like `tell`, for a write that must apply. Returns the note's number."""
    result = tell(life, *arguments, **more)
    assert result["outcome"] == "applied", result
    return int(result["note"][1:])


def typed(life, value, subject="Jordan", attribute="address", **more):
    life.clock.advance(60)
    return remember(life.home, "owner", subject, attribute, value, [], **more).note


def note(life, number):
    (found,) = note_store.select(life.home.db, "id = ?", [number])
    return found


def values(life, **parameters):
    return [each["value"] for each in life.call("notes", **parameters)["notes"]]


def fail(life, *occasions, kind="stale_answer", subject="assistant"):
    with life.home.db.writing():
        for occasion in occasions:
            life.clock.advance(60)
            incidents.failure(life.home.db, life.clock.now(), kind, subject, occasion)


def succeed(life, kind="stale_answer", subject="assistant"):
    life.clock.advance(60)
    with life.home.db.writing():
        incidents.success(life.home.db, life.clock.now(), kind, subject)


def rules(life):
    """Curates, checks that a second run changes nothing, and returns the rules that acted."""
    lines = curate(life.home)
    assert curate(life.home) == []
    return [line.split()[1].rstrip(":") for line in lines]


def last_change(life):
    return life.home.db.value("SELECT max(id) FROM changes")
