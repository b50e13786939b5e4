"""Where servers differ: in the parameters that they take, and in how they ask for money."""

import json

import httpx
import pytest

from memcal_tui.api.owner import dreaming
from memcal_tui.dream.llm import exchange
from memcal_tui.errors import Refusal
from tests.support.model_server import Response


def error(status, **fields):
    return Response(status=status, raw=json.dumps({"error": fields}))


def two_calls(life):
    for number in range(30):
        life.say("hello", f"thread {number}")


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, message="Your credit balance is too low to access the Anthropic API."),
        error(400, message="You have reached your specified workspace API usage limits."),
        error(429, type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
        error(429, type="insufficient_quota", code="credit_balance_exhausted"),
        error(402, message="Payment required"),
    ],
)
def test_running_out_of_money_is_named_and_not_retried(life, server, nights, provider, refusal):
    two_calls(life)
    server.interfere = lambda sent, good: refusal
    assert "out of credit" in nights.failing_dream().error
    assert (len(server.requests), len(nights.backlog())) == (1, 30)


def test_a_call_over_a_minutes_tokens_is_made_smaller_and_not_repeated(life, server, nights):
    for number in range(4):
        life.say("hello", f"thread {number}")
    refusal = error(429, message="Request too large for gpt on tokens per min (TPM): Limit 30000")
    server.interfere = lambda sent, good: refusal if len(sent.asked) > 2 else good
    assert nights.dream().reviewed == 4
    assert [len(sent.asked) for sent in server.requests].count(4) == 1


def test_a_pause_in_milliseconds_is_taken_first():
    headers = {"retry-after-ms": "1500", "retry-after": "2"}
    assert exchange.http_failure(429, headers, "").retry_after == 1.5


def test_a_rate_limit_that_speaks_of_billing_is_retried(life, server, nights, provider):
    life.say("hello")
    replies = iter([error(429, message="Quota per minute exceeded. Check your billing details.")])
    server.interfere = lambda sent, good: next(replies, good)
    assert nights.dream().reviewed == 1


@pytest.mark.parametrize(
    ("parameter", "refusal"),
    [
        ("store", error(400, message='Invalid JSON payload received. Unknown name "store"')),
        ("store", error(422, type="extra_forbidden", loc=["body", "store"])),
        ("max_tokens", error(400, message="Unsupported. Use 'max_completion_tokens' instead.")),
    ],
)
def test_a_refused_parameter_is_given_up_for_the_night(life, server, nights, parameter, refusal):
    two_calls(life)
    nights.choose("openai")
    server.interfere = lambda sent, good: refusal if parameter in sent.body else good
    assert nights.dream().reviewed == 30
    assert [parameter in sent.body for sent in server.requests] == [True, False, False]
    assert server.requests[0].body["store"] is False


@pytest.mark.parametrize(
    ("url", "cap", "reasons"),
    [
        ("https://api.openai.com/v1", "max_completion_tokens", True),
        ("https://eu.api.openai.com/v1", "max_completion_tokens", True),
        ("https://mine.openai.azure.com/openai/v1", "max_completion_tokens", True),
        ("https://notapi.openai.com.example/v1", "max_tokens", False),
    ],
)
def test_each_host_gets_the_cap_that_it_knows(life, nights, monkeypatch, url, cap, reasons):
    bodies = []

    def post(address, json, **_):
        bodies.append(json)
        return httpx.Response(401)

    monkeypatch.setattr(httpx, "post", post)
    nights.choose("openai", base_url=url, key_command="echo dummy")
    life.say("hello")
    nights.failing_dream()
    (body,) = bodies
    assert {key: body[key] > 16_000 for key in body if key.startswith("max_")} == {cap: reasons}
    assert body["store"] is False


def test_reasoning_has_room_of_its_own_unless_the_model_refuses_so_much(
    life, server, nights, provider
):
    life.say("hello")
    nights.choose(provider, effort="low")
    refusal = error(400, message="max_tokens is too large. This model supports at most 16384.")
    server.interfere = lambda sent, good: refusal if sent.body["max_tokens"] > 16_384 else good
    assert nights.dream().reviewed == 1
    first, second = (sent.body for sent in server.requests)
    assert first["max_tokens"] >= 32_000
    assert (second.get("reasoning_effort") or second["output_config"]["effort"]) == "low"


def test_an_effort_that_cannot_be_used_is_named(life, server, nights, provider):
    two_calls(life)
    nights.choose(provider, effort="max")
    server.interfere = lambda sent, good: error(400, message="Unsupported: 'reasoning_effort'")
    assert "remove effort" in nights.failing_dream().error
    assert len(server.requests) == 1
    with pytest.raises(Refusal, match="effort"):
        dreaming.checked_model(provider="anthropic", name="m", effort="minimal")
