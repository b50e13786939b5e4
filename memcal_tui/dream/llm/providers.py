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
}
