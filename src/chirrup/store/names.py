"""Finds accounts by how their usernames, or the words of their display names, begin."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.accounts import Account, Standing
from chirrup.model.names import name_words
from chirrup.model.relations import Tie
from chirrup.store.ranges import prefix_range


async def index(tx: Transaction, accounts: Sequence[Account]) -> None:
    """Whatever sets a display name calls this, in the same transaction."""
    ids = [account.id for account in accounts]
    await tx.execute("DELETE FROM name_words WHERE account_id = ANY($1)", ids)
    await tx.execute_many(
        "INSERT INTO name_words (account_id, word) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        [(account.id, word) for account in accounts for word in name_words(account)],
    )


async def by_username(db: Reader, prefix: str, limit: int) -> list[int]:
    return await db.column(
        f"""SELECT id FROM accounts
        WHERE lower(username) >= $1 AND lower(username) < $2 AND standing = {Standing.ACTIVE}
        ORDER BY lower(username) LIMIT $3""",
        *prefix_range(prefix),
        limit,
    )


async def by_words(db: Reader, prefixes: Sequence[str], limit: int) -> list[int]:
    """Those that have a word for each prefix. The first prefix should be the rarest."""
    others = _has_words("found.account_id", range(1, len(prefixes)))
    return await db.column(
        f"""SELECT account_id FROM name_words AS found WHERE word >= $2 AND word < $3 AND {others}
        ORDER BY word, account_id LIMIT $1""",
        limit,
        *_ranges(prefixes),
    )


async def followed(db: Reader, account_id: int, prefixes: Sequence[str], limit: int) -> list[int]:
    """The matches of both kinds among the accounts that one follows."""
    matches = _has_words("target_id", range(len(prefixes)))
    if len(prefixes) == 1:
        matches += """ OR (SELECT lower(username) >= $2 AND lower(username) < $3
            FROM accounts WHERE id = target_id)"""
    return await db.column(
        f"""SELECT target_id FROM relations
        WHERE account_id = ${2 * len(prefixes) + 2} AND kind = {Tie.FOLLOW} AND ({matches})
        ORDER BY target_id LIMIT $1""",
        limit,
        *_ranges(prefixes),
        account_id,
    )


def _ranges(prefixes: Sequence[str]) -> list[str]:
    return [bound for prefix in prefixes for bound in prefix_range(prefix)]


def _has_words(account: str, positions: range) -> str:
    """For the prefixes at these positions, with all their ranges bound from `$2` on."""
    conditions = [
        f"""EXISTS (SELECT 1 FROM name_words WHERE account_id = {account}
            AND word >= ${2 * position + 2} AND word < ${2 * position + 3})"""
        for position in positions
    ]
    return " AND ".join(conditions) or "TRUE"
