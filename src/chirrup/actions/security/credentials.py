"""Changing a password or an e-mail address. The doors check first who is asking."""

from chirrup.actions import mail
from chirrup.actions.accounts import check_sign_up_blocks, expire_account
from chirrup.actions.security.oauth import revoke_tokens_of
from chirrup.actions.security.passes import Lapsed, checked_pass, use_pass
from chirrup.actions.security.passwords import hash_password
from chirrup.actions.security.throttling import spend
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import limits
from chirrup.model.accounts import Standing
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.events.accounts import SignedUp
from chirrup.model.mail import Letter, checked_email
from chirrup.model.oauth import digest
from chirrup.model.security import Purpose
from chirrup.store import accounts, outbox
from chirrup.store import security as store


async def set_password(core: Core, account_id: int, password: str, keep: str = "") -> None:
    """`keep` is the digest of the one token that stays."""
    password_hash = await hash_password(password)
    await core.write(
        account_id, lambda tx: _replace_password(tx, core, account_id, password_hash, keep)
    )


async def request_reset(core: Core, email: str, sender: str) -> None:
    """Does the same work whether or not the address has an account."""
    if not core.settings.smtp_url:
        raise Invalid("This server sends no e-mail. Ask an admin for a new password.")
    email = checked_email(email)
    await mail.allow_link(core, Purpose.RESET, email, sender)
    await core.write(
        0, lambda tx: outbox.LETTERS.insert(tx, Letter(tx.new_id(), 0, email, Purpose.RESET))
    )


async def reset_password(core: Core, key: str, password: str) -> int:
    """Returns the account's id. It logs nobody in, so a second factor is still asked for."""
    account_id = (await checked_pass(core.db, key, Purpose.RESET)).account_id
    password_hash = await hash_password(password)

    async def work(tx: Transaction) -> None:
        mailed = await use_pass(tx, key, Purpose.RESET)
        if await store.owner_of_email(tx, mailed.email or "") != account_id:
            raise Lapsed
        await _replace_password(tx, core, account_id, password_hash)

    await core.write(account_id, work)
    return account_id


async def change_email(core: Core, account_id: int, email: str) -> None:
    """With a mail server, the old address stays until the new one is confirmed."""
    email = checked_email(email)
    if not core.settings.smtp_url:
        await spend(core, limits.MAIL_REQUEST, account_id)  # each refusal reveals an address
        return await set_email(core, account_id, email)
    await mail.allow_link(core, Purpose.CONFIRM, email, account_id)

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        await mail.ask_to_confirm(tx, account_id, email)
        await mail.warn(tx, core.settings, account_id, "A new e-mail address was asked for")

    return await core.write(account_id, work)


async def resend_confirmation(core: Core, account_id: int, email: str = "") -> None:
    """For a new account, which may also correct its address."""
    [account] = await accounts.by_ids(core.db, [account_id])
    claim = await store.unconfirmed_email(core.db, account_id)
    if account.standing != Standing.UNCONFIRMED or not claim:
        raise Forbidden("This method is only available while the e-mail is awaiting confirmation")
    email = checked_email(email or claim[0])
    standing = Standing.PENDING if await check_sign_up_blocks(core, email) else claim[1]
    await mail.allow_link(core, Purpose.CONFIRM, email, account_id)
    await core.write(account_id, lambda tx: mail.ask_to_confirm(tx, account_id, email, standing))


async def confirm_email(core: Core, key: str) -> int:
    """Returns the account's id."""

    async def work(tx: Transaction) -> int:
        mailed = await use_pass(tx, key, Purpose.CONFIRM)
        claim = await store.unconfirmed_email(tx, mailed.account_id)
        if not claim or claim[0] != mailed.email:
            raise Lapsed
        await _adopt_email(tx, mailed.account_id, claim[0])
        return mailed.account_id

    return await core.write((await checked_pass(core.db, key, Purpose.CONFIRM)).account_id, work)


async def set_email(core: Core, account_id: int, email: str) -> None:
    """As confirmed."""
    email = checked_email(email)
    await core.write(account_id, lambda tx: _adopt_email(tx, account_id, email))


async def _adopt_email(tx: Transaction, account_id: int, email: str) -> None:
    await tx.lock(account_id, int(digest(email)[:15], 16))
    if await store.owner_of_email(tx, email) not in (None, account_id):
        raise Invalid("E-mail address has already been taken")
    claim = await store.unconfirmed_email(tx, account_id)
    await store.set_email(tx, account_id, email)
    await store.drop_claim(tx, account_id)
    await store.delete_passes(tx, account_id, Purpose.RESET, Purpose.CONFIRM)
    [account] = await accounts.by_ids(tx, [account_id])
    if claim and account.standing == Standing.UNCONFIRMED:
        account.standing = claim[1]
        await accounts.ACCOUNTS.update(tx, account, ["standing"])
        expire_account(tx, account_id)
        tx.emit(SignedUp(account_id))


async def _replace_password(
    tx: Transaction, core: Core, account_id: int, password_hash: str, keep: str = ""
) -> None:
    """Whoever had the old password may have made tokens and asked for links, so those end too."""
    await tx.lock(account_id)
    await accounts.set_password_hash(tx, account_id, password_hash)
    await revoke_tokens_of(tx, account_id, keep)
    await store.delete_passes(tx, account_id, *Purpose)
    [account] = await accounts.by_ids(tx, [account_id])
    if account.standing != Standing.UNCONFIRMED:
        await store.drop_claim(tx, account_id)
    await mail.warn(tx, core.settings, account_id, "Your password was changed")
