"""Making and revoking invitations."""

import secrets

from chirrup.actions.moderation.audit import audit
from chirrup.actions.moderation.authority import locked_account
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.errors import Forbidden, Invalid, NotFound
from chirrup.model.moderation import invitations as rules
from chirrup.model.moderation.invitations import Invitation
from chirrup.model.moderation.ranks import highest_overseen
from chirrup.model.moderation.strikes import checked_words
from chirrup.model.viewer import Viewer
from chirrup.store.moderation import invitations as store


async def invite(
    core: Core, account_id: int, most_uses: int | None, seconds: int | None, note: str = ""
) -> Invitation:
    """None stands for no limit, or for the highest that a member may choose."""
    note = checked_words("Note", note, rules.MAX_NOTE)
    expires_at = clock.now() + seconds * clock.SECOND if seconds else None

    async def work(tx: Transaction) -> Invitation:
        account = await locked_account(tx, account_id)
        if account.limited or not rules.may_invite(core.settings, account.role):
            raise Forbidden("You cannot invite people to this server")
        is_staff = bool(account.role)
        highest = rules.MAX_USES if is_staff else rules.MEMBERS_MAX_USES
        if most_uses is not None and not 0 < most_uses <= highest:
            raise Invalid(f"An invitation can be for 1 to {highest} people")
        most_live = rules.MAX_LIVE if is_staff else rules.MEMBERS_MAX_LIVE
        if await store.count_live(tx, account_id) >= most_live:
            raise Invalid(f"You can have at most {most_live} open invitations")
        uses = most_uses if is_staff else most_uses or highest
        made = Invitation(tx.new_id(), account_id, secrets.token_hex(8), note, uses, expires_at)
        await store.INVITATIONS.insert(tx, made)
        if is_staff:
            await audit(tx, account_id, "create_invitation", note)
        return made

    return await core.write(account_id, work)


async def revoke_invitation(core: Core, viewer: Viewer, id: int) -> Invitation:
    """One's own; for staff, also those of the accounts that they oversee."""

    async def work(tx: Transaction) -> Invitation:
        if not (invitation := await store.by_id(tx, id)):
            raise NotFound
        maker = await locked_account(tx, invitation.account_id)
        if maker.id != viewer.id and not viewer.role:
            raise NotFound
        if maker.id != viewer.id and maker.role > highest_overseen(viewer.role):
            raise Forbidden("Only an admin can revoke the invitations of other staff")
        if invitation.is_live:
            invitation.expires_at = clock.now()
            await store.INVITATIONS.update(tx, invitation, ["expires_at"])
            if viewer.role:
                await audit(tx, viewer.id, "revoke_invitation", invitation.note, target_id=maker.id)
        return invitation

    return await core.write(viewer.id, work)
