"""Room keys that were not sent to our device: from the server's key backup, or a key export."""

from collections.abc import Iterator
from functools import cached_property

import msgspec
from vodozemac import Curve25519SecretKey, Message, PkDecryption

from memcal_tui.sources.matrix.matrix_api import MatrixApi
from memcal_tui.sources.matrix.recovery import ExportedKey


class OldKeys:
    """Asks once for each key, so it must not outlast a sync."""

    def __init__(
        self, api: MatrixApi, backup_key: bytes, exported: dict[tuple[str, str], ExportedKey]
    ) -> None:
        self._api, self._exported = api, exported
        self._opener = (
            PkDecryption.from_key(Curve25519SecretKey.from_bytes(backup_key))
            if backup_key
            else None
        )
        self._asked: set[tuple[str, str]] = set()

    @property
    def edition(self) -> str:
        """Changes when the backup gains a key. Empty if there is none that we can open."""
        return " ".join(self._backup or ())

    def find(self, room: str, session: str) -> Iterator[ExportedKey]:
        if exported := self._exported.get((room, session)):
            yield exported
        if not (self._opener and self._backup) or (room, session) in self._asked:
            return
        self._asked.add((room, session))
        match self._api.backed_up_key(self._backup[0], room, session).get("session_data"):
            case {"ciphertext": str(ciphertext), "mac": str(mac), "ephemeral": str(ephemeral)}:
                try:
                    plain = self._opener.decrypt(Message.from_base64(ciphertext, mac, ephemeral))
                    key = msgspec.json.decode(plain, type=ExportedKey)
                except (ValueError, RecursionError):
                    return
                yield key

    @cached_property
    def _backup(self) -> tuple[str, str] | None:
        if self._opener:
            match self._api.key_backup():
                case {"version": version, "etag": etag, "auth_data": {"public_key": key}}:
                    if key == self._opener.public_key.to_base64():
                        return str(version), str(etag)
        return None
