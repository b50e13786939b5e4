"""The steps after ingest. Each finds its own work in the database, so a crash skips nothing."""

from memcal_tui import gate
from memcal_tui.api.expiring import erase_expired
from memcal_tui.home import Home


def after_ingest(home: Home) -> None:
    """Finish all that is waiting."""
    from memcal_tui.archive.privacy import erase
    from memcal_tui.memory.events.calendar import entry_copies

    erase_expired(home)
    erase.finish(home, patient=False)
    if (home.path / "backups").is_dir():
        from memcal_tui.api.owner.backups import remove_leftovers

        remove_leftovers(home)
    if entry_copies.waiting_uids(home.db, 1):
        from memcal_tui.memory.events.calendar.entry_copying import copy_entries

        copy_entries(home)
    gate.run(home)


def update_journal(home: Home, *, rebuild: bool = False) -> list[str]:
    """Returns what the owner should know, such as a repair."""
    from memcal_tui import journal

    return journal.catch_up(home, rebuild=rebuild)


def after_write(home: Home) -> None:
    """A few milliseconds of it, after a turn or a correction that someone is waiting for."""
    gate.run(home, briefly=True)
