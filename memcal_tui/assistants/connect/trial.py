"""The round trip that ends a connection: what was installed is run, and must bring a brief."""

import asyncio
import json
import shutil
import subprocess
import sys

from memcal_tui.assistants.client import TOOL_SECONDS, WARNING
from memcal_tui.assistants.connect import coding_setup, hermes_setup, openclaw_setup
from memcal_tui.assistants.connect.target import Target
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.text import one_line

_OPENING = "Memcal rendered"
_SECONDS = 2 * TOOL_SECONDS
_AS_HERMES = """import sys, pathlib
folder = pathlib.Path(sys.argv[1])
sys.path.insert(0, str(folder.parent))
provider = __import__(folder.name).Provider(folder)
provider.initialize("connect", platform="cli")
print(provider.handle_tool_call("memcal_brief", {}))
"""
_AS_OPENCLAW = """const tools = {};
(await import(process.argv[1])).default.register({
  on() {},
  registerTool(make, { name }) { tools[name] = make({ senderIsOwner: true }); },
});
console.log((await tools.memcal_brief.execute("connect", {})).content[0].text);
"""


def of_openclaw(target: Target) -> list[str]:
    if not (node := shutil.which("node")):
        return ["The plugin was not tried, since node is not on the PATH."]
    plugin = (openclaw_setup.plugin_folder(target) / "index.js").as_uri()
    answer = _run([node, "--input-type=module", "--eval", _AS_OPENCLAW, plugin], "")
    return [_judged("The plugin", answer)]


def of_hermes(target: Target) -> list[str]:
    bare_python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", _AS_HERMES]
    return [
        _judged("The plugin", _run([*bare_python, str(hermes_setup.plugin_folder(target))], ""))
    ]


def of_coding(home: Home, target: Target) -> list[str]:
    hook = coding_setup.handler(home, target.host)
    command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
    payload = {"session_id": "connect", "hook_event_name": "SessionStart", "source": "compact"}
    # First, because its errors name their cause, and because a new home is slow to open once.
    by_server = _judged("The MCP server", asyncio.run(_ask_server(home, target.host)))
    return [_judged("The hook", _run(command, json.dumps(payload))), by_server]


async def _ask_server(home: Home, host: str) -> str:
    from mcp import Client, StdioServerParameters

    entry = coding_setup.mcp_server(home, host)
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry["env"])
    try:
        async with asyncio.timeout(_SECONDS), Client(server) as client:
            result = await client.call_tool("memcal_brief", {})
    except Exception as error:
        return f"no answer ({type(error).__name__})"
    return " ".join(getattr(part, "text", "") for part in result.content)


def _run(command: list[str], given: str) -> str:
    try:
        ended = subprocess.run(command, input=given.encode(), capture_output=True, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"no answer ({type(error).__name__})"
    return (ended.stdout or ended.stderr[-300:]).decode(errors="replace")


def _judged(part: str, answer: str) -> str:
    if _OPENING not in answer:
        cause = one_line(answer.rpartition(f"{WARNING} Cause: ")[2], 700)
        raise MemcalError(f"{part} is installed but brought no brief: {cause} Then connect again.")
    return f"{part} brought a brief."
