"""A moderator decides a case, or takes the decision back."""

from typing import NamedTuple

from chirrup.actions.moderation.audit import audit
from chirrup.actions.moderation.authority import check_oversight, check_rank, locked_account
from chirrup.actions.moderation.cases import add_flag, case_about, close_case, reopen_case
from chirrup.actions.moderation.media_moves import move_files
from chirrup.actions.moderation.restraints import RESTRAINTS, is_in_force, set_restraint
from chirrup.actions.moderation.strikes import add_strike, take_back
from chirrup.actions.moderation.withholding import amend, locked_post, reinstate, withhold
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.accounts import Account
from chirrup.model.errors import Conflict, Invalid, NotFound
from chirrup.model.moderation.cases import Case, Decision, Finding, Outcome, version_of
from chirrup.model.moderation.strikes import (
    MAX_NOTICE,
    MAX_REASON,
    VERBS,
    Action,
    Strike,
    checked_words,
)
from chirrup.model.posts import Post, Visibility
from chirrup.model.viewer import Viewer
from chirrup.reads.scene import Scene
from chirrup.store.moderation import cases, strikes

_STRIKES: dict[Decision, Action] = {
    "cover": Action.COVER_POST,
    "remove": Action.REMOVE_POST,
    "warn": Action.WARN,
    "limit": Action.LIMIT,
    "suspend": Action.SUSPEND,
}
_REMOVING = ("remove", "limit", "suspend")
_ONLY_FOR_POSTS = ("label", "cover", "remove")


class Matter(NamedTuple):
    """A case with its subject, all locked."""

    case: Case
    account: Account
    post: Post | None  # None for a profile, or a post that has been deleted

    @property
    def subject(self) -> Post | Account | None:
        return self.post if self.case.post_id else self.account


async def take_up_post(core: Core, viewer: Viewer, post_id: int) -> int:
    """The id of a post's case. If it has none, it must be a post that the moderator can see."""
    if case := await cases.of_post(core.db, post_id):
        return case.id
    seen = await Scene(core, viewer).original(post_id)

    async def work(tx: Transaction) -> int:
        await check_oversight(tx, viewer.id, await locked_account(tx, seen.account_id))
        if not (post := await locked_post(tx, seen.id)):
            raise NotFound
        case = await case_about(tx, post)
        if not case.opened_at:
            await add_flag(tx, case, post, Finding("moderator", "Taken up by a moderator"))
        return case.id

    return await core.write(viewer.id, work)


async def decide(
    core: Core, staff_id: int, case_id: int, decision: Decision, text: str = "", version: str = ""
) -> None:
    """It replaces an earlier decision. `version` is the one that the moderator was shown."""
    label, limit = ("Notice", MAX_NOTICE) if decision == "label" else ("Reason", MAX_REASON)
    text = checked_words(label, text, limit)

    async def work(tx: Transaction) -> None:
        matter = await locked_matter(tx, staff_id, case_id)
        if decision != "keep":
            await check_rank(tx, staff_id, matter.account)
        if version and version != version_of(matter.case, matter.subject):
            raise Conflict("This was edited or decided while you were looking. Look again")
        if decision in _ONLY_FOR_POSTS and not matter.post:
            raise Invalid(f"There is no post to {decision}")
        earlier = await _strike_of(tx, matter.case)
        if not (earlier and (earlier.action, earlier.text) == (_STRIKES.get(decision), text)):
            await carry_out(tx, staff_id, matter, decision, text)
            await _audit(tx, staff_id, _named(decision, matter), text, matter)

    await core.write(staff_id, work)
    await move_files(core)


async def undo_decision(core: Core, staff_id: int, case_id: int) -> None:
    """All is as before the decision, and the case is back in the queue."""

    async def work(tx: Transaction) -> None:
        matter = await locked_matter(tx, staff_id, case_id)
        if not matter.case.is_decided:
            return
        if post := await _reverse(tx, matter):
            if not matter.case.was_held:
                await reinstate(tx, post)
            elif post.visibility != Visibility.HELD:
                await withhold(tx, post, Visibility.HELD)
        await reopen_case(tx, matter.case)
        await _audit(tx, staff_id, "undo_decision", "", matter)

    await core.write(staff_id, work)
    await move_files(core)


async def locked_matter(tx: Transaction, staff_id: int, case_id: int) -> Matter:
    if not (found := await cases.by_id(tx, case_id)):
        raise NotFound
    account = await locked_account(tx, found.account_id)
    await check_oversight(tx, staff_id, account)
    post = await locked_post(tx, found.post_id) if found.post_id else None
    return Matter(await cases.by_id(tx, case_id) or found, account, post)


async def carry_out(
    tx: Transaction, staff_id: int, matter: Matter, decision: Decision, text: str = ""
) -> None:
    case, account, _ = matter
    if not case.is_decided:
        case.was_held = bool(matter.post and matter.post.visibility == Visibility.HELD)
    post = await _reverse(tx, matter)
    outcome = Outcome.SANCTIONED if decision in _STRIKES else Outcome.CLEARED
    if post:
        outcome = await _rule_on(tx, post, decision, text) or outcome
    action = _STRIKES.get(decision)
    if action is not None and is_in_force(account, action):
        action = Action.REMOVE_POST if post else None
    if action is not None:
        case.strike_id = (await add_strike(tx, staff_id, account.id, action, text, case.post_id)).id
    await close_case(tx, case, matter.subject, outcome, staff_id)
    if action in RESTRAINTS:
        await set_restraint(tx, account, action, is_on=True)


async def _rule_on(tx: Transaction, post: Post, decision: Decision, text: str) -> Outcome | None:
    if decision in _REMOVING:
        if post.visibility != Visibility.REMOVED:
            await withhold(tx, post, Visibility.REMOVED)
        return Outcome.REMOVED
    outcome = None
    if decision == "label":  # with no text, it takes a notice off
        post = await amend(tx, post, notice=text, is_notice_by_rule=False)
        outcome = Outcome.LABELLED if text else None
    elif decision == "cover":
        post, outcome = await amend(tx, post, is_covered=True), Outcome.COVERED
    await reinstate(tx, post)
    return outcome


async def _reverse(tx: Transaction, matter: Matter) -> Post | None:
    """Takes back what a decision did, but leaves the post as hidden or visible as it is."""
    case, account, post = matter
    if strike := await _strike_of(tx, case):
        await take_back(tx, account, strike)
    case.strike_id = 0
    if post and case.outcome == Outcome.LABELLED:
        return await amend(tx, post, notice="")
    if post and case.outcome == Outcome.COVERED:
        return await amend(tx, post, is_covered=False)
    return post


async def _strike_of(tx: Transaction, case: Case) -> Strike | None:
    return next(iter(await strikes.by_ids(tx, [case.strike_id])), None) if case.strike_id else None


def _named(decision: Decision, matter: Matter) -> str:
    if decision in ("warn", "limit", "suspend"):
        return f"{VERBS[_STRIKES[decision]]}_account"
    return f"{decision}_{'post' if matter.case.post_id else 'profile'}"


async def _audit(tx: Transaction, staff_id: int, action: str, text: str, matter: Matter) -> None:
    case = matter.case
    await audit(tx, staff_id, action, text, target_id=case.account_id, post_id=case.post_id)
