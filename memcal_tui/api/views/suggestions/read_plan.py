"""Reads a new plan's title, time and place in the message that put it on notice."""

import re
from collections.abc import Collection
from functools import cache

from memcal_tui.api.views.suggestions import talk
from memcal_tui.api.views.suggestions.suggestion import Offer, Suggestion
from memcal_tui.archive import messages
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.language import lexicon
from memcal_tui.language.places import offered_names, offered_places
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.times.reading import Reading, read_starts
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.typed import read_when
from memcal_tui.language.words import stem, stop_words, words
from memcal_tui.memory.events.support.event_case import as_said
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.plans.model import Fields, is_all_day, to_local
from memcal_tui.text import folded, one_line

_MOST_OFFERS = 4
_READ_CHARS = 2000
_TITLE_CHARS = 60
_TITLE_WORDS = 4
_TOKEN = re.compile(r"\w[\w'’&-]*|[^\w\s]|\n")
_REPLY_MARKS = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg|tr)\s*:\s*)+")


def suggested_plan(
    home: Home, message_ids: Collection[int], near_ids: Collection[int] = ()
) -> Suggestion | None:
    """None if no day to come can be read."""
    cited = talk.citable(home.db, {*message_ids, *near_ids})
    asked = [message for message in cited if message.message in message_ids]
    stored = messages.get(home.db, asked[0].message, to_owner=True, chars=0) if asked else None
    if stored is None or not (starts := _starts(home, asked, cited)):
        return None
    marked = [
        Offer({"location": place}, (message.message,))
        for message in asked
        for place in _places(message)
    ]
    places = [offer.values["location"] for offer in marked]
    title = _title(asked[0].text, stored, places)
    guessed = [
        Offer({"location": name}, (message.message,))
        for message in asked
        for name in offered_names(message.text, [title, message.sender, *places])
    ]
    cites = tuple(message.message for message in asked)
    return Suggestion(
        [Offer({"title": title} | start.values, cites + start.evidence) for start in starts],
        [*marked, *guessed][:_MOST_OFFERS],
        reading=0,
        place=0 if marked else None,
    )


def _starts(home: Home, asked: list[Cited], cited: list[Cited]) -> list[Offer]:
    clock, last = home.clock, asked[-1]
    found = [
        Offer(_times(reading), ()) for reading in read_starts(as_said(asked), None, clock.zone)
    ]
    said = clock.local(last.said_at).date()
    for worded in offered_times(last.text, said, None, clock.zone, clock.today()):
        try:
            found.append(Offer(read_when(worded, said, None, clock.zone), ()))
        except Refusal:
            continue
    # "Lunch on Friday?" may get its hour from a reply. It comes first only if it keeps the day.
    for reply in cited:
        if reply.order > last.order and found and len(words(reply.text)) <= 2 * _TITLE_WORDS:
            for reading in read_starts(as_said([*asked, reply]), None, clock.zone)[:1]:
                first = found[0].values["start"]
                completes = is_all_day(first) and reading.moment.startswith(first)
                found.insert(
                    0 if completes else len(found), Offer(_times(reading), (reply.message,))
                )
    coming: dict[str, Offer] = {}
    for offer in found:
        if to_local(offer.values["start"], clock.zone).date() >= clock.today():
            coming.setdefault(offer.values["start"], offer)
    return list(coming.values())[:_MOST_OFFERS]


def _times(reading: Reading) -> Fields:
    return {"start": reading.moment} | ({"end": reading.end} if reading.end else {})


def _places(message: Cited) -> list[str]:
    """Chat drops capitals, so a few plain words after "at" count too: "at bounce barn"."""
    if marked := offered_places(message.text, message.sender, None):
        return marked
    return [
        " ".join(phrase)
        for lead, phrase in _phrases(message.text)
        if lead in lexicon.entries("suggest.before_place") and not _names_occasion(phrase)
    ]


def _title(text: str, message: StoredMessage, places: list[str]) -> str:
    """The phrase that names an occasion; or a mail's subject; or the likeliest other phrase."""
    elsewhere = {word for place in (*places, message.sender) for word in words(place)}
    phrases = [p for _, p in _phrases(text) if not elsewhere.issuperset(words(" ".join(p)))]
    subject = _REPLY_MARKS.sub(
        "", message.subject or ("@" in message.sender + message.address) * message.thread_name
    )
    named = [phrase for phrase in phrases if _names_occasion(phrase)]
    if subject and (not named or _names_occasion(subject.split())):
        return one_line(subject, _TITLE_CHARS)
    best = max(named or phrases, key=lambda phrase: min(len(phrase), 2), default=[])
    title = " ".join(best[-_TITLE_WORDS:]) or "Plan"
    name = "" if message.from_me else (message.contact_name or message.sender).partition(" ")[0]
    if len(best) < 2 and name.isalpha():
        title += f" with {name}"
    return one_line(title[0].upper() + title[1:], _TITLE_CHARS)


def _phrases(text: str) -> list[tuple[str, list[str]]]:
    """The unbroken runs of telling words, each with the word that leads into it."""
    text = text[:_READ_CHARS]
    plain = folded(text)
    # Offsets are in the folded text, whose length can differ.
    text = text if len(plain) == len(text) else plain
    for mention in reversed(find_mentions(text)):
        text = f"{text[: mention.begin]};{text[mention.end :]}"
    phrases: list[tuple[str, list[str]]] = [("", [])]
    for token in _TOKEN.findall(text):
        word = folded(token).replace("’", "'")
        if _names_occasion([word]) or (
            word[0].isalnum() and word not in _plain_words() and not word.isdigit()
        ):
            phrases[-1][1].append(token)
        elif phrases[-1][1] or word not in lexicon.entries("status.articles"):
            phrases.append((word, []))
    return [(lead, phrase) for lead, phrase in phrases if phrase]


def _names_occasion(phrase: list[str]) -> bool:
    return not _occasions().isdisjoint(stem(word) for word in words(" ".join(phrase)))


@cache
def _plain_words() -> frozenset[str]:
    lists = "status.filler", "status.first_person", "status.other_person", "suggest.not_titles"
    return stop_words().union(*map(lexicon.entries, lists))


@cache
def _occasions() -> frozenset[str]:
    return frozenset(
        map(stem, lexicon.entries("status.occasions") | lexicon.entries("suggest.occasions"))
    )
