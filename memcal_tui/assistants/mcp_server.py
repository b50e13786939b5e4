"""The tools, and the brief as a resource, over MCP's stdio transport."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import msgspec
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from memcal_tui.api.assistant import tools
from memcal_tui.api.assistant.operation import Json
from memcal_tui.api.failures import describe
from memcal_tui.assistants.client import STANDING_RULE, TOOL_SECONDS, Client
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.paths import home_path

BRIEF_URI = "memcal://brief"
_BRIEF_TOOL = "memcal_brief"


class Handlers:
    def __init__(self) -> None:
        self._home: Home | None = None

    async def list_tools(self, *_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(tool) for tool in tools.described()])

    async def call_tool(self, _: Any, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await self._call(asked.name, asked.arguments or {})
        except Exception as error:
            text = describe(error, Path(home_path()))
            if asked.name == _BRIEF_TOOL and not isinstance(error, Refusal):
                text = f"{_warning()} Cause: {text}"
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        content = types.TextContent(text=msgspec.json.encode(result).decode())
        return types.CallToolResult(content=[content], structured_content=result)

    async def list_resources(self, *_: Any) -> types.ListResourcesResult:
        brief = types.Resource(
            name="brief",
            title="Memcal brief",
            uri=BRIEF_URI,
            description="The owner's current plans and their flags, rendered anew on each read.",
            mime_type="text/plain",
        )
        return types.ListResourcesResult(resources=[brief])

    async def read_resource(
        self, _: Any, asked: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if asked.uri != BRIEF_URI:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {BRIEF_URI}.")
        try:
            text = (await self._call(_BRIEF_TOOL, {}))["text"]
        except Exception:
            text = _warning()
        content = types.TextResourceContents(uri=BRIEF_URI, mime_type="text/plain", text=text)
        return types.ReadResourceResult(contents=[content])

    async def _call(self, name: str, arguments: Json) -> Json:
        def work() -> Json:
            # Opened on first use, so that a broken home gives an error that the model can read.
            home = self._home = self._home or Home()
            try:
                with home.db.waiting_at_most(TOOL_SECONDS):
                    return tools.call(home, name, arguments)
            finally:
                home.release()

        return await anyio.to_thread.run_sync(work)


def serve() -> None:
    handlers = Handlers()
    server = Server(
        "memcal",
        version=version("memcal-tui"),
        instructions=STANDING_RULE,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_read_resource=handlers.read_resource,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _tool(described: Json) -> types.Tool:
    return types.Tool(
        name=described["name"],
        description=described["description"],
        input_schema=described["parameters"],
        # Every write can be undone, and repeating one changes nothing.
        annotations=types.ToolAnnotations(
            read_only_hint=described["read_only"],
            destructive_hint=False,
            idempotent_hint=True,
            open_world_hint=False,
        ),
    )


def _warning() -> str:
    return Client(home_path(), [], "mcp").warning("")
