"""What calibration would do now. It only reads."""

import msgspec
from sqlmodel import col, select

from memcal_tui.clock import DAY
from memcal_tui.dream.calibration import moves, outcomes
from memcal_tui.dream.calibration.moves import Move
from memcal_tui.errors import MemcalError
from memcal_tui.flags.backlog import Rung
from memcal_tui.gate import thresholds
from memcal_tui.gate.thresholds import DEFAULT, Thresholds
from memcal_tui.home import Home
from memcal_tui.memory.overrides import Chosen, overrides
from memcal_tui.store import orm
from memcal_tui.store.database import Database, from_json
from memcal_tui.store.tables.item_tables import ChangeRow, EffectRow, SnapshotRow

LEAST_JOINED, LEAST_ON_RUNG, LEAST_DAYS = 15, 8, 3
HELD_DAYS = 30
RUNGS: tuple[Rung, ...] = ("possible", "notice", "quiet")


class Count(msgspec.Struct):
    joined: int = 0
    changed: int = 0


class Assessment(msgspec.Struct, kw_only=True):
    owner: Chosen
    calibrated: Chosen
    in_force: Thresholds
    counts: dict[Rung, Count]
    """Of the routings that no earlier move has spent."""
    days: int
    after: int | None
    """The latest change to the overrides."""
    enough: bool = False
    move: Move | None = None
    held: str = ""
    """Why a move that the outcomes support is not made."""
    file_problem: str = ""

    @property
    def joined(self) -> int:
        return sum(count.joined for count in self.counts.values())

    @property
    def thin(self) -> list[Rung]:
        return [rung for rung in RUNGS if self.counts[rung].joined < LEAST_ON_RUNG]


def assess(home: Home) -> Assessment:
    db, now = home.db, home.clock.now()
    with db.reading():
        owner, calibrated = thresholds.owners(home), overrides(db)
        history = override_history(db)
        routings = outcomes.joined(home, max((change.at for change, _ in history), default=0))
    found = Assessment(
        owner=owner,
        calibrated=calibrated,
        in_force=thresholds.in_force(owner, calibrated),
        counts={rung: Count() for rung in RUNGS},
        days=len({routing.day for routing in routings}),
        after=history[-1][0].id if history else None,
        file_problem=_file_problem(home),
    )
    for routing in routings:
        count = found.counts[found.in_force.rung(routing.link, routing.plan)]
        count.joined += 1
        count.changed += routing.changed
    if found.joined < LEAST_JOINED or found.days < LEAST_DAYS or len(found.thin) == len(RUNGS):
        return found
    last_lowered = {
        cell.column_name: (from_json(cell.new) or DEFAULT) < (from_json(cell.old) or DEFAULT)
        for change, cell in history
        if change.at > now - HELD_DAYS * DAY
    }
    wanted = moves.supported(routings, found.in_force)
    backed = [move for move in wanted if move.rungs.isdisjoint(found.thin)]
    found.enough = bool(backed) or not found.thin
    for move in backed:
        if getattr(owner, move.name):
            found.held = f"you have set {move.name} in config.toml"
        elif last_lowered.get(move.name, move.lowers) != move.lowers:
            found.held = f"{move.name} went the other way in the last {HELD_DAYS} days"
        elif found.file_problem:
            found.held = "the overrides file cannot be read"
        else:
            found.move = move
            break
    return found


def override_history(db: Database) -> list[tuple[ChangeRow, EffectRow]]:
    """Each change to a threshold with the cell that it wrote, oldest first."""
    changed = select(SnapshotRow.change_id).where(SnapshotRow.subject == "overrides")
    query = select(ChangeRow, EffectRow).join(EffectRow).where(col(ChangeRow.id).in_(changed))
    query = query.where(EffectRow.table_name == "overrides").order_by(col(ChangeRow.id))
    with orm.session(db) as session:
        return list(session.exec(query))


def _file_problem(home: Home) -> str:
    try:
        thresholds.in_file(home)
    except MemcalError as error:
        return str(error)
    return ""
