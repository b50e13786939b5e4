"""Asks the chosen model, with the same retries and checks for every provider."""

import threading
from functools import cached_property
from importlib import import_module
from typing import Any

from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm import api_keys, exchange
from memcal_tui.dream.llm.exchange import Dialect, Reply, Request

PAUSES = (1.0, 4.0)
"""Seconds before each retry, unless the server names its own."""
_LONGEST_PAUSE = 120


class ModelClient:
    def __init__(self, model: Model, stop: threading.Event) -> None:
        self.model, self.stop = model, stop
        # OpenAI's newer models refuse the cap's old name, and Ollama knows no other.
        new_name = model.is_providers_own or model.is_azure
        self._dialect = Dialect(
            model.reasoning_tokens,
            "max_completion_tokens" if new_name else "max_tokens",
            declines_storage=model.traits.stores_by_default,
        )

    @cached_property
    def key(self) -> str | None:
        """Fetched only once there is something to send: the command may prompt."""
        return api_keys.key_for(self.model)

    def ask(self, request: Request, schema: dict[str, Any]) -> Reply:
        reply = self._send(request, schema)
        for usual in PAUSES:
            pause = usual if reply.retry_after is None else reply.retry_after
            if reply.fault not in exchange.PASSING or self.stop.is_set():
                break
            if pause > _LONGEST_PAUSE:
                return reply.failing("setup", f"{reply.error} It asks for a long pause.")
            if not self.stop.wait(pause):
                reply = self._send(request, schema)
        if reply.fault and self.key:
            reply.text = reply.text.replace(self.key, "[key]")
        # The providers refuse a prompt that is too long, so there the guess could only misfire.
        if not self.model.is_providers_own and exchange.was_cut(request, reply.input_tokens):
            return reply.failing(
                "cut",
                f"The model's server read only {reply.input_tokens:,} tokens of the prompt. "
                "Raise its context size, or set context_tokens under [model] to match.",
            )
        if reply.text and not reply.input_tokens and reply.fault in (None, "answer"):
            # A server that counts nothing must still use up the budget.
            reply.input_tokens = exchange.tokens(request.text)
            reply.output_tokens = reply.output_tokens or exchange.tokens(reply.text)
        return reply

    def _send(self, request: Request, schema: dict[str, Any]) -> Reply:
        provider = import_module(f"{__package__}.{self.model.traits.module}")
        dialect = self._dialect
        while True:
            reply: Reply = provider.send(self.model, self.key, request, schema, dialect)
            turned_down = reply.fault == "size" and not reply.input_tokens
            if not turned_down or (plainer := dialect.without_refused(reply.text)) == dialect:
                break
            dialect = plainer
        if not reply.fault:
            self._dialect = dialect
        return reply
