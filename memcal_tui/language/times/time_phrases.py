"""Joins neighbouring mentions into phrases: "Fri 12 Mar at 3-4pm"."""

from itertools import pairwise

from msgspec import Struct
from msgspec.structs import asdict, replace

from memcal_tui.language.times.mention_values import Day, DayPart, TimeOfDay
from memcal_tui.language.times.mentions import Mention
from memcal_tui.language.times.tokens import Tokens

GLUE = ("at", "on", "the", "of", "about", "this", "in", "date_article", "glue")
_GLUE_MARKS = frozenset(",()@·•|*_")
_NO_DAY = Day()


class Phrase(Struct):
    first: int
    after: int
    """Its first token, and the one after its last."""
    day: Day | None = None
    clock: TimeOfDay | None = None
    part: str = ""
    """Of the day, or "all"."""
    until: "Phrase | None" = None
    """What follows a dash or "to": an end, or where a plan moves to."""

    @property
    def is_whole(self) -> bool:
        return bool(self.day and self.clock)

    @property
    def last(self) -> int:
        return self.until.last if self.until else self.after


def phrases_in(tokens: Tokens, mentions: list[Mention]) -> list[Phrase]:
    singles = [phrase for mention in mentions if (phrase := _single(mention))]
    points: list[Phrase] = []
    for place, single in enumerate(singles):
        following = singles[place + 1] if place + 1 < len(singles) else None
        if not (
            points
            and _belongs(tokens, points[-1], single, following)
            and _absorb(points[-1], single)
        ):
            points.append(single)
    phrases = points[:1]
    for earlier, later in pairwise(points):
        if _is_range(tokens, earlier, later) and phrases[-1].until in (None, earlier):
            earlier.until = later
        else:
            phrases.append(later)
    return phrases


def merged_days(one: Day, other: Day) -> Day | None:
    """ "Friday" and "the 12th" as one day. None if they are two."""
    if (one.is_dated and other.is_dated) or (one.plus and other.plus):
        return None
    if (one.weeks is not None or other.weeks is not None) and (one.is_dated or other.is_dated):
        return None
    given = {name: value for name, value in asdict(other).items() if _is_set(name, value)}
    if any(_is_set(name, getattr(one, name)) for name in given):
        return None
    day = replace(one, **given)
    # The date decides which Friday "next Friday, the 12th" or "the Friday after, the 19th" is.
    undated = other if one.is_dated else one
    return replace(day, which="") if day.is_dated and undated.which not in ("", "last") else day


def _is_set(name: str, value: object) -> bool:
    return bool(value != getattr(_NO_DAY, name))


def _single(mention: Mention) -> Phrase | None:
    match mention.value:
        case Day() as day:
            return Phrase(mention.first, mention.after, day=day, part=day.part)
        case TimeOfDay() as clock:
            return Phrase(mention.first, mention.after, clock=clock)
        case DayPart(name):
            return Phrase(mention.first, mention.after, part=name)
    return None


def _belongs(tokens: Tokens, point: Phrase, single: Phrase, following: Phrase | None) -> bool:
    if single.first - point.after > 4:
        return False
    gap = tokens[point.after : single.first]
    if _is_tight(tokens, point, single):
        return True
    opens_range = bool(point.day and single.clock and not point.clock)
    if not all(
        token.has(*GLUE)
        or token.text in _GLUE_MARKS
        or (opens_range and (token.has("dash", "from", "between", "for") or token.text == ":"))
        for token in gap
    ):
        return False
    # In "not Saturday, 8 pm Sunday" the hour goes with what follows it.
    claimed = following and ((following.day and point.day) or (following.clock and point.clock))
    if claimed and following and _is_tight(tokens, single, following):
        return bool(single.day and point.day)
    return True


def _is_tight(tokens: Tokens, one: Phrase, other: Phrase) -> bool:
    return other.first - one.after < 4 and all(
        token.has(*GLUE) for token in tokens[one.after : other.first]
    )


def _absorb(point: Phrase, single: Phrase) -> bool:
    if (point.clock and single.clock) or (
        point.part and single.part not in ("", point.part) and not single.day
    ):
        return False
    day = (
        merged_days(point.day, single.day) if point.day and single.day else point.day or single.day
    )
    if point.day and not day:
        return False
    point.day, point.clock = day, point.clock or single.clock
    point.part, point.after = point.part or single.part, single.after
    return True


def as_range(phrase: Phrase) -> Phrase:
    """With what both ends share given to the start: "3-4pm Friday", "Mon-Fri 9am-5pm"."""
    last = phrase.until
    if last and last.until and last.clock and not phrase.clock:
        end = replace(last.until, day=last.until.day or last.day)
        return replace(phrase, clock=last.clock, until=end)
    if last and last.day and phrase.clock and not phrase.day:
        return replace(phrase, day=last.day, until=replace(last, day=None))
    return phrase


def _is_range(tokens: Tokens, one: Phrase, other: Phrase) -> bool:
    link = one.after + (tokens[one.after].text == ")")
    opened = tokens[tokens.before(one.first, *GLUE)].has("between") or any(
        token.has("between") for token in tokens[one.first : one.after]
    )
    if not (
        tokens[link].has("dash", "to", "until", "arrow") or (opened and tokens[link].has("and"))
    ):
        return False
    if tokens.skip(link + 1, *GLUE) < other.first:
        return False
    return bool((one.clock and other.clock) or (one.day and other.day) or tokens.typed)
