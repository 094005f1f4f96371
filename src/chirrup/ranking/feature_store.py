"""The feature store: rows by author and by boosted post, and each reader's history.

Each value is derived from SQL on first use and cached. A consumer of the log expires those that
events have changed, so a like costs no more than naming three keys.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import msgspec
import numpy as np

from chirrup.backends.caches import Cached
from chirrup.backends.database import Reader, Row
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.counters import Counter
from chirrup.model.ranking import Nudge, Weights
from chirrup.model.viewer import Viewer
from chirrup.ranking.rows import (
    LATEST,
    POSTS_PER_AUTHOR,
    ROW,
    SUBJECT_FIELDS,
    Facts,
    Rows,
    bucket_of,
    content_of,
    rows_of,
)
from chirrup.ranking.taste import MOST_INTERACTIONS, Interaction, Taste, peer_posts, remembered
from chirrup.store import features as store
from chirrup.store import ranking

_TASTE_LIFETIME = 10 * clock.MINUTE  # interactions age, and peers go on engaging


def facts_of(row: Row) -> Facts:
    """As the post was when written."""
    return Facts(row[0], row[1], row[2], row[3], content_of(*row[4:9]))


async def _facts(
    db: Reader, rows: list[Row], author_ids: Sequence[int] = ()
) -> tuple[Collection[Facts], dict[int, int]]:
    """And the followers of these authors."""
    posts = {row[0]: facts_of(row) for row in rows}
    followers = dict.fromkeys(author_ids, 0)
    engaged = set()
    for id, counter, amount in await store.counts(db, [*posts, *author_ids]):
        if counter == Counter.FOLLOWERS:
            followers[id] = followers.get(id, 0) + amount
        elif post := posts.get(id):
            post.likes += amount * (counter == Counter.LIKES)
            post.boosts += amount * (counter == Counter.BOOSTS)
            post.replies += amount * (counter == Counter.REPLIES)
            engaged.add(id)
    if engaged:
        for id, latest in (await store.latest_engagements(db, list(engaged), LATEST)).items():
            posts[id].latest = latest
    return posts.values(), followers


async def _load_authors(core: Core, ids: list[int]) -> dict[int, bytes]:
    rows = await store.newest_posts(core.db, ids, POSTS_PER_AUTHOR)
    posts, followers = await _facts(core.db, sorted(rows, reverse=True), ids)
    by_author = defaultdict(list)
    for post in posts:
        by_author[post.author].append(post)
    return {id: rows_of(by_author[id], followers[id]).tobytes() for id in ids}


async def _load_subjects(core: Core, ids: list[int]) -> dict[int, bytes]:
    posts, _ = await _facts(core.db, await store.posts_by_ids(core.db, ids))
    return {post.id: rows_of([post]).tobytes() for post in posts}


class ReaderFacts(msgspec.Struct, array_like=True, dict=True):
    interactions: list[Interaction]  # newest first
    mutuals: frozenset[int]
    nudges: dict[int, Nudge]
    weights: Weights


async def _load_reader(db: Reader, id: int) -> ReaderFacts:
    done = await store.interactions(db, id, MOST_INTERACTIONS)
    return ReaderFacts(
        [Interaction(row[0], row[1], row[2], content_of(*row[3:])) for row in done],
        frozenset([other for other, _, back in await store.follows(db, id) if back]),
        await ranking.nudges(db, id),
        await ranking.weights(db, id),
    )


async def _load_readers(core: Core, ids: list[int]) -> dict[int, ReaderFacts]:
    return {id: await _load_reader(core.db, id) for id in ids}


def _weigh_reader(reader: ReaderFacts) -> int:
    """With the `Taste` that it will carry."""
    known = len(reader.mutuals) + len(reader.nudges)
    return 2000 + 110 * known + 240 * len(reader.interactions) + 8200 * bool(reader.interactions)


AUTHOR_ROWS = Cached("author_rows", bytes, _load_authors, 48, weigh=lambda rows: 40 + len(rows))
SUBJECT_ROWS = Cached("subject_row", bytes, _load_subjects, 8, weigh=lambda row: 40 + len(row))
READERS = Cached("reader", ReaderFacts, _load_readers, 24, weigh=_weigh_reader)


async def pool_of(core: Core, author_ids: Collection[int]) -> Rows:
    return _joined((await core.load(AUTHOR_ROWS, author_ids)).values())


async def with_subjects(core: Core, rows: Rows) -> Rows:
    """Gives each boost the content and engagement of the post boosted, which are cached apart."""
    boosts = (rows["subject"] != rows["id"]).nonzero()[0]
    if len(boosts):
        ids = rows["subject"][boosts].tolist()
        found = await core.load(SUBJECT_ROWS, ids)
        if len(found) < len(ids):
            boosts = boosts[[id in found for id in ids]]
        subjects = _joined([found[id] for id in ids if id in found])
        start = ROW.fields[SUBJECT_FIELDS[0]][1]  # type: ignore[index]
        span = slice(start, start + sum(ROW[name].itemsize for name in SUBJECT_FIELDS))
        _bytes(rows)[boosts, span] = _bytes(subjects)[:, span]
    return rows


async def taste_of(core: Core, viewer: Viewer, now: int) -> Taste:
    reader = (await core.load(READERS, (viewer.id,)))[viewer.id]
    avoiding = viewer.avoiding
    kept: tuple[int, frozenset[int], Taste] | None = reader.__dict__.get("taste")
    if kept and now < kept[0] and kept[1] == avoiding:
        return kept[2]
    interactions = remembered(reader.interactions, now)
    engagers = _joined((await core.load(SUBJECT_ROWS, peer_posts(interactions))).values())[
        "engagers"
    ]
    if avoiding:
        engagers = engagers[~np.isin(engagers, [bucket_of(id) for id in avoiding])]
    taste = Taste(viewer.id, interactions, engagers, reader.mutuals, reader.nudges, reader.weights)
    reader.__dict__["taste"] = now + _TASTE_LIFETIME, avoiding, taste
    return taste


def _joined(blobs: Iterable[bytes]) -> Rows:
    return np.frombuffer(b"".join(blobs), ROW)


def _bytes(rows: Rows) -> Rows:
    return rows.view(np.uint8).reshape(-1, ROW.itemsize)
