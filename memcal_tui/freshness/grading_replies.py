"""Reads a reply mechanically: the plan it speaks of, the values it gives, and what it claims."""

import re
from datetime import datetime
from functools import cached_property
from itertools import pairwise

from memcal_tui.clock import Clock
from memcal_tui.freshness import grading_cues as cues
from memcal_tui.freshness.grading_moves import Move
from memcal_tui.freshness.naming import named_events
from memcal_tui.memory import events, grounding, stance, turns
from memcal_tui.memory.evidence import Cited
from memcal_tui.memory.turns import Grade, Turn
from memcal_tui.plans import timewords
from memcal_tui.plans.model import is_all_day, to_local
from memcal_tui.store.database import Database
from memcal_tui.text import folded, squeezed, words

_REPLY_CHARS = 8000
_FOLLOW_UP_WORDS = 12
_FOLLOW_UP_TURNS = 3
_HEADING_WORDS = 5
_ITEM = re.compile(r"\s*[-•] |\s*\d+\. | ")
_DAY_FIRST = re.compile(r"\W*(mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day)?\b")
_MINOR_WORDS = frozenset("the a an with and at of for to in on s".split())


class Exchange:
    """A turn's reply, in the light of what was asked."""

    def __init__(self, db: Database, turn: Turn, clock: Clock) -> None:
        self.db, self.turn, self.clock = db, turn, clock
        reply = _under_headings(turn.reply[:_REPLY_CHARS].replace("*", ""))
        self.sentences = [
            squeezed(line) for each in stance.sentences(reply) for line in each.splitlines()
        ]
        self._titles: dict[int, set[str]] = {}

    @cached_property
    def asked_about(self) -> list[int]:
        """The events that the owner named or, in a short follow-up, had just been talking about."""
        named = self.named_in(self.turn.text)
        if named or len(words(self.turn.text[:1000])) > _FOLLOW_UP_WORDS:
            return named
        earlier = self.db.column(
            "SELECT id FROM turns WHERE session = ? AND id < ? ORDER BY id DESC LIMIT ?",
            [self.turn.session, self.turn.id, _FOLLOW_UP_TURNS],
        )
        for turn in turns.load(self.db, earlier):
            if named := self.named_in(turn.text) or self.named_in(turn.reply):
                return named
            if len(words(turn.text[:1000])) > _FOLLOW_UP_WORDS:
                break
        return []

    @cached_property
    def subjects(self) -> list[list[int]]:
        """For each sentence, the events that it names; if none, those of the one before."""
        found, current = [], self.asked_about
        day: re.Match[str] | None = None
        for sentence in self.sentences:
            previous_day, day = day, _DAY_FIRST.match(folded(sentence))
            if day and previous_day and day[1] != previous_day[1]:
                current = []  # An agenda has gone on to its next day.
            current = self.named_in(sentence) or current
            found.append(current)
        return found

    def named_in(self, text: str) -> list[int]:
        """By id, or by at least half of a title's words."""
        said = set(words(text[:2000]))
        return [
            event
            for event in named_events(self.db, self.turn.at, text)
            if f"e{event}" in said or 2 * len(self._title(event) & said) >= len(self._title(event))
        ]

    def _title(self, number: int) -> set[str]:
        if number not in self._titles:
            event = events.find(self.db, number)
            self._titles[number] = set(words(event.plan.title if event else "")) - _MINOR_WORDS
        return self._titles[number]


def _under_headings(reply: str) -> str:
    """In an agenda, a day's heading belongs to the items below it and not to the one above."""
    lines, heading = [], ""
    for line, following in pairwise([*filter(str.strip, reply.splitlines()), ""]):
        if _ITEM.match(line):
            lines.append(f"{heading} {line}")
        elif _ITEM.match(following) and len(words(line)) <= _HEADING_WORDS:
            heading = line
        else:
            heading = ""
            lines.append(line)
    return "\n".join(lines)


def grade(exchange: Exchange, event: int, moves: list[Move]) -> Grade | None:
    """None if the exchange was not about this event."""
    pairs = list(zip(exchange.sentences, exchange.subjects, strict=True))
    passage = "\n".join(sentence for sentence, about in pairs if event in about)
    if not passage:
        # With no plan named at all, only a street address is distinctive enough to tell which.
        passage = "\n".join(sentence for sentence, about in pairs if not about)
        moves = [move for move in moves if _gives_address(passage, move)]
        if not moves:
            return None
    gives_new = [_gives(exchange, passage, move, new=True) for move in moves]
    current = cues.DENIED_VALUE.sub(" ", folded(passage))
    if any(gives_new):
        # Beside a new value, "it was at Alder St" only says what changed.
        current = cues.PAST_VALUE.sub(" ", current)
    called_off = any(
        new and move.field == "status" for new, move in zip(gives_new, moves, strict=True)
    )
    gives_old = not called_off and any(
        not new and _gives(exchange, current, move, new=False)
        for new, move in zip(gives_new, moves, strict=True)
    )
    # A warning about another plan is none about this one.
    warnings = " ".join(sentence for sentence, about in pairs if event in about or not about)
    hedged = cues.HEDGE.search(cues.ALL_CLEAR.sub(" ", folded(warnings)))
    if gives_old:
        return "hedged" if hedged else "stale"
    return "fresh" if any(gives_new) else "hedged" if hedged else "cannot tell"


def claim_of_update(exchange: Exchange) -> str | None:
    """The sentence in which the assistant says that it changed a plan, rather than some code."""
    for place, sentence in enumerate(exchange.sentences):
        # "Done!" makes a claim of the sentence after it.
        done = place and re.fullmatch(r"(?i)(?:done|all set)\W*", exchange.sentences[place - 1])
        plain = folded(f"done: {sentence}" if done else sentence)
        if stance.has_question_mark(plain):
            plain = plain.rpartition(",")[0]
        if not cues.CLAIM.search(plain) or cues.NO_CLAIM.search(plain) or cues.CODE.search(plain):
            continue
        if cues.OWN_RECORDS.search(plain) or exchange.subjects[place]:
            return plain
    return None


def looks_back(claim: str) -> bool:
    return cues.LOOKS_BACK.search(claim) is not None


def _gives(exchange: Exchange, text: str, move: Move, *, new: bool) -> bool:
    if move.field == "status":
        off = move.new in ("cancelled", "declined")
        said_off = cues.CALLED_OFF.search(folded(text)) is not None
        if off:
            return said_off if new else timewords.speaks_of_time(text)
        was_off = not {"cancelled", "declined"}.isdisjoint(move.olds)
        return was_off and (bool(re.search(r"back on|is on\b", text)) if new else said_off)
    pairs = [(move.new, old) if new else (old, move.new) for old in move.olds]
    if new and not pairs:
        pairs = [(move.new, None)]
    if move.field == "start":
        return any(_gives_time(exchange, text, value, other) for value, other in pairs)
    cited = [Cited(0, "", 0, text, "")]
    return any(
        value and grounding.carrier("location", value, other, cited, exchange.clock.zone)
        for value, other in pairs
    )


def _gives_time(exchange: Exchange, text: str, moment: str, other: str | None) -> bool:
    """Whether it gives a part of the moment that tells it from the other."""
    zone, said = exchange.clock.zone, exchange.clock.local(exchange.turn.at)
    this, that = to_local(moment, zone), to_local(other, zone) if other else None
    if that is None or this.date() != that.date():
        shared_weekday = that is not None and this.weekday() == that.weekday()
        return timewords.names_day(
            _without_weekday(text, this) if shared_weekday else text, this, said
        )
    return not is_all_day(moment) and timewords.names_clock(_without_date(text, this), this)


def _without_weekday(text: str, day: datetime) -> str:
    return re.sub(rf"\b(?:{'|'.join(timewords.WEEKDAYS[day.weekday()])})\b", " ", folded(text))


def _without_date(text: str, day: datetime) -> str:
    """Or the 7 of "7 March" would be seven o'clock."""
    month = f"(?:{'|'.join(timewords.MONTHS[day.month - 1])})"
    return re.sub(rf"(?i)\b{day.day}(?:\w\w)? {month}\b|\b{month} {day.day}(?:\w\w)?\b", " ", text)


def _gives_address(text: str, move: Move) -> bool:
    places = [move.new, *move.olds] if move.field == "location" else []
    said = f" {' '.join(words(text))} "
    return any(
        f" {number_and_street} " in said
        for place in places
        for number_and_street in re.findall(r"\b\d+ [^\W\d]{3,}", " ".join(words(place or "")))
    )
