"""Which of the owner's turns count as evidence, on sentences that people wrote.

Each line of `stance.jsonl` is stored as a turn, and cited whole for a fact with its `value`.
An instruction should be applied, and a query should not.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from memcal_tui.api import rpc
from memcal_tui.errors import Refusal
from memcal_tui.home import Home

Json = dict[str, Any]


def outcomes(home: Home, cases: list[Json]) -> Iterator[str]:
    for number, case in enumerate(cases):
        turn = {"session": f"s{number}", "turn": "1", "role": "user", "text": case["text"]}
        evidence = [{"message": rpc.call(home, "turn", turn)["message"], "quote": case["text"]}]
        fact = {"subject": "owner", "attribute": f"item {number}", "value": case["value"]}
        try:
            yield rpc.call(home, "remember", {**fact, "evidence": evidence})["outcome"]
        except Refusal:
            yield "refused"


def report(name: str, cases: list[Json], *, misses: bool) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        results = list(zip(cases, outcomes(home, cases), strict=True))
    print(name)
    for label, is_evidence in (("instructions applied", True), ("queries applied", False)):
        found = [outcome for case, outcome in results if case["evidence"] == is_evidence]
        applied = found.count("applied")
        print(f"  {label:<22} {applied:>4} of {len(found):<4} {applied / max(len(found), 1):6.1%}")
    for case, outcome in results if misses else ():
        if case["evidence"] != (outcome == "applied"):
            print(f"    {outcome}: {case['text']} [{case['value']}]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="The folder that holds stance.jsonl.")
    parser.add_argument("--misses", action="store_true", help="List those of the even lines.")
    options = parser.parse_args()
    lines = (options.folder / "stance.jsonl").read_text("utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    report("Even lines, used for tuning", cases[1::2], misses=options.misses)
    report("Odd lines, not used for tuning", cases[::2], misses=False)


if __name__ == "__main__":
    main()
