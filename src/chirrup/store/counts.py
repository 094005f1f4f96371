"""Counts. `Transaction.count` changes them; here they are read, and made anew from their rows."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.counters import Counter
from chirrup.model.polls import MAX_OPTIONS
from chirrup.model.posts import Mark, Visibility
from chirrup.model.relations import Tie

Counts = dict[tuple[int, int], int]  # by subject and counter; a zero may be left out

_VOTES_BY_OPTION = " ".join(
    f"UNION ALL SELECT post_id, {Counter.FIRST_OPTION + n} FROM votes WHERE choices & {1 << n} > 0"
    for n in range(MAX_OPTIONS)
)
# What each count means: one row of (subject, counter) for each thing counted.
_COUNTED = f"""
    SELECT post_id AS subject_id, {Counter.LIKES} AS counter FROM marks WHERE kind = {Mark.LIKE}
    UNION ALL SELECT boost_of_id, {Counter.BOOSTS} FROM posts WHERE boost_of_id IS NOT NULL
    UNION ALL SELECT reply_to_id, {Counter.REPLIES} FROM posts
        WHERE reply_to_id IS NOT NULL AND visibility < {Visibility.PRIVATE}
    UNION ALL SELECT quote_of_id, {Counter.QUOTES} FROM posts
        WHERE quote_of_id IS NOT NULL AND NOT quote_revoked AND visibility < {Visibility.PRIVATE}
    UNION ALL SELECT post_id, {Counter.VOTERS} FROM votes
    {_VOTES_BY_OPTION}
    UNION ALL SELECT target_id, {Counter.FOLLOWERS} FROM relations WHERE kind = {Tie.FOLLOW}
    UNION ALL SELECT account_id, {Counter.FOLLOWING} FROM relations WHERE kind = {Tie.FOLLOW}
    UNION ALL SELECT account_id, {Counter.POSTS} FROM posts WHERE visibility < {Visibility.DIRECT}
"""
# One statement, so that it sees rows and counts at the same moment even while others write.
_DRIFT = f"""
    SELECT subject_id, counter, SUM(actual), SUM(stored) FROM (
        SELECT subject_id, counter, 1 AS actual, 0 AS stored FROM ({_COUNTED}) AS counted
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
