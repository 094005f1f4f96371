"""The classifiers' models and thresholds, and the queue of what they are still to score."""

from collections import defaultdict
from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.moderation.classifiers import NAMES, Name, Setup, Waiting
from chirrup.model.posts import Post, Visibility
from chirrup.store.posts import POSTS
from chirrup.store.table import Table

SETUPS = Table("classifiers", Setup, as_json=("choice", "network", "screener"))
_UNSCORED = Table("unscored", Waiting)
_AS_SEEN = "account_id = $1 AND post_id = $2 AND classifier = $3 AND queued_id = $4"


async def setups(db: Reader) -> dict[Name, Setup]:
    stored = SETUPS.read(await db.fetch(SETUPS.select))
    return {name: Setup.empty(name) for name in NAMES} | {each.id: each for each in stored}


async def locked(tx: Transaction, name: Name) -> Setup:
    await SETUPS.insert(tx, Setup.empty(name))
    sql = f"UPDATE classifiers SET problem = problem WHERE id = $1 RETURNING {SETUPS.columns}"
    return SETUPS.read(await tx.fetch(sql, name))[0]


async def enqueue(tx: Transaction, waiting: Sequence[Waiting]) -> None:
    await tx.execute_many(
        f"""INSERT INTO unscored ({_UNSCORED.columns}) VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (account_id, post_id, classifier)
        DO UPDATE SET attempts = $5, queued_id = $6""",
        map(_UNSCORED.row, waiting),
    )


async def backlogs(db: Reader, most: int) -> dict[Name, int]:
    """Of the classifiers that have one, each counted up to `most`."""
    rows = (f"SELECT 1 FROM unscored WHERE classifier = '{name}' LIMIT $1" for name in NAMES)
    counts = (f"(SELECT COUNT(*) FROM ({each}) AS few)" for each in rows)
    [row] = await db.fetch(f"SELECT {', '.join(counts)}", most)
    return {name: count for name, count in zip(NAMES, row, strict=True) if count}


async def backlog(db: Reader, most: int) -> int:
    """The longest."""
    return max((await backlogs(db, most)).values(), default=0)


async def next_in(db: Reader, name: Name, lane: int, limit: int) -> list[Waiting]:
    """The newest first, so that a flood does not hold up what is posted after it."""
    sql = f"""{_UNSCORED.select} WHERE classifier = $1 AND lane = $2
    ORDER BY attempts, queued_id DESC LIMIT $3"""
    return _UNSCORED.read(await db.fetch(sql, name, lane, limit))


async def count_attempt(tx: Transaction, waiting: Sequence[Waiting]) -> None:
    sql = f"UPDATE unscored SET attempts = attempts + 1 WHERE {_AS_SEEN}"
    await tx.execute_many(sql, _keys(waiting))


async def dequeue(tx: Transaction, waiting: Sequence[Waiting]) -> None:
    """One that was queued again meanwhile stays."""
    await tx.execute_many(f"DELETE FROM unscored WHERE {_AS_SEEN}", _keys(waiting))


async def unquestioned_posts(db: Reader, before_id: int, limit: int) -> list[Post]:
    """Among the last posts before this id, the open ones that nobody flagged or reported."""
    rows = await db.fetch(
        f"""SELECT * FROM ({POSTS.select} WHERE id < $1 ORDER BY id DESC LIMIT $2) AS recent
        WHERE boost_of_id IS NULL AND visibility < {Visibility.PRIVATE} AND NOT EXISTS (
            SELECT 1 FROM cases WHERE account_id = recent.account_id AND post_id = recent.id)""",
        before_id,
        limit,
    )
    return POSTS.read(rows)


async def flags_on(db: Reader, posts: Sequence[Post]) -> dict[int, list[tuple[str, str]]]:
    """The source and reason of each, by post."""
    rows = await db.fetch(
        """SELECT post_id, source, reason FROM cases
        JOIN flags ON flags.account_id = cases.account_id AND case_id = id
        WHERE cases.account_id = ANY($1) AND post_id <> 0""",
        list({post.account_id for post in posts}),
    )
    found = defaultdict(list)
    for post_id, source, reason in rows:
        found[post_id].append((source, reason))
    return found


def _keys(waiting: Sequence[Waiting]) -> list[tuple[int, int, Name, int]]:
    return [(each.account_id, each.post_id, each.classifier, each.queued_id) for each in waiting]
