"""Real Hermes in its own environment, and a scripted model for it on loopback."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.servers import tool_environment

CONFIG = """model:
  provider: custom
  default: stub
  base_url: {url}
  api_key: none
  context_length: 128000
security: {{tirith_enabled: false, allow_lazy_installs: false}}
model_catalog: {{enabled: false}}
curator: {{enabled: false}}
memory: {{nudge_interval: 0}}
compression: {{protect_last_n: 2}}
auxiliary:
  title_generation: {{enabled: false}}
  compression: {{provider: custom, model: stub, base_url: "{url}", api_key: none, context_length: 128000}}
"""


def installed():
    return tool_environment("hermes", "hermes-agent==0.19.0") / "python"


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        self.server.requests.append(request)
        step = self.server.script.pop(0) if self.server.script else "Noted."
        message = {"role": "assistant", "content": step}
        if not isinstance(step, str):
            function = {"name": step[0], "arguments": json.dumps(step[1])}
            call = {
                "index": 0,
                "id": f"c{len(self.server.requests)}",
                "type": "function",
                "function": function,
            }
            message = {"role": "assistant", "tool_calls": [call]}
        streamed = request.get("stream")
        finish = "stop" if isinstance(step, str) else "tool_calls"
        choice = {"index": 0, "delta" if streamed else "message": message, "finish_reason": finish}
        body = json.dumps({"id": "r", "model": "stub", "created": 0, "choices": [choice]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        return self.wfile.write(
            (f"data: {body}\n\ndata: [DONE]\n\n" if streamed else body).encode()
        )

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


class Hermes:
    def __init__(self, process, model, log):
        self._process, self._model, self._log = process, model, log
        self.prefetch_seconds = float(self._answer())
        """How long Hermes, as released, waits for a brief."""

    def order(self, *script, **order):
        """Returns the requests that the model got meanwhile."""
        self._model.script, self._model.requests = list(script), []
        print(json.dumps(order), file=self._process.stdin, flush=True)
        self._answer()
        return self._model.requests

    def _answer(self):
        line = self._process.stdout.readline()
        assert line, self._log.read_text()
        return line


@contextmanager
def hermes(python, user, prepare):
    """`prepare` runs once the configuration is written, before Hermes starts."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{model.server_port}/v1"
        (user / ".hermes").mkdir()
        (user / ".hermes/config.yaml").write_text(CONFIG.format(url=url))
        prepare()
        environment = {
            name: os.environ[name] for name in ("HOME", "PATH", "MEMCAL_DEADLINE_SECONDS")
        }
        environment |= {"HERMES_HOME": str(user / ".hermes"), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
        command = [python, "-P", Path(__file__).with_name("hermes_driver.py"), url]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        log = user / "hermes.log"
        with (
            log.open("w") as errors,
            subprocess.Popen(command, env=environment, cwd=user, stderr=errors, **pipes) as process,
        ):
            try:
                yield Hermes(process, model, log)
            finally:
                process.kill()
                model.shutdown()
