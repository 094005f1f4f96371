"""Apps and OAuth's token endpoints. The login page is in `web`."""

import base64
from typing import Any
from urllib.parse import unquote

from chirrup.actions.security import oauth
from chirrup.actions.security.logins import Proof, WrongLogin, check_login, unless_password_changes
from chirrup.actions.security.oauth import OAuthRefusal
from chirrup.actions.security.second_factor import WrongCode, has_second_factor, use_code
from chirrup.api.call import Call
from chirrup.api.limits import sender_of
from chirrup.api.params import Params
from chirrup.api.routing import Access, route
from chirrup.model import clock
from chirrup.model.entities import oauth as entities
from chirrup.model.entities.accounts import Empty
from chirrup.model.errors import Unauthorized
from chirrup.model.ids import time_of
from chirrup.model.oauth import ALL_SCOPES, App, Token
from chirrup.reads.oauth import APPS


class NewApp(Params, frozen=True):
    client_name: str
    redirect_uris: tuple[str, ...]
    scopes: tuple[str, ...] = ()
    website: str | None = None


class Client(Params, frozen=True):
    client_id: str = ""
    client_secret: str = ""


class TokenRequest(Client, frozen=True):
    grant_type: str = ""
    scope: str | None = None
    code: str = ""
    redirect_uri: str | None = None
    code_verifier: str | None = None
    username: str = ""
    password: str = ""
    otp: str = ""


class Revocation(Client, frozen=True, kw_only=True):
    token: str


def token_entity(secret: str, token: Token) -> entities.Token:
    created_at = time_of(token.id) // clock.SECOND
    return entities.Token(access_token=secret, scope=" ".join(token.scopes), created_at=created_at)


@route("POST", "/api/v1/apps", access=Access.IGNORED)
async def create_app(call: Call, params: NewApp) -> entities.CredentialApplication:
    app, secret = await oauth.register_app(
        call.core,
        params.client_name,
        params.website or None,
        " ".join(params.redirect_uris).split(),
        " ".join(params.scopes),
    )
    return entities.CredentialApplication(
        **_described(app), client_id=app.client_id, client_secret=secret
    )


@route("GET", "/api/v1/apps/verify_credentials", access=Access.APP)
async def verify_app(call: Call) -> entities.Application:
    app = await call.core.load_one(APPS, call.app_id) if call.app_id else None
    if not app:
        raise Unauthorized("This token was not issued to an application")
    return entities.Application(**_described(app))


@route("POST", "/oauth/token", access=Access.IGNORED)
async def create_token(call: Call, params: TokenRequest) -> entities.Token:
    core = call.core
    if params.grant_type not in _grant_types(call):
        supported = ", ".join(_grant_types(call))
        raise OAuthRefusal("unsupported_grant_type", f"The grant_type must be one of: {supported}")
    app = await _client(call, params)
    if params.grant_type == "authorization_code":
        issued = await oauth.exchange_code(
            core, app, params.code, params.redirect_uri, params.code_verifier
        )
        return token_entity(*issued)
    scopes = oauth.scopes_for(app, params.scope)
    if params.grant_type == "client_credentials":
        return token_entity(*await oauth.issue_token(core, None, app.id, scopes))
    try:
        proof = await _log_in(call, params)
        async with unless_password_changes(core, proof):
            return token_entity(*await oauth.issue_token(core, proof.account_id, app.id, scopes))
    except (WrongLogin, WrongCode) as error:
        raise OAuthRefusal("invalid_grant", str(error)) from error


async def _log_in(call: Call, params: TokenRequest) -> Proof:
    core = call.core
    proof = await check_login(core, params.username, params.password, sender_of(core, call.request))
    if await has_second_factor(core, proof.account_id):
        if not params.otp:
            raise OAuthRefusal("invalid_grant", "This account has a second factor: send otp")
        await use_code(core, proof.account_id, params.otp)
    return proof


@route("POST", "/oauth/revoke", access=Access.IGNORED)
async def revoke_token(call: Call, params: Revocation) -> Empty:
    await oauth.revoke_token(call.core, await _client(call, params), params.token)
    return {}


@route("GET", "/.well-known/oauth-authorization-server", access=Access.IGNORED)
async def authorization_server(call: Call) -> dict[str, Any]:
    url = call.core.settings.url
    return {
        "issuer": f"{url}/",
        "service_documentation": f"{url}/api/openapi.json",
        "authorization_endpoint": f"{url}/oauth/authorize",
        "token_endpoint": f"{url}/oauth/token",
        "revocation_endpoint": f"{url}/oauth/revoke",
        "userinfo_endpoint": f"{url}/oauth/userinfo",
        "app_registration_endpoint": f"{url}/api/v1/apps",
        "scopes_supported": sorted(ALL_SCOPES),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "code_challenge_methods_supported": ["S256"],
        "grant_types_supported": _grant_types(call),
        "token_endpoint_auth_methods_supported": ["client_secret_basic", "client_secret_post"],
    }


def _grant_types(call: Call) -> list[str]:
    always = ["authorization_code", "client_credentials"]
    return [*always, "password"] if call.core.settings.password_grant else always


async def _client(call: Call, params: Client) -> App:
    client_id, secret = params.client_id, params.client_secret
    scheme, _, encoded = (call.request.get_header("authorization") or "").partition(" ")
    if scheme.lower() == "basic":
        try:
            client_id, _, secret = unquote(base64.b64decode(encoded).decode()).partition(":")
        except ValueError as error:
            raise OAuthRefusal("invalid_client", "The Basic credentials are malformed") from error
    return await oauth.authenticated_app(call.core, client_id.replace("\0", " "), secret)


def _described(app: App) -> dict[str, Any]:
    return {
        "id": str(app.id),
        "name": app.name,
        "website": app.website,
        "scopes": app.scopes,
        "redirect_uri": "\n".join(app.redirect_uris),
        "redirect_uris": app.redirect_uris,
    }
