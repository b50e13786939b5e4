"""Reads an answer that names no time: "the second one", "ok fine, B", "no, can't"."""

from datetime import date, timedelta

from memcal_tui.language.times.candidates import Candidate
from memcal_tui.language.times.clocks import numbers_a_list
from memcal_tui.language.times.numbers import ordinal, stands_alone
from memcal_tui.language.times.roles import Role, is_negated, role_of
from memcal_tui.language.times.time_phrases import Phrase
from memcal_tui.language.times.tokens import Tokens

_ANSWER_TOKENS = 60
_SHORT_TOKENS = 14
_LETTERS = "abcde"


def picked(tokens: Tokens, candidates: list[Candidate]) -> list[Candidate] | None:
    """The readings of the options that it picks or does not turn down. None if it names none."""
    options = sorted({candidate.option for candidate in candidates})
    if len(options) < 2:
        return None
    by_time = sorted(candidates, key=lambda one: (one.day or date.min, one.hour or timedelta()))
    named = {"earlier": by_time[0].option, "later": by_time[-1].option, "last": options[-1]}
    wanted: set[int] = set()
    unwanted: set[int] = set()
    for at in range(min(tokens.length, _ANSWER_TOKENS)):
        if (choice := _choice(tokens, at)) is not None:
            name, after = choice
            role = role_of(tokens, Phrase(at, after), 0, len(tokens))
            option = named[name] if name in named else int(name) - 1
            (unwanted if role in (Role.DENIED, Role.LEFT) else wanted).add(option)
    if not (wanted or unwanted):
        return None
    return [
        candidate
        for candidate in candidates
        if candidate.option in (wanted or set(options) - unwanted)
    ]


def _choice(tokens: Tokens, at: int) -> tuple[str, int] | None:
    token, before = tokens[at], tokens[at - 1]
    if before.has("option") or before.text == "#":
        if token.text in tuple(_LETTERS):
            return str(_LETTERS.index(token.text) + 1), at + 1
        if number := token.digits or token.tags.get("number"):
            return str(number), at + 1
    if token.text in tuple(_LETTERS):
        closes = not tokens[at + 1].text[:1].isalnum() or tokens[at + 1].has(
            "agrees", "instead", "refusal"
        )
        closes = closes or tokens[at + 1].has("for", "polite")
        apart = not tokens.joined(at) or before.text == "("
        return (str(_LETTERS.index(token.text) + 1), at + 1) if closes and apart else None
    if (
        token.digits
        and tokens.length <= 4
        and stands_alone(tokens, at + 1)
        and not before.has("at")
    ):
        return (token.text, at + 1) if token.digits <= len(_LETTERS) else None
    name, after = token.tags.get("pick"), at + 1
    if name is None and (found := ordinal(tokens, at)):
        name, after = str(found[0]), found[1]
    if name is None:
        return None
    if tokens[after].has("option"):
        return name, after + 1
    alone = stands_alone(tokens, after) and (before.has("the") or tokens.length <= 4)
    return (name, after) if alone else None


def names_a_number(tokens: Tokens, asked: Tokens) -> bool:
    """Whether a short answer's "2" is an item of the numbered list before it, and not 2 pm."""
    listed = {
        asked[at].text
        for at in range(asked.length)
        if asked[at].digits and numbers_a_list(asked, at)
    }
    alone = tokens.length <= 4 and not any(
        token.has("at", "meridiem", "oclock") for token in tokens
    )
    return alone and len(listed) > 1 and any(token.text in listed for token in tokens)


def refuses(tokens: Tokens, asked: Tokens) -> bool:
    """Whether a short answer turns down what a question put forward."""
    if tokens.length > _SHORT_TOKENS or not any(token.text == "?" for token in asked):
        return False
    said = tokens[: tokens.length]
    agreeing = (at for at, token in enumerate(said) if token.has("agrees"))
    if any(not is_negated(tokens, at) for at in agreeing):
        return False
    # Not "no me lo pierdo".
    return any(
        token.has("refusal")
        or (
            token.has("declines")
            and stands_alone(tokens, at + 1)
            and not tokens[at + 1].has("follower")
        )
        for at, token in enumerate(said[:6])
    )
