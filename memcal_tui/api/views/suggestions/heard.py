"""The talk around a plan's leads: how much each message bears on the plan, and what it does."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from memcal_tui.api.views.suggestions.suggestion import Around
from memcal_tui.api.views.suggestions.talk import REACH_SECONDS
from memcal_tui.api.views.suggestions.word_runs import READ_CHARS, names_occasion
from memcal_tui.clock import HOUR
from memcal_tui.language import lexicon
from memcal_tui.language.status import opening, takes_back
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import TimeStatement, read_statement, words_a_change
from memcal_tui.language.words import stems, title_terms, words
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.text import folded

_LISTS = "settles agrees outcome same_hour same_date stays objects off drops_out missed place_lost"
_NEXT_TO_A_LEAD, _EACH_STEP, _A_BYSTANDER, _FOLLOW_UP, _CLAIMED = 0.7, 0.8, 0.6, 0.3, 0.5
"""Shares of a lead's weight."""
_SHARPNESS = 6
"""The gate's scores crowd near 1: of its leads at 0.9, only about half are about their plan."""
_SPENT = 0.4
_REPLIES = 3
_SHORT_WORDS = 12


class Heard(Struct):
    cited: Cited
    statement: TimeStatement
    weight: float
    """From 0 to 1: how surely it is about this plan."""
    cues: set[str]

    def signs(self, kind: str, cues: str) -> Iterator[tuple[str, float]]:
        """Those of these cues that it has, as signs of this kind of value."""
        return ((f"{kind}_{cue}", self.weight) for cue in cues.split() if cue in self.cues)

    def follows(self, other: "Heard") -> bool:
        return self.cited.thread == other.cited.thread and self.cited.order > other.cited.order


def weighed(cited: Sequence[Cited], around: Around, title: str) -> list[Heard]:
    """`cited` is oldest first, and has at least one lead."""
    scores = {
        message_id: score**_SHARPNESS * (_SPENT if message_id in around.spent else 1)
        for message_id, score in around.leads
    }
    best = max((m for m in cited if m.message in scores), key=lambda m: scores[m.message])
    first = next(m for m in cited if m.message in scores and m.thread == best.thread)
    talk = []
    for message in cited:
        statement = read_statement(message.text[:READ_CHARS], None)
        cues = set(_cues(message, statement, title))
        weight = scores.get(message.message) or _beside_leads(message, cited, scores, cues)
        marks = {
            "lead": message.message in scores,
            "best": message is best,
            "main_thread": message.thread == best.thread,
            "opens": message is first and len(scores) > 1,
            "claimed": message.message in around.elsewhere | around.spent
            and message.message not in scores,
            "shared": message.message in around.elsewhere and message.message in scores,
        }
        cues.update(name for name, holds in marks.items() if holds)
        talk.append(Heard(message, statement, weight * (_CLAIMED if marks["claimed"] else 1), cues))
    for heard in talk:
        heard.cues.update(_answers(heard, [later for later in talk if later.follows(heard)]))
    return talk


def _cues(message: Cited, statement: TimeStatement, title: str) -> Iterator[str]:
    text = folded(message.text[:READ_CHARS])
    said = words(text)
    names = not title_terms(title).isdisjoint(stems(text))
    personal = map(lexicon.pattern, ("status.speaker", "status.someones_own"))
    marks = {name: lexicon.pattern(f"suggest.{name}").search(text) for name in _LISTS.split()} | {
        "any": True,
        "asks": "?" in text,
        "names": names,
        "other_occasion": not names and names_occasion(said),
        "moves": words_a_change(statement) or statement.having(Role.LEFT, Role.DENIED),
        "takes_back": takes_back(text),
        "personal": any(pattern.match(opening(text)) for pattern in personal),
        "short": len(said) <= _SHORT_WORDS,
        "owner": message.from_owner,
    }
    return (name for name, holds in marks.items() if holds)


def _beside_leads(
    message: Cited, cited: Sequence[Cited], scores: dict[int, float], cues: set[str]
) -> float:
    thread = [other for other in cited if other.thread == message.thread]
    here = thread.index(message)
    leads = [(place, lead) for place, lead in enumerate(thread) if lead.message in scores]
    takes_part = message.from_owner or any(lead.sender == message.sender for _, lead in leads)
    weights = [0.0]
    for place, lead in leads:
        score, apart = scores[lead.message], abs(message.at - lead.at)
        if apart <= REACH_SECONDS:
            steps = abs(here - place) - 1 + apart / HOUR + 2 * (here < place)
            share = _NEXT_TO_A_LEAD * _EACH_STEP**steps
            weights.append(score * share * (1 if takes_part else _A_BYSTANDER))
        if here > place:
            weights.append(score * _FOLLOW_UP * len(cues & {"outcome", "names"}))
    return max(weights)


def _answers(heard: Heard, later: list[Heard]) -> Iterator[str]:
    """What the others made of it."""
    said = heard.cited
    replies = [
        reply
        for reply in later[:_REPLIES]
        if reply.cited.sender != said.sender and reply.cited.at - said.at <= REACH_SECONDS
    ]
    if any(reply.cues & {"agrees", "settles"} and "objects" not in reply.cues for reply in replies):
        yield "accepted"
    if "asks" in heard.cues and any("objects" in reply.cues for reply in replies):
        yield "opposed"
    kept = (one for one in later if one.weight >= heard.weight / 4)
    if any(one.cues & {"stays", "takes_back"} for one in kept):
        yield "dropped"
