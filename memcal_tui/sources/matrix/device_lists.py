"""Which devices people have, by the keys that each device has signed."""

from typing import Any

from vodozemac import Ed25519PublicKey, Ed25519Signature

from memcal_tui.sources.matrix.encodings import signed_part
from memcal_tui.sources.matrix.matrix_api import MatrixApi


class DeviceLists:
    """Asks once for each user, so it must not outlast a sync."""

    def __init__(self, api: MatrixApi) -> None:
        self._api = api
        self._devices: dict[str, set[tuple[str, str]]] = {}
        self._members: dict[str, list[str]] = {}

    def of(self, user: str) -> set[tuple[str, str]]:
        """Each device's Curve25519 and Ed25519 keys."""
        self._load([user])
        return self._devices[user]

    def owner(self, curve25519: str, room: str, likely: str) -> str:
        """Empty if no member has that device now."""
        if any(curve25519 == key for key, _ in self.of(likely)):
            return likely
        if room not in self._members:
            self._members[room] = list(self._api.members(room))
            self._load(self._members[room])
        members = self._members[room]
        return next((user for user in members for key, _ in self.of(user) if key == curve25519), "")

    def _load(self, users: list[str]) -> None:
        if missing := [user for user in users if user not in self._devices]:
            listed = self._api.device_keys(missing)
            for user in missing:
                found = (signed_keys(device, user) for device in listed.get(user, {}).values())
                self._devices[user] = set(filter(None, found))


def signed_keys(device: Any, user: str) -> tuple[str, str] | None:
    """A device's two keys, if it is this user's and has signed them."""
    try:
        name = device["device_id"]
        curve25519, ed25519 = (
            device["keys"][f"{kind}:{name}"] for kind in ("curve25519", "ed25519")
        )
        signature = Ed25519Signature.from_base64(device["signatures"][user][f"ed25519:{name}"])
        Ed25519PublicKey.from_base64(ed25519).verify_signature(signed_part(device), signature)
        return (str(curve25519), ed25519) if device["user_id"] == user else None
    except (KeyError, TypeError, ValueError):
        return None
