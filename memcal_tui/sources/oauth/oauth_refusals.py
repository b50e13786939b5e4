"""Why a provider refused a sign-in, and what the owner can do about it."""

from memcal_tui.errors import SourceError
from memcal_tui.sources.oauth.grants import Denied

_DECLINED = "The sign-in was declined. Try again, and allow what is asked for"
_CLIENT = "The client id or its secret is not accepted. Copy them again from the provider"
_PUBLIC = "The app is not a public client. Turn on 'Allow public client flows' in its registration"
_TENANT = "The app is not open to this account. Check its account types, or set tenant"
_CONSENT = "Your organisation must allow this app. Ask its administrator to consent"
_PERSONAL = "The app is for personal accounts only. Set tenant to consumers"
_RULES = "Your organisation's rules block this sign-in. Try a browser, or ask its administrator"
TOO_LATE = "The sign-in was not finished in time. Start it again"

_BY_CODE = {
    "access_denied": _DECLINED,
    "authorization_declined": _DECLINED,
    "expired_token": TOO_LATE,
    "invalid_client": _CLIENT,
    "deleted_client": _CLIENT,
    "unauthorized_client": "The client may not sign in this way. Check its id and its type",
    "invalid_scope": "The provider does not give this client what it asks for. Check scope",
    "admin_policy_enforced": _CONSENT,
    "consent_required": _CONSENT,
    "org_internal": "The app is for one organisation's accounts. Make its audience External",
    "AADSTS700016": _CLIENT,
    "AADSTS7000218": _PUBLIC,
    "AADSTS70002": _PUBLIC,
    "AADSTS50020": _TENANT,
    "AADSTS50059": _TENANT,
    "AADSTS50194": _TENANT,
    "AADSTS9002331": _PERSONAL,
    "AADSTS9002346": _PERSONAL,
    "AADSTS53003": _RULES,
    "AADSTS65001": _CONSENT,
    "AADSTS90094": _CONSENT,
}


def explained(denied: Denied) -> SourceError:
    told = _BY_CODE.get(denied.detail) or _BY_CODE.get(denied.code)
    told = told or "The provider refused the sign-in. Check the client's set-up, and try again"
    return SourceError(f"{told} ({denied.codes}).")
