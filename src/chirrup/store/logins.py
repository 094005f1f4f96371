"""An account's tokens, as its owner lists them."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model.oauth import Token
from chirrup.store.oauth import TOKENS


async def newest_tokens(db: Reader, account_id: int, limit: int) -> list[Token]:
    sql = f"{TOKENS.select} WHERE account_id = $1 ORDER BY id DESC LIMIT $2"
    return TOKENS.read(await db.fetch(sql, account_id, limit))


async def places(db: Reader, account_id: int) -> dict[int, tuple[str, str]]:
    """The browser and the address, by token id."""
    sql = "SELECT token_id, browser, address FROM logins WHERE account_id = $1"
    return {id: (browser, address) for id, browser, address in await db.fetch(sql, account_id)}


async def add_place(
    tx: Transaction, account_id: int, token_id: int, browser: str, address: str
) -> None:
    sql = "INSERT INTO logins (account_id, token_id, browser, address) VALUES ($1, $2, $3, $4)"
    await tx.execute(sql, account_id, token_id, browser, address)


async def drop_ended_places(tx: Transaction, account_id: int) -> None:
    await tx.execute(
        """DELETE FROM logins WHERE account_id = $1
        AND token_id NOT IN (SELECT id FROM tokens WHERE account_id = $1)""",
        account_id,
    )


async def delete_token(tx: Transaction, account_id: int, id: int) -> list[str]:
    sql = "DELETE FROM tokens WHERE account_id = $1 AND id = $2 RETURNING digest"
    return await tx.column(sql, account_id, id)
