"""What automatic checks can do, inside a transaction of theirs.

Each can be repeated. Each answers False and changes nothing if the subject is gone, or if a
moderator has decided on it and its content is still the same.
"""

from chirrup.actions.moderation.audit import audit
from chirrup.actions.moderation.cases import add_flag, case_about, close_case
from chirrup.actions.moderation.strikes import add_strike
from chirrup.actions.moderation.withholding import amend, locked_post, withheld, withhold
from chirrup.actions.publishing import publish
from chirrup.backends.database import Transaction
from chirrup.model import clock
from chirrup.model.accounts import Standing
from chirrup.model.moderation.cases import SERVER, Case, Finding, Outcome, fingerprint
from chirrup.model.moderation.strikes import Action
from chirrup.model.posts import Post, Visibility
from chirrup.store import accounts

_CONDUCT_EXCUSED = 7 * clock.DAY


async def flag_post(tx: Transaction, post_id: int, finding: Finding) -> bool:
    """Puts it in the review queue. It stays visible."""
    if found := await _unjudged(tx, post_id):
        post, case = found
        await add_flag(tx, case, post, finding)
    return bool(found)


async def flag_profile(
    tx: Transaction, account_id: int, finding: Finding, *, for_conduct: bool = False
) -> bool:
    """`for_conduct`: for what it does, not what it says. A decision then holds for a week."""
    await tx.lock(account_id)
    found = await accounts.by_ids(tx, [account_id])
    if not found or found[0].standing != Standing.ACTIVE:
        return False
    case = await case_about(tx, found[0])
    if for_conduct:
        is_settled = clock.now() < case.decided_at + _CONDUCT_EXCUSED
    else:
        is_settled = case.judged == fingerprint(found[0])
    if not is_settled:
        await add_flag(tx, case, found[0], finding)
    return not is_settled


async def hold_post(tx: Transaction, post_id: int, finding: Finding) -> bool:
    """Queues it, and hides it from all but its author until a moderator decides."""
    if found := await _unjudged(tx, post_id):
        post, case = found
        if not post.is_withheld:
            await withhold(tx, post, Visibility.HELD)
        await add_flag(tx, case, withheld(post, Visibility.HELD), finding)
    return bool(found)


async def publish_held(
    tx: Transaction, post: Post, tags: tuple[str, ...], finding: Finding, *, pulled: bool
) -> None:
    """In place of `publish`: nobody else is sent it or told of it before its release."""
    held = withheld(post, Visibility.HELD)
    await publish(tx, held, tags, pulled=pulled)
    await add_flag(tx, Case(tx.new_id(), post.account_id, post.id), held, finding)


async def label_post(tx: Transaction, post_id: int, finding: Finding, notice: str) -> bool:
    """Attaches a notice that every reader sees, unless it has one. Nothing is queued."""
    if found := await _unjudged(tx, post_id):
        post, _ = found
        if not (post.ruling and post.ruling.notice):
            await amend(tx, post, notice=notice, is_notice_by_rule=True)
            await _audit(tx, "label_post", post, finding)
    return bool(found)


async def remove_post(tx: Transaction, post_id: int, finding: Finding, told: str) -> bool:
    """Hides it from everyone. Its author is `told` why, and may appeal."""
    if found := await _unjudged(tx, post_id):
        post, case = found
        await add_flag(tx, case, post, finding)
        await withhold(tx, post, Visibility.REMOVED)
        strike = await add_strike(tx, SERVER, post.account_id, Action.REMOVE_POST, told, post.id)
        case.strike_id, case.was_held = strike.id, post.visibility == Visibility.HELD
        await close_case(tx, case, post, Outcome.REMOVED, SERVER)
        await _audit(tx, "remove_post", post, finding)
    return bool(found)


async def _unjudged(tx: Transaction, post_id: int) -> tuple[Post, Case] | None:
    post = await locked_post(tx, post_id)
    if post is None or post.visibility == Visibility.REMOVED:
        return None
    case = await case_about(tx, post)
    return None if case.judged == fingerprint(post) else (post, case)


async def _audit(tx: Transaction, action: str, post: Post, finding: Finding) -> None:
    await audit(tx, SERVER, action, finding.reason, target_id=post.account_id, post_id=post.id)
