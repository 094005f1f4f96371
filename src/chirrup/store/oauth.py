"""Apps, tokens and authorization codes."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.oauth import App, Grant, Token
from chirrup.store.table import Table

APPS = Table("apps", App, as_json=("redirect_uris", "scopes"))
TOKENS = Table("tokens", Token, as_json=("scopes",))
GRANTS = Table("grants", Grant, as_json=("scopes",))


async def apps(db: Reader, ids: Sequence[int]) -> list[App]:
    return APPS.read(await db.fetch(f"{APPS.select} WHERE id = ANY($1)", ids))


async def app_of_client(db: Reader, client_id: str) -> App | None:
    return APPS.read_one(await db.fetch(f"{APPS.select} WHERE client_id = $1", client_id))


async def tokens(db: Reader, digests: Sequence[str]) -> list[Token]:
    return TOKENS.read(await db.fetch(f"{TOKENS.select} WHERE digest = ANY($1)", digests))


async def delete_token(tx: Transaction, digest: str) -> bool:
    return bool(await tx.execute("DELETE FROM tokens WHERE digest = $1", digest))


async def delete_tokens_of(tx: Transaction, account_id: int, keep: str) -> list[str]:
    await tx.execute("DELETE FROM grants WHERE account_id = $1", account_id)
    sql = "DELETE FROM tokens WHERE account_id = $1 AND digest <> $2 RETURNING digest"
    return await tx.column(sql, account_id, keep)


async def take_grant(tx: Transaction, digest: str) -> Grant | None:
    sql = f"DELETE FROM grants WHERE digest = $1 RETURNING {GRANTS.columns}"
    return GRANTS.read_one(await tx.fetch(sql, digest))


async def delete_grants_below(tx: Transaction, id: int) -> None:
    await tx.execute("DELETE FROM grants WHERE id < $1", id)
