"""What a sign-in leaves in the vault, and the requests that get and renew it (RFC 6749)."""

import re
from collections.abc import Callable
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from memcal_tui.clock import HOUR, MINUTE
from memcal_tui.errors import SourceError
from memcal_tui.secrets import Vault
from memcal_tui.sources import http
from memcal_tui.sources.oauth.oauth_client import OAuthClient

SERVER = "The sign-in server"
_NAME = "grant"

Answer = TypeVar("Answer")
Seconds = Annotated[float, Meta(gt=-1e300, lt=1e300)]
"""Neither infinite nor NaN, which the vault could not keep."""


class Grant(Struct, frozen=True):
    client: OAuthClient
    token_url: str
    client_secret: str = ""
    token_scope: str = ""
    """For a provider that wants the scope again with each request for a token."""
    refresh_token: str = ""
    access_token: str = ""
    renew_at: float = 0.0

    def __repr__(self) -> str:
        return f"Grant({self.client})"


Redeem = Callable[[dict[str, str]], Grant]
"""Trades a request's form for tokens."""


class Denied(SourceError):
    """An OAuth error. Only its codes are kept, as its description can quote a secret."""

    def __init__(self, code: str, description: str = "") -> None:
        self.code = code if re.fullmatch(r"[a-z_]{1,40}", code) else "unknown_error"
        detail = re.search(r"AADSTS\d{4,8}", description)
        self.detail = detail[0] if detail else ""
        """Microsoft's finer code."""
        self.codes = f"{self.code}, {self.detail}" if detail else self.code
        self.passing = code in ("temporarily_unavailable", "server_error", "slow_down")
        super().__init__(f"{SERVER} refused ({self.codes}).")


class _Failure(Struct):
    error: str
    error_description: str | None = None


class _Tokens(Struct):
    access_token: Annotated[str, Meta(pattern=r"\A[!-~]+\Z")]
    refresh_token: str | None = None
    expires_in: Seconds = HOUR


def kept(vault: Vault) -> Grant | None:
    try:
        return msgspec.json.decode(vault.get(_NAME) or "", type=Grant)
    except msgspec.DecodeError:
        return None


def keep(vault: Vault, grant: Grant) -> None:
    """The caller holds the vault's lock."""
    vault.put(_NAME, msgspec.json.encode(grant).decode())


def redeemed(grant: Grant, form: dict[str, str], now: float, timeout: float) -> Grant:
    """The grant with the tokens that `form` is traded for."""
    if grant.token_scope:
        form = form | {"scope": grant.token_scope}
    tokens = post(grant, grant.token_url, form, _Tokens, timeout)
    return replace(
        grant,
        access_token=tokens.access_token,
        # Google sends no new one on a refresh.
        refresh_token=tokens.refresh_token or grant.refresh_token,
        renew_at=now + tokens.expires_in - min(MINUTE, tokens.expires_in / 4),
    )


def post(
    grant: Grant, url: str, form: dict[str, str], shape: type[Answer], timeout: float
) -> Answer:
    """As the grant's client. No redirect is followed, as the form holds secrets."""
    form = form | {"client_id": grant.client.client_id}
    if grant.client_secret:
        form["client_secret"] = grant.client_secret
    with (
        http.plain_errors(SERVER, "Check the client id."),
        http.guarded_client(timeout, follow_redirects=False) as client,
    ):
        reply = client.post(url, data=form, headers={"Accept": "application/json"})
        busy = reply.status_code == 429 or reply.is_server_error
        if not busy and (failure := _decoded(reply.content, _Failure)):
            raise Denied(failure.error, failure.error_description or "")
        reply.raise_for_status()
    return answer_in(reply.content, shape)


def answer_in(content: bytes, shape: type[Answer]) -> Answer:
    if (answer := _decoded(content, shape)) is None:
        raise SourceError(
            f"{SERVER} did not answer in OAuth. Check the network, which may want a login of its "
            "own, and the source's oauth setting."
        )
    return answer


def _decoded(content: bytes, shape: type[Answer]) -> Answer | None:
    try:
        # Some servers write their numbers as strings.
        return msgspec.json.decode(content, type=shape, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
