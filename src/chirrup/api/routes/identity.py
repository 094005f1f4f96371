"""What an app may know about the account that it acts for."""

import msgspec

from chirrup.api.call import Call
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Account
from chirrup.model.entities.instance import Preferences
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES
from chirrup.reads.accounts import active_account


class UserInfo(msgspec.Struct):
    iss: str
    sub: str
    name: str
    preferred_username: str
    profile: str
    picture: str


@route("GET", "/api/v1/preferences", "read:accounts")
async def get_preferences(call: Call) -> Preferences:
    account = await active_account(call.core, call.viewer.id)
    return Preferences(
        VISIBILITY_NAMES[account.default_visibility],
        account.default_sensitive,
        account.default_language,
        AUDIENCE_NAMES[account.default_quote_policy],
    )


@route("GET", "/oauth/userinfo", "profile")
@route("POST", "/oauth/userinfo", "profile")
async def user_info(call: Call) -> UserInfo:
    view = await active_account(call.core, call.viewer.id)
    account = msgspec.json.decode(view.json, type=Account)
    return UserInfo(
        iss=f"{call.core.settings.url}/",
        sub=account.uri,
        name=account.display_name,
        preferred_username=account.username,
        profile=account.url,
        picture=account.avatar,
    )
