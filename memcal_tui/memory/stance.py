"""Tells what the owner states or instructs from what they ask, report or only suppose."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from memcal_tui.memory import stance_cues as cues
from memcal_tui.text import folded, squeezed, words

Stance = Literal["states", "instructs", "unsure", "asks", "reports", "filler"]
ASSERTING = ("states", "instructs")

_SENTENCE_END = re.compile(r"""(?<![.!?…])[.!?…]++["')\]*]*\s+|[。？！؟]+\s*|\n\s*\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:st|rd|ave|dr|mr|mrs|ms|prof|apt|no|vs|approx|mon|tue|wed|thu|fri|sat|sun|jan|feb|mar"
    r"|apr|aug|sept?|oct|nov|dec|[ap]\.m|e\.g|i\.e)|(?<![\w'’])[a-z])\.\s+$",
    re.IGNORECASE,
)
_STARTS_SENTENCE = re.compile(
    r"(?:I|It|We|You|That|The|Is|Are|Do|Does|Did|Can|Could|Would|Please|Wh\w+|How)\b"
)
_CLAUSE_END = re.compile(
    r"[,;:]\s+|\s[-–—]+\s|[—\n，、]\s*|\s(?=\()|\s(?=(?:but|so|and) (?:can|could|would|is|are|do"
    r"|does|what|when|where|who|how|please|actually|tell|let me|show|check|remind)\b|but\b|(?:can"
    r"|could) (?:you|u)\b)",
    re.IGNORECASE,
)
_QUESTION_MARK = re.compile(r"[?？؟](?![\w=])|¿")
_IN_QUOTES = re.compile(r'^"|"\W*$')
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


def sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        shortened = _ABBREVIATION.search(text[max(start, end.start() - 8) : end.end()])
        if not shortened or _STARTS_SENTENCE.match(text, end.end()):
            yield text[start : end.end()]
            start = end.end()
    if text[start:].strip():
        yield text[start:]


def clauses(text: str) -> list[Clause]:
    """All of the text, in order."""
    found: list[Clause] = []
    previous: list[Clause] = []
    reporting = in_quotes = False
    for sentence in sentences(text):
        whole = squeezed(sentence)
        current = _of_sentence(sentence, whole, previous, reporting)
        # Quotation marks around whole sentences: somebody's words, but whose?
        if in_quotes or (
            whole.startswith('"') and len(_IN_QUOTES.findall(whole)) >= whole.count('"')
        ):
            _recast(current, "unsure")
        in_quotes ^= whole.count('"') % 2 == 1
        spoken = [clause for clause in current if clause.stance != "filler"]
        if spoken:
            # "You wrote:" reaches over sentences, until the owner answers it.
            opened = any(c.stance == "reports" and _introduces(c.text) for c in spoken)
            reporting = spoken[-1].stance == "reports" and (reporting or opened or in_quotes)
            previous = spoken
        found += current
    if not previous:
        for clause in found:
            clause.stance = "states" if cues.AGREES.search(folded(clause.text)) else "unsure"
    return found


def _of_sentence(
    sentence: str, whole: str, previous: list[Clause], reporting: bool
) -> list[Clause]:
    found: list[Clause] = []
    governing: Stance | None = "reports" if reporting else None
    run: list[Clause] = []
    """The clauses since the last one that began something of its own."""
    pieces = [piece for piece in map(squeezed, _pieces(sentence)) if piece]
    for place, piece in enumerate(pieces):
        plain = _plain(piece)
        marked, last = has_question_mark(piece), place == len(pieces) - 1
        clause = Clause(piece, "filler", whole)
        found.append(clause)
        lead_in = cues.LEAD_IN.match(plain)
        core = plain[lead_in.end() if lead_in else 0 :]
        tag = cues.TAG.fullmatch(plain) or cues.TAG.fullmatch(core)
        if tag and (marked or " " in plain or (last and run)):
            clause.stance = "asks"
            _recast(run or previous, "asks", only=("states", "unsure"))
            continue
        own = _own_stance(plain, core, marked)
        if own is None and not core:
            if marked:
                clause.stance = "asks"
                _recast(run, "asks", only=("states", "unsure"))
            elif governing == "reports" and cues.CONTRASTS.search(plain):
                governing, run = None, []
            continue
        if own == "reports" and cues.DISMISSES.search(plain):
            clause.stance, governing, run = own, None, []
            continue
        if own == "reports" and (cues.POINTS_BACK.search(plain) or (last and _is_bare(plain))):
            _recast(run or previous, "reports")
        elif own == "asks":
            # A topic put before a question ("Poker on Saturday, is that on?") claims nothing.
            claims = any(cues.HAS_VERB.search(_plain(each.text)) for each in run)
            if not (claims and (cues.OPENS_QUESTION.match(core) or cues.INQUIRES.match(core))):
                _recast(run, "asks", only=("states",))
        elif own == "unsure" and (len(words(core)) <= 4 or marked or cues.SUPPOSES.match(core)):
            _recast(run, "unsure")
        if own == "instructs" and governing in ("unsure", "reports") and not _turns_to(plain, core):
            own = "unsure"
        if own is None and governing in ("reports", "unsure") and _breaks_off(plain, governing):
            governing, run = None, []
        if own is None and marked and governing != "instructs":
            own = "asks"
            _recast(run, "asks", only=("states", "unsure"))
        elif own:
            run = []
        clause.stance = governing = own or governing or "states"
        run.append(clause)
    return found


def _own_stance(plain: str, core: str, marked: bool) -> Stance | None:
    """None when nothing in it departs from the clause before, or from plain statement."""
    if request := cues.REQUESTS.match(core):
        return "unsure" if cues.SUPPOSES.search(core, request.end()) else "instructs"
    if cues.SUGGESTS.match(core):
        return "unsure"
    if cues.OPENS_QUESTION.match(core) and (marked or not cues.ONLY_SOUNDS_LIKE_ONE.match(core)):
        return "asks"
    if cues.REPORTS.search(plain):
        return "reports"
    if cues.INQUIRES.search(core) or cues.RUN_ON_TAG.search(core):
        return "asks"
    if cues.SUPPOSES.search(core) or cues.HEDGES.search(core):
        return "asks" if marked else "unsure"
    if cues.COMMANDS.match(core):
        return "unsure" if marked and not re.search(r"\b(?:please|pls)\b", plain) else "instructs"
    return None


def _breaks_off(plain: str, governing: Stance) -> bool:
    """Whether the owner turns from what was reported or supposed to what is so."""
    if governing == "unsure":
        return re.match(r"but\b", plain) is not None
    return cues.CONTRASTS.search(plain) is not None


def _turns_to(plain: str, core: str) -> bool:
    return bool(cues.REQUESTS.match(core) or re.match(r"(?:but|please|so)\b", plain))


def _introduces(clause: str) -> bool:
    return clause.endswith(":") or _is_bare(_plain(clause))


def _is_bare(plain: str) -> bool:
    """An attribution with nothing after it: what was said stands beside it."""
    found = cues.REPORTS.search(plain)
    rest = set(words(plain[found.end() :])) if found else {""}
    return rest <= set(
        "me us it this that so earlier yesterday before today last night time the following "
        "anyway at least morning just now".split()
    )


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
