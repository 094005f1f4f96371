"""Whether an invitation is good."""

from chirrup.core import Core
from chirrup.model.moderation.invitations import Invitation
from chirrup.store.moderation import invitations as store

_LONGEST_CODE = 64


async def usable_invitation(core: Core, code: str) -> Invitation | None:
    if not (code.isalnum() and len(code) <= _LONGEST_CODE):
        return None
    return await store.usable(core.db, code, core.settings.members_invite)
