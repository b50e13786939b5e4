"""The Messages API, through the anthropic SDK."""

import os
from typing import Any

import anthropic
import msgspec
from anthropic.types import OutputConfigParam

from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm import exchange
from memcal_tui.dream.llm.exchange import Dialect, Reply, Request


class _Block(msgspec.Struct):
    type: str
    text: str = ""


class _Counts(msgspec.Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class _MessageReply(msgspec.Struct):
    """The SDK checks no types, and a server that copies its API may get any of them wrong."""

    content: list[_Block]
    usage: _Counts
    stop_reason: str | None = None


def send(
    model: Model, key: str | None, request: Request, schema: dict[str, Any], dialect: Dialect
) -> Reply:
    output: OutputConfigParam = {
        "format": {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
    }
    if model.effort and model.effort != "none" and model.effort != "minimal":
        output["effort"] = model.effort
    try:
        with _client(model, key) as client:
            message = client.messages.create(
                model=model.name,
                max_tokens=request.answer_tokens + dialect.reasoning_tokens,
                system=[
                    {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}
                    for text in (request.instructions, request.agenda)
                ],
                messages=[{"role": "user", "content": request.prompt}],
                output_config=output,
            )
        answer = msgspec.convert(message, _MessageReply, from_attributes=True)
    except anthropic.APIStatusError as error:
        return exchange.http_failure(error.status_code, error.response.headers, error.response.text)
    except anthropic.APITimeoutError:
        return exchange.timed_out()
    except anthropic.APIConnectionError:
        return exchange.unreachable()
    except (anthropic.APIError, ValueError, OverflowError, RecursionError):
        return exchange.not_the_api()
    usage, text = answer.usage, "".join(b.text for b in answer.content if b.type == "text")
    cached = usage.cache_read_input_tokens or 0
    reply = Reply(
        text.encode(errors="ignore").decode(),
        (usage.input_tokens or 0) + (usage.cache_creation_input_tokens or 0) + cached,
        cached,
        usage.output_tokens or 0,
    )
    return exchange.stopped(reply, answer.stop_reason)


def _client(model: Model, key: str | None) -> anthropic.Anthropic:
    """Whatever is left unsaid here, the SDK takes from the environment."""
    key = key or "none"
    ambient = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
    headers: dict[str, Any] = {
        line.partition(":")[0].strip(): anthropic.omit for line in ambient if ":" in line
    }
    return anthropic.Anthropic(
        api_key=key,
        base_url=model.address,
        timeout=model.timeout_seconds,
        max_retries=0,
        open_telemetry=False,
        default_headers=headers | {"Authorization": f"Bearer {key}"},
        http_client=anthropic.DefaultHttpxClient(
            follow_redirects=False, trust_env=not model.is_local
        ),
    )
