"""Each place that the talk could mean, with the signs for and against it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from memcal_tui.api.views.suggestions.heard import Heard
from memcal_tui.api.views.suggestions.odds import Option, strongest
from memcal_tui.api.views.suggestions.suggestion import Suggested
from memcal_tui.api.views.suggestions.word_runs import READ_CHARS, called, phrases_in, venue_of
from memcal_tui.language import lexicon
from memcal_tui.language.places import (
    distinctive_terms,
    find_addresses,
    offered_names,
    offered_places,
)
from memcal_tui.language.places.terms import is_venue
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.language.words import common_words, plain_words, words
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.plans.model import Occurrence
from memcal_tui.text import folded

_CUES = "any lead best asks names moves settles outcome same_hour accepted dropped personal opens"
_ROOM_NUMBER = re.compile(r"\b[A-Z]?\d*\.\d+\b")
_JOINS = r"(?:,| at| in| on| behind|, in|, on) (?:the )?"
_THEIRS = re.compile(r" ((?:[A-Z][\w'’]+ ?){2,4})\b[^.!?]{0,40} their\Z")
"""As in "Greenfield School, we can use their pitch"."""
_MOST_WORDS = 4
_LEAST_WEIGHT = 0.05
_REMOTE = {"online": "Online", "video": "Video call", "zoom": "Zoom", "facetime": "FaceTime"}
_BEFORE_CHARS = 20
_SENTENCE_END = re.compile(r"[.!?\n]")


def place_options(talk: Sequence[Heard], one: Occurrence, own_names: list[str]) -> Iterator[Option]:
    """The last one stands for no new place."""
    present = distinctive_terms(one.location or "")
    people = [*one.people, *own_names, *(heard.cited.sender for heard in talk)]
    persons = {word for name in people for word in plain_words(name)}
    found: dict[frozenset[str], list[tuple[str, str, Heard]]] = defaultdict(list)
    for heard in talk:
        if heard.weight >= _LEAST_WEIGHT:
            for kind, place in _places_in(heard, talk, one, people):
                terms = frozenset(distinctive_terms(place))
                is_held = terms <= present or folded(place) in folded(one.location or "")
                if not (is_held or place in lexicon.entries("suggest.any_place")):
                    found[terms].append((kind, place, heard))
    for terms, sightings in found.items():
        _, place, giver = max(sightings, key=lambda seen: (seen[0] != "words", seen[2].weight))
        kinds = {kind for kind, _, _ in sightings}
        signs: list[tuple[str, float]] = [(f"place_{kind}", 1) for kind in kinds]
        for _, worded, heard in sightings:
            signs += [*heard.signs("place", _CUES), *_setting(worded, heard)]
        echoes = [
            h.weight for h in talk if h is not giver and terms & set(plain_words(h.cited.text))
        ]
        signs += [
            ("place_faint", 1 - giver.weight**0.5),
            ("place_echoed", max(echoes, default=0)),
            ("place_a_person", terms <= persons and "home" not in kinds),
            ("place_like_the_old", len(terms & present) / len(terms)),
            ("place_in_title", len(terms & distinctive_terms(one.title)) / len(terms)),
            ("place_everyday", terms <= common_words()),
            ("place_only_words", kinds == {"words"}),
            ("place_address", bool(find_addresses(place))),
            ("place_someones", "home" not in kinds and place.endswith(("'s", "’s"))),
            ("place_small_letters", place.islower()),
            ("place_one_word", len(words(place)) == 1),
            ("place_part_of_another", any(terms < other for other in found)),
            ("place_opens_the_talk", not any(giver.follows(h) for h in talk if "lead" in h.cues)),
        ]
        offer = Suggested({"location": place}, (giver.cited.message,))
        yield Option(offer, strongest(signs))
    lost = (heard.weight for heard in talk if heard.cues & {"place_lost", "same_hour"})
    yield Option(Suggested({}, ()), {"no_place": 1, "no_place_though_lost": max(lost, default=0)})


def _places_in(
    heard: Heard, talk: Sequence[Heard], one: Occurrence, people: list[str]
) -> list[tuple[str, str]]:
    """Each after the way in which it was found."""
    text = heard.cited.text[:READ_CHARS]
    marked = offered_places(text, heard.cited.sender, one.location)
    found = [("marked", place) for place in (*_other_rooms(text, one.location or ""), *marked)]
    found += [("name", name) for name in offered_names(text, [one.title, *people, *marked])]
    found = [(kind, place) for kind, named in found if (place := _as_a_place(named))]
    found += _venues(heard.cited)
    homes = [("home", home) for home in _homes(heard, talk)]
    remote = [("remote", place) for word, place in _REMOTE.items() if word in words(text)]
    runs = [run for run in phrases_in(text) if len(run.words) <= _MOST_WORDS]
    plain = [("words", place) for run in runs if _stands_out(place := " ".join(run.words), heard)]
    # "Delivered online" is no name of a place.
    found = [
        (kind, place) for kind, place in (*found, *plain) if _REMOTE.keys().isdisjoint(words(place))
    ]
    return [*found, *_joined([*found, *homes], text), *homes, *remote]


def _as_a_place(name: str) -> str:
    """Without a day that follows it. Empty for "Mrs Patel", "Same room" or "Nov"."""
    first = words(name)[0]
    if first in lexicon.entries("people.titles") and not is_venue(words(name)[-1]):
        return name if first in lexicon.entries("suggest.saints") else ""
    if first == "same":
        return ""
    parts = name.split()
    while parts and parts[-1].isalpha() and speaks_of_time(parts[-1]):
        parts.pop()
    return " ".join(parts)


def _stands_out(place: str, heard: Heard) -> bool:
    """Chat drops capitals, so plain words count where their neighbours point to a place."""
    setting = dict(_setting(place, heard))
    signs = "led_to", "chosen", "beside_the_hour", "located"
    return any(setting.get(f"place_{sign}") for sign in signs)


def _venues(said: Cited) -> Iterator[tuple[str, str]]:
    """Words that end in a kind of place: "the primary school hall", "my garage"."""
    for run in phrases_in(said.text):
        ends = [
            place + 1
            for place, word in enumerate(map(folded, run.words))
            if word in lexicon.entries("suggest.spaces")
            or any(map(is_venue, distinctive_terms(word)))
        ]
        before = said.text[:READ_CHARS].partition(f" {run.words[0]}")[0]
        if ends and (whose := _THEIRS.search(before)):
            yield "joined", " ".join([whose[1].strip(), *run.words[: ends[-1]]])
        if ends:
            yield "venue", venue_of(run.lead, run.words[: ends[-1]][-_MOST_WORDS:], said)


def _joined(found: list[tuple[str, str]], text: str) -> Iterator[tuple[str, str]]:
    """A venue and the district or address that follows it are one place."""
    places = dict.fromkeys(place for _, place in found)
    addresses = [text[begin:end] for begin, end in find_addresses(text)]
    for venue in (place for place in places if place not in addresses):
        for where in places:
            if whole := re.search(re.escape(venue) + _JOINS + re.escape(where), text):
                yield "joined", whole[0]
            elif where in addresses and venue.endswith(("'s", "’s", "'s place")):
                yield "joined", f"{venue}, {where}"


def _homes(heard: Heard, talk: Sequence[Heard]) -> Iterator[str]:
    """The speaker's for "come to me", and for "yours" the last other speaker's or the owner's."""
    said, text = heard.cited, folded(heard.cited.text[:READ_CHARS])
    others = [h.cited for h in talk if heard.follows(h) and h.cited.sender != said.sender]
    others = others or [h.cited for h in talk if h.follows(heard) and "owner" in h.cues][:1]
    for name, hosts in (("own_home", [said]), ("your_home", others[-1:])):
        for host in hosts:
            if lexicon.pattern(f"suggest.{name}").search(text) and host.sender.strip():
                yield "Home" if host.from_owner else f"{called(host.sender)}'s place"


def _setting(place: str, heard: Heard) -> Iterator[tuple[str, float]]:
    """What the words on either side of it say."""
    before, said, after = folded(heard.cited.text[:READ_CHARS]).partition(folded(place))
    if not said:
        return
    leading = [word for word in words(before[-_BEFORE_CHARS:]) if word != "the"][-1:]
    yield "place_led_to", bool(lexicon.entries("suggest.before_place").intersection(leading))
    sentence = _SENTENCE_END.split(before)[-1] + said + _SENTENCE_END.split(after)[0]
    same_hour = lexicon.pattern("suggest.same_hour")
    yield "place_beside_the_hour", bool(same_hour.match(after.lstrip(" ,")))
    yield "place_in_the_news", bool(lexicon.pattern("suggest.outcome").search(sentence))
    yield "place_located", place[0].isupper() and after.startswith((" at ", " on ", " in "))
    yield "place_instead", after.startswith(" instead")
    yield "place_after_the", before.endswith("the ")
    yield "place_chosen", bool(lexicon.pattern("suggest.after_place").match(after.lstrip()))
    lost = lexicon.pattern("place.left_after").search(re.split(r"[.,;!?]", after)[0])
    yield "place_left", bool(lost)


def _other_rooms(text: str, location: str) -> list[str]:
    """For a plan in "Room 2.14", a bare "4.02" is a room too."""
    if not (room := _ROOM_NUMBER.search(location)):
        return []
    numbers = _ROOM_NUMBER.findall(text)
    return [location.replace(room[0], number) for number in numbers if len(number) == len(room[0])]
