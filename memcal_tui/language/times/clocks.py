"""The grammar of times of day: "7:30pm", "half 7", "20 Uhr", "430", "3pm ET"."""

import re

from msgspec.structs import replace

from memcal_tui.language.times.mention_values import TimeOfDay
from memcal_tui.language.times.numbers import cardinal, counts_something, is_marked, stands_alone
from memcal_tui.language.times.tokens import Tokens
from memcal_tui.language.times.vocabulary import ENGLISH
from memcal_tui.language.times.zone_names import zone_at

FoundClock = tuple[TimeOfDay, int]

_DIGITS = re.compile(r"(\d\d?)(?:([:.]?)(\d\d)(?::\d\d)?)?")
_DAY = ("weekday", "weekdays", "weekday_short", "ahead")
_RANGE = ("dash", "to", "until", "arrow")
_VERB_REACH = 14
_SUMMONS_REACH = 7


def clock_at(tokens: Tokens, at: int, after_day: bool, after_clock: bool) -> FoundClock | None:
    """`after_day` and `after_clock`: one ends just before, with at most a word between."""
    if is_marked(tokens, at) or not (found := _clock(tokens, at)):
        return None
    clock, after = found
    if not tokens.typed:
        if clock.hour > 24 or clock.minute > 59 or (clock.hour == 24 and clock.minute):
            return None
        if clock.bare and not _is_meant(tokens, at, after, clock, after_day, after_clock):
            return None
    if zone := zone_at(tokens, after):
        return replace(clock, zone=zone[0]), zone[1]
    return clock, after


def _clock(tokens: Tokens, at: int) -> FoundClock | None:
    # Most numbers are followed by no known word, and so by no "past" or "to".
    linked = tokens[at + 1].tags and _minutes_first(tokens, at)
    return linked or _half(tokens, at) or _hour_first(tokens, at)


def _moved(clock: TimeOfDay, minutes: int) -> TimeOfDay:
    hour, minute = divmod(clock.hour * 60 + clock.minute + minutes, 60)
    if not clock.exact:
        hour = hour or 12
    return replace(clock, hour=hour % 24, minute=minute, bare=False)


def _minutes(tokens: Tokens, at: int) -> tuple[int, int] | None:
    at += tokens[at].has("one", "the") and tokens[at + 1].has("fraction")
    if "fraction" in tokens[at].tags:
        return int(tokens[at].tags["fraction"]), at + 1
    if not (number := cardinal(tokens, at)) or number[0] > 59:
        return None
    return number[0], number[1] + (tokens[number[1]].tags.get("unit") == "minute")


def _minutes_first(tokens: Tokens, at: int) -> FoundClock | None:
    """ "Ten past nine", "Viertel vor acht", "tien over half acht"."""
    if not (minutes := _minutes(tokens, at)) or not tokens[minutes[1]].has("past", "to_hour"):
        return None
    count, link = minutes
    spelled = tokens[at].has("fraction", "one") or tokens[link - 1].has("unit")
    # The Portuguese "15 para as 8", unless it is "das 10 para as 11".
    spelled |= " " in tokens[link].text and not tokens[at - 1].has("from", "at")
    if tokens[link].has("to", "at", "until") and not spelled:
        # "10 to 5" is a range, and "le 10 à 5" a date.
        in_words = tokens[at].digits is None and not tokens[at - 1].has("from")
        if not (tokens[link].has("to") and count in ((5, 10, 20, 25) if in_words else (20, 25))):
            return None
    place = tokens.skip(link + 1, "at", "the")
    found = _half(tokens, place) or _hour_first(tokens, place)
    if not found or (found[0].bare and counts_something(tokens, found[1])):
        return None
    if tokens[link].has("to") and found[0].hour > 12 and not spelled:
        return None
    return _moved(found[0], count if tokens[link].has("past") else -count), found[1]


def _half(tokens: Tokens, at: int) -> FoundClock | None:
    """ "Half seven" is 7:30, and "halb sieben" 6:30."""
    if "half_hour" not in tokens[at].tags or not (found := _hour_first(tokens, at + 1)):
        return None
    clock, after = found
    if clock.minute or clock.hour > 12 or (clock.bare and tokens[after].has("unit", "counted")):
        return None
    return _moved(clock, int(tokens[at].tags["half_hour"])), after


def _hour_first(tokens: Tokens, at: int) -> FoundClock | None:
    token, after = tokens[at], at + 1
    minute: int | None = None
    if "named_hour" in token.tags:
        hour, exact, sure = int(token.tags["named_hour"]), True, True
    elif found := _DIGITS.fullmatch(token.text):
        hour, minute = int(found[1]), int(found[3]) if found[3] else None
        exact, sure = hour > 12 or found[1].startswith("0"), found[2] == ":"
        if sure and tokens[after].has("unit", "counted") and not tokens[after].has("oclock"):
            return None
    elif token.digits is None and (number := cardinal(tokens, at)):
        (hour, after), sure = number, False
        exact = hour > 12
    else:
        return None
    if minute is None and (spoken := _spoken_minutes(tokens, at, after)):
        minute, after = spoken
    if tokens[after].has("oclock"):
        # "24 hours" is a length, and "1400 hours" a time.
        spelled = tokens.language == ENGLISH and len(tokens[after].text) > 1
        if tokens[after].has("unit") and (hour == 24 or (spelled and minute is None)):
            return None
        mark, after = tokens[after], after + 1
        # "2 heures" and "2h" are also lengths.
        sure = sure or exact or minute is not None or not mark.has("unit")
        sure = sure or (tokens.joined(after - 1) and tokens.language != ENGLISH)
        if minute is None and (past := _minutes_after_mark(tokens, after)):
            (minute, after), sure = past, sure or tokens.joined(after)
    formal = sure and token.text[0].isdigit() and (hour > 9 or tokens.language != ENGLISH)
    formal = formal and not exact and (minute is not None or tokens.language != ENGLISH)
    clock = TimeOfDay(hour, minute or 0, exact, bare=not sure, formal=formal)
    clock, after = _with_meridiem(tokens, after, clock)
    if minute is None and tokens[after].has("plus", "minus"):
        extra = _minutes(tokens, after + 1)
        # "A las 7 y 8" names two hours.
        if extra and extra[0] >= 5 and not extra[0] % 5 and not tokens[extra[1]].has("counted"):
            clock = _moved(clock, extra[0] if tokens[after].has("plus") else -extra[0])
            clock, after = _with_meridiem(tokens, extra[1], clock)
    if tokens[place := after + tokens[after].has("dash")].has("ish"):
        counts = tokens[place + 1].has("unit", "counted") or (
            (token.digits or 0) > 24 and not stands_alone(tokens, place + 1)
        )
        return None if clock.bare and counts else (replace(clock, bare=False), place + 1)
    return clock, after


def _spoken_minutes(tokens: Tokens, at: int, after: int) -> tuple[int, int] | None:
    """ "Seven thirty", "7 30 pm"."""
    place = after + (tokens[after].has("dash") and tokens[at].digits is None)
    if tokens[place].text == "00":
        return 0, place + 1
    if not (number := cardinal(tokens, place)) or not 10 <= number[0] <= 59:
        return None
    if tokens[number[1]].has("unit", "counted", "month", "month_short", "ordinal_suffix"):
        return None
    in_words = tokens[at].digits is None and tokens[place].digits is None
    return number if in_words or number[0] in (15, 30, 45) else None


def _minutes_after_mark(tokens: Tokens, at: int) -> tuple[int, int] | None:
    """ "20h30", "20 Uhr 30", "7点半"."""
    if tokens[at].has("fraction") and tokens.joined(at):
        return int(tokens[at].tags["fraction"]), at + 1
    if not (number := cardinal(tokens, at)) or number[0] > 59:
        return None
    minutes, after = number
    if tokens[after].tags.get("unit") == "minute":
        return minutes, after + 1
    alone = stands_alone(tokens, after) and tokens[after].text != "."
    return number if tokens.joined(at) or (alone and minutes >= 10 and not minutes % 5) else None


def _with_meridiem(tokens: Tokens, at: int, clock: TimeOfDay) -> FoundClock:
    token = tokens[at]
    half = token.tags.get("meridiem")
    if token.text in ("a", "p") and tokens.joined(at) and tokens.language == ENGLISH:
        # "Seat 12a" and "5p" are no times.
        led = tokens[at - 2].has("at", "to", "from", "dash", "cue", *_DAY) or tokens.typed
        led = led or not clock.bare or tokens[at + 1].has("dash", *_DAY)
        half = f"{token.text}m" if led and not counts_something(tokens, at + 1) else None
    if half and tokens[at - 1].has("named_hour"):
        return clock, at
    if not half and "named_hour" in token.tags and clock.hour == 12:
        return TimeOfDay(int(token.tags["named_hour"]), clock.minute, True), at + 1
    # The German "um 8 am Freitag".
    if not half or (
        token.has("on") and not tokens.joined(at) and tokens[at + 1].text[:1].isalnum()
    ):
        return clock, at
    if clock.hour > 12:
        return TimeOfDay(clock.hour if half == "pm" else 99, clock.minute, True), at + 1
    return TimeOfDay(clock.hour % 12 + 12 * (half == "pm"), clock.minute, True), at + 1


def _is_meant(
    tokens: Tokens, at: int, after: int, clock: TimeOfDay, after_day: bool, after_clock: bool
) -> bool:
    """Whether the words on both sides of a bare number make it a time."""
    token, before = tokens[at], tokens[at - 1]
    if before.has("numbered") or token.text == "0" or clock.hour == 24:
        return False
    # Plans are made for 7.30 and 730. 7.32 and 732 are a price and a house.
    if clock.minute % 5 and not (before.has("at") and "." in token.text):
        return False
    if zone_at(tokens, after):
        return True
    # "One", "une" and "una" are far more often articles.
    is_one = token.tags.get("number") == "1" and after == at + 1
    if before.has("at") and not is_one:
        return not counts_something(tokens, after)
    if (opens := _opens_range(tokens, at, after)) is not None:
        return opens and (not is_one or tokens[after].has("to"))
    if not stands_alone(tokens, after) or (
        tokens.language == ENGLISH and token.digits in range(13, 24)
    ):
        return False
    if before.has("at") or (after_clock and before.has(*_RANGE, "or", "and", "negation", "left")):
        return True
    if is_one or numbers_a_list(tokens, at) or (tokens[at - 2].digits and before.has("dash")):
        return False
    return _is_led(tokens, at, after, clock, after_day) or _is_trailed(tokens, at, after, clock)


def _opens_range(tokens: Tokens, at: int, after: int) -> bool | None:
    """Whether it is the first of two times, as in "3-4pm". None if the second does not tell."""
    link, before = tokens[after], tokens[at - 1]
    if not link.has(*_RANGE, "or", "and") or not (found := _clock(tokens, after + 1)):
        return None
    last, end = found
    if not last.bare:
        return True if not link.has("and") or before.has("between") else None
    if not stands_alone(tokens, end):
        return False
    military = len(tokens[at].text) == len(tokens[after + 1].text) == 4 and last.hour < 24
    led = before.has("from", "between") and (tokens[at].digits or 0) <= 12
    trailed = _day_follows(tokens, end) or tokens[end].has("agrees", "instead")
    return (led or trailed or (military and last.minute in (0, 30) and last.hour != 20)) or None


def _is_led(tokens: Tokens, at: int, after: int, clock: TimeOfDay, after_day: bool) -> bool:
    """By the word before it: "make it 6", "moved to 6", "Friday, 6"."""
    before, following = tokens[at - 1], tokens[after]
    if before.has("for"):
        beside_day = tokens[at - 2].has(*_DAY) or following.has(*_DAY)
        timely = clock.minute > 0 or beside_day or _moves(tokens, at) or _summons(tokens, at)
        return timely and not _earlier_in_sentence(tokens, at, "headcount")
    if before.has("to", "from", "arrow"):
        return clock.minute > 0 or after_day or _moves(tokens, at) or following.has("to", "until")
    if before.has("cue", "until", "left", "negation", "deadline", "after", "was") or after_day:
        return not _earlier_in_sentence(tokens, at, "price")
    if before.text == "," and tokens[at - 2].has("correction"):
        return True
    if before.has("part") or (before.has("hint") and tokens[at].digits is not None):
        return True
    # An item of a list that began with a day: "Thursday, lasagne, 7."
    listed = before.text == "," and not following.text[:1].isalnum() and tokens[at].digits
    dotted = "." in tokens[at].text and not before.has("follower")
    # "Right, 5.30 and soup". Few prices end in a quarter or half of an hour.
    opens = dotted and clock.minute in (15, 30, 45) and not before.text[:1].isalnum()
    fits = (
        before.has("about")
        or (opens and not following.has("for"))
        or ((listed or dotted) and _earlier_in_sentence(tokens, at, *_DAY, "books"))
    )
    return bool(fits) and not _earlier_in_sentence(tokens, at, "price", "headcount", "tally")


def _is_trailed(tokens: Tokens, at: int, after: int, clock: TimeOfDay) -> bool:
    """By what follows it: "6 instead", "6 tomorrow", "6?"."""
    token, before, following = tokens[at], tokens[at - 1], tokens[after]
    if before.has("for") or before.text[-1:].isdigit():
        return False
    if len(token.text) == 4 and token.text.startswith("0"):
        return True
    if following.has("negation", "left") and _clock(tokens, tokens.skip(after + 1, "at")):
        return not _earlier_in_sentence(tokens, at, "price", "headcount", "tally")
    if _day_follows(tokens, after) or following.has("instead", "agrees"):
        return token.digits is not None or not before.text[:1].isalpha() or clock.minute > 0
    closes = not tokens[after + 1].text[:1].isalnum()
    if following.has("start_noun") and (closes or _day_follows(tokens, after + 1)):
        return before.has("one") or not before.text[:1].isalnum()
    if before.text[:1].isalnum() and not before.has("agrees", "turn"):
        return False
    # "9 so, same place" is Irish for "9 then".
    if following.has("then") and tokens[after + 1].text in ("", ",", ".", "!", "?"):
        return not _earlier_in_sentence(tokens, at, "price", "headcount", "tally")
    whole = tokens.length <= after - at + 3 and not following.text[:1].isalnum()
    return (
        whole
        or following.text == "?"
        or following.has("at", "until", "left", "refusal", "negation")
    )


def _day_follows(tokens: Tokens, at: int) -> bool:
    return tokens[tokens.skip(at, "on", "this", "next", "in", "the")].has(*_DAY, "part")


def numbers_a_list(tokens: Tokens, at: int) -> bool:
    if tokens[at + 1].text == ")":
        return tokens[at + 2].text[:1].isalnum()
    opens = tokens[at - 1].text in ("", "\n", ":")
    return opens and tokens[at + 1].text in (".", ":") and tokens[at + 2].text[:1].isalnum()


def _summons(tokens: Tokens, at: int) -> bool:
    """Whether its clause tells people when to come: "be at the gate for 10", "come for 7"."""
    if tokens[at - 2].has("summons"):
        return True
    for place in range(at - 2, max(at - _SUMMONS_REACH, 0) - 1, -1):
        if not tokens[place].text[:1].isalnum():
            break
        if tokens[place].has("be") and tokens[place + 1].has("present_at"):
            lead = tokens[place - 1]
            return not lead.text[:1].isalnum() or lead.has("polite", "turn")
    return False


def _moves(tokens: Tokens, at: int) -> bool:
    verb = _earlier_in_sentence(tokens, at, "move", "change", "delay", "advance")
    return verb and not _earlier_in_sentence(tokens, at, "tally", "price")


def _earlier_in_sentence(tokens: Tokens, at: int, *tags: str) -> bool:
    for token in reversed(tokens[max(at - _VERB_REACH, 0) : at]):
        if token.text in (".", "!", "?", "\n"):
            return False
        if token.has(*tags):
            return True
    return False
