"""A change to one occurrence and all after it. The event keeps its id and its earlier dates."""

import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.clock import DAY
from memcal_tui.memory.events.event_fold import INHERIT
from memcal_tui.memory.items.claims import Claim
from memcal_tui.plans.model import SERIES, Occurrence, Plan, to_instant, to_local
from memcal_tui.plans.recurrence import occurrence, occurrences

_SET_THE_DATES = ("start", "end", "recurrence", "zone")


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
