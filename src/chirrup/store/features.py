"""The rows that ranking's features are derived from. Each query reads a bounded number."""

from collections.abc import Sequence

import msgspec

from chirrup.backends.database import Reader, Row
from chirrup.model.counters import Counter
from chirrup.model.posts import Mark, Visibility
from chirrup.model.relations import Tie

_NOT_DIRECT = f"visibility < {Visibility.DIRECT}"
_OPEN = f"visibility < {Visibility.PRIVATE}"


def _content(post: str) -> str:
    there = (f"{post}.{name} IS NOT NULL" for name in ("media_ids", "poll", "quote_of_id"))
    return f"{post}.text, {post}.language, {', '.join(there)}"


# A post's id, author, subject and the other account that it answers; then what it holds.
_POST = f"""posts.id, posts.account_id, COALESCE(posts.boost_of_id, posts.id),
    COALESCE(NULLIF(posts.reply_to_account_id, posts.account_id), 0), {_content("posts")}"""


async def newest_posts(db: Reader, author_ids: Sequence[int], limit: int) -> list[Row]:
    """Of each author, in no order. Direct posts are no part of any feature."""
    return await db.fetch(
        f"""SELECT {_POST} FROM accounts JOIN posts ON posts.account_id = accounts.id
        AND posts.id >= COALESCE((
            SELECT id FROM posts WHERE account_id = accounts.id AND {_NOT_DIRECT}
            ORDER BY id DESC LIMIT 1 OFFSET $2
        ), 0)
        WHERE accounts.id = ANY($1) AND {_NOT_DIRECT}""",
        author_ids,
        limit - 1,
    )


async def posts_by_ids(db: Reader, ids: Sequence[int]) -> list[Row]:
    return await db.fetch(f"SELECT {_POST} FROM posts WHERE id = ANY($1) AND {_NOT_DIRECT}", ids)


async def posts_below(db: Reader, below: int, above: int, limit: int) -> list[Row]:
    """Newest first, each followed by its visibility and the post that it replies to."""
    return await db.fetch(
        f"""SELECT {_POST}, visibility, reply_to_id FROM posts
        WHERE id < $1 AND id > $2 AND {_NOT_DIRECT} ORDER BY id DESC LIMIT $3""",
        below,
        above,
        limit,
    )


async def likes_of(db: Reader, post_ids: Sequence[int], limit: int) -> list[Row]:
    """The id, account and post of each."""
    return await db.fetch(
        f"""SELECT id, account_id, post_id FROM marks
        WHERE post_id = ANY($1) AND kind = {Mark.LIKE} LIMIT $2""",
        post_ids,
        limit,
    )


def _latest(rows: str, order: str) -> str:
    pairs = "string_agg('[' || id || ',' || account_id || ']', ',')"
    return f"COALESCE((SELECT {pairs} FROM ({rows} ORDER BY {order} DESC LIMIT $2) AS latest), '')"


_LIKERS = f"SELECT id, account_id FROM marks WHERE post_id = subject.id AND kind = {Mark.LIKE}"
# `CROSS JOIN` keeps SQLite to this order.
_BOOSTERS = f"""SELECT marks.id, marks.account_id FROM marks CROSS JOIN posts
    WHERE post_id = subject.id AND kind = {Mark.BOOST} AND posts.id = marks.id AND {_OPEN}"""
_REPLIERS = f"""SELECT id, account_id FROM replies CROSS JOIN posts
    WHERE parent_id = subject.id AND id = post_id AND {_OPEN}"""
_LATEST = f"""SELECT id, {_latest(_LIKERS, "id")}, {_latest(_BOOSTERS, "marks.id")},
    {_latest(_REPLIERS, "post_id")} FROM posts AS subject WHERE id = ANY($1)"""


async def latest_engagements(
    db: Reader, post_ids: Sequence[int], limit: int
) -> dict[int, list[tuple[int, int]]]:
    """The id and account of each post's last likes, boosts and replies that anyone may see."""
    decode = msgspec.json.Decoder(list[tuple[int, int]]).decode
    return {
        id: sorted(decode(f"[{','.join(filter(None, kinds))}]"))[-limit:]
        for id, *kinds in await db.fetch(_LATEST, post_ids, limit)
    }


async def counts(db: Reader, subject_ids: Sequence[int]) -> list[tuple[int, int, int]]:
    """The subject, counter and amount of each slot that ranking uses."""
    used = f"{Counter.LIKES}, {Counter.BOOSTS}, {Counter.REPLIES}, {Counter.FOLLOWERS}"
    return await db.fetch(
        f"""SELECT subject_id, counter, amount FROM counts
        WHERE subject_id = ANY($1) AND counter + 0 IN ({used})""",
        subject_ids,
    )


async def interactions(db: Reader, account_id: int, limit: int) -> list[Row]:
    """The id, post and author of the last likes, boosts and replies; then what the post holds.

    Replies are looked for among the account's last posts only.
    """
    marks = "SELECT id, post_id FROM marks WHERE account_id = $1 AND kind = {} ORDER BY id DESC"
    return await db.fetch(
        f"""SELECT done.id, posts.id, posts.account_id, {_content("posts")} FROM (
            SELECT * FROM ({marks.format(int(Mark.LIKE))} LIMIT $2) AS liked
            UNION ALL SELECT * FROM ({marks.format(int(Mark.BOOST))} LIMIT $2) AS boosted
            UNION ALL SELECT id, reply_to_id FROM (
                SELECT id, reply_to_id, visibility FROM posts WHERE account_id = $1
                ORDER BY id DESC LIMIT $2
            ) AS own WHERE reply_to_id IS NOT NULL AND {_NOT_DIRECT}
        ) AS done CROSS JOIN posts
        WHERE posts.id = done.post_id AND posts.account_id <> $1 AND {_NOT_DIRECT}
        ORDER BY done.id DESC LIMIT $2""",
        account_id,
        limit,
    )


async def follows(db: Reader, account_id: int) -> list[tuple[int, int, int | None]]:
    """Each followed account, the follow's id, and that of the follow back if there is one."""
    return await db.fetch(
        f"""SELECT target_id, id, (
            SELECT id FROM relations AS back
            WHERE back.account_id = own.target_id AND back.kind = {Tie.FOLLOW}
            AND back.target_id = $1
        ) FROM relations AS own WHERE account_id = $1 AND kind = {Tie.FOLLOW}""",
        account_id,
    )
