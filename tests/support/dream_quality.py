"""Scores a dream on an invented week, against what a perfect review would write."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from memcal_tui.api.owner import dreaming
from memcal_tui.api.owner.dreaming import Model
from memcal_tui.dream.review.plan_similarity import title_words
from memcal_tui.memory import events
from memcal_tui.plans.model import SERIES, Occurrence, Plan, is_all_day, to_moment
from memcal_tui.plans.recurrence import occurrence
from tests.support import weeks
from tests.support.weeks import Json, Week

COLUMNS = (
    "expected",
    "found",
    "partly",
    "wrong",
    "duplicates",
    "proposed",
    "left open",
    "calls",
    "tokens",
)
"""`found` has every expected value. `wrong` counts values and events that no label calls for."""
_JUDGED = ("start", "location", "status")


def score(file: Path, folder: Path, model: Model) -> tuple[Counter[str], str | None]:
    """The counts, and the dream's error if it had one."""
    week = weeks.load(file, folder)
    home = week.home
    before = _plans(week)
    dreaming.choose_model(home, model)
    run = dreaming.dream(home)
    after, labels = _plans(week), week.scenario["after"]
    counts = Counter(
        expected=len(labels), calls=run.calls, tokens=run.input_tokens + run.output_tokens
    )
    counts["proposed"] = sum(each.outcome == "proposed" for each in dreaming.changes_of(home, run))
    counts["left open"] = home.db.value("SELECT count(*) FROM backlog")
    wanted = {week.events[each["event"]]: each["set"] for each in labels if each["event"]}
    for number, old in before.items():
        counts += _score_known(old, after.get(number), wanted.get(number, {}))
    added = [
        (number, one)
        for number, plan in after.items()
        for key in (_extra_dates(before[number], plan) if number in before else [SERIES])
        if (one := occurrence(plan, key))
    ]
    counts += _score_added(week, added, list(before.values()))
    home.close()
    return counts, run.error


def _score_known(old: Plan, new: Plan | None, wanted: Json) -> Counter[str]:
    if new is None:
        return Counter(wrong=1)
    right = [field for field, value in wanted.items() if _agrees(field, getattr(new, field), value)]
    changed = {field for field in _JUDGED if getattr(old, field) != getattr(new, field)}
    extra = _extra_dates(old, new)
    others = {key: values for key, values in new.overrides.items() if key not in extra}
    counts = Counter(wrong=len(changed.difference(right)) + (others != old.overrides))
    if right:
        counts["found" if len(right) == len(wanted) else "partly"] += 1
    return counts


def _extra_dates(old: Plan, new: Plan) -> list[str]:
    return [key for key in new.overrides if occurrence(old, key) is None]


def _score_added(
    week: Week, added: list[tuple[int, Occurrence]], known: list[Plan]
) -> Counter[str]:
    """A new event or date answers to a label if it rests on one of that label's messages."""
    counts: Counter[str] = Counter()
    matched: list[Json] = []
    for number, plan in added:
        cited = week.home.db.column("SELECT message_id FROM citations WHERE item_id = ?", [number])
        labels = [
            each
            for each in week.scenario["after"]
            if any(week.messages[key] in cited for key in each["evidence"])
        ]
        if label := next(
            (each for each in labels if not each["event"] and each not in matched), None
        ):
            matched.append(label)
            values = {field: value for field, value in label["set"].items() if field != "title"}
            whole = all(
                _agrees(field, getattr(plan, field), value) for field, value in values.items()
            )
            counts["found" if whole else "partly"] += 1
        elif labels or any(_agrees("title", plan.title, each.title) for each in known):
            counts["duplicates"] += 1
        else:
            counts["wrong"] += 1
    return counts


def _agrees(field: str, got: Any, wanted: Any) -> bool:
    """Names need only mostly agree, but two different house numbers never do."""
    if field in ("start", "end"):
        return bool(
            got == (wanted if is_all_day(wanted) else to_moment(datetime.fromisoformat(wanted)))
        )
    if field not in ("title", "location"):
        return bool(got == wanted)
    first, second = sorted((title_words(got or ""), title_words(wanted)), key=len)
    numbers = [set(filter(str.isdigit, each)) for each in (first, second)]
    return 2 * len(first & second) > len(first) and not (all(numbers) and numbers[0] - numbers[1])


def _plans(week: Week) -> dict[int, Plan]:
    return {event.id: event.plan for event in events.select(week.home.db, "1")}
