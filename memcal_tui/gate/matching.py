"""The signals that tie one message to current items: who wrote, where, of what and for when."""

from datetime import date
from functools import lru_cache
from itertools import pairwise

from memcal_tui.gate import phrasing
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.cues import Cue
from memcal_tui.gate.profiles import HOST, PROVIDER, ItemProfile, keys_of
from memcal_tui.gate.remarks import Envelope, Match, Signals
from memcal_tui.gate.text_features import (
    TextFeatures,
    beside_change,
    is_occasion,
    objects_of_change,
    says_changed,
    terms_of,
)
from memcal_tui.gate.weights import NAMED, hinting, naming
from memcal_tui.gate.word_weights import word_table
from memcal_tui.language.words import name_words

MOST_ITEMS = 3
_WIDESPREAD = 12
"""A term, person or thread of more items than this adds to a match, and starts none."""
_WHOLE_TITLE = 0.9
_OTHER_FORM = 0.75
"""How far "closes" names a "Closing"."""
_NEAR_DAYS, _FAR_DAYS = 7, 28
_LABELS = ("title", "occasion", "place", "code")
_PLAIN_WORDS = ("title", "occasion", "place", "topic", "evidence")
_BESIDE_A_DATE = ("its_thread", "its_person", "date_is_off")
_BESIDE_PART_TITLE = (
    "occasion",
    "place",
    "code",
    "its_thread",
    "its_person",
    "its_date",
    "its_day",
    "new_day",
)
_FIRM_TIES = (*_LABELS, "heading", "its_thread", "its_person", "its_date", "its_day")
_POINTERS, _TELLING_EVIDENCE = (*_LABELS, "topic", "its_date"), 0.5
_TIES_A_NOTICE = frozenset(("title", "place", "heading", "its_time", "its_person"))
_OTHER_DAYS, _HALF_A_HINT = ("other_day", "new_day"), 0.5
_OUTING, _WITHDRAWAL = Cue.OUTING.value, Cue.WITHDRAWAL.value
_WEEKEND, _NEXT_WEEK, _CONTRAST = Cue.WEEKEND.value, Cue.NEXT_WEEK.value, Cue.CONTRAST.value


def matches(catalogue: Catalogue, features: TextFeatures, envelope: Envelope) -> dict[int, Match]:
    """By item, with their signals but no score."""
    said = catalogue.by_term.keys() & features.terms.keys()
    if not (said or phrasing.could_be_planning(features)):
        return {}
    own = catalogue.by_thread.get(envelope.thread_id, {})
    people = {} if envelope.is_turn else _people(catalogue, envelope)
    found = _by_terms(catalogue, features, envelope, said, people)
    for item_ids in (own, people):
        for item_id in item_ids if len(item_ids) <= _WIDESPREAD else ():
            if item_id not in found:
                found[item_id] = Match(item_id)
    # "Your appointment on 16 March is cancelled" may come from anyone.
    for named in features.times.dates:
        if len(dated := catalogue.by_date.get(named, ())) <= MOST_ITEMS:
            found.update({item_id: Match(item_id) for item_id in dated} | found)
    names_a_day = features.times.names_a_day or features.cues & phrasing.LOOSE_TIME
    excuses = envelope.from_me and features.cues & phrasing.EXCUSE
    is_small_talk = phrasing.is_small_talk(features)
    invites = phrasing.invites(features)
    objects = objects_of_change(features) if found else ()
    for item_id, match in found.items():
        signals = match.signals
        if item_id in own:
            signals["its_thread"], signals["thread_share"] = 1, 1 / len(own)
        elif own:
            signals["other_thread"] = 1
        if not (profile := catalogue.profiles.get(item_id)):
            continue
        if objects and not any(term in profile.terms for term in objects):
            signals["changes_other"] = 1
        if item_id in people:
            _add_person(signals, people[item_id], len(people), features, envelope)
        if names_a_day:
            _add_day(signals, profile, features, envelope.day)
        if not profile.clocks.isdisjoint(features.times.clocks):
            signals["its_time"] = 1
        if envelope.said_at < profile.evidence_span[1] and not envelope.is_turn:
            signals[
                "before_plan" if envelope.said_at < profile.evidence_span[0] else "outdated"
            ] = 1
        if match.words:
            _add_kind_of_words(match, envelope)
        if match.words or "its_date" in signals:
            _add_plain_cases(signals, features, envelope)
        if not match.words and signals.keys().isdisjoint(_BESIDE_A_DATE):
            signals["day_alone"] = 1
        if item_id in own and excuses and "changes_other" not in signals:
            signals["owner_excuses"] = len(own) ** -0.5
        if (far := _far_off(profile, envelope.day)) and naming(signals) < NAMED:
            signals["far_off"] = far
        if is_small_talk and item_id not in own and not _points_at_it(signals):
            signals["small_talk"] = 1
        if "other_day" in signals and invites and signals.get("title", 0) < NAMED:
            signals["new_plan"] = 1
        if not signals.keys().isdisjoint(_OTHER_DAYS) and _is_other_occasion(features, profile):
            signals["other_occasion"] = 1
        if item_id in own and features.cues & _WITHDRAWAL and hinting(signals) >= _HALF_A_HINT:
            signals["leaves_it"] = 1
        if item_id in own and features.cues & phrasing.CHANGE and "changes_other" not in signals:
            signals["day_is_off"] = signals.get("its_day") or signals.get("its_date", 0)
        if envelope.bulk and _is_notice(signals, features):
            signals["bulk_notice"] = 1
    return found


def _by_terms(
    catalogue: Catalogue,
    features: TextFeatures,
    envelope: Envelope,
    said: set[str],
    people: dict[int, int],
) -> dict[int, Match]:
    found: dict[int, Match] = {}
    name = terms_of(envelope.thread_name if envelope.from_me else envelope.sender)
    around: set[str] = set()
    if not envelope.is_turn:
        around = catalogue.by_term.keys() & (terms_of(envelope.thread_name) | name).keys()
    if not (said or around):
        return found
    own = catalogue.by_thread.get(envelope.thread_id, ())
    changing = beside_change(features) if said else ()
    shared = [(catalogue.by_term.get(term, {}), term) for term in (said | around)]
    # Rare terms first, since only they start a match.
    for entries, term in sorted(shared, key=lambda entry: (len(entry[0]), entry[1])):
        if term in catalogue.owner_terms:
            continue
        is_rare = len(entries) <= _WIDESPREAD
        for item_id in entries if is_rare else entries.keys() & (found.keys() | people.keys()):
            clue = entries[item_id]
            # A known sender's name is counted once. A stranger's may be the place or the firm.
            if term in name and (item_id in people or (clue.kind == "name" and term not in said)):
                continue
            if term not in said and (clue.kind == "topic" or item_id in own):
                continue
            if clue.kind == "name" and item_id in own:
                continue
            word = features.terms.get(term) or clue.word
            # "The bins were moved" does not name "Dov's move".
            if word != clue.word and says_changed(word):
                continue
            match = found.get(item_id) or found.setdefault(item_id, Match(item_id))
            signals, kind = match.signals, clue.kind if term in said else "heading"
            strength = clue.weight * len(entries) ** (-0.6 if clue.kind == "evidence" else -0.3)
            if kind in _LABELS and word.rstrip("s") != clue.word.rstrip("s"):
                strength *= _OTHER_FORM
            signals[kind] = min(signals.get(kind, 0) + strength, 1)
            match.words.append((kind, word))
            if kind in _LABELS and term in changing:
                signals["changes_it"] = 1
    return found


def _people(catalogue: Catalogue, envelope: Envelope) -> dict[int, int]:
    """The items of the sender or, for the owner's own words, of the person written to."""
    if envelope.from_me:
        keys, first_name = _keys(envelope.thread_name, "", "", envelope.bulk)
    else:
        name = envelope.contact or envelope.sender
        keys, first_name = _keys(name, envelope.sender, envelope.address, envelope.bulk)
    found = dict(catalogue.by_first_name.get(first_name, ()))
    for key in keys:
        if key in catalogue.by_person:
            found.update(catalogue.by_person[key])
    return found


@lru_cache(maxsize=4096)
def _keys(name: str, sender: str, address: str, bulk: bool) -> tuple[tuple[str, ...], str]:
    """What an item may know this person by, the surest last; and the name if it is one word."""
    words = name_words(name)
    # "Sam" may be "Sam Okafor", either way round; two full names must agree.
    keys = list(words[:1])
    # "Steve at Midland Heating" writes for "Midland Heating". Its advertising does not.
    if len(words) > 2 and not bulk:
        keys += map(" ".join, pairwise(words))
    keys += keys_of(name) + keys_of(sender, address)
    return tuple(dict.fromkeys(keys)), words[0] if len(words) == 1 else ""


def _add_person(
    signals: Signals, role: int, items: int, features: TextFeatures, envelope: Envelope
) -> None:
    signals["its_person"] = 1
    if role in (HOST, PROVIDER):
        signals["host" if role == HOST else "provider"] = 1
    # Where plans are made, their people also chat all day.
    if "its_thread" not in signals and "other_thread" not in signals:
        signals["person_share"] = 1 / items
    elif envelope.from_me or envelope.thread_name in (envelope.sender, envelope.contact):
        signals["partner_share"] = 1 / items
    else:
        signals["member_share"] = 1 / items
    if not envelope.follows_talk and not envelope.from_me:
        signals["speaks_up"] = items**-0.5
    if features.cues & phrasing.OUTRIGHT and "changes_other" not in signals:
        signals["person_changes"] = items**-0.5


def _add_kind_of_words(match: Match, envelope: Envelope) -> None:
    signals, everyday = match.signals, word_table().everyday
    words = [word for kind, word in match.words if kind in _PLAIN_WORDS]
    if words and everyday.issuperset(words):
        signals["everyday_words"] = 1
    if not (envelope.from_me or envelope.is_turn) and signals.keys().isdisjoint(_FIRM_TIES):
        signals["stranger"] = 1
    # The owner knows their own plans, and calls them by a word: "I have the sweep".
    if envelope.from_me:
        signals["owner_names"] = min(sum(signals.get(kind, 0) for kind in (*_LABELS, "topic")), 1)


def _add_day(signals: Signals, profile: ItemProfile, features: TextFeatures, said: date) -> None:
    signal, strength = _day(profile, features, said)
    if not signal:
        if features.times.weekdays or features.times.dates:
            signals["new_day" if features.cues & phrasing.TROUBLE else "other_day"] = 1
        return
    signals[signal] = strength
    if features.cues & phrasing.UPSET and signal != "today":
        signals["day_upset"] = strength * (1 if features.cues & phrasing.OUTRIGHT else 0.6)


def _day(profile: ItemProfile, features: TextFeatures, said: date) -> tuple[str, float]:
    """The closest way in which the message names one of the item's days."""
    times, best = features.times, (0, "", 0.0)
    # "I'm away on Tuesday, so the 25th instead" gives the old day by its weekday alone.
    reach = 21 if not times.dates else 8 if features.cues & phrasing.OUTRIGHT else 0
    for day in profile.days:
        ahead = (day - said).days
        weeks = (ahead + said.weekday()) // 7
        if times.has_date(day):
            return "its_date", 1
        if ahead in times.ahead:
            best = max(best, (4, "its_day", 0.8) if ahead else (3, "today", 1))
        elif day.weekday() in times.weekdays and 0 <= ahead < reach:
            best = max(best, (5, "its_day", 1) if ahead <= 7 else (2, "its_day", 0.6))
        elif features.cues & _WEEKEND and day.weekday() >= 4 and ahead >= 0 and weeks <= 1:
            best = max(best, (1, "its_week", 0.6 if weeks else 1))
        elif features.cues & _NEXT_WEEK and weeks == 1:
            best = max(best, (1, "its_week", 0.6))
    return best[1:]


def _far_off(profile: ItemProfile, said: date) -> float:
    """Talk that does not name its plan is mostly of one that is near."""
    if not profile.days:
        return 0
    ahead = (min(profile.days) - said).days
    return min((ahead - _NEAR_DAYS) / (_FAR_DAYS - _NEAR_DAYS), 1) if ahead > _NEAR_DAYS else 0


def _add_plain_cases(signals: Signals, features: TextFeatures, envelope: Envelope) -> None:
    """What any reader would take for news of the item, whoever wrote it."""
    cues, times, title = features.cues, features.times, signals.get("title", 0)
    changes = cues & phrasing.CHANGE and "changes_other" not in signals
    is_named = title >= NAMED or "code" in signals
    if is_named or title + signals.get("occasion", 0) >= _WHOLE_TITLE:
        # "Moving poker to Sunday" has no phrase of change, only a word that may be one.
        hints = cues & phrasing.UPSET if envelope.is_turn else cues & _CONTRAST
        is_short = features.words <= phrasing.SHORT_WORDS and not envelope.bulk
        if (changes and "changes_it" in signals) or (
            is_short and (changes or (hints and (features.gives_details or features.asks)))
        ):
            is_sure = title >= _WHOLE_TITLE or not signals.keys().isdisjoint(_BESIDE_PART_TITLE)
            signals["says_so" if is_sure or envelope.is_turn else "half_says_so"] = 1
        elif is_named and features.gives_details:
            signals["named_with_time"] = 1
    # Beside a second date or a time, its date may be where some other plan is going.
    elif changes and "its_date" in signals and len(times.dates) == 1 and not times.clocks:
        signals["date_is_off"] = 1


def _is_other_occasion(features: TextFeatures, profile: ItemProfile) -> bool:
    if not features.cues & _OUTING:
        return False
    named = [term for term, word in features.terms.items() if is_occasion(word)]
    return bool(named) and profile.terms.keys().isdisjoint(named)


def _points_at_it(signals: Signals) -> bool:
    return (
        not signals.keys().isdisjoint(_POINTERS) or signals.get("evidence", 0) >= _TELLING_EVIDENCE
    )


def _is_notice(signals: Signals, features: TextFeatures) -> bool:
    """Bulk mail that has the item's reference, or speaks of a change and names or runs it."""
    if "code" in signals or "person_changes" in signals or "says_so" in signals:
        return True
    if "its_date" not in signals:
        return "changes_it" in signals and "its_day" in signals and signals.get("title", 0) >= NAMED
    ties = len(signals.keys() & _TIES_A_NOTICE)
    return ties >= (1 if features.cues & phrasing.CHANGE else 2)
