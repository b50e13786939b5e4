"""Claude Code as the model: no tools, hooks, MCP servers, memory files or saved conversation."""

import re
from typing import Any

import msgspec

from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm import exchange, local_program
from memcal_tui.dream.llm.exchange import Dialect, Reply, Request

_ARGUMENTS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--output-format", "json"),
)
_VARIABLES = {
    # Otherwise "@/any/path" in a message makes it read that file and send it, even with no tools.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
_SIGNED_OUT = re.compile(r"not logged in|/login|oauth|authenticat", re.IGNORECASE)
_AT_LIMIT = re.compile(r"usage limit|hit your .{0,30}limit|limit reached|resets", re.IGNORECASE)


class _Usage(msgspec.Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Result(msgspec.Struct):
    subtype: str
    is_error: bool = False
    api_error_status: int | None = None
    result: str = ""
    structured_output: Any = None
    usage: _Usage = msgspec.field(default_factory=_Usage)


def send(
    model: Model, key: str | None, request: Request, schema: dict[str, Any], dialect: Dialect
) -> Reply:
    variables = _VARIABLES | ({"ANTHROPIC_BASE_URL": model.base_url} if model.base_url else {})
    with local_program.scratch(instructions=request.instructions) as folder:
        arguments = [
            *_ARGUMENTS,
            f"--system-prompt-file={folder / 'instructions'}",
            f"--model={model.name}",
            f"--json-schema={msgspec.json.encode(schema).decode()}",
            *([f"--effort={model.effort}"] if model.effort else []),
        ]
        printed = local_program.run(model, arguments, folder, request.own_text, variables)
    if printed is None:
        return exchange.timed_out()
    try:
        result = msgspec.json.decode(printed[0], type=_Result)
    except (ValueError, RecursionError):
        return local_program.not_understood(model, "".join(printed))
    if result.is_error and result.subtype != "error_max_structured_output_retries":
        return _failure(model, result)
    usage, answer = result.usage, result.structured_output
    read = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
    # Prose in place of the structured answer then fails the check that every answer gets.
    text = result.result if answer is None else msgspec.json.encode(answer).decode()
    return Reply(text, read, usage.cache_read_input_tokens, usage.output_tokens)


def _failure(model: Model, result: _Result) -> Reply:
    status, reason = result.api_error_status, result.result
    if status == 401 or (status in (None, 403) and _SIGNED_OUT.search(reason)):
        return local_program.signed_out(model)
    if status == 429 or _AT_LIMIT.search(reason):
        return local_program.at_usage_limit(model)
    if status is not None:
        return exchange.http_failure(status, {}, reason)
    if "connect" in reason.lower():
        return exchange.unreachable()
    return local_program.not_understood(model, reason)
