"""Keeps the feature store current, by expiring what the log's entries have changed."""

from collections.abc import Sequence

from chirrup.backends.database import Transaction, Work
from chirrup.core import Core
from chirrup.derived.registry import consumer
from chirrup.model.events.base import CacheKey, Entry
from chirrup.model.events.posts import Marked, Posted, Unmarked
from chirrup.ranking.feature_store import AUTHOR_ROWS, READERS, SUBJECT_ROWS
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.marks import RECENT_MARKS
from chirrup.reads.posts import POSTS
from chirrup.store.imports import authors_of


@consumer("features")
async def expire_features(core: Core, entries: Sequence[Entry]) -> Work[None] | None:
    """Features rest on the same rows as cached posts, accounts and marks, so it goes by those.

    That covers every way in which a count can change, with or without an event.
    """
    stale: dict[str, set[CacheKey]] = {
        POSTS.name: set(),
        ACCOUNTS.name: set(),
        RECENT_MARKS.name: set(),
    }
    author_of = {}
    new = set()
    for entry in entries:
        for name, key in entry.stale:
            if name in stale:
                stale[name].add(key)
        for event in entry.events:
            if type(event) is Marked or type(event) is Unmarked:
                author_of[event.post_id] = event.author_id
            elif type(event) is Posted:
                new.add(event.post_id)
    posts, accounts, marking = stale.values()
    if not (posts or accounts or marking):
        return None

    authors = accounts.union(author_of.values())
    # A new post's author is among the accounts already.
    if others := [int(id) for id in posts if id not in author_of and id not in new]:
        authors.update(author for _, author in await authors_of(core.db, others))

    async def work(tx: Transaction) -> None:
        for cached, keys in (
            (AUTHOR_ROWS, authors),
            (SUBJECT_ROWS, posts),
            (READERS, accounts | marking),
        ):
            tx.entry.stale += [(cached.name, key) for key in keys]

    return work
