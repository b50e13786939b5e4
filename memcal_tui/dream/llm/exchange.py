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
_MOST_TOKENS = 100_000_000
_SMALLEST_CONTEXT = 2000
# Not "quota" or "billing" alone: some servers use those words for a limit by the minute.
_OUT_OF_MONEY = re.compile(
    r"insufficient[_ ](?:quota|balance|credits|funds)|credit[_ ]balance|usage_limit_(?:exc|reach)"
    r"|spend(?:ing)?[_ ]limit|billing_(?:error|hard_limit|not_active|required|unavailable)"
    r"|reached your specified .{0,30}usage limits",
    re.IGNORECASE,
)
_NAMES_THE_CAP = re.compile(
    r"max_(?:completion_)?tokens|context[_ ](?:length|limit|window)|output tokens must be reduced"
)


class Request(msgspec.Struct, frozen=True):
    instructions: str
    """The same in every call."""
    agenda: str
    """The same until an event changes."""
    prompt: str
    answer_tokens: int

    @property
    def text(self) -> str:
        return f"{self.instructions}\n\n{self.own_text}"

    @property
    def own_text(self) -> str:
        """The part that holds the owner's data."""
        return f"{self.agenda}\n\n{self.prompt}"


class Dialect(msgspec.Struct, frozen=True):
    """The optional parameters of a request, on which servers differ."""

    reasoning_tokens: int
    cap_name: Literal["max_tokens", "max_completion_tokens"]
    declines_storage: bool
    """Whether to send `store: false`."""

    def without_refused(self, reason: str) -> "Dialect":
        """Gives up the parameter that a server's refusal names, if it names one."""
        if self.declines_storage and re.search(r"\bstore\b", reason):
            return msgspec.structs.replace(self, declines_storage=False)
        if self.cap_name == "max_tokens" and "max_completion_tokens" in reason:
            return msgspec.structs.replace(self, cap_name="max_completion_tokens")
        if _NAMES_THE_CAP.search(reason):
            return msgspec.structs.replace(self, reasoning_tokens=0)
        return self


class Reply(msgspec.Struct):
    text: str = ""
    input_tokens: int = 0
    """With those read from a cache."""
    cached_tokens: int = 0
    output_tokens: int = 0
    fault: Fault | None = None
    error: str | None = None
    retry_after: float | None = None

    def __post_init__(self) -> None:
        """A count that no call could reach is taken as not given."""
        self.input_tokens, self.cached_tokens, self.output_tokens = (
            count if 0 <= count <= _MOST_TOKENS else 0
            for count in (self.input_tokens, self.cached_tokens, self.output_tokens)
        )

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
        remedy = "If this goes on with a model that reasons, lower effort under [model]."
        return reply.failing("size", f"The model's answer was cut off. {remedy}")
    if reason in ("refusal", "content_filter"):
        return reply.failing("answer", "The model refused to answer.")
    return reply.failing("answer", "The model stopped before it had finished its answer.")


def http_failure(status: int, headers: Mapping[str, str], body: str) -> Reply:
    server = "The model's server"
    if status == 402 or (status in (400, 403, 429) and _OUT_OF_MONEY.search(body)):
        cause = f"The model's account is out of credit or at its spending limit (HTTP {status})."
        return Reply().failing("setup", f"{cause} Add credit or raise the limit with the provider.")
    if status in (401, 403):
        # The body can repeat the key.
        remedy = "Give a working one with 'memcal model set'."
        return Reply().failing("setup", f"{server} refused the key (HTTP {status}). {remedy}")
    reply = Reply(body[:2000], retry_after=_asked_pause(headers))
    # OpenAI's answer to one call that exceeds a whole minute's tokens. No pause would help.
    too_large = status == 429 and "Request too large" in body
    if (status in (408, 409, 429) and not too_large) or status >= 500:
        fault: Fault = "broken" if status == 500 else "busy"
        return reply.failing(fault, f"{server} is busy or failing (HTTP {status}).")
    if status in (400, 422) and re.search(r"(?:\b|_)effort\b", body):
        remedy = "Change or remove effort under [model]."
        return reply.failing("setup", f"The model does not take that effort. {remedy}")
    if status in (400, 413, 422) or too_large:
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


def _asked_pause(headers: Mapping[str, str]) -> float | None:
    """In the order in which both makers' SDKs read them."""
    if (milliseconds := _number(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    return _number(headers.get("retry-after", ""))


def _number(header: str) -> float | None:
    try:
        return float(header) if 0 <= float(header) < math.inf else None
    except ValueError:
        return None
