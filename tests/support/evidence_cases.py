"""Reads and plays a file of evidence cases. tests/data/evidence/cases.txt explains the form."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from memcal_tui.errors import Refusal
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.items import decisions
from memcal_tui.plans.model import Plan
from memcal_tui.sources.records import Entry
from tests.support.folders import DATA
from tests.support.life import ZONE, Life

CASES = DATA / "evidence" / "cases.txt"
_SENDER = re.compile(r"([A-Z][a-z]+|me|turn|stranger): (.*)", re.DOTALL)


class Case(NamedTuple):
    plans: tuple[str, ...]
    messages: str
    right: str
    wrong: tuple[str, ...]


class Attempt(NamedTuple):
    values: str
    right: bool
    applied: bool
    reason: str


def read_cases(file: Path = CASES) -> Iterator[Case]:
    plans: tuple[str, ...] = ()
    for line in file.read_text("utf-8").splitlines():
        if line.startswith("="):
            plans = (*plans, line[2:]) if line.startswith("=+") else (line[1:],)
        elif line and not line.startswith("#"):
            messages, right, wrong = _parts(line, "|")
            yield Case(plans, messages, right, tuple(filter(None, _parts(wrong, ";"))))


def play(case: Case, folder: Path) -> Iterator[Attempt]:
    """Tries each write on the same state."""
    life = Life(folder)
    with closing(life.home):
        made = [_make(life, plan) for plan in case.plans if plan.strip() != "new"]
        event, first = made[0] if made else (None, "")
        said = [
            (text, first if text == "first" else _say(life, text.removeprefix("~")))
            for text in _parts(case.messages, "//")
        ]
        evidence = life.quoting(*(message for text, message in said if text[0] != "~"))
        for values in filter(None, (case.right, *case.wrong)):
            last = life.home.db.value("SELECT coalesce(max(id), 0) FROM changes")
            result = _write(life, event, _values(values), evidence)
            applied = result["outcome"] == "applied"
            reason = result.get("reason", result["outcome"])
            yield Attempt(values, values == case.right, applied, reason)
            newer = "SELECT id FROM changes WHERE id > ? ORDER BY id DESC"
            for change in life.home.db.column(newer, [last]):
                decisions.undo(life.home, change)


def _write(life: Life, event: str | None, values: dict[str, Any], evidence: Any) -> Any:
    try:
        if event is None:
            return life.call("add", evidence=evidence, **values)
        target = f"{event}@2027-{values.pop('on')}" if "on" in values else event
        onward = values.pop("onward", False)
        return life.call("correct", event=target, set=values, evidence=evidence, onward=onward)
    except Refusal as refusal:
        return {"outcome": "refused", "reason": str(refusal)}


def _make(life: Life, line: str) -> tuple[str, str]:
    """The event, and the message that made it."""
    written, text, more = [*_parts(line, "|"), ""][:3]
    values = _values(written)
    if more == "form":
        return f"E{write(life.home, Write(writer='owner', values=values)).item_id}", ""
    if more == "calendar":
        start, end = (datetime.fromisoformat(values[key]) for key in ("start", "end"))
        plan = Plan(values["title"], _utc(start), ZONE, _utc(end))
        life.say(plan.title, "uid", id="uid", calendar=True, entries=(Entry("uid", plan),))
        return "E1", ""
    event = life.plan(text=text, thread="friends", **values)
    first = f"M{life.home.db.value('SELECT max(id) FROM messages')}"
    if more:
        change, changed = _parts(more.removeprefix("then"), ">")
        assert life.correct(event, _say(life, change), **_values(changed))["outcome"] == "applied"
    return event, first


def _say(life: Life, line: str) -> str:
    life.clock.advance(60)
    named = _SENDER.fullmatch(line)
    sender, text = named.groups() if named else ("Jordan", line)
    text = text.replace("\\n", "\n")
    if sender == "turn":
        turn = str(life.clock.now())
        return str(life.call("turn", session="s", turn=turn, role="user", text=text)["message"])
    thread = "inbox" if sender == "stranger" else "friends"
    return str(life.say(text, thread, sender, from_me=sender == "me"))


def _values(written: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for part in _parts(written, "&"):
        field, named, value = part.partition("=")
        if part == "onward":
            values[part] = True
        elif not named:
            values |= {"start": _moment(part)} if part[0].isdigit() else {"status": part}
        elif field == "people":
            values[field] = value.split(",") if value else []
        elif field == "recurrence":
            values[field] = value.replace(",", ";") or None
        else:
            values[field] = _moment(value) if field == "end" else value or None
    return values


def _moment(short: str) -> str:
    if " " not in short:
        return f"2027-{short}"
    moment = datetime.fromisoformat(f"2027-{short}")
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(ZONE)).isoformat()


def _utc(moment: datetime) -> str:
    return moment.astimezone(ZoneInfo("UTC")).strftime("%Y-%m-%dT%H:%M:%SZ")


def _parts(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator)]
