"""A Hermes MemoryProvider. `memcal connect hermes` copies it, with the client, into a plugin.

It runs in Hermes' own environment, so it imports only the standard library.
"""

import json
import os
import sys
import uuid
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from .client import STANDING_RULE, TOOL_SECONDS, WARNING, Client, Failure

SETTINGS_NAME = "memcal.json"
TOOLS_NAME = "tools.json"
_LOCAL_PLATFORMS = ("cli", "tui", "desktop", "acp")
_ONE_SHOT_OPTIONS = {"-z", "--oneshot", "-q", "--query"}
_TOOL_OUTPUTS = 20
_TOOL_OUTPUT_CHARS = 4000
_FOR_THE_SUMMARY = (
    "Memcal briefs are snapshots that expire with their turn. Do not carry their dates, times or "
    "places into the summary as current facts: the next turn brings a new brief."
)

Json = dict[str, Any]


def register(ctx: Any) -> None:
    base = import_module("agent.memory_provider").MemoryProvider
    ctx.register_memory_provider(type("Memcal", (Provider, base), {})(Path(__file__).parent))


class Provider:
    name = "memcal"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        settings: Json = {}
        with suppress(OSError, ValueError):
            settings = json.loads((folder / SETTINGS_NAME).read_bytes())
        self._owners = settings.get("owners", [])
        self._client = None
        if "home" in settings and "command" in settings:
            self._client = Client(settings["home"], settings["command"], "hermes")
        self._tools: list[Json] | None = None
        self._for_owner: bool | None = None
        self._typed = True
        self._session = ""
        self._unanswered: list[tuple[str, str, str]] = []
        """The text, session and turn of each prefetch. Replies come later, in another thread."""

    def is_available(self) -> bool:
        """Always: Hermes asks once, and a no would end the warnings along with the briefs."""
        return True

    def initialize(self, session_id: str, **context: Any) -> None:
        self._session = session_id
        self._for_owner = self._is_owner(context)
        self._typed = not (
            session_id.startswith("bg_")
            or "HERMES_KANBAN_TASK" in os.environ
            or _ONE_SHOT_OPTIONS.intersection(word.partition("=")[0] for word in sys.argv[1:])
        )

    def _is_owner(self, context: Json) -> bool:
        platform, chat = context.get("platform", "cli"), context.get("chat_type")
        if context.get("agent_context", "primary") != "primary":
            return False
        if platform in _LOCAL_PLATFORMS:
            return chat in (None, "dm")
        users = filter(None, (context.get("user_id"), context.get("user_id_alt")))
        return chat == "dm" and any(f"{platform}:{user}" in self._owners for user in users)

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self._session = new_session_id or self._session

    def system_prompt_block(self) -> str:
        """Hermes caches this for the whole conversation, so it holds no plan."""
        return STANDING_RULE if self._for_owner else ""

    def on_pre_compress(self, messages: list[Json]) -> str:
        return _FOR_THE_SUMMARY if self._for_owner else ""

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        if not self._for_owner:
            return ""
        if self._client is None:
            return WARNING
        # Hermes' own turn numbers start again after a resume or a compression.
        session, turn = session_id or self._session, uuid.uuid4().hex[:12]
        self._unanswered = [*self._unanswered[-20:], (query, session, turn)]
        return self._client.brief(session, turn, query, role="user" if self._typed else "notice")

    def sync_turn(
        self,
        user_content: str,
        assistant_content: str,
        *,
        session_id: str = "",
        messages: list[Json] | None = None,
    ) -> None:
        if not (self._for_owner and self._client):
            return
        asked = [opened for opened in self._unanswered if opened[0].strip() == user_content.strip()]
        if asked:
            _, session, turn = asked[-1]
        else:
            # Hermes skipped the prefetch, as it does for a turn with an image.
            session, turn = session_id or self._session, uuid.uuid4().hex[:12]
            self._client.archive(session, turn, "user" if self._typed else "notice", user_content)
        self._unanswered = [opened for opened in self._unanswered if opened not in asked]
        self._client.archive(session, turn, "assistant", assistant_content)
        for output in _tool_outputs(messages or []):
            self._client.archive(session, turn, "tool", output)

    def get_tool_schemas(self) -> list[Json]:
        """Asked before `initialize`, to route calls, and after it, to offer them to the model."""
        if self._for_owner is False:
            return []
        if self._tools is None:
            self._tools = self._current_tools()
        fields = ("name", "description", "parameters")
        return [{field: tool[field] for field in fields} for tool in self._tools]

    def _current_tools(self) -> list[Json]:
        """Those of the memcal that is installed now; if it is silent, those of its last answer."""
        tools: list[Json] = []
        saved = self._folder / TOOLS_NAME
        with suppress(OSError, ValueError):
            tools = json.loads(saved.read_bytes())
        with suppress(Failure, OSError):
            if self._client and (current := self._client.call("tools", {})["tools"]) != tools:
                tools = current
                saved.write_text(json.dumps(tools))
        return tools

    def handle_tool_call(self, tool_name: str, args: Json, **_: Any) -> str:
        if not self._for_owner:
            return json.dumps({"error": "Memcal answers only its owner, in a direct chat."})
        try:
            if self._client is None:
                raise Failure("The owner needs to run 'memcal connect hermes' again.")
            result = self._client.call("tool", {"name": tool_name, "arguments": args}, TOOL_SECONDS)
        except Failure as failure:
            warning = f"{WARNING} Cause: " if tool_name == "memcal_brief" else ""
            result = {"error": f"{warning}{failure}"}
        return json.dumps(result, ensure_ascii=False)


def _tool_outputs(messages: list[Json]) -> list[str]:
    """Of the last turn. Not memcal's own: copies of messages would outlive a mute or a purge."""
    asked = max(
        (at for at, message in enumerate(messages) if message.get("role") == "user"), default=0
    )
    foreign = {
        call.get("id")
        for message in messages[asked:]
        for call in message.get("tool_calls") or ()
        if not call.get("function", {}).get("name", "").startswith("memcal_")
    }
    return [
        message["content"][:_TOOL_OUTPUT_CHARS]
        for message in messages[asked:]
        if message.get("role") == "tool"
        and message.get("tool_call_id") in foreign
        and isinstance(message.get("content"), str)
    ][-_TOOL_OUTPUTS:]
