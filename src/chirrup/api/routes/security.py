"""Passwords, e-mail addresses, the second factor and logins. A token alone changes none of them."""

from chirrup.actions.security import credentials, second_factor, sessions
from chirrup.actions.security.logins import confirm_identity, confirm_password
from chirrup.actions.security.passwords import check_password
from chirrup.api.call import Call, bearer_token
from chirrup.api.limits import sender_of
from chirrup.api.params import Params
from chirrup.api.routing import Access, route
from chirrup.model import clock
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.security import Login, RecoveryCodes, Security, TotpSecret
from chirrup.model.errors import Unauthorized
from chirrup.model.mail import checked_email
from chirrup.model.oauth import digest
from chirrup.reads.accounts import active_account
from chirrup.reads.oauth import BEARERS
from chirrup.reads.security import logins_of, safeguards_of

_ACCOUNT = "/api/v1/chirrup/account"
_WRITE = "write:accounts"


class Password(Params, frozen=True, kw_only=True):
    password: str


class Identity(Password, frozen=True, kw_only=True):
    code: str = ""


class NewPassword(Identity, frozen=True, kw_only=True):
    new_password: str


class NewEmail(Identity, frozen=True, kw_only=True):
    email: str


class Address(Params, frozen=True):
    email: str = ""


class Key(Params, frozen=True):
    key: str


class Reset(Key, frozen=True):
    new_password: str


def own_digest(call: Call) -> str:
    assert call.bearer
    return call.bearer.digest


async def confirm(call: Call, params: Password) -> None:
    """An `Identity` also needs a code, if the account has a second factor."""
    asker = call.core, call.viewer.id, own_digest(call)
    if isinstance(params, Identity):
        await confirm_identity(*asker, params.password, params.code)
    else:
        await confirm_password(*asker, params.password)


@route("GET", f"{_ACCOUNT}/security", "read:accounts")
async def read_security(call: Call) -> Security:
    own = await safeguards_of(call.core, call.viewer.id)
    sends_mail, is_waiting = bool(call.core.settings.smtp_url), bool(own.unconfirmed_email)
    return Security(sends_mail, is_waiting, own.second_factor, own.recovery_codes_left)


@route("POST", f"{_ACCOUNT}/password", _WRITE)
async def change_password(call: Call, params: NewPassword) -> Empty:
    """Ends every other login."""
    check_password(params.new_password)  # before a code is used up
    await confirm(call, params)
    await credentials.set_password(call.core, call.viewer.id, params.new_password, own_digest(call))
    return {}


@route("POST", f"{_ACCOUNT}/email", _WRITE)
async def change_email(call: Call, params: NewEmail) -> Empty:
    """Where the server sends e-mail, it takes effect once the link sent to it is followed."""
    email = checked_email(params.email)
    await confirm(call, params)
    await credentials.change_email(call.core, call.viewer.id, email)
    return {}


@route("POST", f"{_ACCOUNT}/totp", _WRITE)
async def begin_totp(call: Call, params: Password) -> TotpSecret:
    await confirm(call, params)
    secret = await second_factor.begin_second_factor(call.core, call.viewer.id)
    name = (await active_account(call.core, call.viewer.id)).username
    return TotpSecret(secret, second_factor.provisioning_uri(call.core, name, secret))


@route("POST", f"{_ACCOUNT}/totp/confirm", _WRITE)
async def finish_totp(call: Call, params: Identity) -> RecoveryCodes:
    """Switches it on, given a code from the new secret."""
    await confirm(call, Password(password=params.password))
    codes = await second_factor.finish_second_factor(call.core, call.viewer.id, params.code)
    return RecoveryCodes(codes)


@route("POST", f"{_ACCOUNT}/totp/disable", _WRITE)
async def end_totp(call: Call, params: Identity) -> Empty:
    await confirm(call, params)
    await second_factor.end_second_factor(call.core, call.viewer.id)
    return {}


@route("POST", f"{_ACCOUNT}/recovery_codes", _WRITE)
async def renew_recovery_codes(call: Call, params: Identity) -> RecoveryCodes:
    await confirm(call, params)
    return RecoveryCodes(await second_factor.renew_recovery_codes(call.core, call.viewer.id))


@route("GET", f"{_ACCOUNT}/logins", "read:accounts")
async def list_logins(call: Call) -> list[Login]:
    """Browsers and apps, newest first."""
    return [
        Login(
            id=str(each.token.id),
            name=each.name,
            website=each.app.website if each.app else None,
            browser=each.browser,
            scopes=each.token.scopes,
            created_at=clock.iso(each.created_at),
            current=each.token.digest == own_digest(call),
        )
        for each in await logins_of(call.core, call.viewer.id)
    ]


@route("POST", f"{_ACCOUNT}/logins/{{id}}/revoke", _WRITE)
async def revoke_login(call: Call, params: Password, id: int) -> Empty:
    await confirm(call, params)
    await sessions.end_login(call.core, call.viewer.id, id)
    return {}


@route("POST", f"{_ACCOUNT}/logins/revoke_others", _WRITE)
async def revoke_other_logins(call: Call, params: Password) -> Empty:
    await confirm(call, params)
    await sessions.end_other_logins(call.core, call.viewer.id, own_digest(call))
    return {}


@route("POST", "/api/v1/chirrup/password_resets", access=Access.IGNORED)
async def request_reset(call: Call, params: Address) -> Empty:
    """Mails a link if the address has an account, and answers the same if not."""
    await credentials.request_reset(call.core, params.email, sender_of(call.core, call.request))
    return {}


@route("POST", "/api/v1/chirrup/password_resets/finish", access=Access.IGNORED)
async def finish_reset(call: Call, params: Reset) -> Empty:
    """The key is the end of the mailed link."""
    await credentials.reset_password(call.core, params.key, params.new_password)
    return {}


@route("POST", "/api/v1/chirrup/emails/confirm", access=Access.IGNORED)
async def confirm_email(call: Call, params: Key) -> Empty:
    """The key is the end of the mailed link."""
    await credentials.confirm_email(call.core, params.key)
    return {}


@route("POST", "/api/v1/emails/confirmations", access=Access.IGNORED)
async def resend_confirmation(call: Call, params: Address) -> Empty:
    """Takes the token from sign-up, which opens nothing else until the address is confirmed."""
    bearer = await call.core.load_one(BEARERS, digest(bearer_token(call.request) or ""))
    if not bearer or not bearer.account_id:
        raise Unauthorized("The access token is invalid")
    await credentials.resend_confirmation(call.core, bearer.account_id, params.email)
    return {}
