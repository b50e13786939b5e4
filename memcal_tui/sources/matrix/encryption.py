"""All that one pass does about encryption, from setting up the device to retrying messages."""

import hashlib
from pathlib import Path

from msgspec import Struct

from memcal_tui import secrets
from memcal_tui.errors import MemcalError, SourceError
from memcal_tui.sources.matrix.decryption import Decryptor, UndecryptedEvent
from memcal_tui.sources.matrix.device_lists import DeviceLists
from memcal_tui.sources.matrix.matrix_api import MatrixApi, Sync
from memcal_tui.sources.matrix.old_keys import OldKeys
from memcal_tui.sources.matrix.own_device import OwnDevice
from memcal_tui.sources.matrix.recovery import ExportedKey, Recovered, read_export, recover
from memcal_tui.sources.matrix.sign_in import Login, PasswordSignIn


class KeySettings(Struct, kw_only=True):
    recovery_key_command: str = ""
    key_export: str = ""
    key_export_command: str = ""
    """Prints the export's passphrase."""

    @property
    def recovery_digest(self) -> str:
        return hashlib.sha256(self.recovery_key_command.encode()).hexdigest()

    def unread_recovery(self, api: MatrixApi, login: Login) -> Recovered | None:
        """The key is read once for each device, and again only if its command is changed."""
        if not self.recovery_key_command or login.recovered_with == self.recovery_digest:
            return None
        return recover(api, _printed(self.recovery_key_command, "recovery_key_command"))

    def exported_keys(self) -> dict[tuple[str, str], ExportedKey]:
        if not self.key_export:
            return {}
        passphrase = _printed(self.key_export_command, "key_export_command")
        return read_export(Path(self.key_export).expanduser(), passphrase)


class Encryption:
    decryptor: Decryptor
    """Made anew for each sync."""

    def __init__(
        self,
        api: MatrixApi,
        sign_in: PasswordSignIn,
        settings: KeySettings,
        device: OwnDevice,
        exported: dict[tuple[str, str], ExportedKey],
    ) -> None:
        self._api, self._exported, self.device = api, exported, device
        device.publish()
        if recovered := settings.unread_recovery(api, sign_in.login):
            if recovered.signing_seed:
                device.cross_sign(recovered.signing_seed)
            sign_in.note_recovery(settings.recovery_digest, recovered.backup_key)
        self._backup_key = sign_in.login.backup_key

    @property
    def backup_digest(self) -> str:
        return hashlib.sha256(self._backup_key).hexdigest()[:8] if self._backup_key else ""

    def begin(self, reply: Sync, waiting: dict[str, UndecryptedEvent], now: float) -> None:
        """Takes in a sync's keys."""
        devices = DeviceLists(self._api)
        old_keys = OldKeys(self._api, self._backup_key, self._exported)
        self.decryptor = Decryptor(self.device.state.room_keys, waiting, devices, old_keys, now)
        self.device.receive(reply.to_device.events, devices, now)


def _printed(command: str, setting: str) -> str:
    try:
        return secrets.from_command(command)
    except MemcalError as error:
        raise SourceError(f"{setting} failed. {error}") from None
