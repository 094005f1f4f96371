"""Cases and their flags."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.cases import Case, Flag, Outcome
from chirrup.model.posts import Post
from chirrup.store.posts import POSTS
from chirrup.store.table import Table

CASES = Table("cases", Case)
FLAGS = Table("flags", Flag)


async def about(db: Reader, account_id: int, post_id: int) -> Case | None:
    sql = f"{CASES.select} WHERE account_id = $1 AND post_id = $2"
    return CASES.read_one(await db.fetch(sql, account_id, post_id))


async def save(tx: Transaction, case: Case) -> None:
    if not await CASES.update(tx, case, CASES.fields[3:]):
        await CASES.insert(tx, case)


async def flags_of(db: Reader, cases: Sequence[Case]) -> list[Flag]:
    rows = await db.fetch(
        f"{FLAGS.select} WHERE account_id = ANY($1) AND case_id = ANY($2) ORDER BY created_at",
        list({case.account_id for case in cases}),
        [case.id for case in cases],
    )
    return FLAGS.read(rows)


async def put_flag(tx: Transaction, flag: Flag) -> None:
    sql = "DELETE FROM flags WHERE account_id = $1 AND case_id = $2 AND source = $3"
    await tx.execute(sql, flag.account_id, flag.case_id, flag.source)
    await FLAGS.insert(tx, flag)


async def drop_flags(tx: Transaction, case: Case) -> None:
    sql = "DELETE FROM flags WHERE account_id = $1 AND case_id = $2"
    await tx.execute(sql, case.account_id, case.id)


async def drop_excerpts(tx: Transaction, case: Case) -> None:
    sql = "UPDATE flags SET excerpt = '' WHERE account_id = $1 AND case_id = $2"
    await tx.execute(sql, case.account_id, case.id)


async def judged_posts(db: Reader, limit: int) -> list[tuple[Post, bool]]:
    """The posts that moderators last cleared or removed, and whether each was removed."""
    rows = await db.fetch(
        f"""SELECT {POSTS.columns}, outcome FROM (
            SELECT post_id, outcome FROM cases WHERE outcome > 0 AND decided_by <> 0
            AND outcome IN ({Outcome.CLEARED}, {Outcome.REMOVED}) AND post_id <> 0
            ORDER BY decided_at DESC LIMIT $1
        ) AS judged JOIN posts ON id = post_id""",
        limit,
    )
    return [(post, kind == Outcome.REMOVED) for post, kind in POSTS.read_with_extra(Post, rows)]
