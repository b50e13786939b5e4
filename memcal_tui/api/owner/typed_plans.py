"""What the form and `memcal add` share in reading a plan that the owner typed."""

from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from memcal_tui.clock import DAY, Clock
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.language.times.zone_names import named_zones
from memcal_tui.plans.model import Fields, is_all_day, to_instant
from memcal_tui.text import one_line


class AddedPlan(NamedTuple):
    event_id: int | None
    change_id: int | None
    """None if that plan was recorded already."""
    is_past: bool


def add_plan(home: Home, title: str, when: str, where: str | None, zone: str | None) -> AddedPlan:
    """On the owner's word. It loads the write path, so keep it off the UI loop."""
    from memcal_tui.language.times.typed import read_when
    from memcal_tui.memory.events.event_write import Write, write

    own_zone = read_zone(zone or "", home.clock)
    values = {"title": title, "location": where} | ({"zone": own_zone.key} if zone else {})
    values |= read_when(when, home.clock.today(), None, own_zone)
    result = write(home, Write(writer="owner", values=values))
    change_id = result.change if result.outcome == "applied" else None
    return AddedPlan(result.item_id, change_id, is_past(values, home.clock))


def read_zone(typed: str, clock: Clock) -> ZoneInfo:
    """An IANA name, a city or a label such as PST. Nothing is the owner's zone."""
    name = typed.strip().replace(" ", "_").casefold()
    if name in ("", clock.zone.key.casefold()):
        return clock.zone
    exact = [key for key in available_timezones() if key.casefold() == name]
    found = exact or named_zones(typed.title()) or named_zones(typed.upper())
    if len(found) != 1:
        raise Refusal(
            f"'{one_line(typed, 40)}' is not a time zone. Give a city, or a name such as "
            "Europe/London."
        )
    return ZoneInfo(found[0])


def is_past(values: Fields, clock: Clock) -> bool:
    """Whether the values set a start that has gone by. An all-day one lasts until midnight."""
    if not (start := values.get("start")):
        return False
    return to_instant(start, clock.zone) + DAY * is_all_day(start) < clock.now()
