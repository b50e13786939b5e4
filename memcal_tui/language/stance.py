"""Tells what the owner states or instructs from what they ask, report or only suppose."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import msgspec

from memcal_tui.language import lexicon
from memcal_tui.language import stance_cues as cues
from memcal_tui.language.words import sentences, words
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded, squeezed

Stance = Literal["states", "instructs", "unsure", "asks", "reports", "filler"]
ASSERTING = ("states", "instructs")
_OPEN = ("states", "unsure")

_CLAUSE_END = fixed_pattern(
    r"[,;:]\s+|\s[-–—]+\s|[—\n，、]\s*|\s(?=\()|\s(?=(?:but|so|and) (?:can|could|would|is|are|do"
    r"|does|what|when|where|who|how|please|actually|tell|let me|show|check|remind)\b|but\b|(?:can"
    r"|could) (?:you|u)\b)",
    re.IGNORECASE,
)
_QUESTION_MARK = fixed_pattern(r"[?？؟](?![\w=])|¿")
_IN_QUOTES = fixed_pattern(r'^"|"[^\w"]*$')
_CUE_CHARS = 600


class Clause(msgspec.Struct):
    text: str
    """As `squeezed` gives it."""
    stance: Stance
    sentence: str


def asserted(text: str) -> str:
    """Only the parts that state or instruct."""
    return " ".join(clause.text for clause in clauses(text) if clause.stance in ASSERTING)


def has_question_mark(text: str) -> bool:
    return _QUESTION_MARK.search(text) is not None


def clauses(text: str) -> list[Clause]:
    """All of the text, in order."""
    found: list[Clause] = []
    previous: list[Clause] = []
    reporting = in_quotes = False
    for sentence in sentences(text):
        whole = squeezed(sentence)
        current = _Sentence(sentence, previous, reporting).clauses
        # Quotation marks around whole sentences: somebody's words, but whose?
        if in_quotes or (
            whole.startswith('"') and len(_IN_QUOTES.findall(whole)) >= whole.count('"')
        ):
            _recast(current, "unsure")
        in_quotes ^= whole.count('"') % 2 == 1
        spoken = [clause for clause in current if clause.stance != "filler"]
        for search, edit in pairwise(previous[-1:] + spoken):
            if (search.stance, edit.stance) == ("asks", "instructs") and _finds_to_edit(
                _without_lead_in(_plain(search.text)), _plain(edit.text)
            ):
                search.stance = "instructs"
        if spoken:
            # "You wrote:" reaches over sentences, until the owner answers it.
            opened = any(c.stance == "reports" and _introduces(c.text) for c in spoken)
            reporting = spoken[-1].stance == "reports" and (reporting or opened or in_quotes)
            previous = spoken
        found += current
    if not previous:
        for clause in found:
            clause.stance = "states" if cues.AGREES.search(folded(clause.text)) else "unsure"
    if cues.ASSISTANTS_VOICE.search(folded(text)):
        _recast(found, "unsure", only=("states",))
    return found


class _Sentence:
    """Reads clause by clause. Each carries on the stance before it, or can change that stance."""

    def __init__(self, text: str, previous: list[Clause], reporting: bool) -> None:
        self._previous = previous
        self._governing: Stance | None = "reports" if reporting else None
        self._run: list[Clause] = []
        """The clauses since the last one that began something of its own."""
        whole = squeezed(text)
        pieces = filter(None, map(squeezed, _pieces(text)))
        self.clauses = [Clause(piece, "filler", whole) for piece in pieces]
        for clause in self.clauses:
            self._read(clause, last=clause is self.clauses[-1])

    def _read(self, clause: Clause, *, last: bool) -> None:
        plain, marked = _plain(clause.text), has_question_mark(clause.text)
        core = _without_lead_in(plain)
        if self._run and cues.POLITE_TAG.fullmatch(plain):
            if self._governing in ASSERTING or cues.SUGGESTS.match(_plain(self._run[0].text)):
                _recast(self._run, "instructs", only=_OPEN)
            return
        tag = cues.TAG.fullmatch(plain) or cues.TAG.fullmatch(core)
        if tag and (marked or " " in plain or (last and self._run)):
            clause.stance = "asks"
            if plain.endswith(":"):
                self._governing = "asks"
            else:
                _recast(self._run or self._previous, "asks", only=_OPEN)
            return
        if last and cues.AFTERTHOUGHT.fullmatch(core):
            clause.stance = "unsure"
            _recast(self._run or self._previous, "unsure")
            return
        # The question mark of "can you move it and set a reminder?" is the request's.
        goes_on = self._governing == "instructs" and cues.COMMANDS.match(core)
        own = _own_stance(plain, core, marked and not goes_on)
        if own is None and _breaks_off(plain, self._governing):
            self._governing, self._run = None, []
        if own is None and not core and not marked:
            return
        if own == "reports" or (own is None and not marked and _mentions_assistant(core)):
            # The ways of attributing are endless, so any talk of the assistant raises a doubt.
            own = own or "unsure"
            if cues.DISMISSES.search(plain):
                clause.stance, self._governing, self._run = own, None, []
                return
            self._attribute_back(own, plain, last)
        elif own is None and marked and self._governing != "instructs":
            own = "asks"
            _recast(self._run, own, only=_OPEN)
        elif own == "asks":
            self._ask_back(core)
        elif own == "unsure" and (len(words(core)) <= 4 or cues.SUPPOSES.match(core)):
            _recast(self._run, own)
        elif own == "instructs" and self._governing in ("unsure", "reports"):
            own = own if _turns_to(plain, core) else "unsure"
        if len(clause.text) > _CUE_CHARS:
            own = own or "unsure"
        clause.stance = self._governing = own or self._governing or "states"
        if own:
            self._run = []
        self._run.append(clause)

    def _attribute_back(self, stance: Stance, plain: str, last: bool) -> None:
        if cues.POINTS_BACK.search(plain) or (last and _is_bare(plain)):
            _recast(self._run or self._previous, stance)
        elif not re.match(r"but\b|so\b|and\b", plain):
            _recast(self._run, "unsure", only=("states",))

    def _ask_back(self, core: str) -> None:
        """A topic put before a question ("Poker on Saturday, is that on?") claims nothing."""
        claims = any(cues.HAS_VERB.search(_plain(clause.text)) for clause in self._run)
        if not (claims and (cues.OPENS_QUESTION.match(core) or cues.INQUIRES.match(core))):
            _recast(self._run, "asks", only=("states",))


def _own_stance(plain: str, core: str, marked: bool) -> Stance | None:
    """None when nothing in it departs from the clause before, or from plain statement."""
    if request := cues.REQUESTS.match(core):
        return "unsure" if cues.SUPPOSES.search(core, request.end()) else "instructs"
    if reminder := cues.ASKS_FOR_REMINDER.match(core):
        return "unsure" if cues.SUPPOSES.search(core, reminder.end()) else "instructs"
    if _finds_to_edit(core, core):
        return "unsure" if cues.SUPPOSES.search(core) else "instructs"
    if (favour := cues.FAVOUR.match(core)) and not cues.INQUIRES.search(core[favour.end() :]):
        return "unsure"
    polite = re.search(r"\b(?:please|pls)\b", plain)
    if cues.SUGGESTS.match(core):
        return "instructs" if polite else "unsure"
    if cues.OPENS_QUESTION.match(core) and (marked or not cues.ONLY_SOUNDS_LIKE_ONE.match(core)):
        return "asks"
    if cues.REPORTS.search(plain):
        return "reports"
    wanted = cues.WANTS.match(core)
    order = core[wanted.end() :] if wanted else core
    commands = cues.COMMANDS.match(order)
    # "Remind me" and "help me" ask, unless the command goes on from there.
    if cues.INQUIRES.search(core, 1 if commands else 0) or cues.RUN_ON_TAG.search(core):
        return "asks"
    if not commands and _is_search_phrase(core):
        return "asks"
    if cues.SUPPOSES.search(core) or cues.HEDGES.search(core):
        return "asks" if marked else "unsure"
    if commands and not cues.NOT_YET_SO.match(order):
        return "unsure" if marked and not polite else "instructs"
    undecided = not marked and any(
        cue.search(core) for cue in (cues.ALTERNATIVES, cues.MAY_ASK, cues.NOT_YET_SO)
    )
    return "unsure" if undecided or (plain.startswith('"') and len(words(core)) > 3) else None


def _without_lead_in(plain: str) -> str:
    return cues.LEAD_IN.pattern.sub("", plain, count=1)


def _finds_to_edit(search: str, edit: str) -> bool:
    """Looking a plan up only to change it asks nothing."""
    finds = cues.FINDS.match(search) and not cues.REPORTS.search(search)
    return bool(finds and cues.THEN_EDITS.search(edit))


def _is_search_phrase(core: str) -> bool:
    listing = cues.NAMES_A_LISTING.match(core)
    return bool(listing and not cues.HAS_VERB.search(core, listing.end()))


def _mentions_assistant(core: str) -> bool:
    return bool(cues.MENTIONS_ASSISTANT.search(core)) and not cues.ADDRESSES.search(core)


def _breaks_off(plain: str, governing: Stance | None) -> bool:
    """Whether the owner turns from what was reported or supposed to what is so."""
    if governing == "unsure":
        return re.match(r"but\b", plain) is not None
    return governing == "reports" and cues.CONTRASTS.search(plain) is not None


def _turns_to(plain: str, core: str) -> bool:
    return bool(cues.REQUESTS.match(core) or re.match(r"(?:but|please|so)\b", plain))


def _introduces(clause: str) -> bool:
    return clause.endswith(":") or _is_bare(_plain(clause))


def _is_bare(plain: str) -> bool:
    """An attribution with nothing after it: what was said stands beside it."""
    found = cues.REPORTS.search(plain)
    rest = set(words(plain[found.end() :])) if found else {""}
    return rest <= lexicon.entries("stance.after_attribution")


def _recast(earlier: list[Clause], stance: Stance, only: tuple[str, ...] = ASSERTING) -> None:
    for clause in earlier:
        if clause.stance in only:
            clause.stance = stance


def _pieces(sentence: str) -> Iterator[str]:
    start = 0
    for end in _CLAUSE_END.finditer(sentence):
        yield sentence[start : end.end()]
        start = end.end()
    yield sentence[start:]


def _plain(piece: str) -> str:
    return folded(piece[:_CUE_CHARS])
