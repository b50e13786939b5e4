"""Scores how likely a message is to hold a plan that no item has yet."""

from collections.abc import Sequence

from memcal_tui.gate import conversation
from memcal_tui.gate.cues import Cue
from memcal_tui.gate.remarks import Remark
from memcal_tui.language import lexicon
from memcal_tui.text import folded

_CUES = (
    (Cue.INVITATION.value, 0.17),
    (Cue.OUTING.value, 0.14),
    (Cue.CHANGE.value, 0.14),
    (Cue.ARRANGEMENT.value, 0.18),
    (Cue.AGREEMENT.value, 0.07),
)
_INVITATION, _NO_PLAN = Cue.INVITATION.value, Cue.NO_PLAN.value
_CHANGE, _DAYPART = Cue.CHANGE.value, Cue.DAYPART.value
_SOME_WEEK = (Cue.WEEKEND | Cue.NEXT_WEEK).value
_OUTING = Cue.OUTING.value
_WORTH_A_LOOK = 0.3
"""Below this, no threshold would put a message on notice."""
_DEADLINE = 0.4
_DATE_AND_ADDRESS = 0.14
_BULK = 0.4
_BURST_DISCOUNT = 0.05


def plan_score(remark: Remark, earlier: Sequence[Remark]) -> float:
    """A thought that is spread over a burst of messages counts for the one that completes it."""
    score = _of_all([remark]) if _is_dated(remark) else 0
    burst = conversation.burst(remark, earlier)
    if (
        burst
        and (score or any(map(_is_dated, burst)))
        and (joined := _of_all([*burst, remark])) > _of_all(burst)
    ):
        score = max(score, joined - _BURST_DISCOUNT)
    return round(score, 3)


def _is_dated(remark: Remark) -> bool:
    return remark.features.gives_details or bool(remark.features.cues & _SOME_WEEK)


def _of_all(remarks: Sequence[Remark]) -> float:
    cues, day, clock, asks, address = 0, 0.0, False, False, False
    for remark in remarks:
        features, times = remark.features, remark.features.times
        cues |= features.cues
        day = max(day, 0.32 if times.weekdays or times.dates else 0.26 if times.ahead else 0)
        clock |= bool(times.clocks)
        asks |= features.asks
        address |= features.has_address
    day = day or (0.18 if cues & _SOME_WEEK else 0)
    if not (day or clock):
        return 0
    score = day + (0.26 if clock else 0.1 * bool(cues & _DAYPART)) + 0.08 * asks + 0.05 * address
    if address and remarks[-1].features.times.dates:
        score += _DATE_AND_ADDRESS
    # Prices and furniture are changed and moved too.
    telling = cues if clock or cues & _OUTING else cues & ~_CHANGE
    for cue, weight in _CUES:
        if telling & cue:
            score += weight
    if cues & _NO_PLAN:
        is_listed = clock and remarks[-1].features.times.dates and _says(remarks[-1], "members")
        score -= 0 if is_listed else 0.08 if cues & _INVITATION else 0.3
    last = remarks[-1]
    if score >= _WORTH_A_LOOK and not cues & _OUTING and _is_a_deadline(last):
        score -= _DEADLINE
    if last.envelope.bulk:
        is_notice = day and clock and score >= _WORTH_A_LOOK and _is_to_members(last, cues, asks)
        score *= 1 if is_notice else _BULK
    return min(max(score, 0), 1)


def _says(remark: Remark, name: str, section: str = "gate") -> bool:
    return bool(lexicon.pattern(f"{section}.{name}").search(folded(remark.features.text)))


def _is_a_deadline(remark: Remark) -> bool:
    """Its one day is when something is wanted by."""
    times = remark.features.times
    return len(times.weekdays) <= 1 and not times.dates and _says(remark, "deadlines")


def _is_to_members(remark: Remark, cues: int, asks: bool) -> bool:
    """A school's notice or a party's invitation has an unsubscribe header too."""
    changes = cues & _CHANGE and not cues & _NO_PLAN and not asks
    if _says(remark, "members") and (changes or remark.features.times.dates):
        return True
    is_occasion = cues & _OUTING or _says(remark, "occasions", "suggest")
    return bool(
        is_occasion and (changes or _says(remark, "invites")) and not _says(remark, "trade")
    )
