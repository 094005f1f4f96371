"""Deleting one's own account, which Mastodon's API cannot do."""

from chirrup.actions.deletion import delete_account
from chirrup.actions.passwords import account_with_password
from chirrup.api.call import Call
from chirrup.api.params import Params
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Empty
from chirrup.model.errors import Forbidden
from chirrup.reads.accounts import active_account


class Confirmation(Params, frozen=True):
    password: str


@route("POST", "/api/v1/chirrup/account/delete", "write:accounts")
async def delete_own_account(call: Call, params: Confirmation) -> Empty:
    """Deletes the account and all that it made, for good. A token alone is not enough."""
    account = await active_account(call.core, call.viewer.id)
    if await account_with_password(call.core, account.username, params.password) != account.id:
        raise Forbidden("The password is wrong")
    await delete_account(call.core, account.id)
    return {}
