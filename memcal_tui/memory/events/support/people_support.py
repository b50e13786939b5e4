"""Reads who is added to a plan or taken off it."""

import re
from collections.abc import Iterator
from functools import cache

from memcal_tui.language import lexicon
from memcal_tui.language.negation import is_denied
from memcal_tui.language.stance import has_question_mark
from memcal_tui.language.status import stated_status
from memcal_tui.language.words import sentences, words
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.events.support.status_support import (
    is_about_plan,
    is_elsewhere,
    speaks_for_sender,
    statuses_in,
)
from memcal_tui.memory.evidence.cited import Carrier, Cited, Unread
from memcal_tui.memory.evidence.persons import ADDRESS, is_person, name_parts, recent_senders
from memcal_tui.text import folded, inert, is_unspaced

_REACH_CHARS = 80
_IS_IN = re.compile(r"(?<=s )in(?=\s*(?:[,.!]|$))")


def read_people(case: EventCase, people: list[str]) -> Carrier | Unread:
    current = case.current("people") or []
    found = {
        person: _newest(case, person, joins=person in people)
        for person in [*people, *current]
        if (person in people) != (person in current)
    }
    # Another spelling of one person is neither an arrival nor a departure.
    respelled = {
        spelling
        for new in set(people) - set(current)
        for old in set(current) - set(people)
        if name_parts(new) and set(name_parts(new)) <= set(name_parts(old))
        for spelling in (new, old)
    }
    unread = [person for person in found if not found[person] and person not in respelled]
    carriers = [message for message in found.values() if message]
    if carriers and not unread:
        return Carrier(max(carriers, key=lambda message: message.order))
    if not unread:
        return Unread("the cited messages do not change who takes part")
    change = "joins" if unread[0] in people else "is no longer coming"
    return Unread(f"the cited messages do not say that {inert(unread[0], 40)} {change}")


def readable_people(case: EventCase, people: list[str]) -> list[str]:
    return [person for person in people if _newest(case, person, joins=True)]


def _newest(case: EventCase, person: str, *, joins: bool) -> Cited | None:
    """The last word on that person, if it says so."""
    for message in reversed(case.cited):
        said = _says_of(case, person, message)
        if said is not None:
            return message if said == joins else None
        if lexicon.pattern("status.retracts").search(folded(message.text)):
            return None
    return None


def _says_of(case: EventCase, person: str, message: Cited) -> bool | None:
    """True if the person takes part, False if not, and None if the message does not say."""
    verdict = None
    stated = statuses_in(case, message)
    of_plan = [mention for mention in stated if is_about_plan(case, message, mention)]
    declines_another = any(m.status == "declined" and m not in of_plan for m in stated)
    if is_person(person, message):
        for mention in filter(speaks_for_sender, of_plan):
            if mention.status == "declined" or mention.wording == "accepted":
                verdict = mention.status != "declined"
        if verdict is None and case.event is None:
            verdict = True
    for sentence, match in _mentions(case, person, message):
        before = sentence[max(match.start() - _REACH_CHARS, 0) : match.start()]
        after = sentence[match.end() : match.end() + _REACH_CHARS]
        denied = is_denied(sentence, *match.span())
        unsettled = has_question_mark(sentence) or lexicon.pattern("status.supposes").search(before)
        if unsettled and case.event and not lexicon.pattern("status.polite").search(before):
            continue
        cue = _cue_before(before)
        cue = _cue_after(after) if cue is None and not denied else cue
        if cue is False and lexicon.pattern("people.errands").match(after.lstrip()):
            continue
        if cue is None and _is_taken_off(before, after):
            cue = False
        if cue and (
            is_elsewhere(case, message, after) or _is_a_thing(case, person, message, before)
        ):
            continue
        if cue is not None:
            verdict = None if declines_another and not cue else cue
        elif case.event is None and not denied:
            verdict = True
    if verdict is None and case.event is None:
        # A private chat bears the other person's name.
        name = set(name_parts(person))
        verdict = True if name and name <= set(words(message.setting)) else None
    return verdict


def _mentions(case: EventCase, person: str, message: Cited) -> Iterator[tuple[str, re.Match[str]]]:
    """By any part of the name, as long as no part is made up."""
    name, plain = name_parts(person), folded(message.text)
    parts = [*name, *ADDRESS.findall(folded(person))]
    spoken = [part for part in parts if part in plain]
    if not spoken:
        return
    known = set(words(f"{plain} {message.setting}"))
    in_full = set(name) <= known or any(is_unspaced(part) or "@" in part for part in spoken)
    if not (in_full or person in (case.current("people") or ()) or _is_known(case, name)):
        return
    part = "(?:" + "|".join(map(re.escape, spoken)) + ")"
    whole = part if is_unspaced(person) else rf"(?<!\w){part}(?: {part})*(?!\w)"
    for sentence in sentences(plain):
        for match in re.finditer(whole, sentence):
            yield sentence, match


def _is_known(case: EventCase, name: list[str]) -> bool:
    senders = recent_senders(case.db, {message.thread for message in case.cited})
    return any(set(name) <= set(name_parts(sender)) for sender, _ in senders)


def _is_a_thing(case: EventCase, person: str, message: Cited, before: str) -> bool:
    """What is brought is a person only with a capital, or as someone who writes here."""
    if not lexicon.pattern("people.carries").search(before):
        return False
    name = name_parts(person)
    spelled = [word for word in re.findall(r"\w+", message.text) if folded(word) in name]
    return bool(spelled) and all(map(str.islower, spelled)) and not _is_known(case, name)


def _is_taken_off(before: str, after: str) -> bool:
    verbs = list(lexicon.pattern("people.takes").finditer(before))
    if not verbs or before[verbs[-1].end() :].strip() or is_denied(before, *verbs[-1].span()):
        return False
    return after.split()[:1] == ["off"]


def _cue_before(before: str) -> bool | None:
    """Whether they take part, after words such as "add Kim and" or "without"."""
    cues = [
        (match.end(), match.start(), takes_part)
        for name, takes_part in (("brings", True), ("leaves", False), ("replaced", False))
        for match in lexicon.pattern(f"people.{name}").finditer(before)
    ]
    end, begin, takes_part = max(cues, default=(-1, 0, False))
    said = end >= 0 and _only_names(before[end:]) and not is_denied(before, begin, end)
    return takes_part if said else None


def _cue_after(after: str) -> bool | None:
    """Whether they take part, before words such as "can't make it" or "and Kim are coming"."""
    for mention in stated_status(f"x{after}"):
        if mention.status in ("declined", "cancelled") and mention.wording != "absence":
            between = f"x{after}"[1 : mention.begin]
            stands_alone = (
                mention.status == "declined"
                or not lexicon.pattern("status.let_down").sub("", mention.after).strip()
            )
            if _only_names(between) and stands_alone:
                return False
    match = lexicon.pattern("people.joins").search(after) or _IS_IN.search(after)
    if match and _only_names(after[: match.start()]) and not is_denied(after, *match.span()):
        return True
    return None


def _only_names(between: str) -> bool:
    """Nothing but helping words and the rest of a list of names."""
    unlisted = _listed_name().sub(" ", between)
    helping = lexicon.entries("status.filler") | lexicon.entries("people.helping")
    return set(words(unlisted)) <= helping and not re.search(r"[.;:!?]", unlisted)


@cache
def _listed_name() -> re.Pattern[str]:
    joiner = rf"(?:,|&|{lexicon.alternatives('people.conjunctions')})"
    name = r"(?!(?:i|we|you|he|she|they|it)\b)[^\W\d_]+"
    following = rf"^(?: ?{joiner}+ {name})+"
    leading = rf"^ ?(?:{name}(?: {name})? ?{joiner}+ ?(?:{joiner} )?)+$"
    return re.compile(f"{following}|{leading}")
