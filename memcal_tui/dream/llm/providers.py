"""The table of providers. To add one, write a module here with `send`, and give it a line."""

from typing import NamedTuple


class ModelProvider(NamedTuple):
    module: str
    """In this package. It is loaded on first use, because an SDK takes long to import."""
    address: str
    key_variable: str
    context_tokens: int
    always_reasons: bool = False
    stores_by_default: bool = False
    """It keeps requests unless it is told not to."""
    program: str | None = None
    """A program on this machine that is run on its own login, so that no key is needed."""
    label: str = ""
    sign_in: str = ""
    default_name: str = ""


PROVIDERS = {
    "anthropic": ModelProvider(
        "anthropic_api",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        100_000,
        always_reasons=True,
    ),
    "openai": ModelProvider(
        "openai_api", "https://api.openai.com/v1", "OPENAI_API_KEY", 32_000, stores_by_default=True
    ),
    "claude-code": ModelProvider(
        "claude_program",
        "https://api.anthropic.com",
        "",
        100_000,
        program="claude",
        label="Claude Code",
        sign_in="claude auth login",
        default_name="sonnet",
    ),
    "codex": ModelProvider(
        "codex_program",
        "https://chatgpt.com",
        "",
        100_000,
        program="codex",
        label="Codex",
        sign_in="codex login",
        default_name="default",
    ),
}
