"""Reads posts and accounts with their counts, each in one statement and so of one moment."""

from collections.abc import Sequence

import msgspec

from chirrup.backends.database import Reader
from chirrup.model.accounts import AccountView, Standing
from chirrup.model.posts import PostView, Visibility
from chirrup.store.accounts import ACCOUNTS
from chirrup.store.posts import POSTS

Counted = dict[int, int]  # by counter; a zero may be left out


def _counts_of(subject: str) -> str:
    pairs = "string_agg('[' || counter || ',' || amount || ']', ',')"
    return f"(SELECT {pairs} FROM counts WHERE subject_id = {subject})"


_POSTS = f"""
    SELECT {POSTS.columns},
        (SELECT username FROM accounts WHERE id = posts.account_id), {_counts_of("posts.id")}
    FROM posts WHERE id = ANY($1) AND visibility < {Visibility.REMOVED}
"""
_ACCOUNTS = f"""
    SELECT {ACCOUNTS.columns}, (
        SELECT id FROM posts WHERE account_id = accounts.id AND visibility < {Visibility.DIRECT}
        ORDER BY id DESC LIMIT 1
    ), {_counts_of("accounts.id")}
    FROM accounts WHERE id = ANY($1) AND standing = {Standing.ACTIVE}
"""


async def posts(db: Reader, ids: Sequence[int]) -> list[tuple[PostView, str, Counted]]:
    """Each with its author's username."""
    return [
        (POSTS.convert(values, PostView), username, _summed(slots))
        for *values, username, slots in await db.fetch(_POSTS, ids)
    ]


async def active_accounts(
    db: Reader, ids: Sequence[int]
) -> list[tuple[AccountView, int | None, Counted]]:
    """Each with the id of its last post."""
    return [
        (ACCOUNTS.convert(values, AccountView), last_post_id, _summed(slots))
        for *values, last_post_id, slots in await db.fetch(_ACCOUNTS, ids)
    ]


def _summed(slots: str | None) -> Counted:
    counted: Counted = {}
    if slots:
        for counter, amount in msgspec.json.decode(f"[{slots}]"):
            counted[counter] = counted.get(counter, 0) + amount
    return counted
