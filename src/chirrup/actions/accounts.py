"""Making and approving accounts."""

from chirrup.actions import mail
from chirrup.actions.security.oauth import revoke_tokens_of
from chirrup.actions.security.passwords import check_password, hash_password
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.accounts import Account, Role, Standing, check_username
from chirrup.model.addresses import sender
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.events.accounts import SignedUp
from chirrup.model.mail import checked_email
from chirrup.model.moderation.sign_up_blocks import BlockKind, values_matching
from chirrup.model.security import Purpose
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.moderation.content_rules import check_profile
from chirrup.reads.moderation.invitations import usable_invitation
from chirrup.reads.viewers import VIEWERS
from chirrup.store import accounts as store
from chirrup.store import erasures
from chirrup.store.moderation import invitations, members, sign_up_blocks

_NAME_TAKEN = "Username has already been taken"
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
    email = checked_email(email)
    is_doubted = await check_sign_up_blocks(core, email, address)
    breaches = await check_profile(core, "This username", [username])
    must_wait = is_doubted or breaches or (registrations == "approval" and not invitation)
    must_confirm = bool(core.settings.smtp_url)
    if must_confirm:
        check_username(username)  # a slip in the form is not a request for e-mail
        check_password(password)
        if await store.by_name(core.db, username):
            raise Invalid(_NAME_TAKEN)
        await mail.allow_link(core, Purpose.CONFIRM, email, sender(address or ""))
    return await create_account(
        core,
        username,
        email,
        password,
        standing=Standing.PENDING if must_wait else Standing.ACTIVE,
        reason=reason,
        invitation=invitation,
        must_confirm=must_confirm,
    )


async def check_sign_up_blocks(core: Core, email: str, address: str | None = None) -> bool:
    """Whether a block asks for approval."""
    blocks = await sign_up_blocks.in_force(core.db, values_matching(email, address))
    for block in blocks:
        if not block.only_asks_approval:
            source = "network" if block.kind == BlockKind.NETWORK else "e-mail address"
            raise Invalid(f"This server does not accept sign-ups from your {source}")
    return bool(blocks)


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
    must_confirm: bool = False,
) -> int:
    """An address that must be confirmed may be anyone's, so that a sign-up reveals nothing."""
    check_username(username)
    email = None if email is None else checked_email(email)
    first_standing, own_email = (Standing.UNCONFIRMED, None) if must_confirm else (standing, email)
    password_hash = None if password is None else await hash_password(password)

    async def work(tx: Transaction) -> int:
        id = tx.new_id()
        if not await store.ACCOUNTS.insert(tx, Account(id, username, first_standing, role)):
            raise Invalid(_NAME_TAKEN)
        if not await store.add_credentials(tx, id, own_email, password_hash, reason):
            raise Invalid("E-mail address has already been taken")
        if invitation:
            if not (
                inviter_id := await invitations.use(tx, invitation, core.settings.members_invite)
            ):
                raise Forbidden(_BAD_INVITATION)
            await members.note_inviter(tx, id, inviter_id)
        expire_account(tx, id)
        if email and must_confirm:
            await mail.ask_to_confirm(tx, id, email, standing)
        else:
            tx.emit(SignedUp(id))
        return id

    return await core.write(0, work)


async def forget_sign_up(tx: Transaction, account_id: int) -> None:
    """Of an account that was never let in, nothing stays: not even its name."""
    await revoke_tokens_of(tx, account_id)
    await erasures.delete_plain_rows(tx, account_id)
    await members.forget(tx, account_id)
    expire_account(tx, account_id)


def expire_account(tx: Transaction, account_id: int) -> None:
    tx.expire(ACCOUNTS, account_id)
    tx.expire(VIEWERS, account_id)
