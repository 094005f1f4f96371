"""Checks, inside the transaction, that a moderator may do this to that account."""

from chirrup.backends.database import Transaction
from chirrup.model.accounts import Account, Role, Standing
from chirrup.model.errors import Forbidden, Invalid, NotFound
from chirrup.model.moderation.cases import SERVER
from chirrup.model.moderation.ranks import check_outranks, highest_overseen
from chirrup.store import accounts
from chirrup.store.moderation import members

_ADMINS_LOCK = 11  # no record has an id this low


async def locked_account(tx: Transaction, account_id: int) -> Account:
    await tx.lock(account_id)
    for account in await accounts.by_ids(tx, [account_id]):
        if account.standing != Standing.DELETED:
            return account
    raise NotFound


async def role_of(tx: Transaction, staff_id: int) -> Role:
    """The command line counts as an admin."""
    if staff_id == SERVER:
        return Role.ADMIN
    role = Role((await members.roles_of(tx, [staff_id])).get(staff_id, Role.MEMBER))
    if role == Role.MEMBER:
        raise Forbidden("Only moderators and admins can do this")
    return role


async def check_rank(tx: Transaction, staff_id: int, target: Account) -> None:
    """For what works against an account. The command line outranks even admins."""
    if staff_id != SERVER:
        check_outranks(await role_of(tx, staff_id), target.role)


async def check_oversight(tx: Transaction, staff_id: int, target: Account) -> None:
    """For what works in its favour. A case that is not for this role does not exist for it."""
    if target.role > highest_overseen(await role_of(tx, staff_id)):
        raise NotFound


async def check_another_admin(tx: Transaction, leaving: Account) -> None:
    if leaving.role == Role.ADMIN:
        await tx.lock(_ADMINS_LOCK)
        if await members.working_admins(tx) == [leaving.id]:
            raise Invalid(f"{leaving.username} is the last admin. Make another admin first")
