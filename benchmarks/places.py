"""How many right places the check passes, and how many wrong ones."""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memcal_tui.language.places import place_carrier
from memcal_tui.language.words import words
from tests.support import weeks

_STREETS = re.compile(r"\b(St|Street|Rd|Road|Ave|Avenue|Lane|Ct|Dr|Terrace)\b(?=,|$)")


class Case(NamedTuple):
    place: str
    current: str | None
    texts: list[str]
    settings: list[str]


def from_sentences(folder: Path) -> Iterator[Case]:
    for name in ("amendments", "new_plans"):
        for line in (folder / f"{name}.jsonl").read_text("utf-8").splitlines():
            if (row := json.loads(line)).get("place"):
                current = "14 Alder St" if name == "amendments" else None
                yield Case(row["place"], current, [row["text"]], ["Robin Vale\n"])


def from_weeks(folder: Path) -> Iterator[Case]:
    for file in sorted(folder.glob("*.json")):
        week = json.loads(file.read_text("utf-8"))
        messages = {message["id"]: message for message in week["history"] + week["day"]}
        held = {event["key"]: event.get("location") for event in week["events"]}
        writes = [(event, None, event["evidence"]) for event in week["events"]]
        writes += [(a["set"], held.get(a["event"]), a["evidence"]) for a in week.get("after", ())]
        for values, current, evidence in writes:
            if values.get("location"):
                cited = sorted((messages[key] for key in evidence), key=lambda m: m["sent_at"])
                settings = [f"{m['sender']}\n{m['thread_name']}" for m in cited]
                yield Case(values["location"], current, [m["text"] for m in cited], settings)


def wrong_answers(case: Case, others: list[Case], rng: random.Random) -> Iterator[tuple[str, str]]:
    place, said = case.place, set(words(" ".join(case.texts)))
    for other in rng.sample(others, 3):
        if not set(words(other.place)) <= said | set(words(place)):
            yield "another row's place", other.place
    if number := re.search(r"\d+", place):
        yield "number", place.replace(number[0], str(int(number[0]) + rng.choice((1, 2, 10))), 1)
    if _STREETS.search(place):
        yield "street type", _STREETS.sub("Crescent", place)
    if name := re.search(r"\b(?!The)[A-Z]\w{3,}", place):
        yield "name", place.replace(name[0], rng.choice(("Harlow", "Quentin", "Maple")) + "e", 1)
    yield "invented word", f"{place} {rng.choice(('Annex', 'North', 'Rooftop', 'Express'))}"
    if case.current and not set(words(case.current)) <= set(words(place)):
        yield "the place left", case.current
    sender, thread = case.settings[0].split("\n")
    for name_only in (sender.split(" <")[0], thread):
        if name_only and not set(words(name_only)) & set(words(place)):
            yield "sender or thread", name_only
    pairs = re.findall(r"(?=\b([^\W\d]+ [^\W\d]+)\b)", " ".join(case.texts))
    singles = re.findall(r"\b[^\W\d]{3,}\b", " ".join(case.texts))
    for runs in (pairs, singles):
        if free := [run for run in runs if not set(words(run)) & set(words(place))]:
            yield "other words of the message", rng.choice(free)


def measure(title: str, cases: list[Case], show: bool) -> None:
    rng, tried, passed = random.Random(1), Counter[str](), Counter[str]()
    unsaid = Counter[bool]()
    for case in cases:
        for kind, place in [("right", case.place), *wrong_answers(case, cases, rng)]:
            passes = place_carrier(place, *case[1:]) is not None
            if kind == "right" and not set(words(place)) & set(words(" ".join(case.texts))):
                unsaid[passes] += 1
            tried[kind] += 1
            passed[kind] += passes
            if show and passes != (kind == "right"):
                print(f"    {kind}: {place!r} (was {case.current}) from {case.texts}")
    right, cases_tried = passed.pop("right"), tried.pop("right")
    print(f"{title}: {right} of {cases_tried} right places pass ({right / cases_tried:.0%}),")
    print(f"  (of the rest, {unsaid[False]} share no word with the cited text)")
    share = passed.total() / tried.total()
    print(f"  {passed.total()} of {tried.total()} wrong ones ({share:.1%}): {dict(+passed)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", type=Path, help="A folder of labelled sentences.")
    parser.add_argument("--show", action="store_true", help="Print each mistake.")
    parser.add_argument("weeks", type=Path, nargs="*", default=[weeks.FOLDER])
    options = parser.parse_args()
    if options.language:
        measure("Sentences", list(from_sentences(options.language)), options.show)
    cases = [case for folder in options.weeks for case in from_weeks(folder)]
    measure("Weeks", cases, options.show)


if __name__ == "__main__":
    main()
