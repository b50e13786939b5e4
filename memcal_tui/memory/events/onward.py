"""A change to one occurrence and all after it. The event keeps its id and its earlier dates."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.language.times.reading import Said, named_days
from memcal_tui.language.times.repeats import speaks_of_onward
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.event_fold import INHERIT
from memcal_tui.memory.events.support.series_reach import names_a_date
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.items.item_drafts import Claim
from memcal_tui.plans.model import SERIES, Occurrence, Plan, to_instant, to_local
from memcal_tui.plans.recurrence import occurrence, occurrences

_SEARCHED_DAYS = 800
_SET_THE_DATES = ("start", "end", "recurrence", "zone")


def first_key(event: Event, key: str, start: str | None) -> str:
    """The occurrence from which a change runs: the one named, or the next after that date."""
    plan, zone = event.plan, ZoneInfo(event.plan.zone)
    if not plan.recurrence:
        raise Refusal(f"E{event.id} has no rule of repeating. Correct each date by itself.")
    if start == plan.start and plan.start[:10] <= key and not occurrence(plan, key):
        # This very change was made before, and took that occurrence away.
        return _from(plan, to_instant(start, zone)) or key
    try:
        found = key if occurrence(plan, key) else _from(plan, to_instant(key[:10], zone))
    except ValueError:
        found = None
    if found is None:
        raise Refusal(f"E{event.id} has no occurrence on or after {key}. See 'events'.")
    return found


def implied_key(plan: Plan, start: str | None, cited: Sequence[Cited]) -> str | None:
    """Where a change to a whole series begins, if the messages leave its earlier dates alone."""
    if not plan.recurrence or not cited:
        return None
    zone, said_at = ZoneInfo(plan.zone), cited[-1].said_at
    first_day = None
    if onward := [message for message in cited if speaks_of_onward(message.text)]:
        today = datetime.fromtimestamp(said_at, zone).date()
        named = named_days(Said(onward[-1].text, onward[-1].said_at), None, zone)
        first_day = min((first for first, _ in named if first > today), default=None)
        first_day = to_local(start, zone).date() if start and first_day else first_day
    if to_instant(plan.start, zone) > said_at and not any(names_a_date(m.text) for m in cited):
        # "Sundays from now on" leaves no date of a series that has yet to begin.
        return None
    if first_day:
        since = datetime.combine(first_day, time(), zone).timestamp()
    elif start and to_instant(start, zone) > said_at:
        since = said_at
    else:
        return None
    return _from(plan, since) if to_instant(plan.start, zone) < since else None


def spread(plan: Plan, key: str, won: Sequence[Claim]) -> list[Claim]:
    """Turns claims on one occurrence into claims on the series, with earlier dates held fast."""
    values = {claim.field: claim for claim in won}
    earlier, named = _before(plan, key), _usual(plan, key)
    newest = max(won, key=lambda claim: (claim.evidence_at, claim.message))
    claims: list[Claim] = []

    def add(like: Claim, scope: str, field: str, value: object, start: str | None = None) -> None:
        claims.append(replace(like, scope=scope, field=field, value=value, beside_start=start))

    ending = values.get("status")
    if ending and earlier and ending.value in ("cancelled", "declined"):
        # The series ends with the first date that is off, which stays in view as such.
        add(ending, SERIES, "recurrence", _until(plan, key))
        for later in {key, *(other for other in plan.overrides if other > key)}:
            add(ending, later, "status", ending.value)
        return claims
    pinned = [field for field in values if field not in _SET_THE_DATES]
    if not values.keys().isdisjoint(_SET_THE_DATES):
        start = values["start"].value if "start" in values else named.start
        rule = values["recurrence"].value if "recurrence" in values else plan.recurrence
        if rule and _count(rule) and _count(rule) == _count(plan.recurrence):
            rule = re.sub(r"COUNT=\d+", f"COUNT={_count(rule) - len(earlier)}", rule)
        add(values.pop("start", newest), SERIES, "start", start)
        add(values.pop("recurrence", newest), SERIES, "recurrence", rule)
        pinned += ["start", "end"] if "end" in values else ["start"]
        first = to_local(plan.start, ZoneInfo(plan.zone)).date().isoformat()
        for other, fields in plan.overrides.items():
            # A date that an earlier change of this kind held fast is now replaced too.
            if "start" in fields and (other == key or key < other < first):
                add(newest, other, "start", INHERIT)
    for field, claim in values.items():
        add(claim, SERIES, field, claim.value, claim.beside_start if field == "end" else None)
        if field in plan.overrides.get(key, ()):
            add(claim, key, field, INHERIT)
    for one in earlier:
        for field in pinned:
            if field not in plan.overrides.get(one.key, ()):
                beside = one.start if field == "end" else None
                add(values.get(field, newest), one.key, field, getattr(one, field), beside)
    return claims


def _from(plan: Plan, since: float) -> str | None:
    zone = ZoneInfo(plan.zone)
    for days in (8, _SEARCHED_DAYS):
        for one in occurrences(plan, since, since + days * DAY, zone):
            if to_instant(one.start, zone) >= since:
                return one.key
    return None


def _usual(plan: Plan, key: str) -> Occurrence:
    found = occurrence(replace(plan, overrides={}), key) or occurrence(plan, key)
    assert found
    return found


def _before(plan: Plan, key: str) -> list[Occurrence]:
    """The rule's own occurrences before that one."""
    zone, bare = ZoneInfo(plan.zone), replace(plan, overrides={})
    slots = occurrences(bare, to_instant(plan.start, zone), to_instant(key, zone) + DAY, zone)
    return [found for one in slots if one.key < key and (found := occurrence(plan, one.key))]


def _count(rule: str | None) -> int:
    found = re.search(r"COUNT=(\d+)", rule or "")
    return int(found[1]) if found else 0


def _until(plan: Plan, key: str) -> str:
    parts = (plan.recurrence or "").split(";")
    kept = [part for part in parts if not part.startswith(("COUNT=", "UNTIL="))]
    return ";".join([*kept, f"UNTIL={key[:10].replace('-', '')}"])
