"""Reads a status in the cited messages: said outright, of this plan, by someone who can say it."""

import re
from datetime import date

from msgspec.structs import replace

from memcal_tui.archive import messages
from memcal_tui.language import lexicon, places
from memcal_tui.language.negation import is_denied
from memcal_tui.language.places.terms import is_venue
from memcal_tui.language.status import StatusMention, stated_status
from memcal_tui.language.times.mentions import find_mentions, speaks_of_time
from memcal_tui.language.times.reading import Said, named_days
from memcal_tui.language.words import common_words, sentences, stem, stop_words, words
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.events.support.plan_meant import doubt_status
from memcal_tui.memory.events.support.series_reach import covers
from memcal_tui.memory.evidence.cited import Carrier, Cited, Unread
from memcal_tui.memory.evidence.naming import (
    any_plan_stems,
    is_kind_of,
    occasion_stems,
    present,
    title_terms,
    without_times,
)
from memcal_tui.plans.model import SERIES, Occurrence, to_local
from memcal_tui.plans.recurrence import nearest, occurrence
from memcal_tui.text import folded, is_unspaced

_FOR_SELF = ("declined_for_self", "tentative_for_self", "accepted")
_REBOOKING_CHARS = 300
_VERBS = ("cancels", "erases", "absence")


def read_status(case: EventCase, status: str) -> Carrier | Unread:
    if case.event is None and status in ("confirmed", "tentative") and case.cited:
        # A new plan is confirmed unless it says otherwise, and tentative claims less than that.
        return Carrier(case.cited[0])
    anothers = False
    for message in reversed(case.cited):
        for mention in reversed(statuses_in(case, message)):
            if not is_about_plan(case, message, mention):
                continue
            if _is_attendance(mention) and not (message.from_owner and speaks_for_sender(mention)):
                anothers = anothers or mention.status == status
            elif status not in _statuses(mention):
                return Unread(f"M{message.message} says that it is {mention.status}")
            elif status == "cancelled" and _is_rebooked(message, mention):
                return Unread(f"M{message.message} moves it to another time")
            else:
                return doubt_status(case, message) or Carrier(message)
        if _withdraws(message, status):
            return Unread(f"M{message.message} takes back or denies what came before it")
    if anothers:
        return Unread("only the owner's own words can say whether the owner attends")
    return Unread(f"the cited messages do not say that this plan is {status}")


def statuses_in(case: EventCase, message: Cited) -> list[StatusMention]:
    """A guest's "I have to cancel" takes only that guest out of a group's plan."""
    return [
        replace(mention, status="declined", wording="declined")
        if _cancels_own_part(mention) and is_one_guest_of_several(case, message)
        else mention
        for mention in stated_status(message.text)
    ]


def _cancels_own_part(mention: StatusMention) -> bool:
    if mention.wording != "cancels" or _is_pronoun(f"{mention.phrase} {_object(mention)}"):
        return False
    alone = lexicon.pattern("status.speaker").search(mention.before)
    return bool(alone) and not _content(words(_object(mention)))


def is_one_guest_of_several(case: EventCase, message: Cited) -> bool:
    if message.from_owner or len(case.current("people") or ()) < 2:
        return False
    made_by = case.past_values("start")[0].message
    first = messages.get(case.db, made_by, hidden_too=True, chars=0)
    return first is None or first.sender != message.sender


def _withdraws(message: Cited, status: str) -> bool:
    """ "Just kidding" and "it is not cancelled" undo what an earlier message said."""
    plain = folded(message.text)
    phrases = lexicon.pattern(f"status.{status}").finditer(plain)
    denied = any(is_denied(plain, *match.span()) for match in phrases)
    return denied or bool(lexicon.pattern("status.retracts").search(plain))


def speaks_for_sender(mention: StatusMention) -> bool:
    """ "Can't make it" and "Sam and I are out", but not "Sam can't make it"."""
    if mention.wording in _FOR_SELF:
        return True
    before = _after_last_break(without_times(mention.before))
    subject = words(f"{before} {mention.phrase}")
    if not lexicon.entries("status.other_person").isdisjoint(subject[:-1]):
        return False
    if not lexicon.entries("status.first_person").isdisjoint(subject):
        return True
    unnamed = not _content(words(before))
    return unnamed and not mention.phrase.startswith(("is", "s ", "are"))


def _is_attendance(mention: StatusMention) -> bool:
    return mention.status == "declined" or mention.wording in _FOR_SELF


def _statuses(mention: StatusMention) -> set[str]:
    return {"cancelled", "tentative"} if mention.wording == "postponed" else {mention.status}


def _is_rebooked(message: Cited, mention: StatusMention) -> bool:
    rest = folded(message.text)[mention.end : mention.end + _REBOOKING_CHARS]
    moved = lexicon.pattern("status.rebooked").search(rest)
    return bool(moved and speaks_of_time(next(sentences(rest[moved.start() :]))))


def is_about_plan(case: EventCase, message: Cited, mention: StatusMention) -> bool:
    if lexicon.pattern("status.offers").fullmatch(f"{mention.before}{mention.phrase}".strip()):
        return False
    if _continues_otherwise(case, mention) or (mention.wording == "erases" and not message.is_turn):
        return False
    if lexicon.pattern("status.every").search(mention.after) and not message.is_turn:
        return False
    on_its_day = _is_on_its_day(case, message, mention)
    if on_its_day is False:
        return False
    if _is_attendance(mention):
        return _names_no_other(case, _object(mention), on_its_day=True)
    before, after = _after_last_break(without_times(mention.before)), _object(mention)
    if mention.wording == "absence":
        return _is_absent(case, mention, after, on_its_day=bool(on_its_day))
    if mention.wording == "erases" and not (_content(words(after)) or _is_pronoun(after)):
        return False
    if _content(words(after)) and mention.wording in _VERBS:
        return _names_no_other(case, after, on_its_day=bool(on_its_day), first=True)
    if _names_plan(case, after):
        return True
    if mention.wording == "cancels" and _is_pronoun(f"{mention.phrase} {after}"):
        return _has_antecedent(case, mention)
    if not _content(words(before)) and not _has_antecedent(case, mention):
        return False
    return _names_no_other(
        case, before, on_its_day=bool(on_its_day), theirs=not message.from_owner
    ) and _names_no_other(case, after, on_its_day=True, first=True)


def is_elsewhere(case: EventCase, message: Cited, rest: str) -> bool:
    """Whether the words after "is coming" lead to another day, or to another thing."""
    rest = lexicon.pattern("status.topic_ends").split(re.split("[,;.!]", rest)[0])[0]
    if case.event is None or _names_plan(case, rest):
        return False
    day = _day_meant(case, message)
    named = named_days(Said(rest, message.said_at), day, case.zone)
    if named and not case.changes_many_dates:
        return not covers(named, day)
    spoken = words(rest)
    return spoken[:1] == ["to"] and bool(
        lexicon.entries("status.someones_own").intersection(spoken[1:2])
    )


def _continues_otherwise(case: EventCase, mention: StatusMention) -> bool:
    """ "Is off to Paris", "not going to lie" and "postponed to Friday" give no status."""
    following = words(mention.after)
    if mention.wording == "postponed":
        return bool(find_mentions(mention.after)) and following[0] in ("to", "until", "till")
    last = words(mention.phrase)[-1]
    if last not in lexicon.entries("status.particles") and mention.status != "declined":
        return False
    runs = _runs(_object(mention))
    if not runs or _names_plan(case, " ".join(runs[0])):
        return False
    return stem(runs[0][-1]) not in any_plan_stems() | occasion_stems()


def _is_on_its_day(case: EventCase, message: Cited, mention: StatusMention) -> bool | None:
    """None if the clause names no day."""
    if case.event is None:
        return None
    day = _day_meant(case, message)
    rest = lexicon.pattern("status.topic_ends").split(mention.after, maxsplit=1)[0]
    clause = f"{_after_last_break(mention.before)} {mention.phrase} {rest}"
    named = named_days(Said(clause, message.said_at), day, case.zone)
    if case.changes_many_dates:
        return None
    if named:
        return covers(named, day)
    if _occurrence(case, message).key != nearest(case.event.plan, message.said_at, case.zone).key:
        # Of a series, words that give no date mean the next occurrence.
        whole = named_days(message.said, day, case.zone)
        return None if covers(whole, day) else False
    return None


def _occurrence(case: EventCase, message: Cited) -> Occurrence:
    assert case.event
    named = None if case.scope == SERIES else occurrence(case.event.plan, case.scope)
    return named or nearest(case.event.plan, message.said_at, case.zone)


def _day_meant(case: EventCase, message: Cited) -> date:
    return to_local(_occurrence(case, message).start, case.zone).date()


def _is_absent(case: EventCase, mention: StatusMention, thing: str, *, on_its_day: bool) -> bool:
    """ "No quiz on Tuesday", or "no big meal this weekend after all"."""
    spoken = words(thing)
    if not spoken or not _content(spoken[:1]):
        return False
    if on_its_day and lexicon.pattern("status.after_all").search(mention.after):
        return True
    head = _runs(thing)[0][-1]
    if stem(head) in title_terms(_title(case)):
        return on_its_day or len(_runs(thing)) == 1
    return on_its_day and _names_no_other(case, thing, on_its_day=True, first=True)


def _has_antecedent(case: EventCase, mention: StatusMention) -> bool:
    """In "my train is late, they cancelled it", the pronoun means the train."""
    opening = mention.sentence.partition(f"{mention.before}{mention.phrase}")[0]
    if not _is_pronoun(f"{mention.before} {mention.phrase} {mention.after}"):
        return True
    last_clause = re.split(r"[,;]", opening.rstrip(",; "))[-1]
    owned = lexicon.pattern("status.someones_own").match(last_clause.strip())
    regretted = lexicon.pattern("status.so").match(mention.before.strip())
    return not owned or bool(regretted) or _names_plan(case, opening)


def _names_no_other(
    case: EventCase, text: str, *, on_its_day: bool, first: bool = False, theirs: bool = False
) -> bool:
    """Whether the noun in the text, if it has one, can be this plan."""
    if is_unspaced(text):
        return True
    text = without_times(text)
    runs = _runs(text)
    if not runs:
        return True
    main = _runs(text, after_preposition=False)
    if not main and on_its_day:
        return True
    main = main or runs
    *modifiers, head = map(stem, main[0] if first else main[-1])
    terms = title_terms(_title(case))
    theirs_only = theirs and lexicon.pattern("status.someones_own").search(text)
    if main[0 if first else -1][-1] in common_words() and modifiers and len(terms) > 1:
        # "The other team cancelled" does not name "Team supper".
        terms = terms - {head} if terms.isdisjoint(modifiers) else terms
    if head in terms or present(terms, head) or (case.event and head == f"e{case.event.id}"):
        return True
    if len(runs) == 1 and not (modifiers or theirs_only) and is_kind_of(_title(case), head):
        return True
    if head not in any_plan_stems() and head not in occasion_stems():
        return _is_title_in_full(case, text) or _is_its_place(case, main[0 if first else -1])
    if _names_plan(case, text):
        return True
    if modifiers or theirs_only:
        return False
    return head in any_plan_stems() or on_its_day or not terms


def _is_its_place(case: EventCase, noun: list[str]) -> bool:
    """People call an outing by where it goes: "let's forget Tarkwa"."""
    place = places.distinctive_terms(case.current("location") or "") - common_words()
    return set(noun) <= place and not any(map(is_venue, noun))


def _is_title_in_full(case: EventCase, text: str) -> bool:
    """A title of several words may be followed by more: "Dinner with Sam at the Savoy"."""
    title = " ".join(words(_title(case)))
    return len(title.split()) > 1 and title in " ".join(words(text))


def _names_plan(case: EventCase, text: str) -> bool:
    people = case.current("people") or ()
    names = {stem(word) for person in people for word in words(person)}
    return bool(present(title_terms(_title(case)) - names, text))


def _title(case: EventCase) -> str:
    return str(case.current("title") or case.given["title"])


def _runs(text: str, *, after_preposition: bool = True) -> list[list[str]]:
    """The unbroken runs of content words."""
    runs: list[list[str]] = [[]]
    governed = after_noun = False
    for word in words(re.sub(r"['’]s\b", "", text)):
        if _content([word]):
            after_noun = True
            if after_preposition or not governed:
                runs[-1].append(word)
            continue
        if word in lexicon.entries("status.prepositions"):
            governed = True
        elif after_noun or word not in lexicon.entries("status.articles"):
            governed = False
        after_noun = False
        runs.append([])
    return [run for run in runs if run]


def _content(spoken: list[str]) -> list[str]:
    filler, plans = lexicon.entries("status.filler"), lexicon.entries("status.any_plan")
    return [
        word
        for word in spoken
        if word in plans or not (word in stop_words() or word in filler or word.isdigit())
    ]


def _is_pronoun(text: str) -> bool:
    return lexicon.pattern("status.pronouns").search(text) is not None


def _object(mention: StatusMention) -> str:
    if mention.phrase.startswith("give") and mention.after.startswith(" to "):
        # "Give my seat to Chip" names who gets it, and no plan.
        return ""
    return without_times(lexicon.pattern("status.topic_ends").split(mention.after, maxsplit=1)[0])


def _after_last_break(before: str) -> str:
    return lexicon.pattern("status.topic_ends").split(before)[-1]
