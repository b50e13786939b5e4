"""The types in which a model answers: one schema and one parser for every provider."""

import re
from functools import cache
from typing import Any, Literal

import msgspec

from memcal_tui.plans.model import Status

_FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)


class CitedQuote(msgspec.Struct):
    message: str
    quote: str


class _Finding(msgspec.Struct):
    # First, so that a model quotes before it concludes.
    evidence: list[CitedQuote]


class NewEvent(_Finding, tag="new_event"):
    title: str
    start: str
    end: str = ""
    location: str = ""
    people: list[str] = []
    status: Status = "confirmed"
    recurrence: str = ""
    zone: str = ""
    settles: str = ""


class FieldValue(msgspec.Struct):
    field: Literal["title", "start", "end", "location", "people", "status", "recurrence", "zone"]
    value: str


class Correction(_Finding, tag="correction"):
    event: str
    set: list[FieldValue]
    onward: bool = False


class NewOccurrence(_Finding, tag="new_occurrence"):
    event: str
    start: str
    location: str = ""


class NotAttending(_Finding, tag="not_attending"):
    event: str
    onward: bool = False


class SameEvent(_Finding, tag="same_event"):
    event: str
    other: str


class Fact(_Finding, tag="fact"):
    subject: str
    attribute: str
    value: str
    corrects: bool = False


class NewLooseEnd(_Finding, tag="loose_end"):
    kind: Literal["todo", "waiting"]
    title: str
    due: str = ""
    who: str = ""
    event: str = ""


class Unsettled(_Finding, tag="unsettled"):
    title: str
    loose_end: str = ""


class LooseEndValue(msgspec.Struct):
    field: Literal["status", "due", "kind", "title", "who"]
    value: str


class LooseEndUpdate(_Finding, tag="loose_end_update"):
    loose_end: str
    set: list[LooseEndValue]


OfLooseEnd = NewLooseEnd | Unsettled | LooseEndUpdate
Finding = NewEvent | Correction | NewOccurrence | NotAttending | SameEvent | Fact | OfLooseEnd


class ThreadAnswer(msgspec.Struct):
    thread: str
    findings: list[Finding]
    read: list[str]


class Answer(msgspec.Struct):
    threads: list[ThreadAnswer]


def parse(text: str) -> Answer:
    """Raises ValueError. A server that ignores the schema may let the model fence its JSON."""
    fenced = _FENCED.fullmatch(text)
    return msgspec.json.decode(fenced[1] if fenced else text, type=Answer)


@cache
def schema() -> dict[str, Any]:
    """In the subset that both APIs enforce: closed objects with every key required."""
    _, definitions = msgspec.json.schema_components([Answer], ref_template="{name}")

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(definitions[node["$ref"]])
        if "anyOf" in node:
            return {"anyOf": [strict(child) for child in node["anyOf"]]}
        if "enum" in node:
            return {"type": "string", "enum": node["enum"]}
        if node["type"] == "array":
            return {"type": "array", "items": strict(node["items"])}
        if node["type"] != "object":
            return {"type": node["type"]}
        properties = {name: strict(child) for name, child in node["properties"].items()}
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}

    return strict(definitions["Answer"])
