"""Writes a network's posts."""

import os
from collections.abc import Iterator

import msgspec
import numpy as np

from chirrup.actions.importing.backdating import IdSpace, backdated_ids
from chirrup.actions.importing.columns import (
    Flags,
    Ints,
    fetch_columns,
    places,
    rows,
)
from chirrup.actions.importing.load import INACTIVE, REPEATED, Load
from chirrup.backends.database import Row
from chirrup.model.counters import Counter
from chirrup.model.posts import Post
from chirrup.store import imports as store
from chirrup.store.posts import POSTS


async def add_posts(load: Load) -> None:
    network, tx = load.network, load.tx
    keys, digests, earlier_ids = await fetch_columns(tx, store.posts_keyed, network.keys, 3)
    keyed = places(keys, network.keys)
    is_same = network.digests[keyed] == digests
    load.post_ids[keyed[is_same]] = earlier_ids[is_same]
    reasons = {
        REPEATED: places(network.keys, network.keys) != np.arange(len(network.keys)),
        "imported before": load.post_ids != 0,
        INACTIVE: load.is_inactive[network.authors],
    }
    is_wanted = load.sift("posts", reasons)
    new = np.flatnonzero(is_wanted)
    load.post_ids[new] = await backdated_ids(tx, IdSpace.SUBJECTS, network.posted_at[new])
    new = new[np.argsort(load.post_ids[new])]  # every table is filled in the order of its key
    load.new_post_ids = load.post_ids[new]
    await tx.copy(POSTS.name, POSTS.fields, _post_rows(load, new))
    await store.add_tags(tx, _tag_rows(load, is_wanted))
    await load.count_on_accounts(Counter.POSTS, network.authors[new])
    new = new[np.argsort(network.keys[new])]
    await store.add_post_keys(tx, rows(network.keys[new], network.digests[new], load.post_ids[new]))


def _post_rows(load: Load, new: Ints) -> Iterator[Row]:
    network, known = load.network, load.mentionable
    ends = network.text_ends[new]
    starts = np.where(new > 0, network.text_ends[new - 1], 0)
    authors, spool = load.account_ids[network.authors[new]], network.spool.fileno()
    for id, author_id, start, end in rows(
        load.post_ids[new], authors, starts, ends, advance=load.advance
    ):
        text, names = msgspec.msgpack.decode(os.pread(spool, end - start, start))
        mentions = tuple([known[name] for name in names if name in known])
        yield POSTS.row(Post(id, author_id, text=text, mentions=mentions))


def _tag_rows(load: Load, is_wanted: Flags) -> Iterator[Row]:
    network, tags = load.network, list(load.network.tags)
    kept = is_wanted[network.tagged]
    numbers, posts = network.tag_numbers[kept], network.tagged[kept]
    order = np.lexsort((load.post_ids[posts], numbers))
    numbers, posts = numbers[order], posts[order]
    authors = load.account_ids[network.authors[posts]]
    for number, post_id, author_id in rows(numbers, load.post_ids[posts], authors):
        yield tags[number], post_id, author_id, True, False
