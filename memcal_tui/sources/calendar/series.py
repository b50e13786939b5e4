"""Joins the VEVENTs of one UID into a plan with its overrides."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui import limits
from memcal_tui.clock import DAY
from memcal_tui.plans.model import (
    SERIES,
    Fields,
    Occurrence,
    Plan,
    is_all_day,
    shifted_end,
    to_instant,
    to_local,
    to_moment,
)
from memcal_tui.plans.recurrence import (
    FOREVER,
    checked_rule,
    occurrence,
    occurrence_key,
    occurrences,
)
from memcal_tui.sources.calendar.vevent import EventReader, after, day_of
from memcal_tui.sources.files.content_lines import Component, Line
from memcal_tui.sources.records import Revision

FOLLOWING_OCCURRENCES = 1000
"""How far a change to "this and all following" is written out. The series is ended there."""
_SAYS_NOTHING = re.compile(r"([A-Z]+=)?|RSCALE=GREGORIAN|SKIP=OMIT|COUNT=-\d+")
_CANCELLED: Fields = {"status": "cancelled"}

Revisions = dict[str, Revision]


def whole_plan(
    reader: EventReader, master: Component, changes: list[Component]
) -> tuple[Plan, Revisions]:
    """`changes` are the VEVENTs with a RECURRENCE-ID, the latest revision last."""
    start = reader.start(master)
    # What has no zone gets UTC, not the owner's, so that travel changes no entry.
    zone = start.tzinfo if isinstance(start, datetime) else None
    plan = Plan(
        zone=zone.key if isinstance(zone, ZoneInfo) else "UTC", **reader.fields(master, start)
    )
    if rule := _rule(master, plan):
        if zone and not isinstance(zone, ZoneInfo):
            raise ValueError("it repeats in a time zone whose clock matches no known zone")
        plan = replace(plan, recurrence=rule)
    revisions = {SERIES: reader.revision(master)}
    if changes or "EXDATE" in master.lines or "RDATE" in master.lines:
        series = _Series(reader, plan)
        return series.with_exceptions(master, changes), revisions | series.revisions
    return plan, revisions


def partial_plan(reader: EventReader, changes: list[Component]) -> tuple[Plan, Revisions]:
    """Occurrences without their series. With nothing to compare, each keeps all its fields."""
    slots = [reader.time(change.all("RECURRENCE-ID")[0]) for change in changes]
    starts = [reader.start(change) for change in changes]
    zones = (moment.tzinfo for moment in slots + starts if isinstance(moment, datetime))
    named = (zone for zone in zones if isinstance(zone, ZoneInfo) and zone.key != "UTC")
    zone = next(named, reader.zones.floating)
    overrides: dict[str, Fields] = {}
    originals: dict[str, Fields] = {}
    revisions: Revisions = {}
    for slot, start, change in zip(slots, starts, changes, strict=True):
        moment = to_moment(slot if isinstance(start, datetime) else day_of(slot))
        key, fields = occurrence_key(None, moment, zone.key), reader.fields(change, start)
        cancelled = fields["status"] == "cancelled"
        overrides[key] = dict(_CANCELLED) if cancelled else reader.changed_fields(change)
        end = shifted_end(fields["start"], fields["end"], moment)
        originals[key] = fields | {"start": moment, "end": end}
        revisions[key] = reader.revision(change)
    first = originals[min(originals)]
    plan = Plan(
        zone="UTC" if is_all_day(first["start"]) else zone.key,
        overrides=dict(sorted(overrides.items())),
        **first,
    )
    return plan, revisions


def changes_following(change: Component) -> bool:
    return change.all("RECURRENCE-ID")[0].parameter("RANGE").upper() == "THISANDFUTURE"


def _rule(master: Component, plan: Plan) -> str | None:
    rules = {line.value.upper() for line in master.all("RRULE") if line.value}
    if len(rules) > 1 or master.first("EXRULE"):
        raise ValueError("it has more than one recurrence rule")
    if not rules:
        return None
    parts = [part for part in rules.pop().split(";") if not _SAYS_NOTHING.fullmatch(part)]
    if any(part.startswith("UNTIL=") for part in parts):
        parts = [part for part in parts if part != "COUNT=0"]
    rule = ";".join(parts)
    if is_all_day(plan.start) and (until := re.search(r"UNTIL=(\d{8}T\d{6})Z", rule)):
        last = datetime.fromisoformat(until[1]).replace(tzinfo=ZoneInfo("UTC"))
        if last.year < 9999:
            rule = rule.replace(until[0], f"UNTIL={day_of(last):%Y%m%d}")
    return _canonical(checked_rule(rule, plan.start, plan.zone))


def _canonical(rule: str) -> str:
    """An invitation and its copy on a server spell one rule in different ways."""
    parts = dict(part.split("=") for part in rule.split(";"))
    if parts.get("INTERVAL") == "1":
        del parts["INTERVAL"]
    if not parts.keys() & {"INTERVAL", "BYWEEKNO", "BYSETPOS"}:
        parts.pop("WKST", None)
    names = sorted(parts, key=lambda name: (name != "FREQ", name.startswith("BY"), name))
    return ";".join(f"{name}={parts[name]}" for name in names)


class _Series:
    def __init__(self, reader: EventReader, plan: Plan) -> None:
        self._reader, self._plan, self._zone = reader, plan, ZoneInfo(plan.zone)
        self._overrides: dict[str, Fields] = {}
        self._added: dict[str, str] = {}
        """The start of each RDATE to its key."""
        self.revisions: Revisions = {}
        """Of the occurrences that a VEVENT of their own has changed."""

    def with_exceptions(self, master: Component, changes: list[Component]) -> Plan:
        added, excluded = _listed(master, "RDATE"), _listed(master, "EXDATE")
        if len(added) + len(excluded) + len(changes) > limits.OCCURRENCES:
            raise ValueError(f"it has more than {limits.OCCURRENCES:,} exceptions")
        for line, value in sorted(added, key=lambda occurrence: occurrence[1]):
            self._add(line, value)
        slots = [(self._slot(change.all("RECURRENCE-ID")[0]), change) for change in changes]
        for slot, change in sorted(slots, key=lambda pair: pair[0]):
            if changes_following(change):
                keys = self._change_following(slot, self._reader.changed_fields(change))
                self.revisions |= dict.fromkeys(keys, self._reader.revision(change))
        for slot, change in slots:
            self._change(self._key(slot), self._reader.changed_fields(change))
            self.revisions[self._key(slot)] = self._reader.revision(change)
        for line, value in excluded:
            for key in self._excluded_keys(line, value):
                self._overrides[key] = dict(_CANCELLED)
                self.revisions.pop(key, None)
        kept = {key: fields for key, fields in sorted(self._overrides.items()) if fields}
        return replace(self._plan, overrides=kept)

    def _slot(self, line: Line, value: str = "") -> str:
        """A moment of the same kind as the series' start, whichever kind was written."""
        given = self._reader.time(line, value, floating=self._zone)
        if is_all_day(self._plan.start):
            return to_moment(day_of(given))
        if not isinstance(given, datetime):
            given = datetime.combine(given, to_local(self._plan.start, self._zone).timetz())
        return to_moment(given)

    def _key(self, slot: str) -> str:
        return self._added.get(slot) or occurrence_key(self._plan.recurrence, slot, self._plan.zone)

    def _add(self, line: Line, value: str) -> None:
        value, _, until = value.partition("/")
        slot = self._slot(line, value)
        key = self._key(slot)
        regular = occurrence(self._plan, key)
        if slot in self._added or (regular and regular.start == slot):
            return
        if regular or key in self._overrides:
            key = f"{to_local(slot, self._zone):%Y-%m-%dT%H:%M}"
        self._added[slot] = key
        fields: Fields = {"start": slot}
        if until and not is_all_day(slot):
            lasts = "P" in until.upper()
            start = to_local(slot, self._zone)
            fields["end"] = to_moment(after(start, until)) if lasts else self._slot(line, until)
        self._change(key, fields)

    def _change(self, key: str, fields: Fields, regular: Occurrence | None = None) -> None:
        plan = self._plan
        if fields.get("status") == "cancelled":
            self._overrides[key] = dict(_CANCELLED)
            return
        regular = regular or occurrence(plan, key)
        usual = {
            "title": plan.title,
            "start": regular.start if regular else None,
            "end": shifted_end(plan.start, plan.end, fields["start"]),
            "location": plan.location,
            "people": plan.people,
            "status": plan.status,
            "free": plan.free,
        }
        differing = {name: value for name, value in fields.items() if value != usual[name]}
        if plan.status == "cancelled":
            differing.pop("status", None)
        self._overrides[key] = differing

    def _change_following(self, slot: str, fields: Fields) -> list[str]:
        """Returns the keys of the occurrences that it changed."""
        begin = to_instant(slot, self._zone)
        added = {start: key for start, key in self._added.items() if start >= slot}
        if fields.get("status") == "cancelled" and slot > self._plan.start:
            if first := self._regular(begin, FOREVER, 1):
                self._end_before(first[0].start)
            for key in added.values():
                self._change(key, fields)
            return list(added.values())
        following = self._regular(begin, FOREVER, FOLLOWING_OCCURRENCES + 1)
        if len(following) > FOLLOWING_OCCURRENCES:
            self._end_before(following.pop().start)
        shift = to_local(fields["start"], self._zone) - to_local(slot, self._zone)
        slots: list[tuple[str, str, Occurrence | None]] = [
            *((occurrence.start, occurrence.key, occurrence) for occurrence in following),
            *((start, key, None) for start, key in added.items()),
        ]
        for was, key, regular in slots:
            moved = to_local(was, self._zone) + shift
            start = to_moment(moved.date() if is_all_day(fields["start"]) else moved)
            times: Fields = {"start": start}
            if "end" in fields:
                times["end"] = shifted_end(fields["start"], fields["end"], start)
            self._change(key, fields | times, regular)
        return [key for _, key, _ in slots]

    def _regular(self, begin: float, finish: float, most: int) -> list[Occurrence]:
        found = occurrences(replace(self._plan, end=None), begin, finish, self._zone)
        return found[:most]

    def _end_before(self, slot: str) -> None:
        if self._plan.recurrence and occurrence(self._plan, self._key(slot)):
            last = to_local(slot, UTC) - timedelta(seconds=1)
            until = f"{last:%Y%m%d}" if is_all_day(slot) else f"{last:%Y%m%dT%H%M%SZ}"
            parts = self._plan.recurrence.split(";")
            kept = [part for part in parts if not part.startswith(("COUNT=", "UNTIL="))]
            self._plan = replace(self._plan, recurrence=";".join([*kept, f"UNTIL={until}"]))

    def _excluded_keys(self, line: Line, value: str) -> list[str]:
        """A bare date takes out the whole day, however many occurrences it holds."""
        key = self._key(self._slot(line, value))
        if "T" in value.upper() or is_all_day(key):
            return [key]
        begin = to_instant(key[:10], self._zone)
        day = self._regular(begin, begin + 2 * DAY, limits.OCCURRENCES)
        return [occurrence.key for occurrence in day if occurrence.key.startswith(key[:10])]


def _listed(master: Component, name: str) -> list[tuple[Line, str]]:
    return [(line, value) for line in master.all(name) for value in line.value.split(",") if value]
