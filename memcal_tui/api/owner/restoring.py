"""Carries into a restored database what the owner has hidden since, and marks what it loses."""

from collections.abc import Callable

import msgspec

from memcal_tui.archive import source_rows
from memcal_tui.archive.privacy import disappearing, erase, expiries, hiding, restored_privacy
from memcal_tui.flags import holes
from memcal_tui.home import Home
from memcal_tui.memory.items import restore_losses
from memcal_tui.memory.notes import (
    restored_restrictions,
)
from memcal_tui.store import sequences
from memcal_tui.store.database import Database, is_damage
from memcal_tui.store.driver import sqlite3
from memcal_tui.text import counted


class Carried(msgspec.Struct):
    rules: int = 0
    purged: int = 0
    restricted: int = 0
    lifted_rules: int = 0
    """Rules that the backup has and the owner had lifted since. They hold again."""
    lost_events: int = 0
    warned_events: int = 0
    incomplete: bool = False
    """The replaced database was too damaged to tell all of this."""

    def add_rules(self, rules: restored_privacy.CarriedRules) -> None:
        self.rules += rules.added
        self.lifted_rules += rules.lifted

    @property
    def explained(self) -> list[str]:
        counts = (
            (self.rules, "Kept {} made since the backup.", "privacy rule"),
            (self.restricted, "Kept {} restricted.", "note"),
            (self.purged, "Kept {} purged.", "message"),
            (self.lifted_rules, "Brought back {} that you had lifted. See 'memcal mute'.", "rule"),
            (self.lost_events, "Lost {} made since the backup.", "event"),
            (self.warned_events, "Flagged {} whose later news may be lost.", "event"),
        )
        lines = [line.format(counted(count, noun)) for count, line, noun in counts if count]
        if self.incomplete:
            lines.append(
                "The damaged database could not be read whole. Check 'memcal mute', and repeat "
                "any purge or restriction that you made after the backup."
            )
        return lines


def carry_over(home: Home, restored: Home) -> Carried:
    carried = Carried()
    steps: tuple[Callable[[Database, Home, Carried], None], ...] = (
        _keep_ids_growing,
        _open_holes,
        _carry_sender_rules,
        _carry_thread_rules,
        _carry_restrictions,
        _carry_purges,
        _carry_expiries,
    )
    db, now = restored.db, restored.clock.now()
    for step in steps:
        try:
            with db.writing():
                step(home.db, restored, carried)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            carried.incomplete = True
    with db.writing():
        if carried.incomplete:
            event_ids = restore_losses.plans(db).keys()
            holes.open_for_items(db, now, event_ids, "restored", restored_privacy.last_written(db))
        if carried.rules:
            hiding.reapply(db, now)
        disappearing.erase_due(db, now)
    erase.finish(restored)
    carried.warned_events = sum(hole.cause == "restored" for hole in holes.active(db))
    return carried


def _keep_ids_growing(current: Database, restored: Home, _: Carried) -> None:
    """An id that an assistant still remembers must never come to mean something else."""
    sequences.continue_from(restored.db, current)


def _open_holes(current: Database, restored: Home, carried: Carried) -> None:
    db, now = restored.db, restored.clock.now()
    item_ids = restore_losses.with_lost_news(current, db)
    holes.open_for_items(db, now, item_ids, "restored", restored_privacy.last_written(db))
    carried.lost_events = restore_losses.count_lost(current, db)


def _carry_sender_rules(current: Database, restored: Home, carried: Carried) -> None:
    carried.add_rules(restored_privacy.carry_sender_rules(current, restored.db))


def _carry_thread_rules(current: Database, restored: Home, carried: Carried) -> None:
    carried.add_rules(restored_privacy.carry_thread_rules(current, restored.db))


def _carry_restrictions(current: Database, restored: Home, carried: Carried) -> None:
    carried.restricted = restored_restrictions.carry(current, restored)


def _carry_purges(current: Database, restored: Home, carried: Carried) -> None:
    db = restored.db
    added, to_erase = restored_privacy.carry_purges(current, db)
    erase.erase(db, restored.clock.now(), to_erase)
    carried.purged = added + len(to_erase)


def _carry_expiries(current: Database, restored: Home, _: Carried) -> None:
    then = source_rows.ids_by_name(restored.db)
    same = {
        now: then[name] for name, now in source_rows.ids_by_name(current).items() if name in then
    }
    expiries.carry(current, restored.db, same)
