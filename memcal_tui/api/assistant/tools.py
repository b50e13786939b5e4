"""The operations as tools for a model: their names, their schemas, and calls to them."""

from typing import Any

import msgspec

from memcal_tui.api.assistant import OPERATIONS
from memcal_tui.api.assistant.operation import BadParameters, Json, Operation
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.limits import TOOL_RESULT_CHARS
from memcal_tui.text import one_line

_REQUIRED_OF_A_TOOL = {"review": ["event"]}


def described() -> list[Json]:
    return [
        {
            "name": name,
            "description": operation.description,
            "parameters": _schema(operation),
            "read_only": operation.read_only,
        }
        for name, operation in _offered().items()
    ]


def call(home: Home, name: str, arguments: Json) -> Json:
    offered = _offered()
    if name not in offered:
        raise Refusal(f"There is no tool '{one_line(name, 40)}'. Use one of: {', '.join(offered)}.")
    operation = offered[name]
    for field in _REQUIRED_OF_A_TOOL.get(operation.name, ()):
        if not arguments.get(field):
            raise BadParameters(f"{name} needs '{field}'. Call it once for each {field}.")
    result = operation(home, arguments)
    if operation.read_only and len(msgspec.json.encode(result).decode()) > TOOL_RESULT_CHARS:
        raise Refusal(
            f"The result is over {TOOL_RESULT_CHARS:,} characters. Ask for less: "
            "a lower limit, fewer dates or a narrower query."
        )
    return result


def _offered() -> dict[str, Operation]:
    return {f"memcal_{name}": each for name, each in OPERATIONS.items() if each.tool}


def _schema(operation: Operation) -> Json:
    whole = msgspec.json.schema(operation.parameters)
    schema: Json = _inlined(whole, whole.pop("$defs"))
    schema["required"] = schema.get("required", []) + _REQUIRED_OF_A_TOOL.get(operation.name, [])
    return schema


def _inlined(schema: Json, definitions: Json) -> Any:
    """No references, and a plain type where null only means absent: many hosts need both."""
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    schema.pop("title", None)
    if schema.get("default", "") is None:
        del schema["default"]
        choices = [each for each in schema.pop("anyOf", ()) if each != {"type": "null"}]
        if len(choices) == 1:
            return _inlined(choices[0] | schema, definitions)
        schema |= {"anyOf": choices} if choices else {}
    if "enum" in schema and all(isinstance(each, str) for each in schema["enum"]):
        schema["type"] = "string"
    if "items" in schema:
        schema["items"] = _inlined(schema["items"], definitions)
    if "anyOf" in schema:
        schema["anyOf"] = [_inlined(each, definitions) for each in schema["anyOf"]]
    if "properties" in schema:
        fields = schema["properties"].items()
        schema["properties"] = {name: _inlined(each, definitions) for name, each in fields}
    return schema
