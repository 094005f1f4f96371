"""Following, and asking to. Each step can be repeated, and counts only real changes.

With `RELATIONSHIPS=friend` every follow begins as a request, and links both ways once accepted.
"""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from chirrup.actions.ties import Link, check_other, tie, undo, untie, write_pair
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Forbidden, Invalid, NotFound
from chirrup.model.paging import Span
from chirrup.model.relations import Relation, Tie
from chirrup.reads.accounts import active_account
from chirrup.reads.viewers import VIEWERS
from chirrup.store import accounts
from chirrup.store import relations as store

_REQUESTS_PER_BATCH = 50


async def follow(
    core: Core,
    account_id: int,
    target_id: int,
    *,
    show_boosts: bool | None = None,
    notify: bool | None = None,
    languages: Sequence[str] | None = None,
) -> None:
    """An option left as None keeps what an existing follow or request has."""
    await check_other(core, account_id, target_id, "follow")
    options: dict[str, object] = {}
    if show_boosts is not None:
        options["hide_boosts"] = not show_boosts
    if notify is not None:
        options["notify"] = notify
    if languages is not None:
        options["languages"] = ",".join(languages) or None

    async def work(tx: Transaction) -> None:
        ties = await _ties(tx, account_id, target_id)
        if (account_id, Tie.BLOCK) in ties or (target_id, Tie.BLOCK) in ties:
            raise Forbidden("This action is not allowed")
        if own := ties.get((account_id, Tie.FOLLOW)) or ties.get((account_id, Tie.REQUEST)):
            await store.set_options(tx, replace(own, **options))
            return tx.expire(VIEWERS, account_id)
        await _check_room(core, tx, account_id)
        is_locked = await accounts.is_locked(tx, target_id)
        if is_locked is None:
            raise NotFound
        is_crossing = _links_both_ways(core) and (target_id, Tie.REQUEST) in ties
        must_ask = not is_crossing and (is_locked or _links_both_ways(core))
        relation = Relation(
            account_id, Tie.REQUEST if must_ask else Tie.FOLLOW, target_id, tx.new_id()
        )
        await tie(tx, replace(relation, **options))
        if is_crossing:
            await _grant(tx, target_id, account_id)
        return None

    await write_pair(core, account_id, target_id, work)


async def unfollow(core: Core, account_id: int, target_id: int) -> None:
    """Also takes back a request."""
    links = [(account_id, Tie.REQUEST, target_id), *_follows(core, account_id, target_id)]
    await undo(core, account_id, target_id, links)


async def remove_follower(core: Core, account_id: int, follower_id: int) -> None:
    await undo(core, account_id, follower_id, _follows(core, follower_id, account_id))


async def accept(core: Core, account_id: int, asker_id: int) -> None:
    await active_account(core, asker_id)

    async def work(tx: Transaction) -> None:
        ties = await _ties(tx, account_id, asker_id)
        if (asker_id, Tie.REQUEST) not in ties:
            if (asker_id, Tie.FOLLOW) not in ties:
                raise NotFound
            return
        await _grant(tx, asker_id, account_id)
        if not _links_both_ways(core) or (account_id, Tie.FOLLOW) in ties:
            return
        if not await _grant(tx, account_id, asker_id):
            await _check_room(core, tx, account_id)
            await tie(tx, Relation(account_id, Tie.FOLLOW, asker_id, tx.new_id()))

    await write_pair(core, account_id, asker_id, work)


async def reject(core: Core, account_id: int, asker_id: int) -> None:
    await undo(core, account_id, asker_id, [(asker_id, Tie.REQUEST, account_id)])


async def accept_waiting(core: Core, account_id: int) -> None:
    """After an account is unlocked, as anyone may follow it from then on."""

    async def grant_all(asker_ids: list[int], tx: Transaction) -> bool:
        await tx.lock(account_id, *asker_ids)
        if await accounts.is_locked(tx, account_id) is not False:
            return False
        for asker_id in asker_ids:
            await _grant(tx, asker_id, account_id)
        return True

    oldest = Span(_REQUESTS_PER_BATCH, rising=True)
    while not _links_both_ways(core):
        asker_ids = [id for _, id in await store.incoming(core.db, account_id, Tie.REQUEST, oldest)]
        if not asker_ids:
            return
        if not await core.write(account_id, partial(grant_all, asker_ids)):
            return


def _links_both_ways(core: Core) -> bool:
    return core.settings.relationships == "friend"


def _follows(core: Core, follower_id: int, target_id: int) -> list[Link]:
    """A follow, and the one that ends with it."""
    back = [(target_id, Tie.FOLLOW, follower_id)] if _links_both_ways(core) else []
    return [(follower_id, Tie.FOLLOW, target_id), *back]


async def _ties(tx: Transaction, account_id: int, other_id: int) -> dict[tuple[int, Tie], Relation]:
    """By who made each, and its kind."""
    found = await store.between(tx, account_id, [other_id])
    return {(relation.account_id, relation.kind): relation for relation in found}


async def _grant(tx: Transaction, asker_id: int, target_id: int) -> bool:
    """Turns a request into a follow with the same options. False if there is none."""
    request = await untie(tx, asker_id, Tie.REQUEST, target_id)
    if request:
        await tie(tx, replace(request, kind=Tie.FOLLOW, id=tx.new_id()))
    return request is not None


async def _check_room(core: Core, tx: Transaction, account_id: int) -> None:
    """A request holds a place, so that granting it never takes its asker over the limit."""
    limit = core.settings.max_follows
    if await store.count_following_and_requested(tx, account_id) >= limit:
        raise Invalid(f"You cannot follow more than {limit} accounts")
