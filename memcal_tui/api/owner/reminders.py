"""Sets and words the reminder of any item."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from memcal_tui import ids
from memcal_tui.alerts import event_reminders
from memcal_tui.alerts.event_reminders import Reminder
from memcal_tui.api.owner import loose_end_actions, owner_actions
from memcal_tui.clock import DAY, HOUR, MINUTE, Clock
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events, loose_ends
from memcal_tui.plans import recurrence, wording
from memcal_tui.plans.model import is_all_day, to_instant, to_local, to_moment
from memcal_tui.text import counted

_MORNING = time(9)
"""For a reminder that names only a day."""
_UNITS = {"week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE}
_AS_A_SHIFT = (
    (r"^the ", "a "),
    (r"(?<=\d) ?m\b", " min"),
    (r"(?<=\d) ?d\b", " days"),
    (r"( before| ahead| earlier)?$", " earlier"),
)
"""Rewrites a span as the grammar of times knows it."""
_NONE = ("", "off", "none", "no", "never")


class ReminderSet(NamedTuple):
    words: str
    """Empty if the item now has none."""
    undo: Callable[[], object]


def set_reminder(home: Home, item_id: int, when_text: str) -> ReminderSet:
    """`1 hour before` follows what moves or repeats; `fri 9am` is once; `off` ends it."""
    reminder, db = _read(home, item_id, when_text), home.db
    undo: Callable[[], object]
    if loose_ends.find(db, item_id):
        moment = reminder and to_moment(home.clock.local(reminder.at))
        change_id = loose_end_actions.write(home, {"remind_at": moment}, item_id).change_id
        undo = partial(owner_actions.undo_change, home, change_id) if change_id else lambda: None
    else:
        event_id = events.load(db, item_id).id
        former = event_reminders.get(db, event_id)
        event_reminders.put(db, event_id, reminder)
        undo = partial(_put_back, home, event_id, former)
    return ReminderSet(reminder_words(home, item_id), undo)


def item_named(home: Home, public_id: str) -> int:
    """Refuses an id with the other kind's letter, which is more likely a slip than meant."""
    reader = loose_ends.READER if public_id.strip()[:1] in ("L", "l") else events.READER
    return reader.load(home.db, ids.number(public_id, reader.letter)).id


def reminder_words(home: Home, item_id: int) -> str:
    """Empty if it has none."""
    clock = home.clock
    if end := loose_ends.find(home.db, item_id):
        moment = end.plan.remind_at
        return _instant_words(clock, to_instant(moment, clock.zone)) if moment else ""
    if (reminder := event_reminders.get(home.db, item_id)) is None:
        return ""
    if (seconds := reminder.seconds_before) is None:
        return _instant_words(clock, reminder.at)
    if (event := events.find(home.db, item_id)) and is_all_day(event.plan.start):
        days, into_day = divmod(-seconds, DAY)
        hour = wording.time_of_day(datetime.combine(clock.today(), time()) + timedelta(0, into_day))
        return f"{counted(-days, 'day')} before, {hour}" if days else f"on the day, {hour}"
    unit = next(name for name, length in _UNITS.items() if seconds % length == 0)
    return f"{counted(seconds // _UNITS[unit], unit)} before" if seconds else "at its start"


def _put_back(home: Home, event_id: int, reminder: Reminder | None) -> None:
    event_reminders.put(home.db, event_id, reminder)


def _read(home: Home, item_id: int, typed: str) -> Reminder | None:
    clock, now, typed = home.clock, home.clock.now(), " ".join(typed.lower().split())
    if typed in _NONE:
        return None
    if end := loose_ends.find(home.db, item_id):
        start = end.plan.due
    else:
        start = recurrence.nearest(events.load(home.db, item_id).plan, now, clock.zone).start
    if (seconds := _seconds_before(typed)) is None:
        moment = loose_end_actions.typed_time(clock, typed)
        assert moment
        local = to_local(moment, clock.zone)
        at = datetime.combine(local, _MORNING, clock.zone) if is_all_day(moment) else local
        reminder = Reminder(at.timestamp())
    elif start is None:
        raise Refusal("It has no due time to count back from. Give a time, such as 'fri 9am'.")
    else:
        if is_all_day(start) and seconds % DAY == 0:
            seconds -= _MORNING.hour * HOUR
        reminder = Reminder(now, seconds)
        if not end:
            return reminder
        reminder = Reminder(reminder.due_for(start, clock.zone))
    if reminder.at < now:
        raise Refusal(f"{_instant_words(clock, reminder.at)} has gone by. Give a later time.")
    return reminder


def _seconds_before(typed: str) -> int | None:
    """None unless the words are a span and nothing else."""
    from memcal_tui.language.times.mention_values import Amount
    from memcal_tui.language.times.mentions import scan
    from memcal_tui.language.times.tokens import tokenise

    for spelling, standard in _AS_A_SHIFT:
        typed = re.sub(spelling, standard, typed, count=1)
    tokens = tokenise(typed, typed=True)
    mentions = scan(tokens)
    if len(mentions) != 1 or mentions[0].first or not isinstance(span := mentions[0].value, Amount):
        return None
    if span.signs != (-1,) or any(token.text for token in tokens[mentions[0].after + 1 :]):
        return None
    seconds = (span.months * 30 + span.days) * DAY + span.minutes * MINUTE
    if seconds > 366 * DAY:
        raise Refusal("A reminder comes at most a year before. Give a shorter span, or a date.")
    return seconds


def _instant_words(clock: Clock, instant: float) -> str:
    return wording.when(to_moment(clock.local(instant)), None, clock.zone, clock.today().year)
