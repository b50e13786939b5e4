"""Reads a plan's leads together with the replies around them, for the change that they make."""

import re
from collections.abc import Collection, Iterator, Sequence
from zoneinfo import ZoneInfo

from memcal_tui.api.views.suggestions import talk
from memcal_tui.api.views.suggestions.suggestion import Suggested, Suggestion
from memcal_tui.api.views.suggestions.word_runs import names_occasion, phrases_in
from memcal_tui.archive import messages
from memcal_tui.clock import DAY, HOUR
from memcal_tui.home import Home
from memcal_tui.language import lexicon
from memcal_tui.language.places import distinctive_terms, offered_names, offered_places
from memcal_tui.language.status import opening, stated_status, takes_back
from memcal_tui.language.times.reading import Held, named_days, read_starts
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import changes, read_statement, words_a_change
from memcal_tui.language.words import words
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.event_kind import EVENTS
from memcal_tui.memory.events.support.event_case import EventCase, as_said
from memcal_tui.memory.events.support.event_naming import as_evidence_for
from memcal_tui.memory.events.support.status_support import read_status, speaks_for_sender
from memcal_tui.memory.evidence.cited import Carrier, Cited
from memcal_tui.memory.items.item_drafts import Draft
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import SERIES, Occurrence, own_zone, to_instant, to_local
from memcal_tui.text import folded

_MOST_STARTS = 4
_MOST_PLACES = 4
_ANSWER_WORDS = 10
_BARE_ANSWER_WORDS = 6
_ANSWER_SECONDS = HOUR
_ROOM_NUMBER = re.compile(r"\b[A-Z]?\d*\.\d+\b")


def suggested_change(
    home: Home, event: Event, lead_ids: Sequence[int], near_ids: Collection[int]
) -> Suggestion | None:
    """The best lead comes first."""
    cited = as_evidence_for(home, event, talk.citable(home.db, {*lead_ids, *near_ids}))
    leads = [message for message in cited if message.message in lead_ids]
    if not leads:
        return None
    zone = ZoneInfo(name) if (name := own_zone(event.plan)) else home.clock.zone
    one = _occurrence_meant(event, leads, zone)
    since = event.stamps[SERIES]["start"].at if "start" in event.stamps[SERIES] else 0
    news = [message for message in cited if message.at >= since]
    agreed, others = _starts(news, lead_ids, one, zone, home.clock.now() - DAY)
    firm, loose = _statuses(home, event, one, news, lead_ids)
    # What was said last holds. In one message, a new time outweighs a loosely read status.
    likely = sorted([*firm, *agreed, *loose], key=lambda offer: -max(offer.evidence))
    last = (leads[-1].message,)
    own = [(message.message,) for message in leads if message.from_owner]
    unread = [
        Suggested({"status": "cancelled"}, last),
        Suggested({"status": "declined"}, (own or [last])[-1]),
    ]
    rest = [*unread[::-1], *others] if own and not others else [*others, *unread]
    is_read = bool(_distinct(likely[:1], one))
    places = _distinct(list(_places(cited, lead_ids, one, messages.own_names(home.db))), one)
    if not (places or is_read):
        places = _distinct(list(_plain_places(leads)), one)
    readings = _distinct([*likely, *rest], one)
    return Suggestion(
        readings,
        places[:_MOST_PLACES],
        reading=0 if is_read else None,
        occurrence=one.key,
    )


def _distinct(offers: list[Suggested], one: Occurrence) -> list[Suggested]:
    """Without repeats, and without what the plan already says."""
    kept: list[Suggested] = []
    for offer in offers:
        alters = any(getattr(one, name) != value for name, value in offer.values.items())
        if alters and all(offer.values != other.values for other in kept):
            kept.append(offer)
    return kept


def _occurrence_meant(event: Event, leads: list[Cited], zone: ZoneInfo) -> Occurrence:
    """Of a series, the first date that the leads name; failing that, the next."""
    at = leads[0].said_at
    if recurrence.is_series(event.plan):
        named = {
            first
            for lead in leads
            for first, last in named_days(lead.said, None, zone)
            if first == last
        }
        for one in recurrence.occurrences(event.plan, at, at + 62 * DAY, zone):
            if to_local(one.start, zone).date() in named:
                return one
    return recurrence.nearest(event.plan, at, zone)


def _starts(
    cited: list[Cited], lead_ids: Sequence[int], one: Occurrence, zone: ZoneInfo, earliest: float
) -> tuple[list[Suggested], list[Suggested]]:
    """The start at which the whole talk ends up, and those that parts of it give."""

    def read(said: Sequence[Cited]) -> list[Suggested]:
        return [
            Suggested(
                {"start": reading.moment} | ({"end": reading.end} if reading.end else {}),
                tuple(
                    said[n].message for n in (reading.day_from, reading.clock_from) if n is not None
                ),
            )
            for reading in read_starts(as_said(said), Held(one.start, one.end), zone)
            if to_instant(reading.moment, zone) >= earliest
        ]

    leads = [message for message in cited if message.message in lead_ids]
    together = _conversation(leads, lead_ids)
    whole = [message for message in cited if message in together or _answers(message, together)]
    # Chatter among the leads can leave the time open, where the last word alone is plain.
    agreed = read(whole) or read(whole[-1:])
    parts = [
        *([lead] for lead in reversed(leads)),
        leads,
        *(whole[:n] for n in range(len(whole) - 1, 0, -1)),
    ]
    in_passing = bool(agreed) and (
        _is_in_passing(agreed[0], whole) or _is_a_fresh_start(agreed[0], whole, one)
    )
    sure = agreed[:1] if any(map(_speaks_of_change, whole)) and not in_passing else []
    others = [*agreed[len(sure) :], *(offer for part in parts for offer in read(part))]
    return sure, _distinct(others, one)[:_MOST_STARTS]


def _conversation(leads: list[Cited], ranked_ids: Sequence[int]) -> list[Cited]:
    """The best lead, those before it in its thread, and the later ones that take it further."""
    if not leads:
        return []
    best = min(leads, key=lambda lead: ranked_ids.index(lead.message))
    kept = [lead for lead in leads if lead.order <= best.order and lead.thread == best.thread]
    for lead in (lead for lead in leads if lead.order > best.order):
        here, wait = lead.thread == best.thread, lead.at - kept[-1].at
        goes_on = here and lead.sender == best.sender and lead.at - best.at <= talk.REACH_SECONDS
        replies = here and wait <= _ANSWER_SECONDS and len(words(lead.text)) <= _ANSWER_WORDS
        if goes_on or replies or _speaks_of_change(lead) or _answers(lead, kept):
            kept.append(lead)
    return kept


def _speaks_of_change(message: Cited) -> bool:
    statement = read_statement(message.text, None)
    rules_out = statement.having(Role.LEFT, Role.DENIED)
    return bool(rules_out or statement.amounts or takes_back(message.text) or changes(statement))


def _is_in_passing(offer: Suggested, talked: list[Cited]) -> bool:
    """A bare day in a sentence that neither asks nor moves: "let's see how you are tomorrow"."""
    giving = [message for message in talked if message.message in offer.evidence]
    return all(
        len(words(message.text)) > _BARE_ANSWER_WORDS
        and "?" not in message.text
        and not _speaks_of_change(message)
        and not any(one.clock for one in read_statement(message.text, None).having(*Role))
        and not any("?" in earlier.text for earlier in talked[: talked.index(message)])
        for message in giving
    )


def _is_a_fresh_start(offer: Suggested, talked: list[Cited], one: Occurrence) -> bool:
    """Long after the talk of a change, someone else puts forward a time and not this plan."""
    last = next(message for message in reversed(talked) if message.message in offer.evidence)
    earlier = talked[: talked.index(last)]
    statement = read_statement(last.text, None)
    return (
        bool(earlier)
        and all(m.sender != last.sender and last.at - m.at > talk.REACH_SECONDS for m in earlier)
        and len(words(last.text)) > _ANSWER_WORDS
        and not distinctive_terms(last.text) & distinctive_terms(one.title)
        and not (words_a_change(statement) or statement.having(Role.LEFT, Role.DENIED))
    )


def _answers(message: Cited, leads: list[Cited]) -> bool:
    """Whether a neighbour takes part in settling the time, and is not chatter that names one."""
    earlier = [
        lead for lead in leads if lead.thread == message.thread and lead.order < message.order
    ]
    statement = read_statement(message.text, None)
    if not statement.having(Role.TARGET, Role.PLAIN):
        return False
    begins = opening(folded(message.text))
    if any(
        lexicon.pattern(name).match(begins) for name in ("status.speaker", "status.someones_own")
    ):
        return False
    speaks_up = any(lead.sender == message.sender for lead in leads)
    if not earlier:
        return speaks_up and "?" in message.text and bool(statement.having(Role.TARGET))
    signs = (
        speaks_up,
        message.from_owner,
        len(words(message.text)) <= _ANSWER_WORDS,
        message.at - earlier[-1].at <= _ANSWER_SECONDS,
        bool(statement.having(Role.TARGET)),
        any(token.has("agrees", "instead") for token in statement.tokens),
    )
    return sum(signs) >= 3


def _statuses(
    home: Home, event: Event, one: Occurrence, cited: list[Cited], lead_ids: Collection[int]
) -> tuple[list[Suggested], list[Suggested]]:
    """Those that the evidence check would pass, and those that a lead merely words."""
    draft = Draft(writer="owner", kind=EVENTS, item=event, claims=[], citations=[], covers=[])
    first = next((message.order for message in cited if message.message in lead_ids), (0, 0))
    said = [m for m in cited if m.message in lead_ids or (m.from_owner and m.order > first)]
    firm = [
        Suggested({"status": status}, (found.cited.message,))
        for status in ("cancelled", "declined")
        for case in [EventCase(home.db, home.clock, draft, one.key, {"status": status}, said)]
        if isinstance(found := read_status(case, status), Carrier)
    ]
    loose = [
        Suggested({"status": mention.status}, (message.message,))
        for message in said
        for mention in stated_status(message.text)
        if not _is_of_another_occasion(message, one)
        if (mention.wording == "cancelled" and message.message in lead_ids)
        or (mention.status == "declined" and message.from_owner and speaks_for_sender(mention))
    ]
    return firm, loose


def _is_of_another_occasion(message: Cited, one: Occurrence) -> bool:
    """ "She called off the wedding" cancels no brunch. A title with no occasion could be either."""
    said, title = words(message.text), words(one.title)
    shares_a_word = distinctive_terms(message.text) & distinctive_terms(one.title)
    return names_occasion(said) and names_occasion(title) and not shares_a_word


def _places(
    cited: list[Cited], lead_ids: Collection[int], one: Occurrence, own_names: list[str]
) -> Iterator[Suggested]:
    """Marked places, then bare names; of each, the newest lead's first."""
    leads = [message for message in reversed(cited) if message.message in lead_ids]
    known = [one.location or "", one.title, *one.people, *(message.sender for message in cited)]
    known += own_names
    present = distinctive_terms(one.location or "")

    def marked(message: Cited) -> list[str]:
        found = offered_places(message.text, message.sender, one.location)
        return [*_other_rooms(message.text, one.location or ""), *found]

    def names(message: Cited) -> list[str]:
        return offered_names(message.text, [*known, *marked(message)])

    beside = [
        message
        for message in reversed(cited)
        if message not in leads and leads[-1].order < message.order < leads[0].order
    ]
    for said, finder in ((leads, marked), (leads, names), (beside, marked)):
        for message in said:
            for place in _joined(finder(message), message.text):
                if not distinctive_terms(place) <= present:
                    yield Suggested({"location": place}, (message.message,))


def _plain_places(leads: list[Cited]) -> Iterator[Suggested]:
    """Chat drops capitals: "it's at auntie jo's". Mere guesses, for when nothing else is read."""
    for lead in reversed(leads):
        for run in phrases_in(lead.text):
            if run.lead in lexicon.entries("suggest.before_place"):
                yield Suggested({"location": " ".join(run.words)}, (lead.message,))


def _joined(places: list[str], text: str) -> list[str]:
    """A venue and the address that follows it are one place."""
    kept = list(places)
    for venue in places:
        for address in places:
            if f"{venue}, {address}" in text and venue in kept and address in kept:
                kept[kept.index(venue)] = f"{venue}, {address}"
                kept.remove(address)
    return kept


def _other_rooms(text: str, location: str) -> list[str]:
    """For a plan in "Room 2.14", a bare "4.02" is a room too."""
    if not (room := _ROOM_NUMBER.search(location)):
        return []
    numbers = _ROOM_NUMBER.findall(text)
    return [location.replace(room[0], number) for number in numbers if len(number) == len(room[0])]
