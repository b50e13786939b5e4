"""Opens the account's secret storage with the recovery key, and key export files."""

import hashlib
import hmac
import re
from functools import reduce
from operator import xor
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB
from memcal_tui.sources.matrix.encodings import from_base64, signed_part, to_base64
from memcal_tui.sources.matrix.matrix_api import MatrixApi

_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_MOST_ROUNDS = 10_000_000
_MOST_EXPORT_BYTES = 256 * MIB
_ARMOUR = re.compile(rb"-----BEGIN MEGOLM SESSION DATA-----([^-]*)-----END MEGOLM SESSION DATA")
_WRONG_KEY = (
    "The recovery key does not open this account's secrets. Make recovery_key_command print the "
    "current one on its first line, or leave the setting out."
)


class Recovered(NamedTuple):
    """Each is empty if the account has none."""

    signing_seed: bytes
    backup_key: bytes


class ExportedKey(msgspec.Struct):
    """A room key, as both the backup and an export file hold it."""

    session_key: str
    sender_key: str = ""
    room_id: str = ""
    session_id: str = ""


def recover(api: MatrixApi, typed: str) -> Recovered:
    key_id = api.account_data("m.secret_storage.default_key").get("key")
    if not isinstance(key_id, str):
        raise SourceError(
            "This Matrix account has no recovery key. Set up recovery in your Matrix client, "
            "or leave recovery_key_command out."
        )
    key = decoded_key(typed) or _from_passphrase(
        typed, api.account_data(f"m.secret_storage.key.{key_id}")
    )
    names = ("m.cross_signing.self_signing", "m.megolm_backup.v1")
    found = Recovered(*(_secret(api.account_data(name), name, key_id, key) for name in names))
    if not any(found):
        raise SourceError(
            "This account's recovery holds neither a signing key nor a backup key. Turn on key "
            "storage in your Matrix client, or leave recovery_key_command out."
        )
    return found


def cross_signed(device_keys: dict[str, Any], seed: bytes) -> dict[str, Any]:
    key = Ed25519PrivateKey.from_private_bytes(seed)
    name = f"ed25519:{to_base64(key.public_key().public_bytes_raw())}"
    signature = to_base64(key.sign(signed_part(device_keys)))
    return device_keys | {"signatures": {device_keys["user_id"]: {name: signature}}}


def read_export(path: Path, passphrase: str) -> dict[tuple[str, str], ExportedKey]:
    """By room and session."""
    try:
        with path.open("rb") as file:
            armoured = _ARMOUR.search(file.read(_MOST_EXPORT_BYTES))
        data = from_base64(armoured[1]) if armoured else b""
    except OSError as error:
        raise SourceError(f"{path} cannot be read: {error.strerror}. Check key_export.") from None
    except ValueError:
        data = b""
    damaged = SourceError(f"{path} is not a whole Matrix key export. Export the keys again.")
    rounds = int.from_bytes(data[33:37])
    if len(data) < 69 or data[0] != 1 or not 0 < rounds <= _MOST_ROUNDS:
        raise damaged
    keys = hashlib.pbkdf2_hmac("sha512", passphrase.encode(), data[1:17], rounds, 64)
    if not hmac.compare_digest(hmac.digest(keys[32:], data[:-32], "sha256"), data[-32:]):
        raise SourceError(f"The passphrase does not open {path}. Check key_export_command.")
    try:
        plain = _aes_ctr(keys[:32], data[17:33], data[37:-32])
        exported = msgspec.json.decode(plain, type=list[ExportedKey])
    except (ValueError, RecursionError):
        raise damaged from None
    return {(key.room_id, key.session_id): key for key in exported}


def decoded_key(typed: str) -> bytes | None:
    digits = [_BASE58.find(letter) for letter in "".join(typed.split())]
    if len(digits) != 48 or -1 in digits:
        return None
    data = reduce(lambda total, digit: total * 58 + digit, digits).to_bytes(36)
    return data[3:35] if data[:3] == b"\x00\x8b\x01" and not reduce(xor, data) else None


def _from_passphrase(typed: str, description: dict[str, Any]) -> bytes:
    match description.get("passphrase"):
        case {"algorithm": "m.pbkdf2", "salt": str(salt), "iterations": int(rounds)}:
            if 0 < rounds <= _MOST_ROUNDS:
                return hashlib.pbkdf2_hmac("sha512", typed.encode(), salt.encode(), rounds, 32)
    raise SourceError(_WRONG_KEY)


def _secret(stored: dict[str, Any], name: str, key_id: str, key: bytes) -> bytes:
    try:
        parts = stored["encrypted"][key_id]
    except (KeyError, TypeError):
        return b""
    keys = HKDF(SHA256(), 64, bytes(32), name.encode()).derive(key)
    try:
        iv, ciphertext, mac = (from_base64(parts[part]) for part in ("iv", "ciphertext", "mac"))
        if hmac.compare_digest(hmac.digest(keys[32:], ciphertext, "sha256"), mac):
            secret = from_base64(_aes_ctr(keys[:32], iv, ciphertext))
            return secret if len(secret) == 32 else b""
    except (KeyError, TypeError, ValueError):
        pass
    raise SourceError(_WRONG_KEY)


def _aes_ctr(key: bytes, iv: bytes, ciphertext: bytes) -> bytes:
    return Cipher(algorithms.AES(key), modes.CTR(iv)).decryptor().update(ciphertext)
