"""Codex as the model: no shell, web, hooks, MCP servers, project files or saved conversation."""

import json
import re
from contextlib import suppress
from typing import Any

import msgspec

from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm import exchange, local_program
from memcal_tui.dream.llm.exchange import Dialect, Reply, Request

# One tool, which runs JavaScript, cannot be turned off. The sandbox keeps it from writing.
_ARGUMENTS = (
    "exec --ignore-user-config --ignore-rules --ephemeral --skip-git-repo-check --json "
    "--sandbox=read-only"
).split()
_DISABLED = (
    "hooks shell_tool unified_exec apps plugins multi_agent goals view_image image_generation "
    "sleep_tool tool_suggest browser_use computer_use memories unbounded_connection_retries "
    "daemon_auto_start"
).split()
_SETTINGS: dict[str, object] = {
    "web_search": "disabled",
    "approval_policy": "never",
    "agents.enabled": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "analytics.enabled": False,
}
_STATUS = re.compile(r"status:? (\d{3})")


class _Item(msgspec.Struct):
    type: str
    text: str = ""


class _Usage(msgspec.Struct):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0


class _Error(msgspec.Struct):
    message: str


class _Line(msgspec.Struct):
    type: str
    item: _Item | None = None
    usage: _Usage | None = None
    error: _Error | None = None


def send(
    model: Model, key: str | None, request: Request, schema: dict[str, Any], dialect: Dialect
) -> Reply:
    files = {"instructions": request.instructions, "schema": json.dumps(schema)}
    with local_program.scratch(**files) as folder:
        settings = _settings(model) | {"model_instructions_file": str(folder / "instructions")}
        arguments = [
            *_ARGUMENTS,
            *(f"--disable={feature}" for feature in _DISABLED),
            *(f"--config={name}={json.dumps(value)}" for name, value in settings.items()),
            *([] if model.name == model.traits.default_name else [f"--model={model.name}"]),
            f"--output-schema={folder / 'schema'}",
            "-",
        ]
        printed = local_program.run(model, arguments, folder, request.own_text, {})
    if printed is None:
        return exchange.timed_out()
    answer = ""
    for text in printed[0].split("\n"):
        with suppress(ValueError, RecursionError):
            line = msgspec.json.decode(text, type=_Line)
            if line.type == "item.completed" and line.item and line.item.type == "agent_message":
                answer = line.item.text
            elif line.type == "turn.completed" and (used := line.usage):
                return Reply(
                    answer, used.input_tokens, used.cached_input_tokens, used.output_tokens
                )
            elif line.type == "turn.failed" and line.error:
                return _failure(model, line.error.message)
    return local_program.not_understood(model, "".join(printed))


def _settings(model: Model) -> dict[str, object]:
    settings = _SETTINGS | ({"model_reasoning_effort": model.effort} if model.effort else {})
    if model.base_url is None:
        return settings
    server = {
        "name": "memcal",
        "base_url": model.base_url,
        "wire_api": "responses",
        "requires_openai_auth": True,
        "request_max_retries": 0,
        "stream_max_retries": 0,
    }
    described = {f"model_providers.memcal.{name}": value for name, value in server.items()}
    return settings | described | {"model_provider": "memcal"}


def _failure(model: Model, reason: str) -> Reply:
    """Codex gives a failure only in words."""
    status = int(found[1]) if (found := _STATUS.search(reason)) else None
    if status == 401 or re.search(r"(?:log|sign) in again|not logged in", reason, re.IGNORECASE):
        return local_program.signed_out(model)
    if re.search(r"usage limit|quota|out of credits", reason, re.IGNORECASE):
        return local_program.at_usage_limit(model)
    if "context window" in reason:
        return exchange.http_failure(413, {}, reason)
    if status is not None:
        return exchange.http_failure(status, {}, reason)
    if re.search(r"disconnected|connection|high demand", reason, re.IGNORECASE):
        return exchange.unreachable()
    return local_program.not_understood(model, reason)
