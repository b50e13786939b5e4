"""Scores a message against current items: who wrote, about what, for when, and in what terms."""

from datetime import date
from itertools import pairwise

import msgspec

from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.cues import Cue
from memcal_tui.gate.profiles import Clue, ItemProfile, keys_of
from memcal_tui.gate.text_features import TextFeatures, terms_of
from memcal_tui.language.words import name_words
from memcal_tui.text import inert

MOST_ITEMS = 3
_WIDESPREAD = 12
"""A term or person of more items than this adds to a match, and starts none."""
_RIVALRY = 0.1
_OWN_THREAD = 0.15
_OWNER_SPEAKS = 0.15
_AROUND = 0.7
"""What a term is worth in the name of the thread or sender, against one in the message."""
_AGREEMENT = 0.05
_NAMED = 0.25
"""With this much of its title, place or reference, a message names the item."""
_DATE_ALONE = 0.15
"""The tie of a message that has only the date in common, and says that something changed."""
_SMALL_TALK = 0.08
_BARE_TIE = 0.29
"""The most for a shared person or thread name alone: under calibration's lowest threshold."""
BULK = 0.4
_CAPS = {
    "title": 0.4,
    "place": 0.3,
    "code": 0.45,
    "name": 0.2,
    "surname": 0.18,
    "evidence": 0.28,
    "topic": 0.18,
}
_WORDING = {
    "title": "title has",
    "place": "place has",
    "code": "same reference",
    "name": "names",
    "surname": "surname",
    "evidence": "evidence has",
    "topic": "related word",
}
_CHANGE, _NEGATION, _INVITATION = Cue.CHANGE.value, Cue.NEGATION.value, Cue.INVITATION.value
_WEEKEND, _NEXT_WEEK = Cue.WEEKEND.value, Cue.NEXT_WEEK.value
_LOOSE_TIME = _WEEKEND | _NEXT_WEEK | Cue.PERIOD.value
_HINTS = (Cue.REGRET.value, Cue.CONTRAST.value, Cue.OBSTACLE.value, Cue.ARRANGEMENT.value)
_NEWS = _CHANGE | sum(_HINTS)
_OUTRIGHT = _CHANGE | Cue.ARRANGEMENT.value


class Envelope(msgspec.Struct, frozen=True):
    """All that is known of a message beside its words."""

    day: date
    thread_id: int
    thread_name: str
    sender: str
    address: str
    contact: str
    from_me: bool
    bulk: bool
    is_turn: bool


class Match(msgspec.Struct):
    item_id: int
    person: float = 0
    clues: list[tuple[Clue, float, str]] = []
    """Each with its weight here and the message's word."""
    score: float = 0
    is_named: bool = False
    by_date: bool = False
    is_spoken_of: bool = False
    """A clue is in the message itself, and not just in the name of its thread or sender."""
    notes: list[str] = []

    def reasons(self, envelope: Envelope) -> list[str]:
        who = envelope.thread_name if envelope.from_me else envelope.contact or envelope.sender
        found = [f"{'to' if envelope.from_me else 'from'} {inert(who, 40)}"] if self.person else []
        for kind, wording in _WORDING.items():
            if words := [word for clue, _, word in self.clues if clue.kind == kind][:3]:
                found.append(f"{wording} {', '.join(f'“{inert(word, 24)}”' for word in words)}")
        return found + self.notes


def matches(catalogue: Catalogue, features: TextFeatures, envelope: Envelope) -> list[Match]:
    """The best few."""
    found = _candidates(catalogue, features, envelope)
    if not found:
        return []
    own = catalogue.by_thread.get(envelope.thread_id, {})
    change = _change(features)
    for item_id in own if len(own) <= _WIDESPREAD else ():
        found.setdefault(item_id, Match(item_id))
    for match in found.values():
        if profile := catalogue.profiles.get(match.item_id):
            _score(match, profile, features, envelope, change)
    ranked = sorted(found.values(), key=lambda match: (-match.score, match.item_id))
    # One remark is about one plan, unless it names more.
    least = ranked[0].score - _RIVALRY
    # One that points nowhere is taken to be about its own thread's plan.
    usual = (
        max((found[item_id].score for item_id in own if item_id in found), default=-1) + _OWN_THREAD
    )
    kept = [
        match
        for match in ranked
        if match.is_named
        or match.score
        >= (least if match.is_spoken_of or match.item_id in own else max(least, usual))
    ]
    for match in kept[:MOST_ITEMS]:
        match.score = round(min(max(match.score, 0), 1), 3)
    return kept[:MOST_ITEMS]


def _candidates(
    catalogue: Catalogue, features: TextFeatures, envelope: Envelope
) -> dict[int, Match]:
    found: dict[int, Match] = {}
    people = {} if envelope.is_turn else _people(catalogue, envelope)
    name = terms_of(envelope.thread_name if envelope.from_me else envelope.sender)
    around = {} if envelope.is_turn else terms_of(envelope.thread_name) | name
    shared = [
        (entries, term, word)
        for term, word in (around | features.terms).items()
        if (entries := catalogue.by_term.get(term)) and term not in catalogue.owner_terms
    ]
    # "Your appointment on 16 March is cancelled" may come from anyone.
    for named in features.times.dates if features.cues & _CHANGE else ():
        if len(dated := catalogue.by_date.get(named, ())) <= MOST_ITEMS:
            found.update((item_id, Match(item_id, by_date=True)) for item_id in dated)
    if not (people or shared):
        return found
    for item_ids in (people.keys(), *(entries.keys() for entries, _, _ in shared)):
        for item_id in item_ids - found.keys() if len(item_ids) <= _WIDESPREAD else ():
            found[item_id] = Match(item_id)
    is_everywhere = len(people) >= max(2, 0.75 * len(catalogue.profiles))
    discount = 0.4 if is_everywhere and not features.cues & _CHANGE else 1
    for item_id in found.keys() & people.keys():
        found[item_id].person = discount * people[item_id] / len(people) ** 0.35
    for entries, term, word in shared:
        is_said = term in features.terms
        for item_id in found.keys() & entries.keys():
            clue, match = entries[item_id], found[item_id]
            # A known sender's name is counted once. A stranger's may be the place or the firm.
            if term in name and (item_id in people or (clue.kind == "name" and not is_said)):
                continue
            if clue.kind == "topic" and not is_said:
                continue
            rarity = len(entries) ** (-0.6 if clue.kind == "evidence" else -0.3)
            match.clues.append((clue, clue.weight * rarity * (1 if is_said else _AROUND), word))
            match.is_spoken_of |= is_said
    return found


def _people(catalogue: Catalogue, envelope: Envelope) -> dict[int, float]:
    """The items of the sender or, for the owner's own words, of the person written to."""
    name = envelope.thread_name if envelope.from_me else envelope.contact or envelope.sender
    keys = keys_of(name) + ([] if envelope.from_me else keys_of(envelope.sender, envelope.address))
    found: dict[int, float] = {}
    if words := name_words(name):
        # "Sam" may be "Sam Okafor", either way round; two full names must agree.
        loose = catalogue.by_first_name if len(words) == 1 else catalogue.by_person
        found.update(loose.get(words[0], ()))
    # "Steve at Midland Heating" writes for "Midland Heating". Its advertising does not.
    for pair in pairwise(words) if len(words) > 2 and not envelope.bulk else ():
        found.update(catalogue.by_person.get(" ".join(pair), ()))
    for key in keys:
        found.update(catalogue.by_person.get(key, ()))
    return found


def _change(features: TextFeatures) -> float:
    """How much it sounds like news of a plan, whichever plan that is."""
    cues, times = features.cues, features.times
    dated = bool(times.names_a_day or cues & _LOOSE_TIME)
    hints = 0.1 * (sum(bool(cues & hint) for hint in _HINTS) + features.has_address)
    if cues & _NEGATION:
        hints += 0.1 if dated or times.clocks else 0.05
    worded = min(0.22 * bool(cues & _CHANGE) + hints, 0.32)
    return worded + (0.08 if times.clocks else 0.04 * dated)


def _explained(features: TextFeatures, match: Match) -> float:
    """Most news has no stock phrase, but an explanation. Strangers' mail is long anyway."""
    return min(max(features.words - 8, 0) * 0.009, 0.14 if match.person else 0.08)


def _gives_details(features: TextFeatures) -> bool:
    return bool(features.times.clocks or features.times.names_a_day or features.has_address)


def _is_more_than_chat(features: TextFeatures) -> bool:
    """A lone "sorry" or "still" is in any conversation."""
    mild = features.cues & (_NEWS | _NEGATION | _LOOSE_TIME)
    return bool(features.cues & _OUTRIGHT) or mild.bit_count() > 1 or _gives_details(features)


def _score(
    match: Match, profile: ItemProfile, features: TextFeatures, envelope: Envelope, change: float
) -> None:
    cues, times = features.cues, features.times
    change += _explained(features, match)
    sums: dict[str, float] = {}
    for clue, weight, _ in match.clues:
        sums[clue.kind] = min(sums.get(clue.kind, 0) + weight, _CAPS[clue.kind])
    subject = sum(sums.values())
    match.is_named = sum(sums.get(kind, 0) for kind in ("title", "place", "code")) >= _NAMED
    day, note = _day(profile, features, envelope.day)
    clock = 0.08 * (not profile.clocks.isdisjoint(times.clocks))
    if not day and times.names_a_day and not (cues & (_CHANGE | _NEGATION) or match.is_named):
        # Another day, and no word of change: more likely another plan with the same people.
        day = -0.2 if cues & _INVITATION else -0.1
    # Ties of different kinds seldom meet by chance.
    kinds = len(sums) + bool(match.person) if match.is_spoken_of else 1
    tie = match.person + subject + _AGREEMENT * min(kinds - 1, 2)
    tie = max(tie, _DATE_ALONE * match.by_date)
    # A day and a word of change fit any plan: they count only as far as something ties it to this.
    match.score = tie + min(day + clock + change, 2.5 * tie + subject)
    if not (match.is_spoken_of or day > 0 or _is_more_than_chat(features)):
        match.score = min(match.score, _BARE_TIE)
    elif change < 0.03 and "code" not in sums:
        match.score -= _SMALL_TALK
    if envelope.is_turn and (cues & (_NEWS | _NEGATION) or _gives_details(features)):
        match.score += _OWNER_SPEAKS
    if envelope.bulk and not ("code" in sums or (match.person and cues & _CHANGE)):
        match.score *= BULK
    match.notes = _notes(features, note, names_its_time=bool(clock))


def _notes(features: TextFeatures, day_note: str, *, names_its_time: bool) -> list[str]:
    notes = [day_note] if day_note else []
    if names_its_time:
        notes.append("names its time")
    if features.cues & (_NEWS | _NEGATION):
        notes.append("speaks of a change" if features.cues & _CHANGE else "hints at a change")
    elif not notes and (features.times.clocks or features.times.names_a_day):
        notes.append("names another time")
    return notes


def _day(profile: ItemProfile, features: TextFeatures, said: date) -> tuple[float, str]:
    times, best = features.times, (0.0, "")
    if not (times.names_a_day or features.cues & _LOOSE_TIME):
        return best
    for day in profile.days:
        ahead = (day - said).days
        weeks = (ahead + said.weekday()) // 7
        if times.has_date(day):
            return 0.22, "names its date"
        if ahead in times.ahead:
            best = max(best, (0.16, "names its day"))
        elif day.weekday() in times.weekdays and not times.dates and 0 <= ahead < 21:
            best = max(best, (0.16 if ahead <= 7 else 0.1, "names its day"))
        elif features.cues & _WEEKEND and day.weekday() >= 4 and ahead >= 0 and weeks <= 1:
            best = max(best, (0.08 if weeks else 0.13, "names its weekend"))
        elif features.cues & _NEXT_WEEK and weeks == 1:
            best = max(best, (0.08, "names its week"))
    return best
