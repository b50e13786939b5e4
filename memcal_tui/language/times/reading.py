"""Reads a plan's start and end from the messages cited for it.

Each message is read on its own date, against what the messages before it left standing. A part
that it gives (the day, the time of day) replaces the earlier one, and a part that it leaves out
is kept.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.language.status import take_back
from memcal_tui.language.times.candidates import Candidate, agrees, from_moment, revised, shifted
from memcal_tui.language.times.ends import end_of, ends_in
from memcal_tui.language.times.periods import stretches
from memcal_tui.language.times.picks import names_a_number, picked, refuses
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import (
    TimeStatement,
    changes,
    leaves_hour_open,
    only_agrees,
    proposed,
    read_statement,
)
from memcal_tui.language.times.time_phrases import Phrase

_MOST_CANDIDATES = 24
_MOST_MESSAGES = 40
_LONG_TOKENS = 25


class Said(Struct, frozen=True):
    text: str
    at: float
    """The instant at which it was said."""


class Held(Struct, frozen=True):
    start: str
    end: str | None = None
    earlier: Sequence[str] = ()
    """The plan's former starts, oldest first."""


class Reading(Struct, frozen=True):
    moment: str
    day_from: int | None
    clock_from: int | None
    """Indexes of the messages that give each part. None for a part kept from the plan."""
    end: str | None = None


def read_starts(said: Sequence[Said], held: Held | None, zone: ZoneInfo) -> list[Reading]:
    """Every start that the words support and no other, likeliest first. `said` is oldest first."""
    readings: dict[str, Reading] = {}
    for candidate in read_candidates(said, held, zone):
        if (start := candidate.moment(zone)) and (candidate.day_from, candidate.clock_from) != (
            None,
            None,
        ):
            end = end_of(candidate, start, zone)
            readings.setdefault(
                start, Reading(start, candidate.day_from, candidate.clock_from, end)
            )
    return list(readings.values())


def read_ends(said: Sequence[Said], held: Held | None, start: str, zone: ZoneInfo) -> list[Reading]:
    """The ends that the newest message to speak of one gives a plan that begins at `start`."""
    plan = from_moment(held.start, zone) if held else None
    for place in reversed(range(len(said))[-_MOST_MESSAGES:]):
        local = datetime.fromtimestamp(said[place].at, zone)
        statement = read_statement(said[place].text, _matcher([plan] if plan else [], local, zone))
        kept = (held.start, held.end) if held and held.end else None
        if ends := ends_in(statement, local, start, kept, zone):
            return [Reading(end, place, place) for end in dict.fromkeys(ends)]
    return []


def named_days(said: Said, near: date | None, zone: ZoneInfo) -> list[tuple[date, date]]:
    """The first and last day of each day or period that the text names, whatever its role."""
    return stretches(said.text, datetime.fromtimestamp(said.at, zone), near)


def read_candidates(said: Sequence[Said], held: Held | None, zone: ZoneInfo) -> list[Candidate]:
    """What stands after the last message, including days whose hour is left open."""
    plan = from_moment(held.start, zone) if held else Candidate()
    former = [from_moment(start, zone) for start in held.earlier] if held else []
    states = [[plan]]
    previous: TimeStatement | None = None
    for place in range(len(said))[-_MOST_MESSAGES:]:
        local = datetime.fromtimestamp(said[place].at, zone)
        standing = states[-1] or [plan]
        statement = read_statement(said[place].text, _matcher(standing, local, zone))
        turn = _Turn(statement, local, place, zone)
        candidates = _taken_back(said[place].text, turn, states, former)
        if candidates is None and not (
            previous and names_a_number(statement.tokens, previous.tokens)
        ):
            candidates = _changed(turn, standing, former, previous)
        if candidates is None:
            candidates = _answered(turn, states, previous)
        if candidates is not None:
            states.append(candidates[:_MOST_CANDIDATES])
            previous = statement
    return states[-1]


class _Turn(Struct, frozen=True):
    statement: TimeStatement
    said: datetime
    place: int
    zone: ZoneInfo

    def agrees(self, phrase: Phrase, candidate: Candidate) -> bool:
        return agrees(phrase, candidate, self.said, self.zone)

    def carried(self, candidate: Candidate) -> Candidate:
        """The candidate, as this message's own."""
        timed = candidate.hour is not None
        return replace(candidate, day_from=self.place, clock_from=self.place if timed else None)


def _matcher(standing: list[Candidate], said: datetime, zone: ZoneInfo) -> partial[bool] | None:
    single = len({candidate.option for candidate in standing}) == 1 and standing[0].day is not None
    return partial(_agrees_with_any, standing, said, zone) if standing and single else None


def _agrees_with_any(
    standing: list[Candidate], said: datetime, zone: ZoneInfo, phrase: Phrase
) -> bool:
    return any(agrees(phrase, candidate, said, zone) for candidate in standing)


def _changed(
    turn: _Turn, standing: list[Candidate], former: list[Candidate], previous: TimeStatement | None
) -> list[Candidate] | None:
    """None if the message gives no time."""
    statement = turn.statement
    is_held = _matcher(standing, turn.said, turn.zone)
    settled = previous is not None and standing[0].is_settled
    phrases = proposed(statement, is_held, settled)
    shifts = [amount for amount in statement.amounts if amount.use not in ("length", "extension")]
    if not (phrases or shifts) or (settled and not shifts and only_agrees(statement, phrases)):
        return None
    if not (shifts or settled) and leaves_hour_open(statement, phrases):
        return []
    # "An hour later then" repeats the shift, and is not a second one.
    repeated = previous and not phrases and shifts[0] in previous.amounts
    if repeated and not any(token.has("another") for token in statement.tokens):
        return standing
    # In "delay Saturday's game by an hour" the day only says which plan is meant.
    if shifts and is_held and all(map(is_held, phrases)):
        targets = statement.having(Role.TARGET)
        phrases = [phrase for phrase in phrases if phrase.clock and targets]
    candidates = list(_put_forward(turn, phrases, standing, former)) if phrases else standing
    if shifts:
        spelled = phrases[0] if phrases else None
        candidates = shifted(candidates, standing, shifts, spelled, turn.said, turn.place)
    candidates = [candidate for candidate in candidates if not _is_ruled_out(turn, candidate)]
    # A long message that moves nothing may only be listing the week's other plans.
    if settled and statement.tokens.length > _LONG_TOKENS and not shifts and not changes(statement):
        return standing + candidates
    return candidates


def _put_forward(
    turn: _Turn, phrases: list[Phrase], standing: list[Candidate], former: list[Candidate]
) -> Iterator[Candidate]:
    statement = turn.statement
    returns = any(token.has("back_to") for token in statement.tokens)
    options = {candidate.option for candidate in standing}
    ranked = []
    for option, phrase in enumerate(phrases):
        bases = [candidate for candidate in standing if turn.agrees(phrase, candidate)] or standing
        if returns and (
            old := [candidate for candidate in former if turn.agrees(phrase, candidate)]
        ):
            ranked.append((0, replace(turn.carried(old[-1]), option=option)))
            bases = [replace(base, day=old[-1].day) for base in bases]
        if not phrase.day and bases[0].day is None:
            # "Move Friday's 3 pm to 4", of a plan that is not yet known.
            left = [one.day for one in statement.having(Role.LEFT) if one.day and one.clock]
            phrase = replace(phrase, day=left[0] if left else None)
        for base in bases:
            candidates = list(revised(base, phrase, turn.said, turn.place, statement.hint))
            if (
                phrase.day
                and (phrase.day.which or phrase.day.is_period)
                and statement.having(Role.TARGET)
            ):
                # "Next Saturday instead" is not the Saturday that the plan is on.
                candidates = [
                    candidate for candidate in candidates if candidate.day != base.day
                ] or candidates
            for rank, candidate in enumerate(candidates):
                kept = len(phrases) == 1 and len(options) > 1
                ranked.append((rank, replace(candidate, option=base.option if kept else option)))
    seen = set()
    for _, candidate in sorted(ranked, key=lambda pair: pair[0]):
        if (key := (candidate.day, candidate.hour, candidate.clock, candidate.part)) not in seen:
            seen.add(key)
            yield candidate


def _is_ruled_out(turn: _Turn, candidate: Candidate) -> bool:
    """By the message that gives it. "Not Friday. At 7?" is not Friday at 7."""
    new_day, new_clock = candidate.day_from == turn.place, candidate.clock_from == turn.place
    for member in turn.statement.cast:
        phrase, day = member.phrase, member.phrase.day
        # A bare weekday fits every week, and "not Friday, next Friday" denies only one.
        precise = day is not None and (day.is_dated or bool(day.which))
        if member.role is Role.LEFT:
            applies = precise and new_day and not phrase.clock
        elif day is None:
            applies = not new_clock and not new_day
        elif day.is_dated and new_clock and not new_day and not phrase.clock:
            # "Flight 701 won't run on 3 May. You are on the 10:20."
            applies = candidate.clock is None or candidate.clock.bare
        else:
            applies = precise or not new_day or bool(phrase.clock)
        if applies and member.role in (Role.DENIED, Role.LEFT) and turn.agrees(phrase, candidate):
            return True
    return False


def _answered(
    turn: _Turn, states: list[list[Candidate]], previous: TimeStatement | None
) -> list[Candidate] | None:
    """A message with no time of its own picks one of the options, or turns some down."""
    standing, statement = states[-1], turn.statement
    if previous is None:
        return None
    denied = statement.having(Role.DENIED)
    remaining = [one for one in standing if not any(turn.agrees(phrase, one) for phrase in denied)]
    if (choice := picked(statement.tokens, remaining)) is not None:
        return [turn.carried(candidate) if candidate.day else candidate for candidate in choice]
    if len(remaining) < len(standing):
        return remaining or states[-2]
    return states[-2] if not statement.cast and refuses(statement.tokens, previous.tokens) else None


def _taken_back(
    text: str, turn: _Turn, states: list[list[Candidate]], former: list[Candidate]
) -> list[Candidate] | None:
    statement = turn.statement
    if statement.amounts or statement.having(Role.TARGET, Role.PLAIN):
        return None
    plan, cited = states[0][0], [state for state in states[1:] if state]
    if not (cited or former) or not (kind := take_back(text)):
        return None
    # The plan may already hold the last cited change, or be older than all of them.
    history = [[candidate] for candidate in former] + ([[plan]] if plan.day else [])
    for state in cited:
        known = {candidate.moment(turn.zone) for earlier in history for candidate in earlier}
        if known.isdisjoint(candidate.moment(turn.zone) for candidate in state):
            history.append(state)
    if len(history) < 2:
        return (
            [turn.carried(candidate) for candidate in history[0]]
            if kind != "retracts" and history
            else []
        )
    restored = history[0] if kind == "to first" else history[-2]
    return [turn.carried(candidate) for candidate in restored]
