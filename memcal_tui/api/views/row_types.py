"""The read-only rows that views return, and their constants, for interfaces to import."""

from memcal_tui.archive.coverage import Coverage
from memcal_tui.archive.pages import Archived
from memcal_tui.archive.passes import HISTORY_DAYS
from memcal_tui.archive.turns.turn_log import Turn
from memcal_tui.flags.counts import Flags
from memcal_tui.flags.holes import IN_WORDS, Cause
from memcal_tui.memory.changes.change_history import LogEntry, Quote
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.event_listing import EventListing
from memcal_tui.memory.loose_ends import LooseEnd
from memcal_tui.memory.notes.note_model import Note

__all__ = [
    "HISTORY_DAYS",
    "IN_WORDS",
    "Archived",
    "Cause",
    "Coverage",
    "Event",
    "EventListing",
    "Flags",
    "LogEntry",
    "LooseEnd",
    "Note",
    "Quote",
    "Turn",
]
