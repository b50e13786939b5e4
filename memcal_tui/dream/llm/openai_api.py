"""Chat completions, on any server with OpenAI's API."""

from typing import Annotated, Any

import httpx
import msgspec

from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm import exchange
from memcal_tui.dream.llm.exchange import Dialect, Reply, Request


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Details(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    prompt_tokens_details: _Details | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


def send(
    model: Model, key: str | None, request: Request, schema: dict[str, Any], dialect: Dialect
) -> Reply:
    body = {
        "model": model.name,
        dialect.cap_name: request.answer_tokens + dialect.reasoning_tokens,
        **({"store": False} if dialect.declines_storage else {}),
        **({"reasoning_effort": model.effort} if model.effort else {}),
        "messages": [
            {"role": "system", "content": f"{request.instructions}\n\n{request.agenda}"},
            {"role": "user", "content": request.prompt},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "review", "strict": True, "schema": schema},
        },
    }
    try:
        response = httpx.post(
            f"{model.address}/chat/completions",
            json=body,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=model.timeout_seconds,
            trust_env=not model.is_local,
        )
        if not response.is_success:
            return exchange.http_failure(response.status_code, response.headers, response.text)
        completion = msgspec.json.decode(response.content, type=_Completion)
    except httpx.TimeoutException:
        return exchange.timed_out()
    except httpx.HTTPError:
        return exchange.unreachable()
    except (ValueError, RecursionError):
        return exchange.not_the_api()
    choice, usage = completion.choices[0], completion.usage or _Usage()
    reply = Reply(
        choice.message.refusal or choice.message.content or "",
        usage.prompt_tokens,
        (usage.prompt_tokens_details or _Details()).cached_tokens or 0,
        usage.completion_tokens,
    )
    return exchange.stopped(reply, "refusal" if choice.message.refusal else choice.finish_reason)
