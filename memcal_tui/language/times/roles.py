"""Tells from the words around a phrase what it does: sets a time, leaves one, denies one."""

from collections.abc import Iterator
from enum import Enum

from memcal_tui.language.times.phrases import GLUE, Phrase
from memcal_tui.language.times.tokens import Token, Tokens

_REACH = 12
_NEGATION_REACH = 8
_SENTENCE_ENDS = frozenset(".!?\n")
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset(",;()…")
MOVING = ("move", "change", "delay", "advance")


class Role(Enum):
    TARGET = "to Sunday; Sunday instead"
    PLAIN = "Sunday"
    NAMING = "my 2 pm meeting; Sunday's game"
    MINOR = "doors at 7; arriving 10:20"
    LEFT = "instead of Sunday; was 7"
    DENIED = "not Sunday; Sunday doesn't work"
    END = "until 5; check-out Sunday"
    ASIDE = "RSVP by Sunday; she called this morning"


def role_of(tokens: Tokens, phrase: Phrase, floor: int, ceiling: int) -> Role:
    """`floor` and `ceiling` are where the neighbouring phrases end and begin."""
    lead_at = tokens.before(phrase.first, *GLUE, "be")
    lead, trail = tokens[lead_at], tokens[phrase.last]
    clause = list(clause_before(tokens, phrase.first, floor))
    negated = is_negated(tokens, phrase.first, floor)
    if lead.has("left"):
        return Role.LEFT
    if lead.has("until") and not lead.has("to"):
        if negated or any(token.has("delay") for token in clause):
            return Role.TARGET if not negated or _has(clause, "starts") else Role.PLAIN
        return Role.END
    if negated or _is_refused(tokens, phrase.last, ceiling):
        return Role.DENIED
    if lead.has("to", "arrow") and _has(clause, "ends", "extend", "shorten"):
        return Role.END
    moves = has_moving_verb(tokens, phrase.first)
    if (
        lead.has("arrow", "now")
        or (lead.has("to") and moves)
        or _is_preferred(tokens, phrase, ceiling)
    ):
        return Role.END if _has(clause, "ends") else Role.TARGET
    if lead.has("deadline") or _has(clause, "aside") or _is_past(tokens, phrase, clause):
        return Role.ASIDE
    if nearest := _nearest(clause, "ends", "starts", "was", "now", "minor"):
        if nearest.has("ends", "was", "minor"):
            return (
                Role.END if nearest.has("ends") else Role.LEFT if nearest.has("was") else Role.MINOR
            )
    if label := _line_label(tokens, phrase.first):
        return label
    if lead.has("from") and moves and not phrase.until and not _has(clause, "to"):
        if not trail.has("onward"):
            return Role.LEFT
    if lead.has("cue") and lead.tags["cue"] == "new":
        return Role.TARGET
    return Role.NAMING if _only_names(tokens, phrase) else Role.PLAIN


def clause_before(tokens: Tokens, at: int, floor: int = 0) -> Iterator[Token]:
    """Nearest first."""
    for place in range(at - 1, max(at - _REACH, floor) - 1, -1):
        token = tokens[place]
        if _ends_clause(tokens, place):
            return
        yield token
        if token.has("turn") and not token.has("negation"):
            return


def _ends_clause(tokens: Tokens, at: int) -> bool:
    token = tokens[at]
    if token.has("dash"):
        return not (tokens.joined(at) and tokens.joined(at + 1))
    return token.text in _CLAUSE_ENDS and not is_abbreviation_stop(tokens, at)


def is_abbreviation_stop(tokens: Tokens, at: int) -> bool:
    return tokens[at].text == "." and tokens[at - 1].has("title")


def has_moving_verb(tokens: Tokens, at: int) -> bool:
    return moving_verb(tokens, at) is not None


def moving_verb(tokens: Tokens, at: int) -> Token | None:
    """The nearest before it in its sentence, or one that closes it, as in German and Dutch."""
    for place in range(at - 1, max(at - 3 * _REACH, 0) - 1, -1):
        if tokens[place].text in _SENTENCE_ENDS and not is_abbreviation_stop(tokens, place):
            if not tokens[place - 1].text[-1:].isdigit() or tokens.language != "de":
                break
        if tokens[place].has(*MOVING):
            return tokens[place]
    if tokens.language in ("de", "nl"):
        for token in tokens[at : at + 2 * _REACH]:
            if token.has(*MOVING):
                return token
            if token.text in ("!", "?", "\n"):
                break
    return None


def is_negated(tokens: Tokens, at: int, floor: int = 0) -> bool:
    for distance, token in enumerate(clause_before(tokens, at, floor)):
        if distance >= _NEGATION_REACH:
            break
        if token.text == "no" and tokens.language == "en":
            # "No make it 6" answers a question. "No class on Friday" denies a day.
            following = tokens[at - distance]
            return 0 < distance <= 3 and not following.has("follower", "cue", "this", "at", *MOVING)
        if token.has("negation", "unavailable"):
            return True
        if token.has(*MOVING) and not _has(
            list(clause_before(tokens, at - distance - 1, floor))[:5], "negation"
        ):
            break
    return False


def _has(clause: list[Token], *tags: str) -> bool:
    return _nearest(clause, *tags) is not None


def _nearest(clause: list[Token], *tags: str) -> Token | None:
    return next((token for token in clause if token.has(*tags)), None)


def _is_refused(tokens: Tokens, at: int, ceiling: int) -> bool:
    """ "Friday doesn't work", "Freitag kann ich nicht", "Friday? No."."""
    if tokens[at].text == "?":
        answer = tokens[at + 1]
        return answer.has("negation", "refusal") and not tokens[at + 2].text.isalpha()
    for place in range(at, min(at + 6, ceiling)):
        token = tokens[place]
        if _ends_clause(tokens, place) or token.has(
            "turn", "agrees", "if", "instead", "left", "to"
        ):
            return False
        if token.has("refusal"):
            return True
        if token.has("negation"):
            # "5 pm not 10 am" denies what follows.
            if tokens.skip(place + 1, *GLUE) >= ceiling:
                return False
            closes = not tokens[place + 1].text.isalpha() or tokens[place + 1].has("turn")
            return closes or (tokens.language != "en" and not tokens[place + 1].has(*GLUE))
    return False


def _is_preferred(tokens: Tokens, phrase: Phrase, ceiling: int) -> bool:
    """ "Sunday instead", "Sunday rather than Saturday", "5 pm, not 10"."""
    at = phrase.last
    if tokens[at].has("instead"):
        return True
    at += tokens[at].text in (",", "(")
    return tokens[at].has("left", "negation") and tokens.skip(at + 1, *GLUE) >= ceiling


def _is_past(tokens: Tokens, phrase: Phrase, clause: list[Token]) -> bool:
    day = phrase.day
    if day is None:
        return _has(clause[:4], "reported")
    if day.which == "last" or (day.ahead or 0) < 0 or (day.weeks or 0) < 0:
        return True
    told = _has(clause[:4], "reported")
    return told and (
        day.ahead == 0 or (day.weekday is not None and not phrase.clock and not day.is_dated)
    )


def _line_label(tokens: Tokens, at: int) -> Role | None:
    """Of a line such as "WAS: flight 418, Tue, 7:05" or "New time: Friday"."""
    for place in range(at - 1, max(at - 2 * _REACH, 0), -1):
        token = tokens[place]
        if token.text in _SENTENCE_ENDS and tokens[place - 1].text != ":":
            break
        if token.text == ":":
            label = list(clause_before(tokens, place))[:3]
            for tag, role in (
                ("was", Role.LEFT),
                ("now", Role.TARGET),
                ("ends", Role.END),
                ("aside", Role.ASIDE),
            ):
                if _has(label, tag) or (label and label[0].has(f"{tag}_label")):
                    return role
            break
    return None


def _only_names(tokens: Tokens, phrase: Phrase) -> bool:
    following = tokens[phrase.last]
    if following.text == "'" and tokens[phrase.last + 1].text == "s":
        return not tokens[phrase.last + 2].has("agrees")
    owned = tokens[phrase.first - 1].has("owner")
    if tokens[phrase.first - 1].has("the") and tokens.language == "en":
        dated = phrase.day and phrase.day.day is not None
        owned = (
            not dated
            and following.text.isalpha()
            and not following.has("follower", "agrees", "instead", *GLUE)
        )
    return owned
