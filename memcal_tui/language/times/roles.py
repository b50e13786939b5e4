"""Tells from the words around a phrase what it does: sets a time, leaves one, denies one."""

from collections.abc import Iterator
from enum import Enum

from memcal_tui.language.times.time_phrases import GLUE, Phrase
from memcal_tui.language.times.tokens import Token, Tokens

_REACH = 12
_NEGATION_REACH = 8
_SENTENCE_ENDS = frozenset(".!?\n")
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset(",;()…")
MOVING = ("move", "change", "delay", "advance")


_BEFORE_END = (*GLUE, *MOVING, "to", "by", "be", "cue", "follower", "now", "option")


class Role(Enum):
    TARGET = "to Sunday; Sunday instead"
    PLAIN = "Sunday"
    NAMING = "my 2 pm meeting; Sunday's game"
    PERSONAL = "I'll shop tomorrow"
    MINOR = "doors at 7; arriving 10:20"
    LEFT = "instead of Sunday; was 7"
    DENIED = "not Sunday; Sunday doesn't work"
    END = "until 5; check-out Sunday"
    ASIDE = "RSVP by Sunday; she called this morning"


def role_of(tokens: Tokens, phrase: Phrase, floor: int, ceiling: int) -> Role:
    """`floor` and `ceiling` are where the neighbouring phrases end and begin."""
    lead = tokens[tokens.before(phrase.first, *GLUE, "be")]
    if tokens[phrase.first - 1].has("to"):
        lead = tokens[phrase.first - 1]
    clause = list(clause_before(tokens, phrase.first, floor))
    negated = is_negated(tokens, phrase.first, floor)
    if lead.has("left"):
        return Role.LEFT
    if lead.has("until"):
        # "Put off until Monday" and "not until 9" give a start.
        if _has(clause, "delay"):
            return Role.DENIED if negated else Role.TARGET
        return Role.PLAIN if negated and not _has(clause, "stays") else Role.END
    if negated or _is_refused(tokens, phrase.last, ceiling):
        return Role.DENIED
    if _is_supposed(tokens, phrase.first) or _has(clause, "remembers"):
        return Role.ASIDE
    if _is_end(lead, clause):
        return Role.END
    verb = moving_verb(tokens, phrase.first)
    if _is_target(lead, clause, verb) or _is_preferred(tokens, phrase, ceiling):
        return Role.TARGET
    names_time = phrase.day or phrase.clock or phrase.part
    # Not "the day before at 3".
    is_due = names_time and lead.has("deadline") and not tokens[phrase.first - 1].has("at")
    if is_due or _has(clause, "aside") or _is_past(phrase, clause):
        return Role.ASIDE
    tense = _nearest(clause, "was", "present", "now", *MOVING)
    governing = _nearest(clause, "starts", "minor", *MOVING)
    if tense and tense.has("was"):
        return Role.LEFT
    if (governing and governing.has("minor")) or lead.has("after"):
        return Role.MINOR
    if label := _line_label(tokens, phrase.first):
        return label
    leaves = lead.has("from") and verb and not verb.has("change") and not phrase.until
    if leaves and not (_has(clause, "to") or tokens[phrase.last].has("onward")):
        return Role.LEFT
    if lead.tags.get("cue") == "new":
        return Role.TARGET
    if _only_names(tokens, phrase):
        return Role.NAMING
    return Role.PERSONAL if _is_personal(clause) else Role.PLAIN


def _is_personal(clause: list[Token]) -> bool:
    """ "I'll start at 9" is the speaker's own affair. "I have agreed we start at 9" is not."""
    own = next((place for place, token in enumerate(clause) if token.has("personal")), None)
    if own is None or _has(clause, "cue", *MOVING):
        return False
    return not any(
        clause[place].has("starts") and _has(clause[place + 1 : own][:2], "subject")
        for place in range(own)
    )


def _is_supposed(tokens: Tokens, at: int) -> bool:
    """ "If it rains, Sunday" is no plan yet."""
    for place in range(at - 1, max(at - 2 * _REACH, 0) - 1, -1):
        if ends_sentence(tokens, place) or tokens[place].has("supposes"):
            return tokens[place].has("supposes")
    return any(token.has("supposes") for token in tokens[at : at + 4])


def _is_target(lead: Token, clause: list[Token], verb: Token | None) -> bool:
    if lead.has("for"):
        return _has(clause[:4], "move", "delay")
    return lead.has("arrow", "now") or (lead.has("to") and verb is not None)


def _is_end(lead: Token, clause: list[Token]) -> bool:
    """ "Ends at 5" and "the end time of the party to 5", but not "year end party at 5"."""
    if lead.has("to") and _has(clause, "extend", "shorten"):
        return True
    for place, token in enumerate(clause):
        if token.has("starts"):
            return False
        if token.has("ends") and not (token.capital and place + 1 < len(clause)):
            adjoins = all(near.has(*_BEFORE_END) or near.text == ":" for near in clause[:place])
            return adjoins or token.text.endswith((" time", " date"))
    return False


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
    return token.text in _CLAUSE_ENDS and not _is_inner_stop(tokens, at)


def ends_sentence(tokens: Tokens, at: int) -> bool:
    return tokens[at].text in _SENTENCE_ENDS and not _is_inner_stop(tokens, at)


def _is_inner_stop(tokens: Tokens, at: int) -> bool:
    """As in "Dr. Lee" and the German "12. März"."""
    before = tokens[at - 1]
    counts = tokens.language == "de" and before.digits is not None
    return tokens[at].text == "." and (counts or before.has("title"))


def moving_verb(tokens: Tokens, at: int) -> Token | None:
    """The nearest before it in its sentence, or one that closes it, as in German and Dutch."""
    for place in range(at - 1, max(at - 3 * _REACH, 0) - 1, -1):
        if ends_sentence(tokens, place):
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
        # Not "the away game".
        described = tokens[at - distance - 2].has("the", "owner")
        if token.has("negation") or (token.has("unavailable") and not described):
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
            # "5 pm not 10 am" denies what follows, and "5 pm or nothing" insists.
            if tokens.skip(place + 1, *GLUE) >= ceiling or tokens[place - 1].has("or"):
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


def _is_past(phrase: Phrase, clause: list[Token]) -> bool:
    day = phrase.day
    if day is None:
        return _has(clause[:2], "reported") and clause[0].has("at", "about")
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
    # "Sunday was too busy", "Sunday is my birthday".
    if following.has("was") or (following.text == "is" and tokens[phrase.last + 1].has("owner")):
        return True
    owned = tokens[phrase.first - 1].has("owner")
    if tokens[phrase.first - 1].has("the") and tokens.language == "en":
        dated = phrase.day and phrase.day.day is not None
        owned = (
            not dated
            and following.text.isalpha()
            and not following.has("follower", "agrees", "instead", *GLUE)
        )
    return owned
