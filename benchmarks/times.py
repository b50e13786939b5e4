"""How well the reader of times does on sentences that people wrote, and on invented weeks.

python -m benchmarks.times LANGUAGE_FOLDER [WEEK.json ...] [--lines odd|even] [--misses]
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from memcal_tui.errors import Refusal
from memcal_tui.language.times.reading import Held, Said, read_starts
from memcal_tui.language.times.resolve import add_months
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.typed import read_when
from memcal_tui.plans.model import is_all_day, to_iso, to_local, to_moment

Row = dict[str, Any]
Outcome = tuple[str, bool, str]
"""What was measured, whether it held, and what to print if it did not."""

ZONE = ZoneInfo("America/New_York")


def _local(written: str) -> datetime:
    return datetime.fromisoformat(written).replace(tzinfo=ZONE)


def _local_times(moments: Iterable[str], zone: ZoneInfo) -> list[str]:
    return [to_iso(moment, zone)[:16] for moment in moments]


def _near_misses(start: str, zone: ZoneInfo) -> set[str]:
    """Off by a day, an hour, two weeks or a month, either way."""
    local = to_local(start, zone)
    steps = timedelta(days=1), timedelta(hours=1), timedelta(weeks=2)
    moments = [local + sign * step for step in steps for sign in (1, -1)]
    moments += [datetime.combine(add_months(local, sign), local.timetz()) for sign in (1, -1)]
    return {to_moment(one.date() if is_all_day(start) else one) for one in moments} - {start}


def _starts(
    name: str, right: set[str], read: list[str], old: str | None, zone: ZoneInfo, text: str
) -> Iterator[Outcome]:
    shown = f"{text} => {_local_times(read, zone)}, right {_local_times(right, zone)}"
    wrong = {miss for start in right for miss in _near_misses(start, zone)} - right - {old}
    yield f"{name}: right start read", not right.isdisjoint(read), shown
    yield f"{name}: no near miss read", wrong.isdisjoint(read), shown


def amendment(row: Row) -> Iterator[Outcome]:
    if "right" not in row:
        return
    at, old = _local(row["at"]), to_moment(_local(row["old"]))
    right = {to_moment(_local(start)) for start in row["right"]}
    read = [one.moment for one in read_starts([Said(row["text"], at.timestamp())], Held(old), ZONE)]
    yield from _starts("amendments", right, read, old, ZONE, f"{row['text']} (was {row['old']})")
    offers = offered_times(row["text"], at.date(), old, ZONE)
    first = read_when(offers[0], at.date(), old, ZONE)["start"] if offers else None
    yield "amendments: first offer right", first in right, f"{row['text']} => {offers}"


def _fits(start: str, days: list[str], clocks: list[str]) -> bool:
    written = to_iso(start, ZONE)
    return (not days or written[:10] in days) and (not clocks or written[11:16] in clocks)


def new_plan(row: Row) -> Iterator[Outcome]:
    at, days, clocks = (
        _local(row["at"]),
        row.get("days") or [],
        [row["clock"]] if row.get("clock") else [],
    )
    if not (days or clocks):
        return
    read = [one.moment for one in read_starts([Said(row["text"], at.timestamp())], None, ZONE)]
    shown = f"{row['text']} => {[to_iso(one, ZONE)[:16] for one in read]}, right {days} {clocks}"
    yield "new plans: right start read", any(_fits(one, days, clocks) for one in read), shown
    offers = offered_times(row["text"], at.date(), None, ZONE)
    first = read_when(offers[0], at.date(), None, ZONE)["start"] if offers else None
    yield "new plans: first offer right", bool(first and _fits(first, days, clocks)), shown


def typed(row: Row) -> Iterator[Outcome]:
    name = f"typed, {row['source']}, {'English' if row['language'] == 'English' else 'others'}"
    try:
        start = read_when(row["text"], date.fromisoformat(row["at"][:10]), None, ZONE)["start"]
    except Refusal as refusal:
        yield f"{name}: right", False, f"{row['text']} => {refusal}"
        yield f"{name}: not misread", True, ""
        return
    fits = _fits(start, row.get("days", []), row.get("clocks", []))
    shown = f"{row} => {to_iso(start, ZONE)}"
    yield f"{name}: right", fits, ""
    yield f"{name}: not misread", fits, shown


def week(path: Path, lines: slice) -> Iterator[Outcome]:
    life = json.loads(path.read_text("utf-8"))
    zone = ZoneInfo(life["tz"])
    messages = {message["id"]: message for message in life["history"] + life["day"]}
    events = {event["key"]: event for event in life["events"]}

    def moment(written: str) -> str:
        return written if is_all_day(written) else to_moment(datetime.fromisoformat(written))

    cases: list[tuple[str, str, str | None, list[str]]]
    cases = [("events", event["start"], None, event["evidence"]) for event in life["events"][lines]]
    for change in life.get("after", [])[lines]:
        if "start" in change["set"]:
            old = moment(events[change["event"]]["start"]) if change["event"] else None
            cases.append(("changes", change["set"]["start"], old, change["evidence"]))
    for kind, start, old, evidence in cases:
        said = sorted(
            (
                Said(
                    messages[key]["text"],
                    datetime.fromisoformat(messages[key]["sent_at"]).timestamp(),
                )
                for key in evidence
            ),
            key=lambda one: one.at,
        )
        read = [one.moment for one in read_starts(said, Held(old) if old else None, zone)]
        text = f"{[one.text for one in said]} (was {old})"
        yield from _starts(f"{path.parent.name}, {kind}", {moment(start)}, read, old, zone, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", type=Path)
    parser.add_argument("weeks", type=Path, nargs="*")
    parser.add_argument("--lines", choices=("odd", "even"))
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    lines = {"odd": slice(0, None, 2), "even": slice(1, None, 2), None: slice(None)}[
        arguments.lines
    ]
    outcomes = [
        outcome
        for name, measure in (("amendments", amendment), ("new_plans", new_plan), ("typed", typed))
        for line in (arguments.language / f"{name}.jsonl").read_text("utf-8").splitlines()[lines]
        for outcome in measure(json.loads(line))
    ]
    outcomes += [outcome for path in arguments.weeks for outcome in week(path, lines)]
    for name, held, shown in outcomes:
        if arguments.misses and shown and not held:
            print(f"{name}: {shown}")
    totals = Counter(name for name, _, _ in outcomes)
    passed = Counter(name for name, held, _ in outcomes if held)
    for name, total in sorted(totals.items()):
        print(f"{name:<56}{passed[name]:>4} of {total:<4}{passed[name] / total:>7.1%}")


if __name__ == "__main__":
    main()
