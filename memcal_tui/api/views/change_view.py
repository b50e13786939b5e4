"""A change in words: who did what, its old and new values, and its state."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import Struct

from memcal_tui import ids
from memcal_tui.api.views import repeat_wording, time_labels
from memcal_tui.clock import Clock
from memcal_tui.flags.reviews import SKIPPED
from memcal_tui.home import Home
from memcal_tui.memory import events, kinds
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import Difference, LogEntry
from memcal_tui.memory.events.field_wording import field_value
from memcal_tui.memory.items import item_store
from memcal_tui.memory.loose_ends.loose_end_kind import LOOSE_ENDS, MOMENT_FIELDS
from memcal_tui.memory.notes import note_store
from memcal_tui.plans import wording
from memcal_tui.plans.model import is_all_day, to_moment
from memcal_tui.text import counted, one_line

WRITERS = {"owner": "you", "assistant": "the assistant", "calendar": "the calendar"}
LABELS = {
    "start": "When",
    "end": "Ends",
    "location": "Where",
    "people": "With",
    "recurrence": "Repeats",
    "remind_at": "Remind",
}
_VERBS = {
    "add": "added",
    "correct": "corrected",
    "confirm": "confirmed",
    "reject": "rejected",
    "undo": "undid",
    "merge": "merged",
    "link": "linked",
    "unlink": "unlinked",
    "review": "reviewed",
}
_ON_NOTES = {
    "remember": "wrote a note",
    "curate": "curated the notes",
    "restrict": "restricted a note",
    "unrestrict": "shared a note",
    "restore": "restored a note",
    "keep": "kept a note",
    "forget": "forgot a note",
}
_NOUNS = {"loose_end": "loose end"}
_MOST_NAMED = 6
_NO_ZONE = (None, "UTC", "Etc/UTC")


class WordedField(Struct, frozen=True):
    difference: Difference
    label: str
    scope: str
    """`only on Sat 6 Mar`, `from Sat 6 Mar on`, or empty for the whole plan."""
    old: str
    new: str


def load(home: Home, change_id: int) -> LogEntry:
    return change_history.entry(home.db, change_id)


def public_id(home: Home, item_id: int) -> str:
    return kinds.public_id(home.db, item_id)


def listed(
    home: Home, about: str | None, limit: int, *, dream: bool, reviews: bool
) -> list[LogEntry]:
    """Newest first: all, or those of the event, note or change whose id was typed."""
    db, letter = home.db, (about or "")[:1].upper()
    change_ids = item_ids = None
    if about and letter == "C":
        change_ids, reviews = [load(home, ids.number(about, "C")).id], True
    elif about and letter == "N":
        change_ids = note_store.changes(db, ids.number(about, "N"))
    elif about and letter == "L":
        item_id = ids.number(about, "L")
        item_ids = [item_id] if kinds.of_item(db, item_id) is LOOSE_ENDS else []
    elif about:
        item_ids = list(
            item_store.family(db, item_store.surviving(db, *ids.event_and_key(about))[0])
        )
    return change_history.listed(
        db,
        min(limit, 10**9),
        change_ids=change_ids,
        item_ids=item_ids,
        writer="dream" if dream else None,
        reviews=reviews,
    )


def touched(home: Home, entry: LogEntry) -> tuple[list[str], list[str]]:
    """For a change to no event: the ids of what it touched, and any note that it wrote."""
    if entry.item_id:
        return [], []
    notes = note_store.of_change(home.db, entry.id)
    named = change_history.snapshot_subjects(home.db, entry.id)
    texts = [note.text for note in notes if entry.kind == "remember" and not note.restricted]
    return sorted({*named, *(f"N{note.id}" for note in notes)})[:_MOST_NAMED], texts


def subject(home: Home, entry: LogEntry, *, naming: bool = True) -> str:
    """`2 messages for E1 Poker`. Without `naming` the plan is left out, for its own history."""
    kind = kinds.named(entry.item_kind)
    item = kind.stored.find(home.db, entry.item_id) if entry.item_id and naming else None
    what = {
        "review": counted(len(entry.covers), "message") if entry.covers else "what went unread",
        "link": f"{entry.differences and entry.differences[0].new}",
        "unlink": f"{entry.differences and entry.differences[0].old}",
    }.get(entry.kind, f"C{entry.target}" if entry.target else "")
    plan = f"{kind.public_id(item.id)} {one_line(item.plan.title, 60)}" if item else ""
    return " for ".join(filter(None, [what, plan]))


def summary(home: Home, entry: LogEntry, *, naming: bool = True) -> str:
    """`the assistant corrected E1 Poker`."""
    writer = WRITERS.get(entry.writer, entry.writer)
    if entry.kind in _ON_NOTES:
        return f"{writer} {_ON_NOTES[entry.kind]}"
    verb = _VERBS.get(entry.kind, entry.kind.replace("_", " "))
    if entry.kind == "review" and entry.reason == SKIPPED:
        verb = "skipped"
    elif entry.outcome == "proposed":
        noun = "change" if entry.kind != "add" else _NOUNS.get(entry.item_kind, "plan")
        verb = f"proposed a {noun}"
    elif entry.target and entry.kind in ("add", "correct"):
        verb = "accepted"
    return f"{writer} {verb} {subject(home, entry, naming=naming)}".rstrip()


def state(entry: LogEntry) -> str:
    return "awaiting you" if entry.state == "open" else entry.state or ""


def why_not_applied(entry: LogEntry) -> str | None:
    return entry.reason if entry.outcome == "proposed" else None


def fields_of(home: Home, entry: LogEntry) -> list[WordedField]:
    event = events.find(home.db, entry.item_id) if entry.item_id else None
    # A link's one difference is its thread, which `subject` names.
    shown = [] if entry.kind in ("link", "unlink") else entry.differences
    zone = event.plan.zone if event else None
    return fields(home.clock, shown, zone, new=entry.kind == "add", onward=entry.onward)


def fields(
    clock: Clock,
    differences: Sequence[Difference],
    zone: str | None,
    *,
    new: bool,
    onward: bool = False,
) -> list[WordedField]:
    """`zone` is the plan's. A first zone is left out, and so are the defaults of a `new` plan."""
    zones = next(((d.old, d.new) for d in differences if d.field == "zone"), (zone, zone))
    scope = "from {} on" if onward else "only on {}"
    return [
        WordedField(
            difference,
            LABELS.get(difference.field, difference.field.title()),
            difference.scope and scope.format(time_labels.day(clock, difference.scope[:10])),
            _value(clock, difference.field, difference.old, zones[0]),
            _value(clock, difference.field, difference.new, zones[1]),
        )
        for difference in differences
        if (difference.field != "zone" or difference.old not in _NO_ZONE)
        and not (new and difference.new in (None, [], "confirmed", "open", "todo"))
    ]


def _value(clock: Clock, field: str, value: object, zone: str | None) -> str:
    if field == "recurrence" and isinstance(value, str):
        return repeat_wording.in_words(value, clock.zone)
    if field == "end" and isinstance(value, str) and is_all_day(value):
        # It is stored as the day after the last.
        value = to_moment(date.fromisoformat(value) - timedelta(days=1))
    if field in ("start", "end") and isinstance(value, str) and zone not in _NO_ZONE:
        return wording.when(value, None, clock.zone, clock.today().year, zone)
    if field in MOMENT_FIELDS:
        return LOOSE_ENDS.value_words(field, value, clock)
    return field_value(field, value, clock)
