"""An assessment in words."""

from memcal_tui.dream.calibration.assessment import (
    LEAST_DAYS,
    LEAST_JOINED,
    LEAST_ON_RUNG,
    Assessment,
)
from memcal_tui.dream.calibration.moves import Move
from memcal_tui.memory.overrides import NAMES
from memcal_tui.text import counted, one_line


def report(found: Assessment) -> str:
    lines = [f"{'Rung':<10}{'Joined':>6}{'Changed':>9}  Threshold"]
    for rung, count in found.counts.items():
        threshold = _threshold(found, rung) if rung in NAMES else ""
        lines.append(f"{rung:<10}{count.joined:>6}{count.changed:>9}  {threshold}".rstrip())
    lines += ["", verdict(found)]
    if found.after:
        lines.append(f"Routings from before the last change (C{found.after}) are spent.")
    if found.file_problem:
        lines.append(one_line(found.file_problem, 400))
    return "\n".join(lines)


def verdict(found: Assessment) -> str:
    if found.move:
        return f"Would move {step(found.move)}: {grounds(found.move)}."
    if found.held:
        return f"No move: the outcomes support one, but {found.held}."
    if found.enough:
        return f"No move: over {found.joined} routings, no step would clearly have been better."
    rungs = ", ".join(f"{rung} {count.joined}" for rung, count in found.counts.items())
    return (
        f"No move: not enough data. {found.joined} joined ({rungs}) over "
        f"{counted(found.days, 'day')}; it takes {LEAST_JOINED} joined, {LEAST_ON_RUNG} on a rung "
        f"and {LEAST_DAYS} days."
    )


def step(move: Move) -> str:
    return f"{move.name} from {move.old:.2f} to {move.new:.2f}"


def grounds(move: Move) -> str:
    side = "below" if move.lowers else "above"
    return (
        f"{move.near[0]} of {counted(move.near[1], 'thread')} just {side} it changed an event, "
        f"against {move.far[0]} of {move.far[1]} further {side}"
    )


def _threshold(found: Assessment, name: str) -> str:
    calibrated = getattr(found.calibrated, name)
    origin = "calibrated" if calibrated else "default"
    if getattr(found.owner, name):
        origin = "set in config.toml" + (
            f", over the calibrated {calibrated:.2f}" if calibrated else ""
        )
    return f"{getattr(found.in_force, name):.2f} ({origin})"
