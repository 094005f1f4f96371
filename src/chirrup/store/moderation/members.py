"""Accounts as staff find them: of any standing, with how they signed up."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from chirrup.backends.database import Reader, Row, Transaction
from chirrup.model.accounts import Role, Standing
from chirrup.model.names import words_of
from chirrup.model.paging import Span
from chirrup.store.moderation.conditions import Conditions
from chirrup.store.ranges import prefix_range

State = Literal["active", "pending", "disabled", "silenced", "suspended", "sensitized"]

_STATES: dict[State | None, str] = {
    None: f"standing <> {Standing.DELETED}",
    "active": f"standing = {Standing.ACTIVE}",
    "pending": f"standing = {Standing.PENDING}",
    "suspended": f"standing = {Standing.SUSPENDED}",
    "disabled": "disabled",
    "silenced": "limited",
    "sensitized": "sensitized",
}
_BY_USERNAME = "SELECT id FROM accounts WHERE lower(username) >= ? AND lower(username) < ?"
_BY_WORD = "SELECT account_id FROM name_words WHERE word >= ? AND word < ?"
_BY_EMAIL = "SELECT account_id FROM credentials WHERE email >= ? AND email < ?"
_MOST_WORDS = 6


class Search(NamedTuple):
    """Each text matches by how a value begins."""

    state: State | None = None
    username: str = ""
    display_name: str = ""
    email: str = ""
    anywhere: str = ""  # in any of those three
    roles: Sequence[int] = ()
    invited_by: int | None = None


async def find(db: Reader, search: Search, span: Span) -> list[int]:
    where = Conditions(span)
    where.add(_STATES[search.state])
    texts = [(_BY_USERNAME, search.username.removeprefix("@")), (_BY_EMAIL, search.email)]
    texts += [(_BY_WORD, word) for word in list(words_of(search.display_name))[:_MOST_WORDS]]
    for select, text in texts:
        if text:
            where.add(f"id IN ({select})", *prefix_range(text.lower()))
    if text := search.anywhere.strip().removeprefix("@").lower():
        word = max(words_of(text), key=len, default=text) if "@" not in text else text
        where.add(
            f"id IN ({_BY_USERNAME} UNION {_BY_EMAIL} UNION {_BY_WORD})",
            *prefix_range(text) * 2,
            *prefix_range(word),
        )
    if search.roles:
        known = [int(role) for role in Role if role in search.roles]
        where.add("role = ANY(?)" if Role.MEMBER in known else "role > 0 AND role = ANY(?)", known)
    if search.invited_by is not None:
        where.add(
            "id IN (SELECT account_id FROM credentials WHERE invited_by = ?)", search.invited_by
        )
    return [id for (id,) in await where.fetch(db, "SELECT id FROM accounts")]


async def origins(db: Reader, ids: Sequence[int]) -> list[Row]:
    """Each account's id, e-mail address, stated reason, and who invited it."""
    sql = "SELECT account_id, email, sign_up_reason, invited_by FROM credentials"
    return await db.fetch(f"{sql} WHERE account_id = ANY($1)", ids)


async def note_inviter(tx: Transaction, account_id: int, inviter_id: int) -> None:
    sql = "UPDATE credentials SET invited_by = $2 WHERE account_id = $1"
    await tx.execute(sql, account_id, inviter_id)


async def working_admins(db: Reader) -> list[int]:
    return await db.column(
        f"""SELECT id FROM accounts
        WHERE role > 0 AND role = {Role.ADMIN} AND standing = {Standing.ACTIVE} AND NOT disabled"""
    )


async def limited_among(db: Reader, ids: Sequence[int]) -> set[int]:
    return set(await db.column("SELECT id FROM accounts WHERE limited AND id = ANY($1)", ids))


async def roles_of(db: Reader, ids: Sequence[int]) -> dict[int, int]:
    return dict(await db.fetch("SELECT id, role FROM accounts WHERE id = ANY($1)", ids))


async def posts_with_media(db: Reader, account_id: int) -> list[int]:
    sql = "SELECT id FROM posts WHERE account_id = $1 AND media_ids IS NOT NULL"
    return await db.column(sql, account_id)


async def forget(tx: Transaction, account_id: int) -> None:
    await tx.execute("DELETE FROM accounts WHERE id = $1", account_id)
