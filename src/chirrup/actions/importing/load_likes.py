"""Writes a network's likes."""

import numpy as np

from chirrup.actions.importing.backdating import IdSpace, backdated_ids
from chirrup.actions.importing.columns import (
    Flags,
    Ints,
    distinct,
    fetch_columns,
    pairs,
    places,
    rows,
    run_starts,
)
from chirrup.actions.importing.load import BLOCKED, INACTIVE, PRESENT, REPEATED, Load
from chirrup.model.counters import Counter
from chirrup.model.posts import Mark
from chirrup.model.tables import problem
from chirrup.store import imports as store


async def add_likes(load: Load) -> None:
    network, tx, ids = load.network, load.tx, load.account_ids
    liked_ids = await _liked_ids(load)
    post_ids = distinct(liked_ids)
    is_new_post = places(post_ids, load.new_post_ids) >= 0
    posts = places(liked_ids, post_ids)
    links = pairs(network.likers, posts)
    order = np.lexsort((network.liked_at, links))
    links, posts, likers = links[order], posts[order], network.likers[order]
    present, authors = await fetch_columns(tx, store.authors_of, post_ids, 2)
    author_ids = np.zeros(len(post_ids), np.int64)
    author_ids[places(present, post_ids)] = authors
    owners, liked = await fetch_columns(tx, store.likes_of, post_ids[~is_new_post], 2)
    wanted = load.sift(
        "likes",
        {
            REPEATED: ~run_starts(links),
            "of a post that is gone": author_ids[posts] == 0,
            PRESENT: places(links, pairs(places(owners, ids), places(liked, post_ids))) >= 0,
            INACTIVE: load.is_inactive[likers],
            BLOCKED: await _are_blocked(load, ids[likers], author_ids[posts]),
        },
    )
    likers, posts = likers[wanted], posts[wanted]
    own_ids = await backdated_ids(tx, IdSpace.MARKS, network.liked_at[order][wanted])
    await store.add_likes(
        tx, rows(ids[likers], post_ids[posts], int(Mark.LIKE), own_ids, advance=load.advance)
    )
    await load.count(Counter.LIKES, posts, post_ids, is_new_post)


async def _liked_ids(load: Load) -> Ints:
    """A like means a post of this import, or else the one that an earlier import brought."""
    network = load.network
    here = places(network.liked_keys, network.keys)
    liked_ids = np.append(load.post_ids, 0)[here]
    others = np.flatnonzero(here < 0)
    wanted = network.liked_keys[others]
    keys, _, post_ids = await fetch_columns(load.tx, store.posts_keyed, wanted, 3)
    found = places(wanted, keys)
    shared = keys[places(keys, keys) != np.arange(len(keys))]
    for is_bad, message in (
        (found < 0, "No imported post has this id. Give the file that has it with --posts"),
        (
            places(wanted, shared) >= 0,
            "Several earlier imports had a post with this id. Name the right file with --posts",
        ),
    ):
        if is_bad.any():
            raise problem(network.likes_name, network.like_lines[others[is_bad][0]], message)
    liked_ids[others] = post_ids[found]
    return liked_ids


async def _are_blocked(load: Load, ones: Ints, others: Ints) -> Flags:
    """Whether either account of each pair blocks the other."""
    blocks = await fetch_columns(load.tx, store.blocks_of, np.append(ones, others), 2)
    involved = distinct(blocks.ravel())
    blockers, blocked = (places(ids, involved) for ids in blocks)
    both_ways = np.append(pairs(blockers, blocked), pairs(blocked, blockers))
    return places(pairs(places(ones, involved), places(others, involved)), both_ways) >= 0
