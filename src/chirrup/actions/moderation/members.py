"""What staff do to accounts. A `staff_id` of `SERVER` is the command line."""

from chirrup.actions.accounts import expire_account, forget_sign_up
from chirrup.actions.moderation.audit import audit
from chirrup.actions.moderation.authority import (
    check_another_admin,
    check_rank,
    locked_account,
    role_of,
)
from chirrup.actions.moderation.reports import settle_reports
from chirrup.actions.moderation.restraints import RESTRAINTS, set_restraint
from chirrup.actions.moderation.strikes import add_strike
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.accounts import Account, Role, Standing
from chirrup.model.errors import Forbidden, Invalid, NotFound
from chirrup.model.events.moderation import Approved
from chirrup.model.moderation.cases import Outcome
from chirrup.model.moderation.strikes import MAX_REASON, VERBS, Action, checked_words
from chirrup.store.accounts import ACCOUNTS
from chirrup.store.moderation import reports


async def act_on_account(
    core: Core,
    staff_id: int,
    account_id: int,
    action: Action,
    text: str = "",
    report_id: int | None = None,
    *,
    spares_reports: bool = False,
) -> None:
    """As in Mastodon, all but a warning resolve every report against it, not just the one named."""
    text = checked_words("Reason", text, MAX_REASON)

    async def work(tx: Transaction) -> None:
        account = await locked_account(tx, account_id)
        await check_rank(tx, staff_id, account)
        named = await reports.by_ids(tx, [report_id]) if report_id else []
        if report_id and [each.account_id for each in named] != [account_id]:
            raise NotFound
        settles_all = action in RESTRAINTS and not spares_reports
        settled = await reports.open_against(tx, account_id) if settles_all else named
        await settle_reports(tx, staff_id, settled, Outcome.SANCTIONED)
        if action == Action.WARN or await set_restraint(tx, account, action, is_on=True):
            await add_strike(tx, staff_id, account_id, action, text)
            await audit(tx, staff_id, f"{VERBS[action]}_account", text, target_id=account_id)

    await core.write(account_id, work)


async def lift_restraint(core: Core, staff_id: int, account_id: int, action: Action) -> None:
    """The strike stays on the record."""

    async def work(tx: Transaction) -> None:
        account = await locked_account(tx, account_id)
        await check_rank(tx, staff_id, account)
        if await set_restraint(tx, account, action, is_on=False):
            verb = "enable" if action == Action.DISABLE else f"un{VERBS[action]}"
            await audit(tx, staff_id, f"{verb}_account", target_id=account_id)

    await core.write(account_id, work)


async def approve_sign_up(core: Core, staff_id: int, account_id: int) -> None:
    async def work(tx: Transaction) -> None:
        account = await _waiting(tx, staff_id, account_id)
        account.standing = Standing.ACTIVE
        await ACCOUNTS.update(tx, account, ["standing"])
        expire_account(tx, account_id)
        tx.emit(Approved(account_id))
        await audit(tx, staff_id, "approve_sign_up", target_id=account_id)

    await core.write(account_id, work)


async def reject_sign_up(core: Core, staff_id: int, account_id: int) -> None:
    """Nothing of it stays, so its name and its e-mail address are free again."""

    async def work(tx: Transaction) -> None:
        account = await _waiting(tx, staff_id, account_id)
        await forget_sign_up(tx, account_id)
        await audit(tx, staff_id, "reject_sign_up", f"@{account.username}")

    await core.write(account_id, work)


async def set_role(core: Core, staff_id: int, account_id: int, role: Role) -> None:
    """An admin can raise or lower anyone below them, and step down."""

    async def work(tx: Transaction) -> None:
        if await role_of(tx, staff_id) != Role.ADMIN:
            raise Forbidden("Only admins can change roles")
        account = await locked_account(tx, account_id)
        if account.role == role:
            return
        if staff_id != account_id:
            await check_rank(tx, staff_id, account)
        if role > account.role and account.login_standing != Standing.ACTIVE:
            raise Invalid(f"{account.username} cannot log in, so cannot be given a role")
        await check_another_admin(tx, account)
        account.role = role
        await ACCOUNTS.update(tx, account, ["role"])
        expire_account(tx, account_id)
        await audit(tx, staff_id, "change_role", role.name.lower(), target_id=account_id)

    await core.write(account_id, work)


async def _waiting(tx: Transaction, staff_id: int, account_id: int) -> Account:
    account = await locked_account(tx, account_id)
    await check_rank(tx, staff_id, account)
    if account.standing != Standing.PENDING:
        raise Forbidden(f"{account.username} is not waiting for approval")
    return account
