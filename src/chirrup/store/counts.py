"""Counts. `Transaction.count` changes them; here they are read, and made anew from their rows."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.counters import Counter
from chirrup.model.polls import MAX_OPTIONS
from chirrup.model.posts import Mark, Visibility
from chirrup.model.relations import Tie

Counts = dict[tuple[int, int], int]  # by subject and counter; a zero may be left out

_OPEN = f"visibility < {Visibility.PRIVATE}"
# What each count means: the column that names its subject, and the rows that are counted.
_MEANINGS = {
    Counter.LIKES: ("post_id", f"marks WHERE kind = {Mark.LIKE}"),
    Counter.BOOSTS: ("boost_of_id", "posts WHERE boost_of_id IS NOT NULL"),
    Counter.REPLIES: ("reply_to_id", f"posts WHERE reply_to_id IS NOT NULL AND {_OPEN}"),
    Counter.QUOTES: (
        "quote_of_id",
        f"posts WHERE quote_of_id IS NOT NULL AND NOT quote_revoked AND {_OPEN}",
    ),
    Counter.VOTERS: ("post_id", "votes"),
    Counter.FOLLOWERS: ("target_id", f"relations WHERE kind = {Tie.FOLLOW}"),
    Counter.FOLLOWING: ("account_id", f"relations WHERE kind = {Tie.FOLLOW}"),
    Counter.POSTS: ("account_id", f"posts WHERE visibility < {Visibility.DIRECT}"),
    **{
        Counter.FIRST_OPTION + n: ("post_id", f"votes WHERE choices & {1 << n} > 0")
        for n in range(MAX_OPTIONS)
    },
}
# Each is summed apart, mostly along an index, or SQLite would sort every follow in memory.
_COUNTED = " UNION ALL ".join(
    f"SELECT {subject} AS subject_id, {counter} AS counter, COUNT(*) AS actual, 0 AS stored "
    f"FROM {rows} GROUP BY {subject}"
    for counter, (subject, rows) in _MEANINGS.items()
)
# One statement, so that it sees rows and counts at the same moment even while others write.
_DRIFT = f"""
    SELECT subject_id, counter, SUM(actual), SUM(stored) FROM (
        {_COUNTED}
        UNION ALL SELECT subject_id, counter, 0, amount FROM counts
    ) AS both_sides
    GROUP BY subject_id, counter
    HAVING SUM(actual) <> SUM(stored) AND (
        EXISTS (SELECT 1 FROM posts WHERE id = subject_id)
        OR EXISTS (SELECT 1 FROM accounts WHERE id = subject_id))
"""


async def of(db: Reader, subject_ids: Sequence[int]) -> Counts:
    counts: Counts = {}
    for subject_id, counter, amount in await db.fetch(
        "SELECT subject_id, counter, amount FROM counts WHERE subject_id = ANY($1)", subject_ids
    ):
        counts[subject_id, counter] = counts.get((subject_id, counter), 0) + amount
    return counts


async def forget(tx: Transaction, subject_ids: Sequence[int]) -> None:
    await tx.execute("DELETE FROM counts WHERE subject_id = ANY($1)", subject_ids)


async def drift(db: Reader) -> list[tuple[int, int, int, int]]:
    """The subject, counter, true value and stored value of each count that is wrong."""
    return await db.fetch(_DRIFT)
