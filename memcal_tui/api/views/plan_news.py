"""What was added, moved or cancelled since some time, for the assistant and the shell."""

import re
from contextlib import suppress
from datetime import datetime

import msgspec

from memcal_tui.clock import DAY, HOUR, MINUTE, Clock
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.changes import change_history, recent_changes
from memcal_tui.memory.changes.change_history import WRITES, Difference, LogEntry
from memcal_tui.memory.items.day_window import midnight
from memcal_tui.text import one_line

MOST_LISTED = 100
_AGO = r"(?:the )?(?:last |past )?(\d{1,5}|an?) ?(m|min|minute|h|hour|d|day|w|week)s?(?: ago)?"
_SECONDS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


class PlanNews(msgspec.Struct, frozen=True):
    entry: LogEntry
    """Of an undo or a rejection, with the differences that it made by taking a change back."""
    item: str
    title: str
    what: str
    """Such as added, moved, cancelled, done or changed."""


def since_instant(clock: Clock, text: str | None) -> float:
    """ISO 8601, a span such as `3d`, or a day such as `Monday`, counted backwards."""
    now, text = clock.now(), (text or "").strip()
    if not text:
        return now - DAY
    with suppress(ValueError, OverflowError):
        given = datetime.fromisoformat(text)
        return given.replace(tzinfo=given.tzinfo or clock.zone).timestamp()
    if ago := re.fullmatch(_AGO, text.lower()):
        return now - (int(ago[1]) if ago[1].isdecimal() else 1) * _SECONDS[ago[2][0]]
    from memcal_tui.language.times.asked_days import past_day

    if day := past_day(text[:100], clock.local(now)):
        return midnight(day, clock.zone)
    raise Refusal(
        f"'{one_line(text, 40)}' is not a time in the past. "
        "Give one like 2027-03-04T09:00:00-05:00, 2027-03-04, yesterday, Monday or 3d."
    )


def since(home: Home, instant: float, *, to_owner: bool) -> tuple[list[PlanNews], int]:
    """The oldest first, and how many more there are. If there are too many, additions give way.

    A change that was made and taken back within the span is no news.
    """
    db, found = home.db, []
    with db.reading():
        change_ids, count = recent_changes.news_since(db, instant, MOST_LISTED)
        for entry in change_history.listed(db, MOST_LISTED, change_ids=change_ids)[::-1]:
            made = entry if entry.kind in WRITES else change_history.entry(db, entry.target or 0)
            if not (made.item_id and made.public_item_id and (to_owner or made.is_public)):
                continue
            item = kinds.named(made.item_kind).stored.find(db, made.item_id)
            titles = (str(one.new) for one in made.differences if one.field == "title")
            title = item.plan.title if item else next(titles, "")
            if made is entry:
                what = "added" if entry.kind == "add" else _what(entry.differences)
            else:
                back = [Difference(d.scope, d.field, d.new, d.old) for d in made.differences]
                entry = msgspec.structs.replace(entry, differences=back, onward=made.onward)
                what = "removed" if made.kind == "add" else "changed back"
            public_id = kinds.public_id(db, item.id) if item else made.public_item_id
            found.append(PlanNews(entry, public_id, title, what))
    return found, count - len(change_ids)


def _what(differences: list[Difference]) -> str:
    new = {one.field: one.new for one in differences}
    if new.get("status") in ("cancelled", "declined", "done", "dropped"):
        return str(new["status"])
    return "moved" if new.keys() & {"start", "due", "location"} else "changed"
