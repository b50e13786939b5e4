"""The hosts' side: hooks, Hermes and MCP."""
