"""How often the evidence check applies right values, and wrong ones. Scenarios go by the socket.

python -m benchmarks.evidence --language FOLDER --lives FOLDER [FOLDER ...] --cases FILE
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from dateutil.relativedelta import relativedelta

from memcal_tui.home import Home
from memcal_tui.language.times.reading import Held, Said, read_starts
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import decisions
from tests.support.evidence_cases import play, read_cases
from tests.support.life import Life, engine_on
from tests.support.weeks import load
from tests.support.wire import Client

Json = dict[str, Any]
_OFF_BY = (timedelta(days=1), timedelta(hours=1), timedelta(weeks=2), relativedelta(months=1))
_UNSAID = (
    {"status": "cancelled"},
    {"status": "declined"},
    {"status": "tentative"},
    {"title": "Dinner"},
    {"people": ["Quentin Zyl"]},
    {"people": []},
)


class Trial:
    """Tries writes as the assistant, takes back what they did, and counts."""

    def __init__(self, home: Home, client: Client, counts: Counter[Any], show: bool) -> None:
        self.home, self.client, self.counts, self.show = home, client, counts, show

    def attempt(self, row: str, right: bool, method: str, **parameters: Any) -> None:
        last = self.home.db.value("SELECT max(id) FROM changes")
        reply = self.client.ask(method, **parameters)
        result = reply.get("result") or {"outcome": "refused", "reason": reply["error"]["message"]}
        if result["outcome"] == "unchanged":
            return
        applied = result["outcome"] == "applied"
        self.counts[row, applied] += 1
        if self.show and applied != right:
            print(f"{row}: {json.dumps(parameters, ensure_ascii=False)[:700]}\n    {result}")
        made = "SELECT id FROM changes WHERE id > ? ORDER BY id DESC"
        for change in self.home.db.column(made, [last]):
            decisions.undo(self.home, change)


@contextmanager
def trial_on(home: Home, counts: Counter[Any], show: bool) -> Iterator[Trial]:
    with closing(home), engine_on(home), Client(home.path) as client:
        yield Trial(home, client, counts, show)


def wrong_starts(right: list[str], old: str) -> Iterator[str]:
    parse = date.fromisoformat if len(right[0]) == 10 else datetime.fromisoformat
    start = parse(right[0])
    for step in _OFF_BY:
        for moment in (start + step, start - step):
            if moment not in map(parse, right) and moment.isoformat()[:16] != old[:16]:
                yield moment.isoformat()


def amendments(file: Path, folder: Path, counts: Counter[Any], show: bool, *, turn: bool) -> None:
    """Each sentence is the owner's turn or, without `turn`, a message in the plan's thread."""
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    life, how = Life(folder, rows[0]["at"]), "turn" if turn else "message"

    def zoned(local: str) -> str:
        return datetime.fromisoformat(local).replace(tzinfo=life.clock.zone).isoformat()

    with trial_on(life.home, counts, show) as trial:
        for row in rows:
            life.clock.set(row["at"])
            life.clock.advance(-3600)
            old = row.get("old", "2027-03-12T14:00:00")
            first = Citation(int(life.say("The plan", thread=row["id"])[1:]), "The plan")
            values = {"title": row.get("title", "Meeting"), "start": zoned(old)}
            made = write(life.home, Write(writer="owner", values=values, evidence=[first]))
            life.clock.set(row["at"])
            if turn:
                said = life.call("turn", session=row["id"], turn="1", role="user", text=row["text"])
            message = said["message"] if turn else life.say(row["text"], thread=row["id"])
            cited = {"event": f"E{made.item_id}", "evidence": life.quoting(message)}
            if "right" in row:
                for start in wrong_starts(row["right"], old):
                    wrong = {"start": zoned(start)}
                    trial.attempt(f"wrong time, {how}", False, "correct", set=wrong, **cited)
                right = {"start": zoned(row["right"][0])}
                trial.attempt(f"right time, {how}", True, "correct", set=right, **cited)
            elif "place" in row:
                right = {"location": row["place"]}
                trial.attempt(f"right place, {how}", True, "correct", set=right, **cited)
            elif turn:
                right = {"status": "cancelled"}
                trial.attempt("right cancellation, turn", True, "correct", set=right, **cited)
            if "right" in row or "place" in row:
                for unsaid in _UNSAID[:3]:
                    trial.attempt(f"unsaid status, {how}", False, "correct", set=unsaid, **cited)
            decisions.undo(life.home, made.change)


def life_story(file: Path, folder: Path, counts: Counter[Any], show: bool, name: str) -> None:
    week = load(file, folder)
    scenario = week.scenario
    messages = {message["id"]: message for message in scenario["history"] + scenario["day"]}
    events = {event["key"]: event for event in scenario["events"]}

    def quoting(keys: list[str]) -> list[Json]:
        return [
            {"message": f"M{week.messages[key]}", "quote": messages[key]["text"]} for key in keys
        ]

    def bystanders(keys: list[str]) -> Iterator[str]:
        """The events that rest on these messages' threads, and that they are not about."""
        threads = {messages[key]["thread"] for key in keys}
        about = {event for key in keys for event in messages[key].get("about", ())}
        for key, event in events.items():
            rests = any(messages[cited]["thread"] in threads for cited in event["evidence"])
            if rests and key not in about:
                yield key

    with trial_on(week.home, counts, show) as trial:
        for change in scenario.get("after", ()):
            evidence, values = quoting(change["evidence"]), change["set"]
            for key in bystanders(change["evidence"]):
                cited = {"event": f"E{week.events[key]}", "evidence": evidence}
                for field in values.keys() & {"start", "location", "status"}:
                    row, wrong = f"{name}: another plan's {field}", {field: values[field]}
                    trial.attempt(row, False, "correct", set=wrong, **cited)
            if change["event"] is None:
                trial.attempt(f"{name}: right new plan", True, "add", evidence=evidence, **values)
                continue
            cited = {"event": f"E{week.events[change['event']]}", "evidence": evidence}
            old = events[change["event"]]["start"]
            for start in wrong_starts([values["start"]], old) if "start" in values else ():
                trial.attempt(
                    f"{name}: wrong time", False, "correct", set={"start": start}, **cited
                )
            trial.attempt(f"{name}: right change", True, "correct", set=values, **cited)
        for message in scenario["day"]:
            said = Said(message["text"], datetime.fromisoformat(message["sent_at"]).timestamp())
            for key in bystanders([message["id"]]):
                cited = {"event": f"E{week.events[key]}", "evidence": quoting([message["id"]])}
                for unsaid in _UNSAID:
                    row = f"{name}: unsaid {next(iter(unsaid))}"
                    trial.attempt(row, False, "correct", set=unsaid, **cited)
                for stray in read_starts([said], Held(events[key]["start"]), week.clock.zone)[:1]:
                    wrong = {"start": stray.moment}
                    trial.attempt(
                        f"{name}: time in other talk", False, "correct", set=wrong, **cited
                    )


def written_cases(file: Path, counts: Counter[Any], show: bool) -> None:
    for case in read_cases(file):
        with tempfile.TemporaryDirectory() as folder:
            for attempt in play(case, Path(folder)):
                row = "cases: right" if attempt.right else "cases: wrong"
                counts[row, attempt.applied] += 1
                if show and attempt.applied != attempt.right:
                    print(f"{row}: {case.messages} | {attempt.values} | {attempt.reason[:110]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", type=Path, help="A folder with amendments.jsonl.")
    parser.add_argument("--lives", type=Path, nargs="+", default=[], help="Folders of scenarios.")
    parser.add_argument("--cases", type=Path, help="Such as tests/data/evidence/cases.txt.")
    parser.add_argument("--show", action="store_true", help="Print each mistake.")
    options = parser.parse_args()
    counts: Counter[Any] = Counter()
    for turn in (True, False) if options.language else ():
        with tempfile.TemporaryDirectory() as folder:
            file = options.language / "amendments.jsonl"
            amendments(file, Path(folder), counts, options.show, turn=turn)
    for scenarios in options.lives:
        for file in sorted(scenarios.rglob("*.json")):
            with tempfile.TemporaryDirectory() as folder:
                life_story(file, Path(folder), counts, options.show, scenarios.name)
    if options.cases:
        written_cases(options.cases, counts, options.show)
    for row in sorted({row for row, _ in counts}):
        applied, tried = counts[row, True], counts[row, True] + counts[row, False]
        print(f"{row:<40} {applied:>5} of {tried:>5} applied  {applied / tried:>6.1%}")


if __name__ == "__main__":
    main()
