"""How the reader stands with other accounts, and who follows whom."""

from collections.abc import Sequence
from functools import partial

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import AccountView
from chirrup.model.entities.accounts import Relationship
from chirrup.model.paging import Page, Span
from chirrup.model.relations import Relation, Tie
from chirrup.model.viewer import Viewer
from chirrup.reads.accounts import ACCOUNTS, active_account
from chirrup.reads.paging import page_of_accounts
from chirrup.store import relations as store


async def relationships(core: Core, viewer_id: int, ids: Sequence[int]) -> list[Relationship]:
    accounts = await core.load(ACCOUNTS, ids)
    ties = {
        (relation.account_id, relation.kind, relation.target_id): relation
        for relation in await store.between(core.db, viewer_id, list(accounts))
    }
    return [_relationship(ties, viewer_id, id) for id in dict.fromkeys(ids) if id in accounts]


async def own_relations(core: Core, viewer: Viewer, kind: Tie, span: Span) -> Page[AccountView]:
    return await page_of_accounts(core, span, partial(store.outgoing, core.db, viewer.id, kind))


async def follow_list(
    core: Core, viewer: Viewer, account_id: int, span: Span, *, followers: bool
) -> Page[AccountView]:
    """An account's followers, or else the accounts that it follows."""
    account = await active_account(core, account_id)
    is_own = account_id == viewer.id
    if not is_own and (account.hide_collections or account_id in viewer.blocked_by):
        return Page([], [], is_last=True)
    pairs = partial(
        store.incoming if followers else store.outgoing, core.db, account_id, Tie.FOLLOW
    )
    return await page_of_accounts(core, span, pairs, frozenset() if is_own else viewer.avoiding)


def _relationship(ties: dict[tuple[int, Tie, int], Relation], own: int, other: int) -> Relationship:
    follow = ties.get((own, Tie.FOLLOW, other)) or ties.get((own, Tie.REQUEST, other))
    mute = ties.get((own, Tie.MUTE, other))
    return Relationship(
        id=str(other),
        following=(own, Tie.FOLLOW, other) in ties,
        showing_reblogs=bool(follow and not follow.hide_boosts),
        notifying=bool(follow and follow.notify),
        languages=follow.languages.split(",") if follow and follow.languages else None,
        followed_by=(other, Tie.FOLLOW, own) in ties,
        blocking=(own, Tie.BLOCK, other) in ties,
        blocked_by=(other, Tie.BLOCK, own) in ties,
        muting=mute is not None,
        muting_notifications=bool(mute and not mute.notify),
        muting_expires_at=clock.iso(mute.expires_at) if mute and mute.expires_at else None,
        requested=(own, Tie.REQUEST, other) in ties,
        requested_by=(other, Tie.REQUEST, own) in ties,
        endorsed=(own, Tie.ENDORSE, other) in ties,
        note="",
    )
