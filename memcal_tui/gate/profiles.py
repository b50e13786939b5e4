"""What a message could recognise an item by."""

import re
import zlib
from collections.abc import Iterable
from datetime import date
from typing import Literal
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.flags import links
from memcal_tui.gate.named_times import Clock
from memcal_tui.gate.text_features import body, has_cue, is_code, is_occasion, terms_in, terms_of
from memcal_tui.gate.topics import related
from memcal_tui.language.words import name_words
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.item_facts import ItemFacts
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import Plan, is_all_day, to_local
from memcal_tui.store.database import Database, from_json, json_list, to_json
from memcal_tui.store.visibility import visible

Kind = Literal["title", "occasion", "place", "code", "name", "evidence", "topic"]
"""An occasion is a word of the title that many plans have: "dinner"."""
_PRECEDENCE: tuple[Kind, ...] = ("code", "title", "occasion", "place", "name", "topic", "evidence")
_FIRST_NAME, _PROPER_NOUN, _LONG_WORD, _WORD, _TOPIC = 0.7, 0.6, 0.4, 0.25, 0.7
"""How much of its kind's signal one word gives."""
_CLIPPED = (5, 6)
"""People cut long words of a title to these lengths: "ortho", "physio"."""
GUEST, HOST, PROVIDER = 1, 2, 3
"""A host wrote the first evidence. A provider did so and will not attend: a clinic, an airline."""
_EVIDENCE_MESSAGES, _EVIDENCE_TERMS, _PEOPLE, _FORMER_VALUES, _DAYS = 8, 80, 30, 12, 12
_CAPITALISED = re.compile(r"(?<=[^\s.!?:] )[^\W\d_a-z][^\W\d_A-Z]+")


class Clue(msgspec.Struct, frozen=True, array_like=True):
    kind: Kind
    weight: float
    word: str


class ItemProfile(msgspec.Struct):
    item_id: int
    lapses_at: float = 0
    terms: dict[str, Clue] = {}
    people: dict[str, int] = {}
    """A person's keys, to their role."""
    cited: set[int] = set()
    evidence_span: tuple[float, float] = (0, 0)
    """When the first and the last cited message were sent."""
    threads: list[int] = []
    """Its strong links."""
    days: list[date] = []
    clocks: set[Clock] = set()
    owner_terms: set[str] = set()
    """Of the owner's own name, which every greeting carries."""
    digest: int = 0

    def add(self, kind: Kind, weight: float, terms: dict[str, str]) -> None:
        for term, word in terms.items():
            old = self.terms.get(term)
            if not old or (_PRECEDENCE.index(kind), -weight) < (
                _PRECEDENCE.index(old.kind),
                -old.weight,
            ):
                self.terms[term] = Clue(kind, weight, word)


def keys_of(name: str, address: str = "") -> list[str]:
    return [key for key in (" ".join(name_words(name)), address) if key]


def build_profile(db: Database, item: ItemFacts, now: float, zone: ZoneInfo) -> ItemProfile:
    profile = ItemProfile(item.id, item.lapses_at)
    family = to_json(list(item_store.family(db, item.id)))
    # People go on calling a plan by the day and place that it used to have.
    said: dict[str, list[str]] = {"title": [item.title], "location": [], "start": []}
    for field, value in db.rows(
        f"""SELECT field, value FROM claims WHERE item_id IN {json_list()} AND active
        AND field IN ('title', 'location', 'start') AND value LIKE '"%'
        GROUP BY 1, 2 ORDER BY max(id) DESC LIMIT {_FORMER_VALUES}""",
        [family],
    ):
        said[field].append(from_json(value))
    names = _add_people(profile, item.people[:_PEOPLE])
    _add_evidence(db, profile, family)
    _add_labels(profile, "place", [item.place or "", *said["location"]], names)
    _add_labels(profile, "title", said["title"], names)
    profile.add("topic", _TOPIC, related(terms_of(item.title)))
    profile.threads = links.linked_threads(db, item.id)
    lasting = [
        sorted(profile.terms.items()),
        profile.people,
        profile.threads,
        profile.evidence_span,
        said["start"],
        item.schedule and item.schedule.recurrence,
    ]
    profile.digest = zlib.crc32(msgspec.json.encode(lasting))
    if item.schedule:
        _add_times(profile, item.schedule, said["start"], now, zone)
    return profile


def _add_people(profile: ItemProfile, people: list[str]) -> set[str]:
    for person in people:
        profile.people.update(
            dict.fromkeys(keys_of(person, person.lower() * ("@" in person)), GUEST)
        )
        profile.add("name", _FIRST_NAME, terms_of(" ".join(name_words(person)[:1])))
        if "@" not in person:
            profile.add("name", 1, terms_of(" ".join(name_words(person)[1:][-1:])))
    return {term for person in people for term in terms_of(person)}


def _add_labels(profile: ItemProfile, kind: Kind, labels: Iterable[str], names: set[str]) -> None:
    """Half of a label's words say more than half as much as all of them."""
    for label in labels:
        terms = {term: word for term, word in terms_of(label).items() if term not in names}
        weight = max(len(terms), 1) ** -0.4
        for term, word in terms.items():
            if is_occasion(word) and kind == "title":
                profile.add("occasion", weight, {term: word})
                continue
            profile.add(kind, weight, {term: word})
            for length in _CLIPPED if kind == "title" and len(word) > 10 else ():
                profile.add(kind, weight, terms_of(word[:length]))


def _add_evidence(db: Database, profile: ItemProfile, family: str) -> None:
    cited = db.rows(
        f"""SELECT m.sender, m.address, m.from_me, m.kind, substr(m.text, 1, 6000),
            iif(m.subject = '', t.name, m.subject),
            (SELECT max(name) FROM contacts WHERE address = m.address),
            m.id, min(m.sent_at, m.arrived_at)
        FROM messages m CROSS JOIN threads t ON t.id = m.thread_id
        WHERE m.id IN (SELECT message_id FROM citations WHERE item_id IN {json_list()} AND active)
        AND {visible()} ORDER BY m.id""",
        [family],
    )
    profile.cited = {row[-2] for row in cited}
    # A calendar stamps an entry when it is fetched, and the owner types in what they heard earlier.
    if said_at := [row[-1] for row in cited if row[3] == "message"]:
        profile.evidence_span = min(said_at), max(said_at)
    half = _EVIDENCE_MESSAGES // 2
    found = ItemProfile(profile.item_id)
    host_known = False
    attended = bool(profile.people) or any(row[2] and len(row[4]) > 20 for row in cited)
    for sender, address, from_me, kind, text, thread, contact, *_ in (
        cited[:half] + cited[half:][-half:]
    ):
        if kind == "message" and from_me:
            profile.owner_terms.update(terms_of(sender))
        elif kind == "message":
            role = GUEST if host_known else HOST if attended else PROVIDER
            firm = " ".join(name_words(sender)[:2]) if role == PROVIDER else ""
            for key in keys_of(sender, address) + keys_of(contact or "") + keys_of(firm):
                profile.people[key] = max(profile.people.get(key, 0), role)
            profile.add("name", _FIRST_NAME, terms_of(sender))
            host_known = True
        text = body(text, sender)
        for term, word in terms_in(f"{text}\n{thread * (kind == 'message')}").items():
            if is_code(word):
                found.add("code", 1, {term: word})
            elif not has_cue(word):
                found.add("evidence", _LONG_WORD if len(word) > 7 else _WORD, {term: word})
        found.add("evidence", _PROPER_NOUN, terms_in(" ".join(_CAPITALISED.findall(text))))
    best = sorted(found.terms.items(), key=lambda entry: -entry[1].weight)[:_EVIDENCE_TERMS]
    profile.terms = dict(best) | profile.terms


def _add_times(
    profile: ItemProfile, plan: Plan, former: list[str], now: float, zone: ZoneInfo
) -> None:
    starts = [plan.start, *former]
    if recurrence.is_series(plan):
        dawn = now - now % DAY
        coming = recurrence.occurrences(plan, dawn - 2 * DAY, dawn + 36 * DAY, zone)
        starts = [occurrence.start for occurrence in coming] or [
            recurrence.nearest(plan, dawn, zone).start
        ]
    moments = [(to_local(start, zone), is_all_day(start)) for start in starts]
    profile.days = list(dict.fromkeys(moment.date() for moment, _ in moments))[:_DAYS]
    profile.clocks = {(at.hour % 12, at.minute) for at, all_day in moments if not all_day}
