"""An account may appeal each strike once. Approving the appeal undoes the strike."""

from chirrup.actions.moderation.audit import audit
from chirrup.actions.moderation.authority import check_oversight, locked_account
from chirrup.actions.moderation.decisions import carry_out, locked_matter
from chirrup.actions.moderation.strikes import take_back
from chirrup.actions.moderation.withholding import amend, locked_post
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import Account
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.events.moderation import AppealDecided
from chirrup.model.labels import checked_label
from chirrup.model.lengths import check_size
from chirrup.model.moderation.strikes import APPEAL_SPAN, MAX_REASON, Action, Appeal, Strike
from chirrup.store.moderation import cases
from chirrup.store.moderation import strikes as store


async def appeal_strike(core: Core, account_id: int, strike_id: int, text: str) -> None:
    check_size("Appeal", text, MAX_REASON)
    text = checked_label("Appeal", text, MAX_REASON)

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        strike = await _strike(tx, strike_id)
        if strike.account_id != account_id:
            raise NotFound
        if strike.appeal_text == text:
            return
        if not strike.can_be_appealed:
            days = APPEAL_SPAN // clock.DAY
            raise Invalid(f"A decision that stands can be appealed once, within {days} days")
        strike.appeal, strike.appeal_text, strike.appealed_at = Appeal.PENDING, text, clock.now()
        await store.STRIKES.update(tx, strike, ["appeal", "appeal_text", "appealed_at"])

    await core.write(account_id, work)


async def decide_appeal(core: Core, staff_id: int, strike_id: int, *, is_approved: bool) -> None:
    verdict = Appeal.APPROVED if is_approved else Appeal.REJECTED

    async def work(tx: Transaction) -> None:
        account, strike = await _locked(tx, staff_id, strike_id)
        if not strike.appeal:
            raise NotFound
        if strike.appeal == verdict:
            return
        if strike.undone_at:
            raise Invalid("This strike has been undone already")
        if is_approved:
            await _undo(tx, staff_id, account, strike)
        else:
            strike.appeal = verdict
            await store.STRIKES.update(tx, strike, ["appeal"])
        tx.emit(AppealDecided(account.id, strike_id))
        action = "approve_appeal" if is_approved else "reject_appeal"
        await audit(tx, staff_id, action, target_id=account.id, post_id=strike.post_id)

    await core.write(staff_id, work)


async def undo_strike(core: Core, staff_id: int, strike_id: int) -> None:
    """As an approved appeal would, without one."""

    async def work(tx: Transaction) -> None:
        account, strike = await _locked(tx, staff_id, strike_id)
        if not strike.undone_at:
            await _undo(tx, staff_id, account, strike)
            await audit(tx, staff_id, "undo_strike", target_id=account.id, post_id=strike.post_id)

    await core.write(staff_id, work)


async def _undo(tx: Transaction, staff_id: int, account: Account, strike: Strike) -> None:
    case = await cases.about(tx, account.id, strike.post_id)
    if case and case.strike_id == strike.id:
        await carry_out(tx, staff_id, await locked_matter(tx, staff_id, case.id), "keep")
        return
    await take_back(tx, account, strike)
    # Its case has been opened again since.
    if strike.action == Action.COVER_POST and (post := await locked_post(tx, strike.post_id)):
        await amend(tx, post, is_covered=False)


async def _locked(tx: Transaction, staff_id: int, strike_id: int) -> tuple[Account, Strike]:
    account = await locked_account(tx, (await _strike(tx, strike_id)).account_id)
    await check_oversight(tx, staff_id, account)
    return account, await _strike(tx, strike_id)


async def _strike(tx: Transaction, id: int) -> Strike:
    for strike in await store.by_ids(tx, [id]):
        return strike
    raise NotFound
