"""Checks the scorer, by giving it answers whose score is known. It says nothing of any model."""

import json

from memcal_tui.api.owner import dreaming
from tests.support import dream_quality, weeks

WEEK = weeks.FOLDER / "student.json"


def scored(server, tmp_path, labels):
    scenario = json.loads(WEEK.read_text())
    texts = {message["id"]: message["text"] for message in scenario["day"]}
    numbers = {key: f"M{len(scenario['history']) + n}" for n, key in enumerate(texts, 1)}
    events = {event["key"]: f"E{n}" for n, event in enumerate(scenario["events"], 1)}

    def answer(sent, good):
        for thread in good.answer["threads"]:
            for label in labels(scenario["after"]):
                if cited := [key for key in label["evidence"] if numbers[key] in thread["read"]]:
                    evidence = [{"message": numbers[key], "quote": texts[key]} for key in cited]
                    values = [{"field": f, "value": v} for f, v in label["set"].items()]
                    finding = {"type": "new_event", **label["set"]}
                    if label["event"]:
                        finding = {
                            "type": "correction",
                            "event": events[label["event"]],
                            "set": values,
                        }
                    thread["findings"].append(finding | {"evidence": evidence})
        return good

    server.interfere = answer
    model = dreaming.checked_model(provider="openai", name="stub", base_url=f"{server.url}/v1")
    counts, error = dream_quality.score(WEEK, tmp_path / "home", model)
    assert error is None and counts["tokens"]
    return [counts[name] for name in ("found", "partly", "wrong", "duplicates")]


def test_whole_partial_wrong_and_doubled_answers(server, tmp_path):
    def labels(after):
        supervision, _, _, inspection, *_ = after
        ramen = next(each for each in after if not each["event"])
        return [
            supervision,
            inspection | {"event": None, "set": inspection["set"] | {"title": "Inspection"}},
            {"event": None, "set": {"title": "Tulips", "start": "2027-03-07"}, "evidence": ["d05"]},
            ramen | {"set": ramen["set"] | {"status": "tentative"}},
        ]

    assert scored(server, tmp_path, labels) == [1, 1, 1, 1]


def test_no_answers(server, tmp_path):
    assert scored(server, tmp_path, lambda after: []) == [0, 0, 0, 0]


def test_an_extra_date_answers_to_the_label_of_a_new_event(server, tmp_path):
    server.on("Saturday March 13 at 10:00", "new_occurrence", event="E6", start="2027-03-13T10:00")
    model = dreaming.checked_model(provider="openai", name="stub", base_url=f"{server.url}/v1")
    counts, _ = dream_quality.score(weeks.FOLDER / "parent.json", tmp_path / "home", model)
    assert (counts["found"], counts["wrong"], counts["duplicates"]) == (1, 0, 0)
