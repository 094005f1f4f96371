"""What is asked and written when notifications are made. Each statement serves a whole batch.

`x + 0 = ANY(...)` keeps a second list out of the index, where it would multiply the seeks.
"""

from collections.abc import Iterable, Sequence

from chirrup.backends.database import Reader, Row, Transaction
from chirrup.model import clock
from chirrup.model.accounts import Standing
from chirrup.model.counters import Counter
from chirrup.model.notifications import DAY_OF_IDS, ID_SCALE
from chirrup.model.posts import Mark
from chirrup.model.relations import Tie
from chirrup.store.table import delete_oldest

MOST_FOLLOWS_COUNTED = 10_000  # in one day's group


async def add(tx: Transaction, rows: Iterable[Row]) -> None:
    await tx.execute_many(
        """INSERT INTO notifications (account_id, id, kind, actor_id, post_id, state)
        VALUES ($1, $2, $3, $4, $5, $6)""",
        rows,
    )


async def since(db: Reader, account_ids: Sequence[int], id: int) -> list[Row]:
    """The account, id, kind, actor, post and state of every row from this id on."""
    return await db.fetch(
        """SELECT account_id, id, kind, actor_id, post_id, state FROM notifications
        WHERE account_id = ANY($1) AND id >= $2""",
        account_ids,
        id,
    )


async def told_of(
    db: Reader, account_ids: Sequence[int], post_ids: Sequence[int]
) -> set[tuple[int, int, int]]:
    """The account, kind and post of each notification about one of these posts."""
    rows = await db.fetch(
        """SELECT account_id, kind, post_id FROM notifications
        WHERE account_id = ANY($1) AND id >= $2 AND post_id = ANY($3)""",
        account_ids,
        min(post_ids) // ID_SCALE,
        post_ids,
    )
    return set(rows)


async def remove_about(tx: Transaction, account_id: int, post_ids: Sequence[int]) -> None:
    await tx.execute(
        "DELETE FROM notifications WHERE account_id = $1 AND id >= $2 AND post_id = ANY($3)",
        account_id,
        min(post_ids) // ID_SCALE,
        post_ids,
    )
    await tx.execute(
        "DELETE FROM crowds WHERE account_id = $1 AND subject_id = ANY($2)", account_id, post_ids
    )


async def hushed(
    db: Reader, account_ids: Sequence[int], actor_ids: Sequence[int]
) -> set[tuple[int, int]]:
    """Each account, with an actor that it blocks, or mutes with their notifications."""
    rows = await db.fetch(
        f"""SELECT account_id, target_id FROM relations
        WHERE account_id = ANY($1) AND kind + 0 BETWEEN {Tie.BLOCK} AND {Tie.MUTE} AND NOT notify
        AND (expires_at IS NULL OR expires_at > $3) AND target_id + 0 = ANY($2)""",
        account_ids,
        actor_ids,
        clock.now(),
    )
    return set(rows)


async def muting_threads(
    db: Reader, account_ids: Sequence[int], thread_ids: Sequence[int]
) -> set[tuple[int, int]]:
    """Each account, with a thread that it has muted."""
    rows = await db.fetch(
        f"""SELECT account_id, post_id FROM marks
        WHERE post_id = ANY($2) AND kind = {Mark.MUTE} AND account_id + 0 = ANY($1)""",
        account_ids,
        thread_ids,
    )
    return set(rows)


async def subscribers(db: Reader, author_ids: Sequence[int]) -> list[Row]:
    """The author, follower, id and languages of each follow that asks to hear of new posts."""
    return await db.fetch(
        f"""SELECT target_id, account_id, id, languages FROM relations
        WHERE target_id = ANY($1) AND kind = {Tie.FOLLOW} AND notify""",
        author_ids,
    )


async def follows_between(
    db: Reader, account_ids: Sequence[int], target_ids: Sequence[int]
) -> dict[tuple[int, int], int]:
    """The id of each follow of one of the targets by one of the accounts."""
    rows = await db.fetch(
        f"""SELECT account_id, target_id, id FROM relations
        WHERE account_id = ANY($1) AND kind = {Tie.FOLLOW} AND target_id + 0 = ANY($2)""",
        account_ids,
        target_ids,
    )
    return {(account_id, target_id): id for account_id, target_id, id in rows}


async def voters(db: Reader, post_id: int) -> list[int]:
    return await db.column("SELECT account_id FROM votes WHERE post_id = $1", post_id)


async def quotes(db: Reader, post_id: int) -> list[tuple[int, int]]:
    """The id and the author of each post that quotes this one."""
    sql = "SELECT id, account_id FROM posts WHERE quote_of_id = $1 AND NOT quote_revoked"
    return await db.fetch(sql, post_id)


async def staff(db: Reader) -> list[int]:
    sql = f"SELECT id FROM accounts WHERE role > 0 AND standing = {Standing.ACTIVE}"
    return await db.column(sql)


async def undone(db: Reader, actor_ids: Sequence[int], subject_ids: Sequence[int]) -> list[Row]:
    """The actor, subject, kind and event of each thing taken back."""
    return await db.fetch(
        """SELECT account_id, subject_id, kind, event_id FROM undone
        WHERE account_id = ANY($1) AND subject_id + 0 = ANY($2)""",
        actor_ids,
        subject_ids,
    )


async def note_undone(tx: Transaction, rows: Iterable[Row]) -> None:
    await tx.execute_many(
        """INSERT INTO undone (account_id, subject_id, kind, event_id) VALUES ($1, $2, $3, $4)
        ON CONFLICT (account_id, subject_id, kind) DO UPDATE SET event_id = $4""",
        rows,
    )


async def forget_undone_below(tx: Transaction, event_id: int, limit: int) -> int:
    return await delete_oldest(tx, "undone", "event_id", event_id, limit)


async def counts_above(
    db: Reader, post_ids: Sequence[int], counter: Counter, floor: int
) -> list[tuple[int, int]]:
    """The post and its count, where that is above the floor."""
    return await db.fetch(
        f"""SELECT subject_id, SUM(amount) FROM counts
        WHERE subject_id = ANY($1) AND counter = {counter}
        GROUP BY subject_id HAVING SUM(amount) > $2""",
        post_ids,
        floor,
    )


async def follows_on_day(db: Reader, account_id: int, first_id: int) -> int:
    [count] = await db.column(
        f"""SELECT COUNT(*) FROM (
            SELECT 1 FROM relations WHERE target_id = $1 AND kind = {Tie.FOLLOW}
            AND id >= $2 AND id < $3 LIMIT {MOST_FOLLOWS_COUNTED}) AS follows""",
        account_id,
        first_id,
        first_id + DAY_OF_IDS,
    )
    return int(count)


async def crowds(db: Reader, account_ids: Sequence[int], subject_ids: Sequence[int]) -> list[Row]:
    """The account, kind, subject and size when it last rang, of each crowd."""
    return await db.fetch(
        """SELECT account_id, kind, subject_id, size FROM crowds
        WHERE account_id = ANY($1) AND subject_id >= $3 AND subject_id + 0 = ANY($2)""",
        account_ids,
        subject_ids,
        min(subject_ids),
    )


async def note_crowds(tx: Transaction, rows: Iterable[Row]) -> None:
    await tx.execute_many(
        """INSERT INTO crowds (account_id, kind, subject_id, size) VALUES ($1, $2, $3, $4)
        ON CONFLICT (account_id, subject_id, kind) DO UPDATE SET size = $4""",
        rows,
    )
