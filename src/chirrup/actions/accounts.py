"""Making and approving accounts."""

import re

from chirrup.actions.oauth import revoke_tokens_of
from chirrup.actions.passwords import hash_password
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.accounts import Account, Role, Standing, check_username
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.events.accounts import SignedUp
from chirrup.model.sign_up_blocks import BlockKind, values_matching
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.moderation.invitations import usable_invitation
from chirrup.reads.viewers import VIEWERS
from chirrup.store import accounts as store
from chirrup.store.moderation import invitations, members, sign_up_blocks

_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,255}")
_MAX_REASON = 420
_BAD_INVITATION = "This invitation has expired, has been used up, or never existed"


async def sign_up(
    core: Core,
    username: str,
    email: str,
    password: str,
    reason: str = "",
    invitation: str = "",
    address: str | None = None,
) -> int:
    """As a visitor does, under the server's rule for registrations. `address` is their IP's."""
    registrations = core.settings.registrations
    if invitation and not await usable_invitation(core, invitation):
        raise Forbidden(_BAD_INVITATION)
    if registrations == "closed" and not invitation:
        raise Forbidden("This server is not accepting new accounts")
    if len(reason) > _MAX_REASON:
        raise Invalid(f"Reason is longer than {_MAX_REASON} characters")
    blocks = await sign_up_blocks.in_force(core.db, values_matching(email, address))
    for block in blocks:
        if not block.only_asks_approval:
            source = "network" if block.kind == BlockKind.NETWORK else "e-mail address"
            raise Invalid(f"This server does not accept sign-ups from your {source}")
    must_wait = blocks or (registrations == "approval" and not invitation)
    standing = Standing.PENDING if must_wait else Standing.ACTIVE
    return await create_account(
        core, username, email, password, standing=standing, reason=reason, invitation=invitation
    )


async def create_account(
    core: Core,
    username: str,
    email: str | None = None,
    password: str | None = None,
    *,
    role: Role = Role.MEMBER,
    standing: Standing = Standing.ACTIVE,
    reason: str = "",
    invitation: str = "",
) -> int:
    check_username(username)
    if email is not None:
        email = email.strip().lower()
        if not (_EMAIL.fullmatch(email) and email.isprintable()):
            raise Invalid("E-mail address is invalid")
    password_hash = None if password is None else await hash_password(password)

    async def work(tx: Transaction) -> int:
        id = tx.new_id()
        if not await store.ACCOUNTS.insert(tx, Account(id, username, standing, role)):
            raise Invalid("Username has already been taken")
        if not await store.add_credentials(tx, id, email, password_hash, reason):
            raise Invalid("E-mail address has already been taken")
        if invitation:
            if not (
                inviter_id := await invitations.use(tx, invitation, core.settings.members_invite)
            ):
                raise Forbidden(_BAD_INVITATION)
            await members.note_inviter(tx, id, inviter_id)
        expire_account(tx, id)
        tx.emit(SignedUp(id))
        return id

    return await core.write(0, work)


async def set_password(core: Core, account_id: int, password: str) -> None:
    """Whoever had the old password may have made tokens with it, so those end too."""
    password_hash = await hash_password(password)

    async def work(tx: Transaction) -> None:
        await store.set_password_hash(tx, account_id, password_hash)
        await revoke_tokens_of(tx, account_id)

    await core.write(account_id, work)


def expire_account(tx: Transaction, account_id: int) -> None:
    tx.expire(ACCOUNTS, account_id)
    tx.expire(VIEWERS, account_id)
