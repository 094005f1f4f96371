"""The daily use of busy hashtags, counted a stretch of posts at a time."""

from collections.abc import Mapping, Sequence

import msgspec

from chirrup.backends.database import Reader, Transaction
from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.model.tags import DailyUse, Tally
from chirrup.store.trend_uses import IS_ACTIVE

_DAY = first_id_at(clock.DAY)
_UNFINISHED = "''"


def _post_after(tag: str, above: str, passed_over: str) -> str:
    return f"""SELECT post_id FROM post_tags WHERE tag = {tag} AND post_id > {above}
        ORDER BY post_id LIMIT 1 OFFSET {passed_over}"""


async def end_of_stretch(db: Reader, tag: str, above: int, posts: int) -> int | None:
    """The id of the last of the tag's next so many posts, if it has that many."""
    return next(iter(await db.column(_post_after("$1", "$2", "$3"), tag, above, posts - 1)), None)


async def use_in(db: Reader, tag: str, above: int, through: int) -> list[tuple[int, int, int]]:
    """Each day, its posts, and its authors who had none up to `above`: so stretches add up."""
    day_begins = f"used.post_id / {_DAY} * {_DAY}"
    return await db.fetch(
        f"""SELECT post_id / {_DAY}, COUNT(*), COUNT(DISTINCT CASE
            WHEN {day_begins} > $2 OR NOT EXISTS (
                SELECT 1 FROM post_tags WHERE account_id = used.account_id AND tag = $1
                AND post_id >= {day_begins} AND post_id <= $2 AND is_public)
            THEN account_id END)
        FROM post_tags AS used
        WHERE tag = $1 AND post_id > $2 AND post_id <= $3 AND is_public AND {IS_ACTIVE}
        GROUP BY 1""",
        tag,
        above,
        through,
    )


async def tags_after(
    db: Reader, tag: str, limit: int, above: int, many: int
) -> list[tuple[str, int | None]]:
    """The next tags in order, each with an id if it has more than `many` posts above `above`."""
    following = "SELECT tag FROM post_tags WHERE tag > {} ORDER BY tag LIMIT 1"
    return await db.fetch(
        f"""WITH RECURSIVE found (tag, number) AS (
            SELECT ({following.format("$1")}), 1
            UNION ALL
            SELECT ({following.format("found.tag")}), number + 1
            FROM found WHERE found.tag IS NOT NULL AND number < $2)
        SELECT tag, ({_post_after("found.tag", "$3", "$4")})
        FROM found WHERE tag IS NOT NULL ORDER BY number""",
        tag,
        limit,
        above,
        many,
    )


async def of(db: Reader, tags: Sequence[str]) -> dict[str, Tally]:
    sql = (
        f"SELECT tag, through, days FROM tag_tallies WHERE tag = ANY($1) AND days <> {_UNFINISHED}"
    )
    tallies = {}
    for tag, through, days in await db.fetch(sql, tags):
        use = msgspec.json.decode(days, type=DailyUse)
        tallies[tag] = Tally(through, {day: use[day] for day in use if day * _DAY <= through})
    return tallies


async def begin(tx: Transaction, tags: Sequence[str]) -> None:
    """Before they are counted, so that a change meanwhile has a tally to cut back."""
    # A change that found none to cut back must commit before the count, or it would be missed.
    await tx.lock_tables("tag_tallies", or_give_up=True)
    await tx.execute_many(
        f"""INSERT INTO tag_tallies (tag, through, days) VALUES ($1, $2, {_UNFINISHED})
        ON CONFLICT (tag) DO UPDATE SET through = excluded.through, days = excluded.days""",
        [(tag, MAX_ID) for tag in tags],
    )


async def finish(tx: Transaction, tallies: Mapping[str, Tally]) -> None:
    await tx.execute_many(
        """UPDATE tag_tallies SET days = $3,
        through = CASE WHEN through < $2 THEN through ELSE $2 END WHERE tag = $1""",
        [
            (tag, tally.through, msgspec.json.encode(tally.days).decode())
            for tag, tally in tallies.items()
        ],
    )


async def cut_back(tx: Transaction, tags: Sequence[str], post_id: int) -> None:
    """Those that reach this post end before its day. Authors cannot be taken out of a count."""
    if tags:
        sql = "UPDATE tag_tallies SET through = $3 WHERE tag = ANY($1) AND through >= $2"
        await tx.execute(sql, tags, post_id, post_id // _DAY * _DAY - 1)


async def delete_used_by(tx: Transaction, account_id: int) -> None:
    sql = "DELETE FROM tag_tallies WHERE tag IN (SELECT tag FROM post_tags WHERE account_id = $1)"
    await tx.execute(sql, account_id)


async def delete_ending_before(tx: Transaction, id: int, spared: Sequence[str]) -> None:
    """And those left unfinished."""
    sql = "DELETE FROM tag_tallies WHERE (through < $1 OR through = $2) AND NOT tag = ANY($3)"
    await tx.execute(sql, id, MAX_ID, spared)
