"""The signs that a plan is off, that the owner is out of it, or that it stands as it is."""

from collections.abc import Iterator, Sequence

from memcal_tui.api.views.suggestions.heard import Heard
from memcal_tui.api.views.suggestions.odds import Option, strongest
from memcal_tui.api.views.suggestions.suggestion import Suggested
from memcal_tui.api.views.suggestions.word_runs import names_occasion
from memcal_tui.home import Home
from memcal_tui.language.status import stated_status
from memcal_tui.language.words import words
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.event_kind import EVENTS
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.events.support.status_support import read_status, speaks_for_sender
from memcal_tui.memory.evidence.cited import Carrier
from memcal_tui.memory.items.item_drafts import Draft
from memcal_tui.plans.model import Occurrence

_Found = list[tuple[str, Heard]]


def status_options(
    home: Home, event: Event, one: Occurrence, talk: Sequence[Heard]
) -> Iterator[Option]:
    draft = Draft(writer="owner", kind=EVENTS, item=event, claims=[], citations=[], covers=[])
    leads = [heard for heard in talk if "lead" in heard.cues]
    said = [h for h in talk if h in leads or ("owner" in h.cues and any(map(h.follows, leads)))]
    best = max(leads, key=lambda heard: heard.weight)
    own = max(said, key=lambda heard: ("owner" in heard.cues, heard.weight))
    for status, found, otherwise in (
        ("cancelled", _called_off(talk, one), best),
        ("declined", _dropped_out(talk), own),
    ):
        values = {"status": status}
        case = EventCase(home.db, home.clock, draft, one.key, values, [h.cited for h in said])
        if isinstance(read := read_status(case, status), Carrier):
            found += [("read", h) for h in said if h.cited.message == read.cited.message]
        giver = max((heard for _, heard in found), key=lambda h: h.weight, default=otherwise)
        signs = [(f"{status}_{name}", heard.weight) for name, heard in found]
        signs += [(status, 1), (f"{status}_with_others", len(one.people) > 1)]
        signs += [(f"{status}_by_owner", "owner" in giver.cues)]
        signs += [
            ("status_unworded", not found),
            *giver.signs("status", "best names asks dropped shared"),
        ]
        yield Option(Suggested(values, (giver.cited.message,)), strongest(signs))


def no_change(talk: Sequence[Heard]) -> Option:
    """As to its time and status. It may still have a new place."""
    signs = [("kept_weak_leads", 1 - max(heard.weight for heard in talk))]
    for heard in talk:
        signs += heard.signs("kept", "stays takes_back same_hour place_lost opposed")
        if "best" in heard.cues:
            signs += heard.signs("kept_best", "asks dropped")
    return Option(Suggested({}, ()), strongest(signs))


def _called_off(talk: Sequence[Heard], one: Occurrence) -> _Found:
    # "She called off the wedding" cancels no brunch. A title with no occasion could be either.
    has_occasion = names_occasion(words(one.title))
    about = [heard for heard in talk if not (has_occasion and "other_occasion" in heard.cues)]
    found = [("hinted", heard) for heard in about if "off" in heard.cues]
    return found + [
        ("worded", heard)
        for heard in about
        if any(mention.status == "cancelled" for mention in stated_status(heard.cited.text))
    ]


def _dropped_out(talk: Sequence[Heard]) -> _Found:
    own = [heard for heard in talk if "owner" in heard.cues]
    found = [("hinted", heard) for heard in own if "drops_out" in heard.cues]
    found += [("missed", h) for h in talk if "missed" in h.cues and any(map(h.follows, own))]
    return found + [
        ("worded", heard)
        for heard in own
        for mention in stated_status(heard.cited.text)
        if mention.status == "declined" and speaks_for_sender(mention)
    ]
