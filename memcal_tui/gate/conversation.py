"""The signals that a message takes from the talk before it.

"Half 7?" names no plan. It is about the one that was raised just before, the more surely if its
writer has taken part, and if the talk since has kept to days and times.
"""

from collections.abc import Sequence
from math import log1p

from memcal_tui.clock import HOUR, MINUTE
from memcal_tui.gate import phrasing
from memcal_tui.gate.remarks import Match, Remark, Signals

WINDOW, WINDOW_SECONDS = 24, 24 * HOUR
"""How far back the talk is read."""
WORTH_REMEMBERING = 0.15
_FADE = 0.85
"""What is left of a topic after each message of other talk."""
_ASIDE = 0.3
"""How far a message with no yes, no, day or number answers the question before it."""
TAKEN = 0.5
_HALF_GONE_SECONDS = 6 * HOUR
BURST_SECONDS = 5 * MINUTE
_EXCHANGE, _EXCHANGE_FADE = 10, 0.8
"""The messages that make the exchange in hand, and what is left of each after the next."""
_PAUSE_SECONDS = 10 * MINUTE
_WORTH_WEIGHING = 0.3


def add_talk(matches: dict[int, Match], remark: Remark, earlier: Sequence[Remark]) -> None:
    """Adds matches where needed. `earlier` is in order."""
    raised: dict[int, int] = {}
    for position, before in enumerate(earlier):
        if before.about:
            for item_id in before.about:
                raised.setdefault(item_id, position)
    # A message that says outright which plan has changed has left any other talk.
    subjects = {item_id for item_id, match in matches.items() if "says_so" in match.signals}
    for item_id, position in raised.items():
        if not subjects or item_id in subjects:
            _follow(_match(matches, item_id), remark, earlier[position:])
    # One thought, spread over messages: "about poker", then "have to cancel".
    for before in burst(remark, earlier) if remark.features.cues & phrasing.OUTRIGHT else ():
        for item_id, strength in before.names.items():
            signals = _match(matches, item_id).signals
            if item_id not in remark.names:
                signals["just_named"] = max(signals.get("just_named", 0), strength)


def add_exchange(
    signals: Signals, matches: dict[int, Match], remark: Remark, earlier: Sequence[Remark]
) -> None:
    """Pools the last few messages: one may hint at the plan, and the next hold the trouble.

    Call it last, since it marks the matches that nothing else has pointed at.
    """
    exchange = earlier[: -_EXCHANGE - 1 : -1]
    if not (matches or any(before.hints for before in exchange)):
        return
    now, planning, chatter, share = remark.envelope.said_at, 0.0, 0.0, 1.0
    hints: dict[int, float] = {}
    for before in exchange:
        weight = share / (1 + abs(now - before.envelope.said_at) / HOUR)
        planning += weight * before.planning
        chatter += weight * before.chatter
        for item_id, hint in before.hints.items():
            hints[item_id] = hints.get(item_id, 0) + weight * hint
        share *= _EXCHANGE_FADE
    pause = max(now - earlier[-1].envelope.said_at, 0) if earlier else WINDOW_SECONDS
    signals["pause"] = min(log1p(pause / _PAUSE_SECONDS) / 3, 1)
    signals["planning"], signals["planning_before"] = remark.planning, min(planning / 2, 1)
    if not phrasing.is_plain_change(remark.features):
        signals["chatter_before"] = min(chatter / 3, 1)
    # Hints revive no plan beside one that the message names outright.
    is_open = not any("says_so" in match.signals for match in matches.values())
    for item_id, hint in hints.items():
        if is_open and (hint >= _WORTH_WEIGHING or item_id in matches):
            found = _match(matches, item_id).signals
            found["hinted"] = min(hint, 1)
            if "its_thread" not in found:
                found["hinted_elsewhere"] = found["hinted"]
    invitations = [before for before in earlier[-3:] if before.invites]
    for item_id, match in matches.items():
        if any(item_id not in before.on_its_day for before in invitations):
            match.signals["after_invitation"] = 1 - remark.hints.get(item_id, 0)
        get = match.signals.get
        pointers = get("hinted", 0) + get("talk", 0) + get("reply", 0) + get("just_named", 0)
        if pointers + remark.hints.get(item_id, 0) < WORTH_REMEMBERING:
            match.signals["unanchored"] = 1


def add_reply(matches: dict[int, Match], remark: Remark, answered: Remark) -> None:
    """For a message that the source marks as a reply, or that quotes another."""
    if not (phrasing.could_be_planning(remark.features) and (answered.about or answered.names)):
        return
    weight = 1 if remark.advances else 0.4
    for item_id in sorted(answered.about.keys() | answered.names.keys()):
        strength = max(answered.about.get(item_id, 0), answered.names.get(item_id, 0))
        signals = _match(matches, item_id).signals
        signals["reply"] = weight * strength
        if remark.advances:
            signals.pop("small_talk", None)


def burst(remark: Remark, earlier: Sequence[Remark]) -> list[Remark]:
    """Of the two messages before, those that its sender wrote just now."""
    now = remark.envelope
    return [
        before
        for before in earlier[-2:]
        if before.envelope.sender == now.sender
        and before.envelope.address == now.address
        and now.said_at - before.envelope.said_at <= BURST_SECONDS
    ]


def _match(matches: dict[int, Match], item_id: int) -> Match:
    return matches.get(item_id) or matches.setdefault(item_id, Match(item_id))


def _follow(match: Match, remark: Remark, talk: Sequence[Remark]) -> None:
    """`talk` starts where the item was raised."""
    features, sender, item_id = remark.features, remark.envelope.sender, match.item_id
    heat = upset = took_part = asked = 0.0
    last = talk[0]
    for before in talk:
        part = before.about.get(item_id, 0.0)
        if before.advances and heat > part and not before.is_taken:
            part = heat
        heat *= _FADE
        if not part:
            asked *= 0.5
            continue
        said, last, is_own = before.features, before, before.envelope.sender == sender
        asked = part if said.asks and not is_own else 0
        if part > heat:
            heat = part
        if part > upset and said.cues & phrasing.UPSET:
            upset = part
        if part > took_part and is_own:
            took_part = part
    fresh = 1 / (1 + (remark.envelope.said_at - last.envelope.said_at) / _HALF_GONE_SECONDS)
    signals, warmth = match.signals, heat**0.5 * fresh
    signals["talk"], signals["talk_upset"] = heat * fresh, upset * warmth
    could_answer = remark.advances or features.has_number or features.cues & phrasing.UPSET
    signals["took_part"] = took_part * fresh
    signals["answers"] = asked * fresh * (1 if could_answer else _ASIDE)
    if features.words <= 2 and not (
        asked or features.gives_details or features.cues & phrasing.UPSET
    ):
        signals["bare_assent"] = 1
    # Someone goes off to ask, and comes back hours later with the outcome.
    if (took_part or "its_person" in signals) and "changes_other" not in signals:
        signals["reports_back"] = upset * phrasing.outcome(features)
    if remark.advances and heat >= TAKEN:
        signals.pop("small_talk", None)
        signals.pop("new_plan", None)
    signals["offers"] = warmth * features.gives_details
