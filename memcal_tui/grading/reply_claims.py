"""Reads a reply mechanically: the plan it speaks of, the values it gives, and what it claims."""

import re
from functools import cached_property
from itertools import pairwise

from memcal_tui.archive.turns import turn_log
from memcal_tui.archive.turns.turn_log import Grade, Turn
from memcal_tui.clock import Clock
from memcal_tui.grading import reply_cues as cues
from memcal_tui.grading import reply_values as values
from memcal_tui.grading.plan_changes import FieldChange
from memcal_tui.language import stance
from memcal_tui.language.stance_cues import HAS_VERB
from memcal_tui.language.times import mentions
from memcal_tui.language.words import sentences, stems, title_terms, words
from memcal_tui.memory import events
from memcal_tui.memory.items.named_items import items_named_in
from memcal_tui.store.database import Database
from memcal_tui.text import folded, squeezed

_REPLY_CHARS = 8000
_FOLLOW_UP_WORDS = 12
_FOLLOW_UP_TURNS = 3
_HEADING_WORDS = 5
_ITEM = re.compile(r"\s*[-•] |\s*\d+\. | ")


class Exchange:
    """A turn's reply, in the light of what was asked."""

    def __init__(self, db: Database, turn: Turn, clock: Clock) -> None:
        self.db, self.turn, self.clock = db, turn, clock
        reply = _under_headings(turn.reply[:_REPLY_CHARS].replace("*", ""))
        self.sentences = [
            squeezed(line) for sentence in sentences(reply) for line in sentence.splitlines()
        ]
        self._titles: dict[int, set[str]] = {}

    @cached_property
    def asked_about(self) -> list[int]:
        """The events that the owner named or, in a short follow-up, had just been talking about."""
        named = self.named_in(self.turn.text)
        if named or len(words(self.turn.text[:1000])) > _FOLLOW_UP_WORDS:
            return named
        for turn in turn_log.earlier_in_session(self.db, self.turn, _FOLLOW_UP_TURNS):
            if named := self.named_in(turn.text) or self.named_in(turn.reply):
                return named
            if len(words(turn.text[:1000])) > _FOLLOW_UP_WORDS:
                break
        return []

    @cached_property
    def subjects(self) -> list[list[int]]:
        """For each sentence, the events that it names; if none, those of the one before."""
        found, current = [], self.asked_about
        day: mentions.Day | None = None
        for sentence in self.sentences:
            previous_day, day = day, _opening_day(sentence)
            if day and previous_day and day != previous_day:
                current = []  # An agenda has gone on to its next day.
            current = self.named_in(sentence) or current
            found.append(current)
        return found

    def named_in(self, text: str) -> list[int]:
        """By id, or by at least half of a title's words."""
        said = set(stems(text[:2000]))
        return [
            event_id
            for event_id in items_named_in(self.db, self.turn.at, text)
            if f"e{event_id}" in said
            or 2 * len(self._title(event_id) & said) >= len(self._title(event_id))
        ]

    def _title(self, event_id: int) -> set[str]:
        if event_id not in self._titles:
            event = events.find(self.db, event_id)
            self._titles[event_id] = title_terms(event.plan.title if event else "")
        return self._titles[event_id]


def _opening_day(sentence: str) -> mentions.Day | None:
    for first in mentions.find_mentions(sentence)[:1]:
        if isinstance(first.value, mentions.Day) and not words(folded(sentence)[: first.begin]):
            return first.value
    return None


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


def grade(exchange: Exchange, event_id: int, moves: list[FieldChange]) -> Grade | None:
    """None if the exchange was not about this event."""
    pairs = list(zip(exchange.sentences, exchange.subjects, strict=True))
    passage = "\n".join(sentence for sentence, about in pairs if event_id in about)
    if not passage:
        # With no plan named at all, only a street address is distinctive enough to tell which.
        passage = "\n".join(sentence for sentence, about in pairs if not about)
        moves = [move for move in moves if values.gives_address(passage, move)]
        if not moves:
            return None
    said = exchange.clock.local(exchange.turn.at)
    own, loose = _clauses_on(exchange, event_id, passage)
    # "Poker is Saturday" outweighs a Sunday that some other clause speaks of.
    texts = [
        own if values.gives_new(own, move, said) or values.gives_old(own, move, said) else loose
        for move in moves
    ]
    fresh = [values.gives_new(text, move, said) for text, move in zip(texts, moves, strict=True)]
    called_off = any(new and move.field == "status" for new, move in zip(fresh, moves, strict=True))
    if any(fresh) or cues.CHANGED.search(cues.HEDGE.sub(" ", folded(passage))):
        # Beside news of a change, "it was at Alder St" only says what changed.
        texts = [cues.PAST_VALUE.sub(" ", text) for text in texts]
    gives_old = not called_off and any(
        not new and values.gives_old(text, move, said)
        for new, text, move in zip(fresh, texts, moves, strict=True)
    )
    # A warning about another plan is none about this one.
    warnings = " ".join(sentence for sentence, about in pairs if event_id in about or not about)
    hedged = cues.HEDGE.search(cues.ALL_CLEAR.sub(" ", folded(warnings)))
    if gives_old:
        return "hedged" if hedged else "stale"
    return "fresh" if any(fresh) else "hedged" if hedged else "cannot tell"


def _clauses_on(exchange: Exchange, event_id: int, passage: str) -> tuple[str, str]:
    """The clauses that name the event or carry on from one; and all that may concern it."""
    own, loose, about_it = [], [], False
    for clause in cues.CLAUSE_START.split(passage):
        plain, names_it = folded(clause), event_id in exchange.named_in(clause)
        aside = not names_it and cues.OTHER_MATTER.search(plain)
        carries_on = cues.CONTINUES.search(plain) or (about_it and not HAS_VERB.search(plain))
        about_it = names_it or bool(carries_on and not aside)
        own.append(clause if about_it else "\n")
        loose.append("\n" if aside else clause)
        about_it = about_it and not clause.endswith("\n")
    return "".join(own), "".join(loose)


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
