"""What goes to a model and what comes back, whoever serves it."""

import math
import re
from collections.abc import Mapping
from typing import Literal

import msgspec

Fault = Literal["setup", "busy", "broken", "server", "size", "cut", "answer"]
"""`setup` ends the review. `size` and `cut` call for less in a call."""
PASSING = ("busy", "broken")
"""These are retried. Only `broken` may have been caused by what was sent."""

_BYTES_A_TOKEN = 3
_PIECE = re.compile(r"[^\W\d_]+|\d{1,3}|[^\w\s]+")
_SMALLEST_CONTEXT = 2000


class Request(msgspec.Struct, frozen=True):
    instructions: str
    """The same in every call."""
    agenda: str
    """The same until an event changes."""
    prompt: str
    answer_tokens: int

    @property
    def text(self) -> str:
        return f"{self.instructions}\n\n{self.agenda}\n\n{self.prompt}"


class Reply(msgspec.Struct):
    text: str = ""
    input_tokens: int = 0
    """With those read from a cache."""
    cached_tokens: int = 0
    output_tokens: int = 0
    fault: Fault | None = None
    error: str | None = None
    retry_after: float | None = None

    def failing(self, fault: Fault, error: str) -> "Reply":
        return msgspec.structs.replace(self, fault=fault, error=error)


def tokens(text: str) -> int:
    """An estimate that errs high for most languages."""
    return len(text.encode()) // _BYTES_A_TOKEN + 1


def was_cut(request: Request, read: int) -> bool:
    """Some servers drop what does not fit and answer as usual. Only their count shows it."""
    if read < _SMALLEST_CONTEXT:
        return False
    text = request.text
    fewest = min(0.7 * len(_PIECE.findall(text)), len(text) / 5)
    fills_a_context = (read + 1) % 1024 <= 1 and read < tokens(text)
    return read < fewest or fills_a_context


def stopped(reply: Reply, reason: str | None) -> Reply:
    """Only an answer that came to its own end counts, even if another would parse."""
    if reason in ("end_turn", "stop", "eos", "eos_token"):
        return reply
    if reason in ("max_tokens", "length", "model_context_window_exceeded"):
        return reply.failing("size", "The model's answer was cut off.")
    if reason in ("refusal", "content_filter"):
        return reply.failing("answer", "The model refused to answer.")
    return reply.failing("answer", "The model stopped before it had finished its answer.")


def http_failure(status: int, headers: Mapping[str, str], body: str) -> Reply:
    server = "The model's server"
    if status in (401, 403):
        # The body can repeat the key.
        remedy = "Give a working one with 'memcal model set'."
        return Reply().failing("setup", f"{server} refused the key (HTTP {status}). {remedy}")
    reply = Reply(body[:2000], retry_after=_seconds(headers.get("retry-after", "")))
    if status in (408, 409, 429) or status >= 500:
        fault: Fault = "broken" if status == 500 else "busy"
        return reply.failing(fault, f"{server} is busy or failing (HTTP {status}).")
    if status in (400, 413, 422):
        remedy = "'memcal dream show' has its reason."
        return reply.failing("size", f"{server} turned the request down (HTTP {status}). {remedy}")
    remedy = "Check name and base_url under [model], and the account."
    return reply.failing("setup", f"{server} does not serve this (HTTP {status}). {remedy}")


def timed_out() -> Reply:
    remedy = "If it is only slow, raise timeout_seconds under [model]."
    return Reply().failing("server", f"The model did not answer in time. {remedy}")


def unreachable() -> Reply:
    remedy = "Check the network, that it is running, and base_url under [model]."
    return Reply().failing("busy", f"The model's server could not be reached. {remedy}")


def not_the_api() -> Reply:
    remedy = "Check provider and base_url under [model]."
    return Reply().failing("server", f"The model's server answered in another format. {remedy}")


def _seconds(header: str) -> float | None:
    try:
        return float(header) if 0 <= float(header) < math.inf else None
    except ValueError:
        return None
