"""A loopback stand-in for a model, speaking both APIs. It knows only the answers it is given."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations

_FINISH = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


@dataclass
class Sent:
    path: str
    headers: dict
    body: dict

    @property
    def threads(self):
        return [json.loads(line) for line in self.body["messages"][-1]["content"].split("\n")]

    @property
    def asked(self):
        return [message["id"] for thread in self.threads for message in thread["messages"]]

    @property
    def text(self):
        system = [block["text"] for block in self.body.get("system", [])]
        return "\n".join(system + [message["content"] for message in self.body["messages"]])


@dataclass
class Response:
    answer: dict | str = ""
    stop: str = "end_turn"
    status: int = 200
    headers: dict = field(default_factory=lambda: {"retry-after": "0"})
    input_tokens: int | None = None
    hang: bool = False
    """Until the server closes."""
    raw: str | None = None


class ModelServer:
    """Accounts for every message. `on` adds findings; `interfere` can replace any response."""

    def __init__(self):
        self.requests: list[Sent] = []
        self.interfere = lambda sent, response: response
        self.same = lambda first, second: False
        """Whether, in the closing pass, it takes these two events' cards for one plan."""
        self._rules = []
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self._http.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def config(self, provider="anthropic", **more):
        """The `[model]` table that chooses it."""
        url = self.url if provider == "anthropic" else f"{self.url}/v1"
        table = {"provider": provider, "name": "stub", "base_url": url, **more}
        return "\n[model]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in table.items())

    def on(self, words, type, *, citing=(), **finding):
        """Answer a message that holds these words with a finding, by default quoting them.

        It also quotes the words in `citing`, and finds nothing unless the thread shows them.
        """
        self._rules.append((words, citing, {"type": type, **finding}))

    def correct(self, words, event, *, onward=False, citing=(), **values):
        changed = [{"field": name, "value": value} for name, value in values.items()]
        self.on(words, "correction", event=event, set=changed, onward=onward, citing=citing)

    def respond(self, sent):
        self.requests.append(sent)
        threads = [
            {
                "thread": thread["thread"],
                "findings": list(self._findings(thread)),
                "read": [message["id"] for message in thread["messages"]],
            }
            for thread in sent.threads
        ]
        response = self.interfere(sent, Response({"threads": threads}))
        if response.hang:
            self._closing.wait()
        return response

    def _findings(self, thread):
        cards = thread.get("events", [])
        for first, second in combinations([] if thread["messages"] else cards, 2):
            if self.same(first, second):
                pair = {"event": first["id"], "other": second["id"]}
                yield {"type": "same_event", "evidence": [], **pair}
        shown = [(one["id"], one["text"]) for one in thread.get("earlier", []) + thread["messages"]]
        shown += [(q["message"], q["quote"]) for card in cards for q in card.get("evidence", [])]
        for message in thread["messages"]:
            for words, citing, finding in self._rules:
                also = [next((m for m, text in shown if quote in text), None) for quote in citing]
                if words in message["text"] and all(also):
                    cited = zip([*also, message["id"]], [*citing, words], strict=True)
                    yield {"evidence": [{"message": m, "quote": q} for m, q in cited], **finding}


def reply_body(sent, response):
    text = response.answer if isinstance(response.answer, str) else json.dumps(response.answer)
    if response.status != 200:
        return {"type": "error", "error": {"type": "api_error", "message": text}}
    read, written = response.input_tokens or len(sent.text) // 4, len(text) // 4
    if not response.input_tokens and (read + 1) % 1024 <= 1:
        read += 2  # Exactly a context's size would read as a cut prompt.
    if sent.path == "/v1/messages":
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": sent.body["model"],
            "content": [{"type": "text", "text": text}],
            "stop_reason": response.stop,
            "usage": {
                "input_tokens": read - read // 2,
                "cache_read_input_tokens": read // 2,
                "output_tokens": written,
            },
        }
    choice = {"message": {"content": text}, "finish_reason": _FINISH.get(response.stop)}
    return {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": written}}


def _handler(server):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            sent = Sent(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
            response = server.respond(sent)
            payload = (response.raw or json.dumps(reply_body(sent, response))).encode()
            self.send_response(response.status)
            for name, value in ({"Content-Type": "application/json"} | response.headers).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

        def log_message(self, *_):
            pass

    return Handler
