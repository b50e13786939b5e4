"""The operations as tools for a model: their names, their schemas, and calls to them."""

from functools import cache
from typing import Any

import msgspec

from memcal_tui.api.assistant import OPERATIONS
from memcal_tui.api.assistant.operation import BadParameters, Json, Operation, Parameters, operation
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.limits import TOOL_RESULT_CHARS
from memcal_tui.text import one_line

_NULL = {"type": "null"}
_CHECKED_ON_CALL = ("title", "additionalProperties", "maxItems", "minimum", "maximum", "default")
"""Left out of schemas, which every turn pays for. A call that breaks one is told so."""


@operation(Parameters, read_only=True, tool=False)
def tools(home: Home, given: Parameters) -> Json:
    """The tools to offer a model, with their JSON Schemas."""
    return {"tools": described()}


class ToolParameters(Parameters):
    name: str
    arguments: dict[str, Any] = {}  # noqa: RUF012


@operation(ToolParameters, tool=False)
def tool(home: Home, given: ToolParameters) -> Json:
    """A model's call of one of those tools."""
    return call(home, given.name, given.arguments)


def call(home: Home, name: str, arguments: Json) -> Json:
    if (called := _offered().get(name)) is None:
        names = ", ".join(_offered())
        raise Refusal(f"There is no tool '{one_line(name, 40)}'. Use one of: {names}.")
    if called.name == "review" and not (arguments.get("event") or arguments.get("receipt")):
        raise BadParameters(f"{name} needs 'event', or the 'receipt' that memcal_catch_up gave.")
    result = called(home, arguments)
    if called.read_only and len(msgspec.json.encode(result).decode()) > TOOL_RESULT_CHARS:
        raise Refusal(
            f"The result is over {TOOL_RESULT_CHARS:,} characters. Ask for less: "
            "a lower limit, fewer dates or a narrower query."
        )
    return result


def described() -> list[Json]:
    return [
        {
            "name": name,
            "description": offered.description,
            "parameters": _schema(offered),
            "read_only": offered.read_only,
        }
        for name, offered in _offered().items()
    ]


@cache
def _offered() -> dict[str, Operation]:
    return {f"memcal_{name}": declared for name, declared in OPERATIONS.items() if declared.tool}


def _schema(offered: Operation) -> Json:
    whole = msgspec.json.schema(offered.parameters)
    return _inlined(whole, whole.pop("$defs"))


def _inlined(schema: Json, definitions: Json) -> Json:
    """No references, and a plain type where null only means absent: many hosts need both."""
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    optional = schema.get("default", "") is None
    for key in _CHECKED_ON_CALL:
        schema.pop(key, None)
    if schema.get("required") == []:
        del schema["required"]
    choices = [part for part in schema.pop("anyOf", ()) if not (optional and part == _NULL)]
    if len(choices) == 1:
        return _inlined(choices[0] | schema, definitions)
    schema |= {"anyOf": choices} if choices else {}
    if "enum" in schema and all(isinstance(part, str) for part in schema["enum"]):
        schema["type"] = "string"
    if "items" in schema:
        schema["items"] = _inlined(schema["items"], definitions)
    if "anyOf" in schema:
        schema["anyOf"] = [_inlined(part, definitions) for part in schema["anyOf"]]
    if "properties" in schema:
        fields = schema["properties"].items()
        schema["properties"] = {name: _inlined(part, definitions) for name, part in fields}
    return schema
