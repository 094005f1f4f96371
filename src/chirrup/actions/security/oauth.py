"""Registering apps, and issuing and revoking their tokens."""

import base64
import hashlib
import hmac
from urllib.parse import urlsplit

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.errors import Forbidden, Invalid, Refusal
from chirrup.model.events.accounts import TokenRevoked
from chirrup.model.ids import time_of
from chirrup.model.oauth import App, Grant, Token, digest, expand_scopes, new_secret, parse_scopes
from chirrup.reads.oauth import BEARERS
from chirrup.store import oauth as store
from chirrup.store import retention
from chirrup.store.logins import drop_ended_places

CODE_LIFETIME = 10 * clock.MINUTE
_MAX_APP_NAME = 60
_MAX_ADDRESS = 2000
_MAX_REDIRECT_URIS = 20
_SCRIPT_SCHEMES = ("javascript", "vbscript", "data")


class OAuthRefusal(Refusal):
    """Carries one of the error codes of RFC 6749."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(description)
        self.code = code
        self.status = 401 if code == "invalid_client" else 400


async def register_app(
    core: Core, name: str, website: str | None, redirect_uris: list[str], scopes: str | None
) -> tuple[App, str]:
    """Returns the app and its secret, which is kept only as a digest."""
    if not 0 < len(name.strip()) <= _MAX_APP_NAME:
        raise Invalid(f"Application name must be 1 to {_MAX_APP_NAME} characters long")
    if website and _scheme(website) not in ("http", "https"):
        raise Invalid("Website must be an http or https address")
    if not 0 < len(redirect_uris) <= _MAX_REDIRECT_URIS:
        raise Invalid(f"An application needs 1 to {_MAX_REDIRECT_URIS} redirect URIs")
    for uri in redirect_uris:
        if _scheme(uri) in ("", *_SCRIPT_SCHEMES) or "#" in uri:
            raise Invalid("Redirect URI must be an absolute URI with no fragment")
    secret = new_secret()
    wanted = parse_scopes(scopes)

    async def work(tx: Transaction) -> App:
        uris = tuple(redirect_uris)
        app = App(tx.new_id(), new_secret(), digest(secret), name.strip(), website, uris, wanted)
        await store.APPS.insert(tx, app)
        await retention.note_unused_app(tx, app.id)
        return app

    return await core.write(0, work), secret


async def known_app(core: Core, client_id: str) -> App:
    if app := await store.app_of_client(core.db, client_id):
        return app
    raise OAuthRefusal("invalid_client", "No application has this client_id")


async def authenticated_app(core: Core, client_id: str, client_secret: str) -> App:
    app = await known_app(core, client_id)
    if not hmac.compare_digest(app.secret_digest, digest(client_secret)):
        raise OAuthRefusal("invalid_client", "The client_secret is wrong")
    return app


def scopes_for(app: App, requested: str | None) -> tuple[str, ...]:
    try:
        scopes = parse_scopes(requested)
    except Invalid as error:
        raise OAuthRefusal("invalid_scope", str(error)) from error
    if extra := set(scopes) - expand_scopes(app.scopes):
        names = ", ".join(sorted(extra))
        raise OAuthRefusal("invalid_scope", f"The application did not register for: {names}")
    return scopes


async def issue_token(
    core: Core, account_id: int | None, app_id: int | None, scopes: tuple[str, ...]
) -> tuple[str, Token]:
    return await core.write(account_id or 0, lambda tx: _add_token(tx, account_id, app_id, scopes))


async def _add_token(
    tx: Transaction, account_id: int | None, app_id: int | None, scopes: tuple[str, ...]
) -> tuple[str, Token]:
    secret = new_secret()
    token = Token(digest(secret), tx.new_id(), account_id, app_id, scopes)
    await store.TOKENS.insert(tx, token)
    if app_id:
        await retention.note_app_used(tx, app_id)
    return secret, token


async def revoke_token(core: Core, app: App, secret: str) -> None:
    """An unknown token is no error, as RFC 7009 has it."""
    token_digest = digest(secret)

    async def work(tx: Transaction) -> None:
        for token in await store.tokens(tx, [token_digest]):
            if token.app_id != app.id:
                raise Forbidden("You are not authorized to revoke this token")
            await store.delete_token(tx, token_digest)
            note_revoked(tx, token_digest)
        tx.expire(BEARERS, token_digest)  # a first try may have failed after its commit

    await core.write(0, work)


async def revoke_tokens_of(tx: Transaction, account_id: int, keep: str = "") -> None:
    """All but the one whose digest is `keep`."""
    for token_digest in await store.delete_tokens_of(tx, account_id, keep):
        note_revoked(tx, token_digest)
    await drop_ended_places(tx, account_id)


def note_revoked(tx: Transaction, token_digest: str) -> None:
    tx.expire(BEARERS, token_digest)
    tx.emit(TokenRevoked(token_digest))


async def issue_code(
    core: Core,
    account_id: int,
    app: App,
    scopes: tuple[str, ...],
    redirect_uri: str,
    challenge: str | None,
) -> str:
    code = new_secret()

    async def work(tx: Transaction) -> None:
        grant = Grant(
            digest(code), tx.new_id(), account_id, app.id, scopes, redirect_uri, challenge
        )
        await store.GRANTS.insert(tx, grant)

    await core.write(account_id, work)
    return code


async def exchange_code(
    core: Core, app: App, code: str, redirect_uri: str | None, verifier: str | None
) -> tuple[str, Token]:
    """Any attempt uses the code up. In one transaction, so that no revocation falls in between."""

    async def work(tx: Transaction) -> tuple[str, Token] | str:
        grant = await store.take_grant(tx, digest(code))
        if not grant or grant.app_id != app.id or clock.now() > time_of(grant.id) + CODE_LIFETIME:
            return "The authorization code is unknown, used or expired"
        if redirect_uri != grant.redirect_uri:
            return "The redirect_uri is not the one that was authorized"
        if grant.challenge != (_challenge_of(verifier) if verifier else None):
            return "The code_verifier does not match the code_challenge"
        return await _add_token(tx, grant.account_id, app.id, grant.scopes)

    issued = await core.write(0, work)
    if isinstance(issued, str):
        raise OAuthRefusal("invalid_grant", issued)
    return issued


def _challenge_of(verifier: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")


def _scheme(address: str) -> str:
    """Empty for anything that is not a plain absolute address."""
    if len(address) > _MAX_ADDRESS or not address.isprintable() or " " in address:
        return ""
    try:
        return urlsplit(address).scheme
    except ValueError:
        return ""
