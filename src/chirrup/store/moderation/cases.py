"""Cases and their flags."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Row, Transaction
from chirrup.model.accounts import Role, Standing
from chirrup.model.moderation.cases import Case, Flag, Outcome
from chirrup.model.posts import Post, Visibility
from chirrup.store.moderation.conditions import overseen
from chirrup.store.posts import POSTS
from chirrup.store.table import Table

CASES = Table("cases", Case)
FLAGS = Table("flags", Flag)

_UNDECIDED = f"({Outcome.SHELVED}, {Outcome.LAPSED})"


async def about(db: Reader, account_id: int, post_id: int) -> Case | None:
    sql = f"{CASES.select} WHERE account_id = $1 AND post_id = $2"
    return CASES.read_one(await db.fetch(sql, account_id, post_id))


async def by_id(db: Reader, id: int) -> Case | None:
    return CASES.read_one(await db.fetch(f"{CASES.select} WHERE id = $1", id))


async def of_post(db: Reader, post_id: int) -> Case | None:
    author = "(SELECT account_id FROM posts WHERE id = $1)"
    sql = f"{CASES.select} WHERE account_id = {author} AND post_id = $1"
    return CASES.read_one(await db.fetch(sql, post_id))


async def all_about(db: Reader, account_id: int, post_ids: Sequence[int]) -> list[Case]:
    sql = f"{CASES.select} WHERE account_id = $1 AND post_id = ANY($2)"
    return CASES.read(await db.fetch(sql, account_id, post_ids))


async def open_about(db: Reader, account_id: int, post_ids: Sequence[int]) -> list[Case]:
    return [case for case in await all_about(db, account_id, post_ids) if not case.is_decided]


async def queue(
    db: Reader, highest: Role, part: slice, account_id: int | None = None
) -> list[Case]:
    """The open cases, most urgent first."""
    whose = "account_id = $3" if account_id else "CAST($3 AS BIGINT) = 0"
    rows = await db.fetch(
        f"""{CASES.select} WHERE outcome = 0 AND {whose} AND {overseen("cases", highest)}
        ORDER BY priority DESC, id LIMIT $1 OFFSET $2""",
        part.stop - part.start,
        part.start,
        account_id or 0,
    )
    return CASES.read(rows)


async def decided(db: Reader, highest: Role, part: slice) -> list[Case]:
    """The latest decision first."""
    rows = await db.fetch(
        f"""{CASES.select} WHERE outcome > 0 AND outcome NOT IN {_UNDECIDED}
        AND {overseen("cases", highest)} ORDER BY decided_at DESC LIMIT $1 OFFSET $2""",
        part.stop - part.start,
        part.start,
    )
    return CASES.read(rows)


async def waiting_counts(db: Reader, highest: Role, most: int) -> Row:
    """Open cases, open reports, pending appeals and pending sign-ups, each counted up to `most`."""
    tables = (
        f"cases WHERE outcome = 0 AND {overseen('cases', highest)}",
        f"reports WHERE resolved_at IS NULL AND {overseen('reports', highest)}",
        f"strikes WHERE appeal > 0 AND appeal = 1 AND {overseen('strikes', highest)}",
        f"accounts WHERE standing = {Standing.PENDING}",
    )
    counts = (f"(SELECT COUNT(*) FROM (SELECT 1 FROM {rows} LIMIT $1) AS few)" for rows in tables)
    [row] = await db.fetch(f"SELECT {', '.join(counts)}", most)
    return row


async def held_posts(db: Reader, account_id: int, limit: int) -> list[int]:
    return await db.column(
        f"""SELECT post_id FROM cases WHERE account_id = $1
        AND (SELECT visibility FROM posts WHERE id = post_id) = {Visibility.HELD}
        ORDER BY post_id DESC LIMIT $2""",
        account_id,
        limit,
    )


async def removed_before(db: Reader, time: int, limit: int) -> list[Case]:
    """The cases of posts that were removed by then, and for which no appeal is waiting."""
    rows = await db.fetch(
        f"""{CASES.select} WHERE outcome = {Outcome.REMOVED} AND decided_at < $1
        AND NOT EXISTS (SELECT 1 FROM strikes WHERE id = strike_id AND appeal = 1) LIMIT $2""",
        time,
        limit,
    )
    return CASES.read(rows)


async def raised_only_by(db: Reader, sources: Sequence[str], time: int, limit: int) -> list[Case]:
    """Open cases with no flag from another source, and none since then."""
    rows = await db.fetch(
        f"""{CASES.select} WHERE outcome = 0 AND opened_at < $2 AND NOT EXISTS (
            SELECT 1 FROM flags WHERE flags.account_id = cases.account_id AND case_id = cases.id
            AND (created_at >= $2 OR source NOT IN ({", ".join(map(repr, sources))}))
        ) LIMIT $1""",
        limit,
        time,
    )
    return CASES.read(rows)


async def move_all_of(tx: Transaction, account_id: int, before: Outcome, after: Outcome) -> None:
    sql = "UPDATE cases SET outcome = $3 WHERE account_id = $1 AND outcome = $2"
    await tx.execute(sql, account_id, before, after)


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
    await drop_flag(tx, flag)
    await FLAGS.insert(tx, flag)


async def drop_flag(tx: Transaction, flag: Flag) -> None:
    sql = "DELETE FROM flags WHERE account_id = $1 AND case_id = $2 AND source = $3"
    await tx.execute(sql, flag.account_id, flag.case_id, flag.source)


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
