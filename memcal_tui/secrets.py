"""Secrets come from the owner's command or the system keyring. A `Vault` keeps our own."""

import logging
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from memcal_tui.errors import MemcalError
from memcal_tui.locks import locked

SERVICE = "memcal-tui"
COMMAND_SECONDS = 60
FOLDER = "secrets"
"""In the home. Backups and exports leave it out."""

_IN_FILE, _IN_KEYRING, _SEALED = ".secret", ".keyring", ".sealed"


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


class Vault:
    """Secrets that one account must keep, such as refresh tokens and device keys.

    Each goes to the keyring or, where there is none, to a file of mode 0600 in `folder`. For one in
    the keyring, a file names its entry, so that a locked keyring is never taken for an empty one.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._given = folder

    def locked(self) -> AbstractContextManager[bool]:
        """Shared by all processes. Hold it from reading a rotating token to storing the next."""
        return locked(self._made() / "lock")

    def get(self, name: str) -> str | None:
        if secret := self._read(name + _IN_FILE):
            return secret
        if not (account := self._read(name + _IN_KEYRING)):
            return None
        try:
            return from_keyring(account)
        except NoKeyring as error:
            raise NoKeyring(
                "The keyring that holds this sign-in is locked or out of reach. Unlock it, "
                "or remove the source and add it again."
            ) from error

    def put(self, name: str, secret: str) -> None:
        in_file = self._folder / (name + _IN_FILE)
        account = self._read(name + _IN_KEYRING)
        account = account or f"{self._folder.name}:{name}:{os.urandom(4).hex()}"
        with suppress(NoKeyring):
            to_keyring(account, secret)
            # Some backends take anything and keep nothing.
            if from_keyring(account) == secret:
                self._write(name + _IN_KEYRING, account)
                in_file.unlink(missing_ok=True)
                return
        if not in_file.exists():
            logging.getLogger(__name__).warning(_notice(self._folder))
        self._write(in_file.name, secret)

    def get_sealed(self, name: str) -> str:
        return self._read(name + _SEALED)

    def put_sealed(self, name: str, ciphertext: str) -> None:
        """For what is too large for a keyring, encrypted under a key that `put` keeps."""
        self._write(name + _SEALED, ciphertext)

    def notice(self) -> str:
        """What the owner must be told if secrets are in files, or would be. Otherwise empty."""
        with suppress(NoKeyring):
            if not any(self._folder.glob(f"*{_IN_FILE}")):
                from_keyring("probe")
                return ""
        return _notice(self._folder)

    def exists(self) -> bool:
        return self._folder.is_dir()

    def clear(self) -> None:
        if not self.exists():
            return
        # A token that is being renewed would otherwise be stored after this.
        with self.locked():
            for entry in self._folder.glob(f"*{_IN_KEYRING}"):
                forget(self._read(entry.name))
            shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        if self._given is None:
            raise MemcalError("This sign-in has no home to keep its secrets in. Give it a vault.")
        return self._given

    def _made(self) -> Path:
        for folder in (self._folder.parent, self._folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        return self._folder

    def _read(self, file_name: str) -> str:
        try:
            return (self._folder / file_name).read_text("utf-8", "replace")
        except FileNotFoundError:
            return ""

    def _write(self, file_name: str, text: str) -> None:
        """Whole and on disk before it returns, as the server may already have dropped the last."""
        draft = self._made() / f"{file_name}.draft"
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        draft.replace(self._folder / file_name)


class TrialVault(Vault):
    """In memory, for trying a sign-in before anything is saved."""

    def __init__(self) -> None:
        super().__init__()
        self._held: dict[str, str] = {}

    def locked(self) -> AbstractContextManager[bool]:
        return nullcontext(True)

    def get(self, name: str) -> str | None:
        return self._held.get(name)

    def put(self, name: str, secret: str) -> None:
        self._held[name] = secret


def notice_of_files(home: Path) -> str:
    """Empty unless some vault of this home keeps a secret in a file."""
    return _notice(home / FOLDER) if any((home / FOLDER).glob(f"*/*{_IN_FILE}")) else ""


def _notice(folder: Path) -> str:
    return (
        f"There is no keyring, so sign-in keys are kept in {folder}, "
        "in files that only you can read. Backups and exports leave them out."
    )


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
