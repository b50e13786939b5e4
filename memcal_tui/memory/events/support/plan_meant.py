"""Doubts a value that the messages give, but perhaps to another plan or to none."""

from math import inf

from msgspec.structs import replace

from memcal_tui.clock import DAY
from memcal_tui.flags import links
from memcal_tui.language import lexicon
from memcal_tui.language.negation import has_negation
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import changes, read_statement
from memcal_tui.language.words import common_words, stem, stems, words
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.events.support.event_naming import described, sharing_thread
from memcal_tui.memory.evidence.cited import Cited, Unread
from memcal_tui.memory.evidence.naming import (
    Described,
    is_kind_of,
    not_in_passing,
    title_terms,
    without_times,
)
from memcal_tui.memory.evidence.talk_topic import FITS, HINTS, NAMES, Topic
from memcal_tui.plans.model import SERIES, to_local
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.text import folded

_CLEAR_LEAD = 1.5
"""How many times more than any other a plan must be spoken of to claim a bare status."""
_OUTWEIGHS = 4
"""How many times more another plan must be spoken of to claim a time or a place."""
_JUST_SPOKEN_OF = 1.5
_LATELY_SPOKEN_OF = 0.3
_SHORT_WORDS = 2


def doubt_status(case: EventCase, message: Cited) -> Unread | None:
    """A bare "count me out" answers what was last spoken of. It has no value to check it by."""
    if case.event is None or message.is_turn:
        return None
    plan, topic = _topic(case, message, since=message.said_at - DAY)
    in_cited = topic.in_cited(plan)
    if in_cited >= NAMES or (
        in_cited >= HINTS and in_cited > max(map(topic.in_cited, topic.rivals), default=0)
    ):
        return None
    weight = topic.weight(plan)
    if rival := topic.rival_over(weight / _CLEAR_LEAD):
        return _follows(message, rival.public_id)
    if not in_cited and topic.joins_other_talk(plan):
        return _follows(message, "something else")
    return _unplaced(message, plan) if topic.rivals and weight < FITS else None


def doubt_time_or_place(case: EventCase, message: Cited, value: str) -> Unread | None:
    """Chat is full of times and places. One that names no plan must be part of arranging this."""
    if case.event is None or message.is_turn:
        return None
    plan, topic = _topic(case, message)
    if _adds_a_date(case, message):
        return Unread(f"M{message.message} gives a further date, and does not move this one")
    other = _other_occasion(message.text, plan)
    if other and not _rearranges(case) and topic.in_cited(plan) < NAMES:
        return Unread(f'M{message.message} speaks of "{other}", and not of {plan.public_id}')
    if not topic.rivals:
        is_meant = (
            _is_answer(case, message, value)
            or _rearranges(case)
            or has_negation(message.text)
            or _is_outside(case, message, plan)
            or topic.weight(plan)
        )
        return None if is_meant else _unplaced(message, plan)
    if (in_cited := topic.in_cited(plan)) >= NAMES:
        return None
    in_talk = topic.in_talk(plan)
    weight = in_cited + in_talk
    # No rival can outweigh a plan that is hinted at, so the talk need not be read for them.
    if weight < HINTS and (rival := topic.rival_over(weight * _OUTWEIGHS)):
        return _follows(message, rival.public_id)
    needed = _LATELY_SPOKEN_OF if _is_answer(case, message, value) else _JUST_SPOKEN_OF
    if in_talk >= needed or (weight and (_rearranges(case) or _is_outside(case, message, plan))):
        return None
    return _unplaced(message, plan)


def _topic(case: EventCase, message: Cited, since: float = -inf) -> tuple[Described, Topic]:
    assert case.event
    plan = described(case.event, case.zone)
    if case.scope != SERIES and (meant := occurrence(case.event.plan, case.scope)):
        plan = replace(plan, day_at=lambda _: to_local(meant.start, case.zone).date())
    rivals = sharing_thread(case.db, case.event, case.cited, case.zone)
    return plan, Topic(case.db, message, case.cited, plan, rivals, since)


def _follows(message: Cited, topic: str) -> Unread:
    return Unread(f"M{message.message} follows talk of {topic}, and names no plan")


def _unplaced(message: Cited, plan: Described) -> Unread:
    return Unread(
        f"nothing shows that M{message.message} is about {plan.public_id}: "
        "cite with it the message that says which plan is meant"
    )


def _adds_a_date(case: EventCase, message: Cited) -> bool:
    """ "One extra lesson on Saturday", cited to change a date that the plan has already."""
    assert case.event
    if not lexicon.pattern("status.further_date").search(folded(message.text)):
        return False
    is_held = case.scope == SERIES or occurrence(case.event.plan, case.scope) is not None
    return is_held and "recurrence" not in case.given and not _is_source(case, message)


def _is_source(case: EventCase, message: Cited) -> bool:
    return any(past.message == message.message for past in case.past_values("start"))


def _is_outside(case: EventCase, message: Cited, plan: Described) -> bool:
    """Of the plan's own threads. Such a message has been tied to it in another way."""
    return message.thread not in links.linked_threads(case.db, plan.id)


def _rearranges(case: EventCase) -> bool:
    """ "Moved", "instead", "same time", "an hour later", "not Friday"."""
    for message in case.cited:
        statement = read_statement(message.text, None)
        if (
            changes(statement)
            or statement.same
            or statement.having(Role.DENIED)
            or any(amount.use == "shift" for amount in statement.amounts)
            or lexicon.pattern("status.rearranges").search(folded(message.text))
        ):
            return True
    return False


def _is_answer(case: EventCase, message: Cited, value: str) -> bool:
    """It is one side of an exchange, opens with "right" or "done", or says little but the value."""
    if len({one.sender for one in case.cited}) > 1:
        return True
    if lexicon.pattern("status.settles").match(folded(message.text)):
        return True
    rest = set(words(message.text)) - common_words() - set(words(value))
    return len(rest) <= _SHORT_WORDS or (
        len(rest.intersection(words(without_times(message.text)))) <= _SHORT_WORDS
    )


def _other_occasion(text: str, plan: Described) -> str | None:
    """ "Party on the 20th" gives no time to poker."""
    own = title_terms(plan.title)
    if not own or not own.isdisjoint(stems(text)):
        return None
    occasions = lexicon.entries("status.occasions") - lexicon.entries("status.loose_occasions")
    return next(
        (
            word
            for word in words(not_in_passing(text))
            if word in occasions and not is_kind_of(plan.title, stem(word))
        ),
        None,
    )
