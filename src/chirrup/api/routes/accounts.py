"""Signing up, and reading and editing profiles."""

from typing import Annotated, Any

from msgspec import Meta

from chirrup.actions.accounts import sign_up
from chirrup.actions.attachments import ProfilePicture, set_profile_pictures
from chirrup.actions.profile_forms import save_profile
from chirrup.actions.security.oauth import issue_token
from chirrup.api.call import Call
from chirrup.api.files import File
from chirrup.api.limits import address_of
from chirrup.api.params import Id, LanguageOrBlank, Params
from chirrup.api.routes.oauth import token_entity
from chirrup.api.routing import Access, route
from chirrup.model.entities.accounts import Account, CredentialAccount
from chirrup.model.entities.oauth import Token
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.posts import Audience, QuoteAudienceName, Visibility, VisibilityName
from chirrup.reads.accounts import ACCOUNTS, account_named, accounts_json, active_account
from chirrup.reads.credentials import own_account

_PLAIN_FIELDS = (
    "display_name",
    "note",
    "locked",
    "bot",
    "discoverable",
    "indexable",
    "hide_collections",
)


class SignUp(Params, frozen=True):
    username: str
    email: str
    password: str
    agreement: bool = False
    reason: str = ""
    invite_code: str = ""


class AccountIds(Params, frozen=True):
    id: Annotated[tuple[Id, ...], Meta(max_length=200)] = ()


class Lookup(Params, frozen=True):
    acct: str


class ProfileField(Params, frozen=True):
    name: str = ""
    value: str = ""


class PostingDefaults(Params, frozen=True):
    privacy: VisibilityName | None = None
    sensitive: bool | None = None
    language: LanguageOrBlank | None = None
    quote_policy: QuoteAudienceName | None = None


class ProfileChanges(Params, frozen=True):
    display_name: str | None = None
    note: str | None = None
    locked: bool | None = None
    bot: bool | None = None
    discoverable: bool | None = None
    indexable: bool | None = None
    hide_collections: bool | None = None
    fields_attributes: tuple[ProfileField, ...] | None = None
    source: PostingDefaults = PostingDefaults()
    avatar: File | None = None
    header: File | None = None


@route("POST", "/api/v1/accounts", "write:accounts", Access.APP)
async def create_account(call: Call, params: SignUp) -> Token:
    bearer = call.bearer
    if bearer is None or bearer.account_id is not None:
        raise Forbidden("Signing up needs an application's own token")
    if not params.agreement:
        raise Invalid("The server's rules must be accepted: send agreement=true")
    id = await sign_up(
        call.core,
        params.username,
        params.email,
        params.password,
        params.reason,
        params.invite_code,
        address_of(call.core, call.request),
    )
    return token_entity(*await issue_token(call.core, id, bearer.app_id, bearer.granted))


@route("GET", "/api/v1/accounts/verify_credentials", "profile")
async def verify_credentials(call: Call) -> CredentialAccount:
    return await own_account(call.core, call.viewer.id)


@route("PATCH", "/api/v1/accounts/update_credentials", "write:accounts")
async def update_credentials(call: Call, params: ProfileChanges) -> CredentialAccount:
    core, id = call.core, call.viewer.id
    files: dict[ProfilePicture, File | None] = {"avatar": params.avatar, "header": params.header}
    given = {name: file for name, file in files.items() if file}
    await save_profile(core, id, _changes(params), given)
    return await own_account(core, id)


@route("DELETE", "/api/v1/profile/avatar", "write:accounts")
async def delete_avatar(call: Call) -> CredentialAccount:
    await set_profile_pictures(call.core, call.viewer.id, {"avatar": None})
    return await verify_credentials(call)


@route("DELETE", "/api/v1/profile/header", "write:accounts")
async def delete_header(call: Call) -> CredentialAccount:
    await set_profile_pictures(call.core, call.viewer.id, {"header": None})
    return await verify_credentials(call)


@route("GET", "/api/v1/accounts", "read:accounts", Access.ANYONE, list[Account])
async def get_accounts(call: Call, params: AccountIds) -> bytes:
    found = await call.core.load(ACCOUNTS, params.id)
    return accounts_json(found[id] for id in dict.fromkeys(params.id) if id in found)


@route("GET", "/api/v1/accounts/lookup", "read:accounts", Access.ANYONE, Account)
async def lookup_account(call: Call, params: Lookup) -> bytes:
    return (await account_named(call.core, params.acct)).json


@route("GET", "/api/v1/accounts/{id}", "read:accounts", Access.ANYONE, Account)
async def get_account(call: Call, id: int) -> bytes:
    return (await active_account(call.core, id)).json


def _changes(params: ProfileChanges) -> dict[str, Any]:
    source = params.source
    changes = {name: getattr(params, name) for name in _PLAIN_FIELDS} | {
        "default_visibility": source.privacy and Visibility[source.privacy.upper()],
        "default_sensitive": source.sensitive,
        "default_language": source.language,
        "default_quote_policy": source.quote_policy and Audience[source.quote_policy.upper()],
    }
    if params.fields_attributes is not None:
        changes["fields"] = [(field.name, field.value) for field in params.fields_attributes]
    return {name: value for name, value in changes.items() if value is not None}
