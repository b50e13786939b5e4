"""The steps after ingest. Each finds its own work in the database, so a crash skips nothing."""

from memcal_tui.home import Home
from memcal_tui.ingest.arrivals import UNCOPIED_ENTRIES


def after_ingest(home: Home) -> None:
    if home.db.value(f"SELECT 1 {UNCOPIED_ENTRIES}"):
        from memcal_tui.memory.calendar import copy_entries

        copy_entries(home)
