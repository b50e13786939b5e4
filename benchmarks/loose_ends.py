"""The check of loose ends, on the `loose_end` labels of a folder of lives and on wrong answers.

    python -m benchmarks.loose_ends LIVES_FOLDER

The lives are model-written, and the due times below were model-labelled from their labels.
"""

import json
import sys
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from memcal_tui.api.owner import loose_end_actions
from memcal_tui.errors import Refusal
from memcal_tui.memory.items import decisions
from tests.support.life import Life

_DUE = {
    "preschool year-end": "2027-03-12",
    "chaperone waiver": "2027-03-12",
    "supplier scorecard": "2027-03-12",
    "dishwasher": "2027-03-12",
    "resume": "2027-03-15",
    "library book": "2027-03-16",
    "gas and electric": "2027-03-12",
    "sequencing quote": "2027-03-17",
    "red cam": "2027-03-12",
    "flux figure": "2027-03-12",
    "timesheet": "2027-03-15T12:00:00+00:00",
}
_WRONG_BY_DAYS = (-4, 4, 7, 11)


def measure(path: Path, tally: Counter[str]) -> None:
    story = json.loads(path.read_text())
    for place, message in enumerate(story["day"]):
        if message.get("loose_end"):
            with tempfile.TemporaryDirectory() as folder:
                life = Life(folder, story["now"], story["tz"])
                later = [m for m in story["day"][place + 1 :] if m["thread"] == message["thread"]]
                _measure_one(life, message, later, tally)
                life.home.close()


def _measure_one(life: Life, message: dict, later: list[dict], tally: Counter[str]) -> None:
    def deliver(sent: dict) -> str:
        own = bool(sent.get("from_me"))
        return life.say(sent["text"], sent["thread"], sent["sender"], sent["sent_at"], from_me=own)

    def count(name: str, passed: bool, detail: object) -> None:
        tally[name] += passed
        tally[f"{name} of"] += 1
        if not passed:
            print(f"  not {name}: {label}: {detail}")

    label, said = message["loose_end"], deliver(message)
    due = next((due for words, due in _DUE.items() if words in label), None)
    kind = "waiting" if label.startswith("waiting") else "todo"
    made = loose_end_actions.from_message(life.home, int(said[1:]))
    (end,) = life.call("loose_ends")["loose_ends"]
    print(f"{end['kind']} {end['title']!r} by {end['due']}")
    count("one key: kind right", end["kind"] == kind, end["kind"])
    count("one key: due time right", end["due"] == due, end["due"])
    decisions.undo(life.home, made)
    result = life.call("track", kind=kind, title=label, due=due, evidence=life.quoting(said))
    count("right answer applied", result["outcome"] == "applied", result.get("reason"))
    if not (item := result["loose_end"]):
        return
    for days in _WRONG_BY_DAYS:
        wrong = str((datetime.fromisoformat(due or "2027-03-12") + timedelta(days)).date())
        outcome = life.correct(item, said, due=wrong)["outcome"]
        count("wrong due time held back", outcome == "proposed", wrong)
    for sent in [message, *later]:
        cited = deliver(sent) if sent is not message else said
        for status in ("done", "dropped"):
            try:
                result = life.correct(item, cited, status=status)
            except Refusal:
                continue
            count("wrong closing held back", result["outcome"] == "proposed", sent["text"])
            if result["outcome"] == "applied":
                decisions.undo(life.home, int(result["change"][1:]))


def main() -> None:
    tally: Counter[str] = Counter()
    for path in sorted(Path(sys.argv[1]).glob("*.json")):
        measure(path, tally)
    for name in [name for name in tally if not name.endswith(" of")]:
        print(f"{name}: {tally[name]} of {tally[f'{name} of']}")


if __name__ == "__main__":
    main()
