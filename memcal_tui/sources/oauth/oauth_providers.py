"""Each provider's endpoints and habits, and how an owner gets a client id from it."""

from msgspec import Struct

from memcal_tui.sources import http
from memcal_tui.sources.oauth.grants import SERVER, answer_in
from memcal_tui.sources.oauth.oauth_client import OAuthClient


class Endpoints(Struct, frozen=True):
    """Named as in an issuer's own description of itself (RFC 8414)."""

    authorization_endpoint: str
    token_endpoint: str
    device_authorization_endpoint: str = ""


class SetupStep(Struct, frozen=True):
    title: str
    text: str
    link: str = ""
    for_scope: str = ""
    """The step is needed only where this is part of the scope."""


class OAuthProvider(Struct, frozen=True):
    label: str
    endpoints: Endpoints | None = None
    """None where they are asked of the issuer."""
    redirect_host: str = "127.0.0.1"
    offline_scope: str = ""
    parameters: dict[str, str] = {}
    """Added to the authorisation request."""
    repeats_scope: bool = False
    needs_secret: bool = False
    has_tenants: bool = False
    steps: tuple[SetupStep, ...] = ()


_CLOUD = "https://console.cloud.google.com"
_GOOGLE = OAuthProvider(
    "Google",
    # Its device flow refuses the scopes of mail and calendars.
    Endpoints(
        "https://accounts.google.com/o/oauth2/v2/auth", "https://oauth2.googleapis.com/token"
    ),
    # Without the prompt, a second sign-in brings no refresh token.
    parameters={"access_type": "offline", "prompt": "consent"},
    needs_secret=True,
    steps=(
        SetupStep(
            "Make a project",
            "Give it any name, such as memcal. It is free, and one serves mail and calendar.",
            f"{_CLOUD}/projectcreate",
        ),
        SetupStep(
            "Turn on the CalDAV API",
            "With your project selected, choose Enable. The Google Calendar API is another one.",
            f"{_CLOUD}/apis/library/caldav.googleapis.com",
            for_scope="/auth/calendar",
        ),
        SetupStep(
            "Describe the app",
            "Choose Get started. Give a name and your address. As the audience choose External, "
            "or Internal for a Workspace account.",
            f"{_CLOUD}/auth/overview",
        ),
        SetupStep(
            "Publish it",
            "For an External app, add your address under Test users, then choose Publish app: in "
            "Testing, a sign-in ends after seven days. If that is greyed out, Branding first needs "
            "a home page and a privacy page on a site of yours. It needs no review. Google will "
            "warn you that the app is unverified; as it is your own, choose Advanced and go on.",
            f"{_CLOUD}/auth/audience",
        ),
        SetupStep(
            "Create the client",
            "Choose Create client, of the type Desktop app. Copy its client id and its client "
            "secret before you close the box.",
            f"{_CLOUD}/auth/clients",
        ),
        SetupStep(
            "Choose shared calendars",
            "Google gives other programs only the shared calendars that are ticked there.",
            "https://calendar.google.com/calendar/syncselect",
            for_scope="/auth/calendar",
        ),
    ),
)

_ENTRA = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
_MICROSOFT = OAuthProvider(
    "Microsoft",
    Endpoints(f"{_ENTRA}/authorize", f"{_ENTRA}/token", f"{_ENTRA}/devicecode"),
    # Its portal takes no other name for loopback.
    redirect_host="localhost",
    offline_scope="offline_access",
    parameters={"prompt": "select_account"},
    repeats_scope=True,
    has_tenants=True,
    steps=(
        SetupStep(
            "Register an app",
            "Open App registrations, then New registration, and give any name. Choose the account "
            "type with both any organisation and personal accounts. With only a personal account, "
            "first get a directory by signing up for Azure. One app serves mail and calendar.",
            "https://entra.microsoft.com",
        ),
        SetupStep(
            "Let the browser come back",
            "Under Authentication, add the platform Mobile and desktop applications, with the "
            "redirect URI http://localhost",
        ),
        SetupStep(
            "Allow device codes",
            "Under Authentication too, turn on Allow public client flows. Make no client secret.",
        ),
        SetupStep(
            "Copy the client id",
            "It is the Application (client) ID under Overview. If the app is for one organisation "
            "alone, copy the Directory (tenant) ID too. At work or school, an administrator may "
            "have to consent.",
        ),
    ),
)

PROVIDERS = {"google": _GOOGLE, "microsoft": _MICROSOFT}


def provider_named(oauth: str) -> OAuthProvider:
    """Any other is an issuer of OpenID Connect, which gives offline access only on a prompt."""
    return PROVIDERS.get(oauth) or OAuthProvider(
        oauth, offline_scope="offline_access", parameters={"prompt": "consent"}
    )


def endpoints_of(client: OAuthClient, timeout: float) -> Endpoints:
    import httpx

    if known := provider_named(client.provider).endpoints:
        tenant = client.tenant or "common"
        return Endpoints(
            known.authorization_endpoint.format(tenant=tenant),
            known.token_endpoint.format(tenant=tenant),
            known.device_authorization_endpoint.format(tenant=tenant),
        )
    with http.plain_errors(SERVER), http.guarded_client(timeout) as web:
        issuer = client.provider.rstrip("/")
        reply = web.get(f"{issuer}/.well-known/openid-configuration").raise_for_status()
        found = answer_in(reply.content, Endpoints)
        page = httpx.URL(found.authorization_endpoint)
    http.require_tls(page.scheme, page.host)
    return found


def scope_to_ask(client: OAuthClient) -> str:
    scopes = [*client.scope.split(), *provider_named(client.provider).offline_scope.split()]
    return " ".join(dict.fromkeys(scopes))
