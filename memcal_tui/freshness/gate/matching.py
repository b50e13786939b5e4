"""Scores a message against the open events: who wrote, about what, for when, and in what terms."""

from datetime import date

import msgspec

from memcal_tui.freshness.gate.catalogue import Catalogue
from memcal_tui.freshness.gate.cues import Cue
from memcal_tui.freshness.gate.profiles import Clue, Profile, keys_of
from memcal_tui.freshness.gate.reading import Reading, name_of, terms_of
from memcal_tui.text import inert

MOST_EVENTS = 3
_WIDESPREAD = 12
"""A term or person of more events than this adds to a match, and starts none."""
_RIVALRY = 0.1
_OWN_THREAD = 0.25
_OWNER_SPEAKS = 0.15
_IN_THREAD_NAME = 0.7
BULK = 0.4
_CAPS = {"title": 0.4, "place": 0.3, "code": 0.45, "name": 0.16, "evidence": 0.22}
_NO_CLUES = dict.fromkeys(_CAPS, 0.0)
_WORDING = {
    "title": "title has",
    "place": "place has",
    "code": "same reference",
    "name": "names",
    "evidence": "evidence has",
}
_CHANGE, _NEGATION = Cue.CHANGE.value, Cue.NEGATION.value
_WEEKEND, _NEXT_WEEK = Cue.WEEKEND.value, Cue.NEXT_WEEK.value
_LOOSE_TIME = _WEEKEND | _NEXT_WEEK | Cue.PERIOD.value
_HINTS = (Cue.REGRET.value, Cue.CONTRAST.value, Cue.OBSTACLE.value)


class Setting(msgspec.Struct, frozen=True):
    """All that is known of a message beside its words."""

    day: date
    thread: int
    thread_name: str
    sender: str
    address: str
    contact: str
    from_me: bool
    bulk: bool
    is_turn: bool


class Match(msgspec.Struct):
    event: int
    person: float = 0
    clues: list[tuple[Clue, float, str]] = []
    """Each with its weight here and the message's word."""
    score: float = 0
    is_named: bool = False
    is_spoken_of: bool = False
    """Its title or reference is in the message itself, and not just in the thread's name."""
    notes: list[str] = []

    def reasons(self, setting: Setting) -> list[str]:
        who = setting.thread_name if setting.from_me else setting.contact or setting.sender
        found = [f"{'to' if setting.from_me else 'from'} {inert(who, 40)}"] if self.person else []
        for kind, wording in _WORDING.items():
            if words := [word for clue, _, word in self.clues if clue.kind == kind][:3]:
                found.append(f"{wording} {', '.join(f'“{inert(word, 24)}”' for word in words)}")
        return found + self.notes


def matches(catalogue: Catalogue, reading: Reading, setting: Setting) -> list[Match]:
    """The best few, leaving out events that the thread is a strong link of."""
    found = _candidates(catalogue, reading, setting)
    if not found:
        return []
    own = catalogue.by_thread.get(setting.thread, {})
    change = _change(reading)
    for event in own if len(own) <= _WIDESPREAD else ():
        found.setdefault(event, Match(event))
    for match in found.values():
        if made := catalogue.profiles.get(match.event):
            _score(match, made, reading, setting, change)
            match.score += _OWN_THREAD * (match.event in own)
    ranked = sorted(found.values(), key=lambda match: (-match.score, match.event))
    # One remark is about one plan, unless it names more.
    least = ranked[0].score - _RIVALRY
    kept = [m for m in ranked if m.event not in own and (m.score >= least or m.is_named)]
    for match in kept[:MOST_EVENTS]:
        match.score = round(min(max(match.score, 0), 1), 3)
    return kept[:MOST_EVENTS]


def _candidates(catalogue: Catalogue, reading: Reading, setting: Setting) -> dict[int, Match]:
    found: dict[int, Match] = {}
    by_term = catalogue.by_term
    named = {} if setting.is_turn else terms_of(setting.thread_name)
    shared = [
        (entries, word, share)
        for terms, share in ((reading.terms, 1.0), (named, _IN_THREAD_NAME))
        for term, word in terms.items()
        if (entries := by_term.get(term))
        and (share == 1 or term not in reading.terms)
        and term not in catalogue.owner_terms
        and term not in terms_of(setting.thread_name if setting.from_me else setting.sender)
    ]
    people = {} if setting.is_turn else _people(catalogue, setting)
    if not (people or shared):
        return found
    for events in (people.keys(), *(entries.keys() for entries, _, _ in shared)):
        for event in events - found.keys() if len(events) <= _WIDESPREAD else ():
            found[event] = Match(event)
    is_everywhere = len(people) >= max(2, 0.75 * len(catalogue.profiles))
    discount = 0.4 if is_everywhere and not reading.cues & _CHANGE else 1
    for event in found.keys() & people.keys():
        found[event].person = discount * people[event] / len(people) ** 0.4
    for entries, word, share in shared:
        for event in found.keys() & entries.keys():
            clue = entries[event]
            rarity = len(entries) ** (-0.25 if clue.kind in ("title", "place") else -0.6)
            found[event].clues.append((clue, clue.weight * share * rarity, word))
            found[event].is_spoken_of |= share == 1 and clue.kind in ("title", "code")
    return found


def _people(catalogue: Catalogue, setting: Setting) -> dict[int, float]:
    """The events of the sender or, for the owner's own words, of the person written to."""
    name = setting.thread_name if setting.from_me else setting.contact or setting.sender
    keys = keys_of(name) if setting.from_me else keys_of(setting.sender, setting.address)
    found: dict[int, float] = {}
    if words := name_of(name):
        # "Sam" may be "Sam Okafor", either way round; two full names must agree.
        loose = catalogue.by_first_name if len(words) == 1 else catalogue.by_person
        found.update(loose.get(words[0], ()))
    for key in keys + keys_of(setting.contact * (not setting.from_me)):
        found.update(catalogue.by_person.get(key, ()))
    return found


def _change(reading: Reading) -> float:
    """How much it sounds like news of a plan, whichever plan that is."""
    cues, times = reading.cues, reading.times
    timed = bool(times.names_a_day or times.clocks or cues & _LOOSE_TIME)
    hints = sum(bool(cues & hint) for hint in _HINTS) + reading.has_address
    hints += bool(cues & _NEGATION and timed)
    return min(0.22 * bool(cues & _CHANGE) + 0.1 * hints, 0.32) + 0.04 * timed


def _score(match: Match, made: Profile, reading: Reading, setting: Setting, change: float) -> None:
    sums = _NO_CLUES.copy()
    for clue, weight, _ in match.clues:
        sums[clue.kind] = min(sums[clue.kind] + weight, _CAPS[clue.kind])
    subject = sum(sums.values())
    match.is_named = sums["title"] + sums["place"] + sums["code"] >= 0.25
    day, note = _day(made, reading, setting.day)
    clock = 0.1 * (not made.clocks.isdisjoint(reading.times.clocks))
    if not day and reading.times.names_a_day and not (reading.cues & _CHANGE or match.is_named):
        # Another day, and no word of change: more likely another plan with the same people.
        day = -0.08
    circumstance = day + clock + change
    # A day and a word of change fit any plan: they count only as far as something ties it to this.
    tie = match.person + subject
    match.score = tie + min(circumstance, 2.5 * tie + subject)
    if circumstance <= 0 and not match.is_spoken_of:
        match.score = min(match.score, 0.25 + 0.4 * subject)
    if setting.is_turn and change:
        match.score += _OWNER_SPEAKS
    if setting.bulk and not (sums["code"] or (match.person and reading.cues & _CHANGE)):
        match.score *= BULK
    match.notes = [note] * bool(note) + ["names its time"] * bool(clock)
    if change > 0.05:
        match.notes.append("speaks of a change" if reading.cues & _CHANGE else "hints at a change")


def _day(made: Profile, reading: Reading, said: date) -> tuple[float, str]:
    times, best = reading.times, (0.0, "")
    if not (times.names_a_day or reading.cues & _LOOSE_TIME):
        return best
    for day in made.days:
        ahead = (day - said).days
        weeks = (ahead + said.weekday()) // 7
        if times.has_date(day):
            return 0.22, "names its date"
        if ahead in times.ahead:
            best = max(best, (0.16, "names its day"))
        elif day.weekday() in times.weekdays and not times.dates and 0 <= ahead < 21:
            best = max(best, (0.16 if ahead <= 7 else 0.1, "names its day"))
        elif reading.cues & _WEEKEND and day.weekday() >= 4 and ahead >= 0 and weeks <= 1:
            best = max(best, (0.08 if weeks else 0.13, "names its weekend"))
        elif reading.cues & _NEXT_WEEK and weeks == 1:
            best = max(best, (0.08, "names its week"))
    return best
