"""Events as a model sees them: all upcoming ones in brief, and some with their evidence."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from memcal_tui.archive import messages
from memcal_tui.clock import DAY
from memcal_tui.dream.llm.exchange import tokens
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import (
    Occurrence,
    Plan,
    is_all_day,
    own_zone,
    to_instant,
    to_local,
    to_moment,
)
from memcal_tui.plans.wording import WEEKDAYS
from memcal_tui.store import lapse
from memcal_tui.store.database import json_list, to_json
from memcal_tui.text import one_line, printable

Json = dict[str, Any]
_DATES_BRIEF, _DATES_FULL = 3, 8
_QUOTES = 6


def line(shown: Json) -> str:
    """JSON keeps other people's text inside its string. Empty values are left out."""
    return printable(to_json({key: value for key, value in shown.items() if value}))


def when(moment: str, zone: ZoneInfo) -> str:
    """With no offset: a model would copy it onto a date across a change of the clocks."""
    local = to_local(moment, zone)
    stamp = moment if is_all_day(moment) else f"{local:%Y-%m-%dT%H:%M}"
    return f"{WEEKDAYS[local.weekday()]} {stamp}"


def sent(instant: float, zone: ZoneInfo) -> str:
    return when(to_moment(datetime.fromtimestamp(instant, zone)), zone)


def zone_of(home: Home, plan: Plan) -> ZoneInfo:
    """The clock on which a model reads and writes this plan's times."""
    return ZoneInfo(own_zone(plan) or home.clock.zone.key)


def today(home: Home) -> str:
    zone = home.clock.zone
    date = when(home.clock.today().isoformat(), zone)
    return (
        f"Today is {date}. Times are in the owner's zone, {zone.key}, unless an event has its own."
    )


def agenda(home: Home, most_tokens: int) -> tuple[str, set[int]]:
    """The soonest that fit, with events known from messages ahead of a crowded calendar's."""
    now, zone = home.clock.now(), home.clock.zone
    current = lapse.current("items", "?")
    from_messages = set(
        home.db.column(f"SELECT id FROM items WHERE {current} AND +uid IS NULL", [now])
    )

    def urgency(event: Event) -> tuple[float, int]:
        start = to_instant(recurrence.nearest(event.plan, now - DAY, zone).start, zone)
        return (start - now) / (4 if event.id in from_messages else 1), event.id

    upcoming = sorted(events.select(home.db, current, [now]), key=urgency)
    lines: dict[int, str] = {}
    for event in upcoming:
        text = line(brief(home, event))
        if (most_tokens := most_tokens - tokens(text)) < 0:
            break
        lines[event.id] = text
    owner = ", ".join(one_line(alias, 60) for alias in home.config.owner.aliases[:5])
    head = [
        today(home),
        *([f"The owner is also known as: {owner}."] if owner else []),
        f"Upcoming events ({len(lines)} of {len(upcoming)}):",
    ]
    return "\n".join([*head, *lines.values()]), set(lines)


def brief(home: Home, event: Event, dates: int = _DATES_BRIEF) -> Json:
    plan, now, zone = event.plan, home.clock.now(), zone_of(home, event.plan)
    whole = recurrence.occurrence(plan, "")
    assert whole
    card = {"id": f"E{event.id}", **_values(whole, zone)}
    if zone.key != home.clock.zone.key:
        card["zone"] = zone.key
    if recurrence.is_series(plan):
        coming = recurrence.occurrences(plan, now - DAY, now + 62 * DAY, zone)[:dates]
        card |= {"recurrence": plan.recurrence} if plan.recurrence else {}
        card["next"] = [
            {"id": event_id(event.id, one.key)}
            | {key: value for key, value in _values(one, zone).items() if value != card.get(key)}
            for one in coming or [recurrence.nearest(plan, now, zone)]
        ]
    return card


def full(home: Home, event: Event) -> tuple[Json, list[int]]:
    """With its evidence, oldest first. Also returns the messages quoted.

    That of the present values has first claim to the room. The rest is what a take-back must cite.
    """
    present = {stamp.message for of in event.stamps.values() for stamp in of.values()}
    quotes: dict[int, str] = dict(
        home.db.rows(
            f"""SELECT message_id, max(quote) FROM citations WHERE quote != '' AND change_id IN (
            SELECT change_id FROM claims WHERE item_id IN {json_list()} AND active) GROUP BY 1""",
            [to_json(list(events.family(home.db, event.id)))],
        )
    )
    found = messages.by_ids(home.db, quotes, chars=0)
    sendable = (m for m in found if m.role in (None, "user"))
    quoted = sorted(sendable, key=lambda m: (m.id in present, m.said_at, m.id))[-_QUOTES:]
    zone = home.clock.zone
    evidence = [
        {"message": f"M{m.id}", "sent": sent(m.said_at, zone), "quote": quotes[m.id][:300]}
        for m in sorted(quoted, key=lambda m: (m.said_at, m.id))
    ]
    return brief(home, event, _DATES_FULL) | {"evidence": evidence}, [m.id for m in quoted]


def without_repeats(card: Json, *, in_agenda: bool, in_call: bool) -> Json:
    """Leaves out what the same request gives in its agenda, or beside an earlier thread."""
    if not (in_agenda or in_call):
        return card
    kept = (
        "id",
        "title",
        "start",
        "zone",
        "kind",
        "due",
        *(() if in_call else ("next", "evidence")),
    )
    return {key: card[key] for key in kept if card.get(key)}


def _values(one: Occurrence, zone: ZoneInfo) -> Json:
    values = {
        "title": one_line(one.title, 120),
        "start": when(one.start, zone),
        "end": one.end and when(one.end, zone),
        "location": one_line(one.location or "", 120),
        "people": [one_line(name, 40) for name in one.people[:12]],
        "status": one.status != "confirmed" and one.status,
    }
    return {key: value for key, value in values.items() if value}
