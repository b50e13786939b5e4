"""Secrets come from the owner's command or the system keyring, and are never stored by us."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memcal_tui.errors import MemcalError

SERVICE = "memcal-tui"
COMMAND_SECONDS = 60


class NoKeyring(MemcalError):
    pass


def from_command(command: str) -> str:
    """The first line that it prints. Neither its text nor its output enters an error."""
    try:
        done = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        problem = f"gave no answer in {COMMAND_SECONDS} s"
    except UnicodeDecodeError:
        problem = "printed something that is not text"
    else:
        secret = done.stdout.partition("\n")[0]
        if secret and not done.returncode:
            return secret
        problem = f"exited with {done.returncode}" if done.returncode else "printed nothing"
    raise MemcalError(
        f"The command for the password, token or key {problem}. "
        "Run it in a terminal to see why; it is in config.toml."
    )


def from_keyring(account: str) -> str | None:
    import keyring

    with _keyring_errors():
        return keyring.get_password(SERVICE, account)


def to_keyring(account: str, secret: str) -> None:
    import keyring

    with _keyring_errors():
        keyring.set_password(SERVICE, account, secret)


def forget(account: str) -> None:
    import keyring

    with suppress(NoKeyring), _keyring_errors():
        keyring.delete_password(SERVICE, account)


@contextmanager
def _keyring_errors() -> Iterator[None]:
    from keyring.errors import KeyringError

    try:
        yield
    except KeyringError as error:
        raise NoKeyring(
            "This machine has no unlocked keyring. Give a command that prints the secret instead, "
            "such as 'pass show mail', or 'cat ~/.secrets/mail' for a file that only you can read."
        ) from error
