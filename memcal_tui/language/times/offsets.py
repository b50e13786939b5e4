"""The grammar of amounts of time: "half an hour later", "in 3 days", "for 90 minutes"."""

import re

from msgspec.structs import replace

from memcal_tui.language.times.days import day_at
from memcal_tui.language.times.mention_values import Amount, Day, Found
from memcal_tui.language.times.numbers import cardinal, is_marked, stands_alone
from memcal_tui.language.times.tokens import Tokens
from memcal_tui.language.times.vocabulary import ENGLISH

_UNITS = {
    "minute": (1, 0, 0),
    "hour": (60, 0, 0),
    "day": (0, 1, 0),
    "night": (0, 1, 0),
    "week": (0, 7, 0),
    "fortnight": (0, 14, 0),
    "month": (0, 0, 1),
    "year": (0, 0, 12),
}
_DECIMAL = re.compile(r"\d\d?\.\d\d?")
_VERB_REACH = 12
_LATER, _EARLIER = (1,), (-1,)


def amount_at(tokens: Tokens, at: int) -> Found | None:
    if tokens[at].tags and (found := _neighbour(tokens, at) or _past_hour(tokens, at)):
        return found
    if not (size := _size(tokens, at)) or is_marked(tokens, at) or tokens[at - 1].has("numbered"):
        return None
    amount, after = size
    if tokens[at - 1].has("at") and tokens[after - 1].has("oclock"):
        return None
    return (
        _from_a_day(tokens, at, after, amount)
        or _from_now(tokens, at, after, amount)
        or _with_direction(tokens, at, after, amount)
        or _by_its_verb(tokens, at, after, amount)
    )


def _past_hour(tokens: Tokens, at: int) -> Found | None:
    link = tokens[at + 1]
    if (
        "fraction" not in tokens[at].tags
        or not link.has("past", "to_hour")
        or not stands_alone(tokens, at + 2)
    ):
        return None
    minutes = int(tokens[at].tags["fraction"])
    return Amount("past_hour", minutes if link.has("past") else 60 - minutes), at + 2


def _from_a_day(tokens: Tokens, at: int, after: int, amount: Amount) -> Found | None:
    """ "A week on Friday", "3 days after 12 January"."""
    link = tokens[after]
    # "A week tomorrow" has no linking word.
    unlinked = link.has("ahead") and amount.days % 7 == 0
    if not amount.days or not (unlinked or link.has("after", "before", "from", "on", "from_date")):
        return None
    if (
        (link.has("on") and amount.days % 7)
        or tokens[at - 1].has("for", "by")
        or _signs(tokens, at)
    ):
        return None
    if not (anchor := day_at(tokens, tokens.skip(after + (not unlinked), "the", "date_article"))):
        return None
    days = -amount.days if link.has("before") else amount.days
    return replace(anchor[0], plus=anchor[0].plus + days), anchor[1]


def _from_now(tokens: Tokens, at: int, after: int, amount: Amount) -> Found | None:
    before, following = tokens[tokens.before(at, "about")], tokens[after]
    if following.has("ago") or before.has("ago_before"):
        return replace(amount, use="from_now", signs=_EARLIER), after + following.has("ago")
    if not following.has("from_now") and (
        not before.has("in") or following.has("later", "earlier")
    ):
        return None
    # The Portuguese "adiado em uma hora".
    if before.has("by") and _signs(tokens, at):
        return None
    value = Day(ahead=amount.days) if amount.days else replace(amount, use="from_now")
    return value, after + following.has("from_now")


def _with_direction(tokens: Tokens, at: int, after: int, amount: Amount) -> Found | None:
    following = tokens[after]
    signs = _LATER if following.has("longer", "later", "late") else _EARLIER
    if following.has("later", "earlier"):
        return replace(amount, signs=signs), after + 1
    if following.has("longer", "shorter"):
        return replace(amount, use="extension", signs=signs), after + 1
    # "Starting 10 minutes late" moves a plan. "I'm 10 minutes late" does not.
    if following.has("late", "early") and "starts" in _verbs(tokens, at):
        return replace(amount, signs=signs), after + 1
    return None


def _by_its_verb(tokens: Tokens, at: int, after: int, amount: Amount) -> Found | None:
    """ "Extend it by an hour", "push it an hour", "it lasts an hour"."""
    before, following = tokens[tokens.before(at, "about")], tokens[after]
    may_be_clock = tokens[after - 1].has("oclock") and not before.has("for")
    if following.has("late", "early"):
        return None
    if may_be_clock and tokens.language != ENGLISH and tokens[at].digits and not before.has("by"):
        return None
    if not before.has("to"):
        if verbs := _verbs(tokens, at) & {"extend", "shorten"}:
            signs = _LATER if "extend" in verbs else _EARLIER
            return replace(amount, use="extension", signs=signs), after
        if moved := _signs(tokens, at, after):
            return replace(amount, signs=moved), after
    if before.has("every") or following.has("no_length"):
        return None
    lasts = before.has("for", "lasts", "to", "cue") or following.has("lasts") or tokens.typed
    if (
        may_be_clock
        and (tokens.language != ENGLISH or tokens.joined(after - 1))
        and not before.has("lasts")
    ):
        return None
    return (replace(amount, use="length"), after) if lasts or amount.minutes else None


def _neighbour(tokens: Tokens, at: int) -> Found | None:
    """ "The next day", "the week after", "the day before"."""
    first, second = tokens[at], tokens[at + 1]
    if "shift" in first.tags:
        return Amount("shift", days=int(first.tags["shift"])), at + 1
    opens = first.text == "day" and tokens[at - 1].text in ("", ".", "?", "!")
    if not (tokens[at - 1].has("the") or tokens.typed or first.has("following") or opens):
        return None
    if first.has("following", "previous") or (first.has("next") and second.text == "day"):
        named, later = second, not first.has("previous")
    elif second.has("after", "before", "following_after"):
        named, later = first, not second.has("before")
    else:
        return None
    unit = "week" if named.has("weekend") else named.tags.get("unit")
    # "They can give us the hour after" moves a plan. "Drinks the hour before?" does not.
    offered = unit == "hour" and tokens[at - 2].has("offers", "to", "cue")
    if unit is None or not (offered or unit in ("day", "week", "month")):
        return None
    minutes, days, months = _UNITS[unit]
    anchor = day_at(tokens, tokens.skip(at + 2, "the", "date_article"))
    if anchor and days and second.has("after", "before"):
        return replace(anchor[0], plus=anchor[0].plus + (days if later else -days)), anchor[1]
    after = at + 2 + (tokens[at + 2].text == "that")
    if second.has("after", "before") and (
        not stands_alone(tokens, after) or tokens[after].has("the")
    ):
        return None
    return Amount("shift", minutes, days, months, signs=_LATER if later else _EARLIER), after


def _count(tokens: Tokens, at: int) -> tuple[float, int] | None:
    token = tokens[at]
    at += token.has("one") and tokens[at + 1].has("fraction")
    if "fraction" in tokens[at].tags:
        return int(tokens[at].tags["fraction"]) / 60, tokens.skip(at + 1, "of", "one")
    if "count" in token.tags:
        return float(token.tags["count"]), at + 1
    if _DECIMAL.fullmatch(token.text):
        return float(token.text), at + 1
    if number := cardinal(tokens, at):
        extra, after = _and_a_fraction(tokens, number[1])
        return number[0] + extra, after
    return (1, at + 1) if token.has("one") else None


def _and_a_fraction(tokens: Tokens, at: int) -> tuple[float, int]:
    place = tokens.skip(at + 1, "one")
    if tokens[at].has("and") and "fraction" in tokens[place].tags:
        return int(tokens[place].tags["fraction"]) / 60, place + 1
    return 0, at


def _size(tokens: Tokens, at: int) -> tuple[Amount, int] | None:
    if "minutes" in tokens[at].tags:
        return Amount("shift", int(tokens[at].tags["minutes"])), at + 1
    if not (counted := _count(tokens, at)):
        return None
    count, place = counted
    place += tokens[place].has("dash")
    if (unit := tokens[place].tags.get("unit")) is None:
        # "Push it back 30" is in minutes.
        pushed = tokens[at - 1].has("back", "by") and bool(_signs(tokens, at))
        pushed = pushed or tokens[place].has("later", "earlier")
        if pushed and count in (10, 15, 20, 30, 45) and not tokens[place].has("counted"):
            return Amount("shift", int(count)), place
        return None
    extra, after = _and_a_fraction(tokens, place + 1)
    count += extra
    minutes, days, months = (count * size for size in _UNITS[unit])
    if unit == "hour" and (more := cardinal(tokens, after + tokens[after].has("and"))):
        if tokens[more[1]].tags.get("unit") == "minute":
            minutes, after = minutes + more[0], more[1] + 1
        elif tokens.joined(after) and more[0] < 60:
            if count > 4:
                return None
            minutes, after = minutes + more[0], more[1]
    if days % 1 or months % 1 or not 0 < count <= 400 or months > 60:
        return None
    # Three nights span four days.
    days += unit == "night" and tokens[at - 1].has("for")
    return Amount("shift", round(minutes), int(days), int(months)), after


def _verbs(tokens: Tokens, at: int) -> set[str]:
    """The tags of the words before it in its clause."""
    tags: set[str] = set()
    for token in reversed(tokens[max(at - _VERB_REACH, 0) : at]):
        if token.text in (".", "!", "?", ",", ";", "\n") or token.has("turn"):
            break
        tags.update(token.tags)
    return tags


def _signs(tokens: Tokens, at: int, after: int | None = None) -> tuple[int, ...]:
    """The way in which a verb of moving moves a plan by this amount. Empty if none does."""
    tags = _verbs(tokens, at)
    if after is not None:
        if tokens[after].text[:1].isalpha() and not (
            tokens[after].tags or tokens[at - 1].has("by", "back", "up", "forward")
        ):
            return ()
        if tokens[at - 1].has("the", "owner") or (
            tokens[at - 1].has("for") and "delay" not in tags
        ):
            return ()
        # German and Dutch put the verb last.
        for token in tokens[after : after + 2]:
            tags.update(token.tags.keys() & {"back", "up", "forward", "move", "delay", "advance"})
    if not tags & {"move", "change", "delay", "advance"}:
        return ()
    if "back" in tags:
        return _LATER
    if "up" in tags or "advance" in tags:
        return _EARLIER
    if "forward" in tags:
        return _EARLIER + _LATER
    if "delay" in tags:
        return _LATER
    return _LATER if "move" in tags and (after is None or "by" in tags) else ()
