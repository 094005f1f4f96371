"""Accounts as staff find them: of any standing, with how they signed up."""

import asyncio
from collections.abc import Sequence
from functools import partial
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
_MOST_WORDS = 6
_FIRST_BUDGET = 250  # accounts tested
_TESTS_PER_MATCH = 2  # testing an account for a beginning is cheaper than reading a match


class Search(NamedTuple):
    """Each text matches by how a value begins."""

    state: State | None = None
    username: str = ""
    display_name: str = ""
    email: str = ""
    anywhere: str = ""  # in any of those three
    roles: Sequence[int] = ()
    invited_by: int | None = None


class _Beginning(NamedTuple):
    """A value of an account, and how it must begin."""

    table: str
    key: str
    column: str
    prefix: str

    def rows(self, select: str, low: str = "?", high: str = "?") -> str:
        column = self.column
        return f"SELECT {select} FROM {self.table} WHERE {column} >= {low} AND {column} < {high}"

    def test(self) -> str:
        """Not `EXISTS`, which a planner may turn around to start from all the matches."""
        if self.table == "accounts":  # the empty text keeps it off the index of names
            return f"{self.column} || '' BETWEEN ? AND ?"
        return f"({self.rows('TRUE')} AND {self.key} = accounts.id LIMIT 1)"


_USERNAME = partial(_Beginning, "accounts", "id", "lower(username)")
_WORD = partial(_Beginning, "name_words", "account_id", "word")
_EMAIL = partial(_Beginning, "credentials", "account_id", "email")


async def find(db: Reader, search: Search, span: Span) -> list[int]:
    """Newest first.

    Few matches are best read by their text, and many by testing accounts in the page's order.
    It tries both with a growing budget, and so costs a small multiple of the cheaper way.
    """
    texts = _texts(search)
    if not texts:
        return [id for (id,) in await _narrowed(search, span).fetch(db, "SELECT id FROM accounts")]
    tests = sum(map(len, texts))
    found: list[int] = []
    rest, budget = span, _FIRST_BUDGET
    while True:
        rare = await _rare_text(db, texts, budget * tests // _TESTS_PER_MATCH)
        end = None if rare else await _narrowed(search, rest).id_at(db, "accounts", budget)
        where = _narrowed(search, rest.up_to(end) if end else rest)
        for options in texts:
            if options is rare:
                test = f"id IN ({' UNION ALL '.join(each.rows(each.key) for each in options)})"
            else:
                test = " OR ".join(each.test() for each in options)
            where.add(test, *(bound for each in options for bound in prefix_range(each.prefix)))
        found += [id for (id,) in await where.fetch(db, "SELECT id FROM accounts")]
        if not end or len(found) == span.limit:
            return sorted(found, reverse=True)
        rest, budget = rest.after(end, span.limit - len(found)), 4 * budget
        await asyncio.sleep(0)


def _texts(search: Search) -> list[list[_Beginning]]:
    """An account must have one beginning of each list."""
    texts = [[_USERNAME(search.username.removeprefix("@").lower())], [_EMAIL(search.email.lower())]]
    texts += [[_WORD(word)] for word in list(words_of(search.display_name))[:_MOST_WORDS]]
    if text := search.anywhere.strip().removeprefix("@").lower():
        word = max(words_of(text), key=len, default=text) if "@" not in text else text
        texts.append([_USERNAME(text), _EMAIL(text), _WORD(word)])
    return [options for options in texts if options[0].prefix]


async def _rare_text(
    db: Reader, texts: list[list[_Beginning]], most: int
) -> list[_Beginning] | None:
    for options in texts:
        for each in options:
            sql = f"{each.rows('1', '$1', '$2')} ORDER BY {each.column} LIMIT 1 OFFSET $3"
            if await db.column(sql, *prefix_range(each.prefix), most):
                break
        else:
            return options
    return None


def _narrowed(search: Search, span: Span) -> Conditions:
    """By all but the texts."""
    where = Conditions(span)
    where.add(_STATES[search.state])
    if search.roles:
        known = [int(role) for role in Role if role in search.roles]
        where.add("role = ANY(?)" if Role.MEMBER in known else "role > 0 AND role = ANY(?)", known)
    if search.invited_by is not None:
        where.add(
            "id IN (SELECT account_id FROM credentials WHERE invited_by = ?)", search.invited_by
        )
    return where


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
