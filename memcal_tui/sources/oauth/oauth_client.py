"""Where a source signs in, as which client, and what it asks for."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from memcal_tui.errors import SourceError

OWN_SERVER = "own server"
"""In a source's scopes: what to ask of an OpenID Connect issuer that `oauth` names by its URL."""


class OAuthSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The settings of a source that can sign in this way inherit these."""

    oauth: str = ""
    """`google`, `microsoft` or an issuer's URL. Empty for a source that has a secret instead."""
    client_id: str = ""
    tenant: Annotated[str, Meta(pattern=r"^[\w.-]*$")] = ""
    """Microsoft's directory, for an app that is registered for that one alone."""
    scope: str = ""
    """Asked for in place of the source's own."""


class OAuthClient(Struct, frozen=True):
    """A grant serves only the client that it was given to."""

    provider: str
    client_id: str
    tenant: str
    scope: str


def oauth_client(settings: OAuthSettings, scopes: Mapping[str, str], name: str) -> OAuthClient:
    provider = settings.oauth
    scope = scopes.get(OWN_SERVER, "openid") if "://" in provider else scopes.get(provider)
    if scope is None:
        choices = [f'"{known}"' for known in scopes if known != OWN_SERVER]
        fault = f"Set oauth to {' or '.join([*choices, 'the URL of an OpenID Connect issuer'])}"
    elif not settings.client_id.strip():
        fault = "Signing in needs a client id. Set client_id"
    else:
        client_id = settings.client_id.strip()
        return OAuthClient(provider, client_id, settings.tenant, settings.scope or scope)
    raise SourceError(f"{fault} under [sources.{name}] in config.toml.")
