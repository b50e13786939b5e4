"""What one message says of a plan's time: the starts that it puts forward or rules out."""

from bisect import bisect_right
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.language.times.mention_values import Amount, Same
from memcal_tui.language.times.mentions import Mention, scan
from memcal_tui.language.times.pairing import Cast, paired
from memcal_tui.language.times.roles import (
    MOVING,
    Role,
    clause_before,
    ends_sentence,
    is_negated,
    moving_verb,
    role_of,
)
from memcal_tui.language.times.time_phrases import GLUE, Phrase, as_range, merged_days, phrases_in
from memcal_tui.language.times.tokens import Tokens, tokenise
from memcal_tui.text import own_words

MOST_PHRASES = 60
_SHORT_TOKENS = 6
_OPTION_TOKENS = 10
_LIVE = (Role.TARGET, Role.PLAIN, Role.PERSONAL, Role.NAMING)

IsHeld = Callable[[Phrase], bool]
"""Whether a phrase agrees with the time that the plan has."""


class TimeStatement(Struct):
    tokens: Tokens
    cast: list[Cast]
    amounts: list[Amount]
    same: set[str]
    """"time", "day": what it says stays the same."""
    hint: str
    """The part of the day that a word such as "dinner" suggests."""

    def having(self, *roles: Role) -> list[Phrase]:
        return [member.phrase for member in self.cast if member.role in roles]


def read_statement(text: str, is_held: IsHeld | None) -> TimeStatement:
    tokens = tokenise(own_words(text[:200_000]))
    mentions = scan(tokens)[: MOST_PHRASES * 3]
    phrases = phrases_in(tokens, mentions)[:MOST_PHRASES]
    stated = [_as_stated(tokens, mention, phrases) for mention in mentions]
    hints = {token.tags["hint"] for token in tokens if "hint" in token.tags}
    return TimeStatement(
        tokens,
        _cast(tokens, _split_moves(tokens, phrases, is_held)) if phrases else [],
        [value for value in stated if isinstance(value, Amount)],
        {value.what for value in stated if isinstance(value, Same)},
        hints.pop() if len(hints) == 1 else "",
    )


def _as_stated(tokens: Tokens, mention: Mention, phrases: list[Phrase]) -> Amount | Same | None:
    """None for one that is denied, or is not about the plan."""
    value = mention.value
    if not isinstance(value, Amount | Same):
        return None
    span = Phrase(mention.first, mention.after)
    floor = max((phrase.last for phrase in phrases if phrase.last <= span.first), default=0)
    ceiling = min((one.first for one in phrases if one.first >= span.after), default=len(tokens))
    role = role_of(tokens, span, floor, ceiling)
    if role in (Role.DENIED, Role.LEFT, Role.ASIDE):
        return None
    if isinstance(value, Same) or value.use in ("length", "extension"):
        return value
    if role is Role.END:
        return replace(value, use="extension") if value.use == "shift" else None
    # "Please arrive 10 minutes earlier" and "I'll be there in 10 minutes" move no start.
    if role is Role.MINOR or (role is Role.PERSONAL and not moving_verb(tokens, span.first)):
        return None
    explicit = tokens[mention.after - 1].has("later", "earlier", "late", "early")
    return value if explicit or role is Role.TARGET or _arranges(tokens, span) else None


def _arranges(tokens: Tokens, phrase: Phrase) -> bool:
    """Whether "in two weeks" or "the next day" is part of arranging something, not of a story."""
    if tokens.length <= _SHORT_TOKENS or moving_verb(tokens, phrase.first):
        return True
    near = [*clause_before(tokens, phrase.first), tokens[phrase.last]]
    return any(
        token.has("cue", "starts", "agrees", "instead", "offers") or token.text == "?"
        for token in near
    )


def _split_moves(
    tokens: Tokens, phrases: list[Phrase], is_held: IsHeld | None
) -> list[tuple[Phrase, Role | None]]:
    split: list[tuple[Phrase, Role | None]] = []
    for phrase in phrases:
        if (last := phrase.until) and _is_move(tokens, phrase, last, is_held):
            denied = is_negated(tokens, phrase.first, split[-1][0].last if split else 0)
            ends = any(token.has("ends", "extend") for token in clause_before(tokens, phrase.first))
            role = Role.DENIED if denied else Role.END if ends else Role.TARGET
            split += [(replace(phrase, until=None), Role.LEFT), (last, role)]
        else:
            split.append((as_range(phrase), None))
    return split


def _is_move(tokens: Tokens, phrase: Phrase, last: Phrase, is_held: IsHeld | None) -> bool:
    """Whether "3 to 5" leaves 3 for 5, or lasts from 3 until 5."""
    link = tokens[phrase.after]
    if link.has("arrow"):
        return is_held is not None and is_held(phrase)
    if not link.has("to"):
        return False
    verb = moving_verb(tokens, phrase.first)
    lead = tokens.before(phrase.first, *GLUE, "from", "be", "lasts", "starts")
    if verb is None:
        return link.tags["to"] == "move"
    if link.tags["to"] != "move" and tokens[lead].has("to"):
        # "Moved to 3 to 5", but "change the event set to start at 3 to 5".
        return tokens[lead + 1].has("starts") and is_held is not None and is_held(phrase)
    if is_held is not None and is_held(phrase):
        return True
    if tokens[phrase.first - 1].has("owner") or not verb.has("change"):
        return True
    return is_held is not None and not (phrase.clock and last.clock)


def _cast(tokens: Tokens, split: list[tuple[Phrase, Role | None]]) -> list[Cast]:
    stops = [place for place in range(tokens.length) if ends_sentence(tokens, place)]
    phrases = [phrase for phrase, _ in split]
    cast: list[Cast] = []
    for place, (phrase, given) in enumerate(split):
        floor = phrases[place - 1].last if place else 0
        ceiling = phrases[place + 1].first if place + 1 < len(phrases) else len(tokens)
        role = given or role_of(tokens, phrase, floor, ceiling)
        group = place
        if place and not given and _is_listed(tokens, phrases, place, cast[-1].role):
            group = cast[-1].group
            if role is Role.PLAIN:
                role = cast[-1].role
            elif role in (Role.DENIED, Role.TARGET) and cast[-1].role is Role.PLAIN:
                # "Friday or Saturday won't work".
                cast = [replace(one, role=role) if one.group == group else one for one in cast]
        cast.append(Cast(phrase, role, bisect_right(stops, phrase.first), group))
    return _joined_days(_carried_over(tokens, cast))


def _is_listed(tokens: Tokens, phrases: list[Phrase], place: int, earlier_role: Role) -> bool:
    """Whether "or" or "and" joins the phrase to the one before it."""
    floor, first = phrases[place - 1].last, phrases[place].first
    if first - floor > _OPTION_TOKENS:
        return False
    gap = [token for token in tokens[floor:first] if not token.has("to", "for", "maybe", *GLUE)]
    if [token.text for token in gap] == [","]:
        # "Friday, Saturday or Sunday".
        after = phrases[place].last
        return any(token.has("or") for token in tokens[after : after + 2])
    if not gap or not gap[-1].has("or", "and"):
        return False
    # An option may have words of its own: "Friday at Jo's or Sunday".
    return all(token.text == "," for token in gap[:-1]) or (
        gap[-1].has("or") and earlier_role in _LIVE
    )


def _carried_over(tokens: Tokens, cast: list[Cast]) -> list[Cast]:
    """In "can't do Friday's game at 7" the day and the hour are denied as one."""
    kept = cast[:1]
    for later in cast[1:]:
        earlier = kept[-1]
        one, other = earlier.phrase, later.phrase
        if role := _shared_role(tokens, earlier, later):
            whole = Phrase(one.first, other.after, one.day or other.day, one.clock or other.clock)
            kept[-1] = replace(earlier, phrase=whole, role=role)
        else:
            kept.append(later)
    return kept


def _shared_role(tokens: Tokens, earlier: Cast, later: Cast) -> Role | None:
    one, other = earlier.phrase, later.phrase
    if bool(one.day) == bool(other.day) or bool(one.clock) == bool(other.clock):
        return None
    between = list(clause_before(tokens, other.first, one.last))
    if len(between) < other.first - one.last:
        return None
    if any(
        token.has("turn", "cue", "refusal", "negation", "unavailable", *MOVING) for token in between
    ):
        return None
    if earlier.role in (Role.DENIED, Role.LEFT, Role.ASIDE) and later.role is Role.PLAIN:
        return earlier.role
    return later.role if later.role is Role.DENIED and earlier.role is not Role.TARGET else None


def _joined_days(cast: list[Cast]) -> list[Cast]:
    """ "Sunday dinner on the 17th" and "next week, say Tuesday" each name one day."""
    kept: list[Cast] = []
    for member in cast:
        earlier = kept[-1] if kept else None
        one, other = earlier.phrase if earlier else None, member.phrase
        if earlier and one and one.day and other.day and earlier.group != member.group:
            week = one.day.is_period or other.day.is_period
            close = member.sentence - earlier.sentence <= week and not (one.clock and other.clock)
            alike = earlier.role in _LIVE and member.role in _LIVE
            alike = alike and (
                week
                or (
                    member.role is not Role.TARGET
                    and one.day.ahead is None
                    and other.day.ahead is None
                )
            )
            day = merged_days(one.day, other.day) if close and alike and not one.until else None
            if day and (week or one.day.weekday is not None):
                earlier.phrase = Phrase(
                    one.first,
                    other.after,
                    day,
                    one.clock or other.clock,
                    one.part or other.part,
                    other.until,
                )
                # In "Saturday's game starts at 10 this week" the hour is news, not part of a name.
                tells = earlier.role is Role.NAMING and member.role is Role.PLAIN and other.clock
                if member.role is Role.TARGET or (week and tells):
                    earlier.role = member.role
                continue
        kept.append(member)
    return kept


def proposed(statement: TimeStatement, is_held: IsHeld | None, settled: bool) -> list[Phrase]:
    """Each start that it puts forward, in order, with the day and the clock that go together.

    `settled`: an earlier message has given a time, which its readers' own errands do not change.
    """
    live = [
        member
        for member in statement.cast
        if member.role in (*_LIVE, Role.MINOR) and _says_enough(statement, member, bool(is_held))
    ]
    if settled or any(map(_is_full, live)):
        live = [member for member in live if member.role is not Role.PERSONAL]
    live = [replace(one, role=Role.PLAIN) if one.role is Role.PERSONAL else one for one in live]
    chosen = _foremost(statement, live, is_held)
    if is_held:
        # "My 6 am" lends its hour to nothing but itself.
        live = [
            one for one in live if one.role is not Role.NAMING or one.phrase.day or one in chosen
        ]
    return paired(chosen, live, keeps_hour="time" in statement.same)


def changes(statement: TimeStatement) -> bool:
    """Whether it has any word of changing or correcting, or a time that is moved to or left."""
    return words_a_change(statement) or bool(statement.having(Role.TARGET, Role.LEFT))


def words_a_change(statement: TimeStatement) -> bool:
    return any(
        token.has("move", "delay", "advance", "correction", "instead") for token in statement.tokens
    )


def only_agrees(statement: TimeStatement, phrases: list[Phrase]) -> bool:
    """In "That works. My hair must last to Sunday", the day is a remark and no new offer."""
    tokens = statement.tokens
    stop = next((at for at in range(tokens.length) if ends_sentence(tokens, at)), tokens.length)
    agrees = stop <= _SHORT_TOKENS and any(token.has("agrees") for token in tokens[:stop])
    remarks = all(
        not phrase.clock
        and phrase.first > stop
        and len(list(clause_before(tokens, phrase.first))) > 3
        for phrase in phrases
    )
    doubts = any(token.text == "?" or token.has("negation", "cue", "maybe") for token in tokens)
    return agrees and remarks and not doubts and not changes(statement)


def leaves_hour_open(statement: TimeStatement, phrases: list[Phrase]) -> bool:
    """ "Thursday at Jo's time" and "Friday, in the later slot" do not keep the plan's hour."""
    tokens = statement.tokens
    return not any(phrase.clock for phrase in phrases) and any(
        tokens[at].has("other_hour")
        or (tokens[at].has("from_now") and tokens[at - 2].has("at"))
        or (tokens[at].has("later", "earlier") and tokens[at + 1].text in ("time", "slot"))
        for phrase in phrases
        for at in range(phrase.last, phrase.last + _OPTION_TOKENS)
    )


def _is_full(member: Cast) -> bool:
    return member.role is Role.TARGET or (member.role is Role.PLAIN and member.phrase.is_whole)


def _says_enough(statement: TimeStatement, member: Cast, held: bool) -> bool:
    """ "Next week" names a day only as the place that a plan moves to."""
    day = member.phrase.day
    if not (day or member.phrase.clock or member.phrase.part == "all"):
        put_forward = member.role is Role.TARGET or statement.tokens.length <= _SHORT_TOKENS
        return put_forward and not any(
            other.phrase.clock for other in statement.cast if other.role in _LIVE
        )
    counted = day is not None and day.ahead and statement.tokens[member.phrase.first - 1].has("in")
    vague = day is not None and day.is_period
    if counted and held:
        vague = not _arranges(statement.tokens, member.phrase)
    return not vague or member.role is Role.TARGET or bool(statement.same or member.phrase.clock)


def _foremost(statement: TimeStatement, live: list[Cast], is_held: IsHeld | None) -> list[Cast]:
    if targets := [member for member in live if member.role is Role.TARGET]:
        return _after_correction(statement, targets)
    plain = _after_correction(statement, [member for member in live if member.role is Role.PLAIN])
    if is_held is None:
        rest = [member for member in live if member.role is not Role.PLAIN]
        timed = any(member.phrase.clock for member in plain)
        return plain + [one for one in rest if not plain or (one.phrase.clock and not timed)]
    fresh = [member for member in plain if not is_held(member.phrase)]
    if not fresh:
        return plain or [member for member in live if is_held(member.phrase)]
    # Beside a new time, the plan's own is kept only where it is said to stand, or is an option.
    groups = {member.group for member in fresh}
    return [
        member
        for member in plain
        if member in fresh
        or member.group in groups
        or _is_reaffirmed(statement.tokens, member.phrase)
    ]


def _is_reaffirmed(tokens: Tokens, phrase: Phrase) -> bool:
    near = [*clause_before(tokens, phrase.first), *tokens[phrase.last : phrase.last + 3]]
    return any(token.has("still") for token in near)


def _after_correction(statement: TimeStatement, members: list[Cast]) -> list[Cast]:
    """ "At 6, sorry I mean 7" puts forward only the 7."""
    for place in range(len(members) - 1, 0, -1):
        one, other = members[place - 1].phrase, members[place].phrase
        gap = statement.tokens[one.last : other.first]
        same_kind = (one.clock and other.clock) or (one.day and other.day)
        if same_kind and any(token.has("correction") for token in gap[-6:]):
            whole = replace(other, day=other.day or one.day, clock=other.clock or one.clock)
            mended = replace(members[place], phrase=whole)
            return [*members[: place - 1], mended, *members[place + 1 :]]
    return members
