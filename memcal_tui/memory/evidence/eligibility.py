"""The evidence boundary: whose words count, and which of the owner's."""

from msgspec.structs import replace

from memcal_tui.errors import Refusal
from memcal_tui.language import stance
from memcal_tui.language.stance import ASSERTING, Clause
from memcal_tui.memory.evidence import echoes
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.store.database import Database
from memcal_tui.text import squeezed

_INSTEAD = "Cite an outside message, or the owner's own statement or instruction."
_WHOSE = {
    "assistant": "an assistant's reply",
    "tool": "tool output",
    "summary": "a summary",
    "notice": "text from the host or a paste, not the owner's words",
}
_ONLY_ASKS = "the owner only asks this, and no answer is cited"


def require_eligible_role(message_id: int, role: str | None) -> None:
    if role not in (None, "user"):
        raise Refusal(
            f"M{message_id} is {_WHOSE[role]}, which is never evidence. {_INSTEAD} "
            "Nothing was written."
        )


def of_turn(db: Database, cited: Cited) -> Cited:
    """An owner's turn, narrowed to what it states or instructs."""
    clauses = stance.clauses(cited.text)
    echoes.mark(db, cited.message, clauses)
    quoted = {clause.stance for clause in _under_quote(cited, clauses)}
    if not cited.from_me:
        doubt = f"M{cited.message} may be piped or scripted text, not the owner's own words"
        cited = replace(cited, doubt=doubt)
    if quoted.intersection(ASSERTING):
        return _narrowed(cited, clauses)
    if "unsure" in quoted or quoted == {"filler"}:
        unclear = f"it is not clear that the owner asserts this in M{cited.message}"
        return replace(cited, doubt=cited.doubt or unclear)
    what = "repeats or reports an assistant's words" if "reports" in quoted else "asks a question"
    raise Refusal(
        f"In that part of M{cited.message} the owner {what if quoted else 'says nothing'}, "
        f"which is not evidence. {_INSTEAD} If there is none, ask the owner. Nothing was written."
    )


def of_own_message(cited: Cited) -> Cited:
    """What the owner wrote to other people. There even a polite request awaits an answer."""
    clauses = stance.clauses(cited.text)
    for clause in clauses:
        requests = clause.stance != "states" and stance.has_question_mark(clause.sentence)
        if clause.stance != "filler":
            clause.stance = "asks" if clause.stance == "asks" or requests else "states"
    quoted = {clause.stance for clause in _under_quote(cited, clauses)}
    if "asks" in quoted and "states" not in quoted:
        return replace(cited, text="", barred=cited.text, doubt=_ONLY_ASKS)
    return _narrowed(cited, clauses)


def with_answers(cited: list[Cited]) -> list[Cited]:
    """The owner's question counts in full once someone else's later answer is cited with it."""
    return [
        replace(
            question,
            text=f"{question.text}\n{question.barred}",
            barred="",
            doubt=None if question.doubt == _ONLY_ASKS else question.doubt,
        )
        if question.barred and any(_answers(later, question) for later in cited[place + 1 :])
        else question
        for place, question in enumerate(cited)
    ]


def _answers(answer: Cited, question: Cited) -> bool:
    if answer.doubt or answer.from_me or question.kind != "message":
        return False
    asks_back = all(clause.stance == "asks" for clause in stance.clauses(answer.quote))
    return answer.thread == question.thread and not asks_back


def _narrowed(cited: Cited, clauses: list[Clause]) -> Cited:
    barred = [clause.text for clause in clauses if clause.stance not in (*ASSERTING, "filler")]
    if not barred:
        return cited
    kept = [clause.text for clause in clauses if clause.stance in ASSERTING]
    return replace(cited, text=" ".join(kept), barred=" ".join(barred))


def _under_quote(cited: Cited, clauses: list[Clause]) -> list[Clause]:
    """The clauses that the quote touches, wherever it occurs. All, if it is not in the text."""
    text, quote, at = squeezed(cited.text), cited.quote, 0
    if quote not in text:
        return clauses
    touched = []
    for clause in clauses:
        start = max(text.find(clause.text, at), at)
        at = start + len(clause.text)
        if text.find(quote, max(start - len(quote) + 1, 0), at + len(quote) - 1) >= 0:
            touched.append(clause)
    return touched
