"""Finds the key for a model that the owner has chosen."""

import os
from contextlib import suppress

from memcal_tui import secrets
from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm import local_program
from memcal_tui.errors import MemcalError


def account(model: Model) -> str:
    """By host, so that a change of server never sends it another's key."""
    return f"model:{model.host}"


def key_for(model: Model) -> str | None:
    """Raises the cause if the model cannot be used for want of a key, or of its program."""
    if model.traits.program:
        local_program.executable(model)
        return None
    key = _found(model)
    if key is None and model.is_providers_own:
        raise MemcalError(
            f"There is no key for {model.host}. Store one with 'memcal model set', give "
            f"key_command under [model], or set {model.traits.key_variable}."
        )
    if key and not (key.isascii() and key.isprintable()):
        raise MemcalError("The model's key has characters that no key has. Store it again.")
    return key


def _found(model: Model) -> str | None:
    if model.key_command:
        return secrets.from_command(model.key_command).strip()
    with suppress(secrets.NoKeyring):
        if stored := secrets.from_keyring(account(model)):
            return stored.strip()
    # The provider's key is not handed to a third party that only speaks its API.
    if model.is_providers_own or model.is_local:
        return os.environ.get(model.traits.key_variable, "").strip() or None
    return None
