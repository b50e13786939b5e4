"""Runs inside Hermes' environment: takes one order a line, and answers each with a line."""

import json
import os
import sys

answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)

from agent import memory_manager  # noqa: E402
from hermes_state import SessionDB  # noqa: E402
from run_agent import AIAgent  # noqa: E402

# The tests lift memcal's deadline for a loaded machine, so Hermes' own has to stay above it.
print(memory_manager._EXTERNAL_PREFETCH_TIMEOUT_S, file=answers)
memory_manager._EXTERNAL_PREFETCH_TIMEOUT_S = 2 * float(os.environ["MEMCAL_DEADLINE_SECONDS"])

sessions = SessionDB()
for line in sys.stdin:
    order = json.loads(line)
    os.environ.update(order.get("environment", {}))
    if "open" in order:
        agent = AIAgent(
            base_url=sys.argv[1],
            api_key="none",
            model="stub",
            provider="custom",
            enabled_toolsets=["memory"],
            skip_context_files=True,
            quiet_mode=True,
            session_db=sessions,
            **order["open"],
        )
        history = sessions.get_messages_as_conversation(agent.session_id)
    if "compress" in order:
        history, _ = agent._compress_context(history, "", force=True)
    if "say" in order:
        history = agent.run_conversation(order["say"], conversation_history=history)["messages"]
        agent._memory_manager.flush_pending(120)
    print(json.dumps(len(history)), file=answers)
