"""Accounts and their credentials."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.accounts import Account, Role, Standing
from chirrup.store.table import Table

ACCOUNTS = Table("accounts", Account, as_json=("fields", "mentions"))


async def by_ids(db: Reader, ids: Sequence[int]) -> list[Account]:
    return ACCOUNTS.read(await db.fetch(f"{ACCOUNTS.select} WHERE id = ANY($1)", ids))


async def by_name(db: Reader, username: str) -> Account | None:
    sql = f"{ACCOUNTS.select} WHERE lower(username) = $1"
    return ACCOUNTS.read_one(await db.fetch(sql, username.lower()))


async def active_named(db: Reader, lower_names: Sequence[str]) -> list[tuple[int, str]]:
    return await db.fetch(
        f"""SELECT id, username FROM accounts
        WHERE lower(username) = ANY($1) AND standing = {Standing.ACTIVE}""",
        lower_names,
    )


async def is_locked(db: Reader, id: int) -> bool | None:
    """None unless the account is active."""
    sql = f"SELECT locked FROM accounts WHERE id = $1 AND standing = {Standing.ACTIVE}"
    found = await db.column(sql, id)
    return bool(found[0]) if found else None


async def pending(db: Reader) -> list[tuple[str, str | None, str | None]]:
    """The username, e-mail address and stated reason of each sign-up that awaits approval."""
    return await db.fetch(
        f"""SELECT username, email, sign_up_reason FROM accounts
        JOIN credentials ON account_id = id WHERE standing = {Standing.PENDING} ORDER BY id"""
    )


async def first_admin_id(db: Reader) -> int | None:
    [id] = await db.column(
        f"""SELECT MIN(id) FROM accounts
        WHERE role > 0 AND role = {Role.ADMIN} AND standing = {Standing.ACTIVE}"""
    )
    return None if id is None else int(id)


async def add_credentials(
    tx: Transaction, account_id: int, email: str | None, password_hash: str | None, reason: str
) -> bool:
    """False if the e-mail address is taken."""
    added = await tx.execute(
        """INSERT INTO credentials (account_id, email, password_hash, sign_up_reason)
        VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING""",
        account_id,
        email,
        password_hash,
        reason or None,
    )
    return bool(added)


async def set_password_hash(tx: Transaction, account_id: int, password_hash: str) -> None:
    await tx.execute(
        """INSERT INTO credentials (account_id, password_hash) VALUES ($1, $2)
        ON CONFLICT (account_id) DO UPDATE SET password_hash = $2""",
        account_id,
        password_hash,
    )


async def login(db: Reader, name_or_email: str) -> tuple[int, str | None] | None:
    """The account's id and password hash."""
    rows = await db.fetch(
        """SELECT account_id, password_hash FROM credentials
        WHERE email = $1 OR account_id = (SELECT id FROM accounts WHERE lower(username) = $1)""",
        name_or_email.lower(),
    )
    return rows[0] if rows else None
