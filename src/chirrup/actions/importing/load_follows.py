"""Writes a network's follows."""

from functools import partial

import numpy as np

from chirrup.actions.importing.backdating import SLOTS_PER_MILLISECOND, IdSpace, backdated_ids
from chirrup.actions.importing.columns import (
    Ints,
    distinct,
    fetch_columns,
    pairs,
    places,
    rows,
    unpaired,
)
from chirrup.actions.importing.load import BLOCKED, INACTIVE, PRESENT, REPEATED, Load
from chirrup.model import clock
from chirrup.model.counters import Counter
from chirrup.model.errors import Invalid
from chirrup.model.relations import Tie
from chirrup.store import imports as store

_FOLLOWS_AT_ONCE = 320_000


async def add_follows(load: Load) -> None:
    network, ids = load.network, load.account_ids
    if not len(network.followers):
        return
    links = distinct(pairs(network.followers, network.followees))
    load.note("follows", REPEATED, len(network.followers) - len(links))
    are_friends = load.settings.relationships == "friend"
    if are_friends:
        links = distinct(np.concatenate([links, pairs(*unpaired(links)[::-1])]))
    owners, kinds, targets = await fetch_columns(load.tx, store.ties_of, ids[~load.is_new], 3)
    owners, targets, is_block = places(owners, ids), places(targets, ids), kinds == Tie.BLOCK
    ties, turned = pairs(owners, targets), pairs(targets, owners)
    blocks = np.append(ties[is_block], turned[is_block])
    present = np.append(ties[~is_block], turned[~is_block & are_friends])
    followers, followees = unpaired(links)
    wanted = load.sift(
        "follows",
        {
            "of oneself": followers == followees,
            PRESENT: places(links, present) >= 0,
            INACTIVE: load.is_inactive[followers] | load.is_inactive[followees],
            BLOCKED: places(links, blocks) >= 0,
            "of an account that approves its followers": load.is_locked[followees]
            | (load.is_locked[followers] & are_friends),
        },
    )
    followers, followees = followers[wanted], followees[wanted]
    del links, wanted
    _check_follow_limit(load, followers, owners[~is_block])
    await load.count_on_accounts(Counter.FOLLOWING, followers)
    await load.count_on_accounts(Counter.FOLLOWERS, followees)
    start = clock.now() - 1 - len(followers) // SLOTS_PER_MILLISECOND
    for at in range(0, len(followers), _FOLLOWS_AT_ONCE):
        part = slice(at, at + _FOLLOWS_AT_ONCE)
        moment = start + at // SLOTS_PER_MILLISECOND
        await _write_follows(load, ids[followers[part]], ids[followees[part]], moment)


async def _write_follows(load: Load, followers: Ints, followees: Ints, moment: int) -> None:
    ids = await backdated_ids(load.tx, IdSpace.RELATIONS, np.full(len(followers), moment))
    # These followers' rows fit the page cache, and this sweeps the index by target only once.
    order = np.argsort(followees, kind="stable")
    await store.add_follows(
        load.tx,
        rows(followers[order], int(Tie.FOLLOW), followees[order], ids, advance=load.advance),
    )


def _check_follow_limit(load: Load, followers: Ints, earlier: Ints) -> None:
    tally = partial(np.bincount, minlength=len(load.account_ids))
    more, limit = tally(followers), load.settings.max_follows
    totals = np.where(more > 0, more + tally(earlier), 0)
    if totals.max() > limit:
        raise Invalid(
            f"{load.network.names.usernames[totals.argmax()]} would follow {totals.max()} "
            f"accounts, over the limit of {limit}. Take some out, or raise CHIRRUP_MAX_FOLLOWS"
        )
