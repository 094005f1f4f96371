"""Credentials, second factors, passes and addresses that await confirmation."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model import clock
from chirrup.model.accounts import Standing
from chirrup.model.security import Pass, Purpose, SecondFactor
from chirrup.store.table import Table

FACTORS = Table("second_factors", SecondFactor)
PASSES = Table("passes", Pass)

_MOST_PASSES = 20  # of one account, for one purpose


async def credentials(db: Reader, account_id: int) -> tuple[str | None, str | None]:
    """The e-mail address and the password hash."""
    sql = "SELECT email, password_hash FROM credentials WHERE account_id = $1"
    rows = await db.fetch(sql, account_id)
    return rows[0] if rows else (None, None)


async def owner_of_email(db: Reader, email: str) -> int | None:
    found = await db.column("SELECT account_id FROM credentials WHERE email = $1", email)
    return found[0] if found else None


async def set_email(tx: Transaction, account_id: int, email: str) -> None:
    await tx.execute(
        """INSERT INTO credentials (account_id, email) VALUES ($1, $2)
        ON CONFLICT (account_id) DO UPDATE SET email = $2""",
        account_id,
        email,
    )


async def unconfirmed_email(db: Reader, account_id: int) -> tuple[str, Standing] | None:
    """With the standing that a new account takes once it is confirmed."""
    sql = "SELECT email, next_standing FROM unconfirmed_emails WHERE account_id = $1"
    rows = await db.fetch(sql, account_id)
    return (rows[0][0], Standing(rows[0][1])) if rows else None


async def claim_email(tx: Transaction, account_id: int, email: str, standing: Standing) -> None:
    await tx.execute(
        """INSERT INTO unconfirmed_emails (account_id, email, next_standing) VALUES ($1, $2, $3)
        ON CONFLICT (account_id) DO UPDATE SET email = $2, next_standing = $3""",
        account_id,
        email,
        standing,
    )


async def drop_claim(tx: Transaction, account_id: int) -> None:
    await tx.execute("DELETE FROM unconfirmed_emails WHERE account_id = $1", account_id)


async def second_factor(db: Reader, account_id: int) -> SecondFactor | None:
    return FACTORS.read_one(await db.fetch(f"{FACTORS.select} WHERE account_id = $1", account_id))


async def use_step(tx: Transaction, factor: SecondFactor, step: int) -> bool:
    """Switches it on, too. False if a code as new was used before."""
    changed = await tx.execute(
        """UPDATE second_factors SET last_step = $3, is_on = TRUE
        WHERE account_id = $1 AND secret = $2 AND last_step < $3""",
        factor.account_id,
        factor.secret,
        step,
    )
    return bool(changed)


async def delete_second_factor(tx: Transaction, account_id: int) -> None:
    await tx.execute("DELETE FROM second_factors WHERE account_id = $1", account_id)
    await set_recovery_codes(tx, account_id, ())


async def set_recovery_codes(tx: Transaction, account_id: int, digests: Sequence[str]) -> None:
    await tx.execute("DELETE FROM recovery_codes WHERE account_id = $1", account_id)
    for digest in digests:
        sql = "INSERT INTO recovery_codes (account_id, digest) VALUES ($1, $2)"
        await tx.execute(sql, account_id, digest)


async def use_recovery_code(tx: Transaction, account_id: int, digest: str) -> bool:
    sql = "DELETE FROM recovery_codes WHERE account_id = $1 AND digest = $2"
    return bool(await tx.execute(sql, account_id, digest))


async def count_recovery_codes(db: Reader, account_id: int) -> int:
    [count] = await db.column(
        "SELECT COUNT(*) FROM recovery_codes WHERE account_id = $1", account_id
    )
    return int(count)


async def add_pass(tx: Transaction, new: Pass) -> None:
    await tx.execute(
        """DELETE FROM passes WHERE account_id = $1 AND purpose = $2 AND digest NOT IN (
            SELECT digest FROM passes WHERE account_id = $1 AND purpose = $2
            ORDER BY expires_at DESC LIMIT $3)""",
        new.account_id,
        new.purpose,
        _MOST_PASSES - 1,
    )
    await PASSES.insert(tx, new)


async def valid_pass(db: Reader, digest: str, purpose: Purpose) -> Pass | None:
    sql = f"{PASSES.select} WHERE digest = $1 AND purpose = $2 AND expires_at > $3"
    return PASSES.read_one(await db.fetch(sql, digest, purpose, clock.now()))


async def delete_pass(tx: Transaction, digest: str) -> bool:
    return bool(await tx.execute("DELETE FROM passes WHERE digest = $1", digest))


async def delete_passes(tx: Transaction, account_id: int, *purposes: Purpose) -> None:
    sql = "DELETE FROM passes WHERE account_id = $1 AND purpose = ANY($2)"
    await tx.execute(sql, account_id, [int(each) for each in purposes])


async def delete_expired_passes(tx: Transaction) -> None:
    await tx.execute("DELETE FROM passes WHERE expires_at < $1", clock.now())


async def unconfirmed_below(db: Reader, id: int, limit: int) -> list[int]:
    return await db.column(
        f"""SELECT account_id FROM unconfirmed_emails JOIN accounts ON id = account_id
        WHERE account_id < $1 AND standing = {Standing.UNCONFIRMED} LIMIT $2""",
        id,
        limit,
    )
