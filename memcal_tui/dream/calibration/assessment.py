"""What calibration would do now. It only reads."""

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.dream.calibration import moves, outcomes
from memcal_tui.dream.calibration.moves import Move
from memcal_tui.errors import MemcalError
from memcal_tui.flags.backlog import Rung
from memcal_tui.gate import thresholds
from memcal_tui.gate.thresholds import DEFAULT, Chosen, Thresholds
from memcal_tui.home import Home
from memcal_tui.store.database import from_json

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
        owner, calibrated = thresholds.owners(home), thresholds.overrides(db)
        history = db.rows(
            """SELECT c.id, c.at, e.column_name, e.old, e.new FROM snapshots s
            CROSS JOIN changes c ON c.id = s.change_id CROSS JOIN effects e ON e.change_id = c.id
            WHERE s.subject = 'overrides' AND e.table_name = 'overrides' ORDER BY c.id"""
        )
        spent_through = max((row[1] for row in history), default=0)
        routings = outcomes.joined(home, now - thresholds.REMEMBERED_SECONDS, spent_through)
    found = Assessment(
        owner=owner,
        calibrated=calibrated,
        in_force=thresholds.in_force(owner, calibrated),
        counts={rung: Count() for rung in RUNGS},
        days=len({one.day for one in routings}),
        after=history[-1][0] if history else None,
        file_problem=_file_problem(home),
    )
    for one in routings:
        count = found.counts[found.in_force.rung(one.link, one.plan)]
        count.joined += 1
        count.changed += one.changed
    if found.joined < LEAST_JOINED or found.days < LEAST_DAYS or len(found.thin) == len(RUNGS):
        return found
    last_lowered = {
        name: (from_json(new) or DEFAULT) < (from_json(old) or DEFAULT)
        for _, at, name, old, new in history
        if at > now - HELD_DAYS * DAY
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


def _file_problem(home: Home) -> str:
    try:
        thresholds.in_file(home)
    except MemcalError as error:
        return str(error)
    return ""
