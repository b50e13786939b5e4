"""Weighs one step of one threshold against the outcomes."""

from collections.abc import Iterator
from math import exp, lgamma
from operator import attrgetter

import msgspec

from memcal_tui.dream.calibration.outcomes import Joined
from memcal_tui.flags.backlog import Rung
from memcal_tui.gate.thresholds import HIGHEST, LOWEST, Thresholds
from memcal_tui.memory.overrides import NAMES

STEP = 0.05
_MISS = 2
"""A missed change costs as much as this many needless warnings."""
_WORTH_SHOWING, _NOT_WORTH_SHOWING = 0.45, 0.2
"""Shares of changes. Between them nothing moves, so that a threshold can come to rest."""
_REACH = 3
_CHANCE = 0.0005
"""Small, because the same question is asked every night."""


class Move(msgspec.Struct, frozen=True):
    name: str
    old: float
    new: float
    gain: int
    """Needless warnings saved, less the cost of changes missed, had it been in force."""
    rungs: frozenset[Rung]
    """Those that it would have taken threads from."""
    near: tuple[int, int]
    """Changes and routings just past the threshold, on the side that it would move to."""
    far: tuple[int, int]
    """The same for the rest of that side."""

    @property
    def lowers(self) -> bool:
        return self.new < self.old


def supported(routings: list[Joined], now: Thresholds) -> list[Move]:
    """The steps that would have been better, and not by chance. The best first."""
    moves = (
        move for name in NAMES for sign in (-1, 1) for move in _weighed(routings, now, name, sign)
    )
    return sorted(moves, key=lambda move: -move.gain)


def _weighed(routings: list[Joined], now: Thresholds, name: str, sign: int) -> Iterator[Move]:
    old: float = getattr(now, name)
    new = round(old + sign * STEP, 3)
    if new < LOWEST if sign < 0 else new > HIGHEST:
        return
    score = attrgetter("link" if name == "possible" else "plan")
    governed = [
        routing for routing in routings if name == "possible" or routing.link < now.possible
    ]
    side = [routing for routing in governed if (score(routing) >= old) == (sign > 0)]

    def within(steps: int) -> list[Joined]:
        edge = round(old + sign * steps * STEP, 3)
        return [routing for routing in side if (score(routing) < edge) == (sign > 0)]

    crossing = within(1)
    changes = sum(routing.changed for routing in crossing)
    gain = sign * (len(crossing) - changes - _MISS * changes)
    all_changes = sum(routing.changed for routing in side)
    for steps in range(1, _REACH + 1) if gain > 0 else ():
        band = within(steps)
        near = sum(routing.changed for routing in band), len(band)
        far = all_changes - near[0], len(side) - len(band)
        share = near[0] / near[1]
        worth_it = share >= _WORTH_SHOWING if sign < 0 else share <= _NOT_WORTH_SHOWING
        # If the band fares like the rest of its side, the score tells nothing: that is noise.
        if worth_it and _chance(near, far, more=sign < 0) < _CHANCE:
            rungs = frozenset(now.rung(routing.link, routing.plan) for routing in crossing)
            yield Move(name, old, new, gain, rungs, near, far)
            return


def _chance(near: tuple[int, int], far: tuple[int, int], *, more: bool) -> float:
    """Fisher's exact test: how likely so many changes, or so few, are to fall in the band."""
    changes = near[0] + far[0]
    fewest, most = max(0, changes - far[1]), min(changes, near[1])
    every_way = _log_choices(near[1] + far[1], changes)
    return sum(
        exp(_log_choices(near[1], count) + _log_choices(far[1], changes - count) - every_way)
        for count in (range(near[0], most + 1) if more else range(fewest, near[0] + 1))
    )


def _log_choices(of: int, chosen: int) -> float:
    return lgamma(of + 1) - lgamma(chosen + 1) - lgamma(of - chosen + 1)
