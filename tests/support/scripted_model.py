"""A model that follows a script, in the streaming APIs that the real assistant programs speak."""

import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from uuid import uuid4

INPUT_TOKENS, OUTPUT_TOKENS = 1200, 50


@dataclass
class Call:
    """A tool call. The tool is found among those offered by the end of its name."""

    name: str
    arguments: dict = field(default_factory=dict)
    namespace: str | None = None
    """For Codex's own tools. Without it, Codex calls an MCP tool of memcal's from JavaScript."""


@dataclass
class HttpError:
    status: int
    body: dict


@dataclass
class ModelRequest:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the body, in order."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        offered = self.body.get("tools", [])
        nested = [one for tool in offered for one in tool.get("functionDeclarations", [tool])]
        return [tool.get("function", tool).get("name", "") for tool in nested]

    def last(self, pattern):
        """The last match in the text, as `re.findall` gives it."""
        found = re.findall(pattern, self.text)
        assert found, f"{pattern} is not in the request"
        return found[-1]


class ScriptedModel:
    """Each step is a reply's text, a `Call`, an `HttpError`, or a function from request to one."""

    def __init__(self):
        self.steps = []
        self.default = "Done."
        """The step taken when the script has run out."""
        self.is_aside = lambda request: False
        """Whether a request, such as one for a title, is answered outside the script."""
        self.requests: list[ModelRequest] = []
        self.errors: list[Exception] = []

    def step_for(self, request):
        if self.is_aside(request):
            return "Aside."
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else self.default
        try:
            return step(request) if callable(step) else step
        except Exception as error:
            self.errors.append(error)
            return "The script failed."


class ModelHandler(BaseHTTPRequestHandler):
    """Serves one connection. Its `server` is the `ScriptedModel`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = ModelRequest(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        api = _APIS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        step = self.server.step_for(request) if api else HttpError(404, {})
        if isinstance(step, HttpError):
            self._send(step.status, "application/json", json.dumps(step.body))
            return
        events = (
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in api(request, step)
        )
        self._send(200, "text/event-stream", "".join(events))

    def do_GET(self):
        self._send(404, "application/json", "{}")

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _offered(request, call):
    return next((name for name in request.tools if name.endswith(call.name)), call.name)


def _anthropic(request, step):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "input": {}}
        block["name"] = _offered(request, step)
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": request.body["model"], "usage": usage}
    stop = "tool_use" if isinstance(step, Call) else "end_turn"
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(request, step):
    if not isinstance(step, Call):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif step.namespace:
        item = {"type": "function_call", "name": step.name, "namespace": step.namespace}
        item |= {"call_id": uuid4().hex, "arguments": json.dumps(step.arguments)}
    else:
        result = f"await tools.mcp__memcal__{step.name}({json.dumps(step.arguments)})"
        item = {"type": "custom_tool_call", "name": "exec", "namespace": "functions"}
        item |= {"call_id": uuid4().hex, "input": f"text(({result}).content[0].text)"}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    response = {"id": f"resp_{uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _gemini(request, step):
    part = {"text": step}
    if isinstance(step, Call):
        part = {"functionCall": {"name": _offered(request, step), "args": step.arguments}}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
    }


def _chat_completions(request, step):
    delta, finish = {"content": step}, "stop"
    if isinstance(step, Call):
        function = {"name": _offered(request, step), "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": uuid4().hex, "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": finish}
    yield {"id": uuid4().hex, "object": "chat.completion.chunk", "choices": [choice]}


_APIS = {
    "messages": _anthropic,
    "responses": _responses,
    "streamGenerateContent": _gemini,
    "completions": _chat_completions,
}
