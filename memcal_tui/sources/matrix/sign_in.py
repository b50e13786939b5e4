"""Signs in with a password as a device of our own, and keeps its tokens fresh."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context
from memcal_tui.sources.matrix.matrix_api import SERVER, decoded, raise_for_status

_LOGIN = "login"
_REMEDY = "Check user and the password. An account with single sign-on only needs an access token."


class _Tokens(Struct):
    access_token: str
    refresh_token: str | None = None
    user_id: str = ""
    device_id: str = ""


class Login(Struct):
    """All that the vault keeps. The password and the recovery key are not in it."""

    url: str
    user: str
    tokens: _Tokens
    state_key: bytes
    """Encrypts the session state that rides in the cursor."""
    backup_key: bytes = b""
    recovered_with: str = ""
    """A digest of the command whose recovery key signed this device."""
    revoked: bool = False


class PasswordSignIn:
    """Each change is made under the vault's lock: a refresh token serves only once."""

    remedy = _REMEDY

    def __init__(self, url: str, user: str, context: Context) -> None:
        self._url, self._user, self._context, self._vault = url, user, context, context.vault
        self._login: Login | None = None
        self._on_trial = False

    @property
    def login(self) -> Login:
        if self._login is None:
            with self._vault.locked():
                kept = self._kept()
                if kept is None or kept.revoked:
                    kept = self._save(self._new_device(kept))
                self._login = kept
        return self._login

    def token(self) -> str:
        return self.login.tokens.access_token

    def renew(self, refused: str, *, device_remains: bool) -> bool:
        if self._on_trial:
            return False
        with self._vault.locked():
            login = self._kept()
            if login is None or login.tokens.device_id != self.login.tokens.device_id:
                raise SourceError("This source's Matrix device has changed. It is tried again.")
            if login.tokens.access_token == refused:
                if not device_remains:
                    login.revoked = True
                    self._save(login)
                    raise SourceError(
                        "Memcal's Matrix device was signed out. The next pass signs in as a new "
                        "one; to stop that, remove this source."
                    )
                login.tokens = self._refreshed(login.tokens)
                self._save(login)
            self._login = login
        return True

    def note_recovery(self, command_digest: str, backup_key: bytes) -> None:
        with self._vault.locked():
            login = self._kept() or self.login
            login.recovered_with, login.backup_key = command_digest, backup_key
            self._login = self._save(login)

    @contextmanager
    def trial(self) -> Iterator[bool]:
        """Uses our device if there is one. Otherwise it yields True, and leaves none behind."""
        if self.has_device():
            yield False
            return
        self._login, self._on_trial = self._new_device(None), True
        try:
            yield True
        finally:
            with suppress(SourceError):
                self._post("logout", {}, self.token())
            self._login, self._on_trial = None, False

    def has_device(self) -> bool:
        kept = self._kept()
        return kept is not None and not kept.revoked

    def _kept(self) -> Login | None:
        text = self._vault.get(_LOGIN)
        try:
            login = msgspec.json.decode(text or "", type=Login)
        except msgspec.DecodeError:
            return None
        # A token must never go to a server other than the one that issued it.
        return login if (login.url, login.user) == (self._url, self._user) else None

    def _save(self, login: Login) -> Login:
        self._vault.put(_LOGIN, msgspec.json.encode(login).decode())
        return login

    def _new_device(self, before: Login | None) -> Login:
        """It inherits the keys that open old messages."""
        tokens = self._sign_in()
        if before:
            return Login(self._url, self._user, tokens, before.state_key, before.backup_key)
        return Login(self._url, self._user, tokens, secrets.token_bytes(32))

    def _sign_in(self, **device: str) -> _Tokens:
        request = {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": self._user},
            "password": self._context.secret(),
            "initial_device_display_name": "Memcal",
            "refresh_token": True,
        }
        tokens = self._post("login", request | device)
        if tokens is None:
            raise SourceError(f"{SERVER} refused the sign-in. {_REMEDY}")
        return decoded(tokens, _Tokens)

    def _refreshed(self, old: _Tokens) -> _Tokens:
        reply = old.refresh_token and self._post("refresh", {"refresh_token": old.refresh_token})
        if not reply:
            return self._sign_in(device_id=old.device_id)
        new = decoded(reply, _Tokens)
        refresh_token = new.refresh_token or old.refresh_token
        return _Tokens(new.access_token, refresh_token, old.user_id, old.device_id)

    def _post(self, path: str, body: dict[str, Any], token: str = "") -> bytes | None:
        """None if Matrix refuses it. No redirect is followed, as the body holds a secret."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with (
            http.plain_errors(SERVER, _REMEDY),
            http.client(self._context, follow_redirects=False) as client,
        ):
            reply = client.post(f"{self._url}/_matrix/client/v3/{path}", json=body, headers=headers)
            if reply.status_code in (400, 401, 403) and b'"M_' in reply.content:
                return None
            raise_for_status(reply)
        return reply.content
