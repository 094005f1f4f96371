"""Deleting one's own account, which Mastodon's API cannot do."""

from chirrup.actions.deletion import delete_account
from chirrup.api.call import Call
from chirrup.api.routes.security import Identity, confirm
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Empty


@route("POST", "/api/v1/chirrup/account/delete", "write:accounts")
async def delete_own_account(call: Call, params: Identity) -> Empty:
    """Deletes the account and all that it made, for good. A token alone is not enough."""
    await confirm(call, params)
    await delete_account(call.core, call.viewer.id)
    return {}
