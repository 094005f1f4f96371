"""Readers' choices about ranked feeds, their frozen scrolls, and the registry of models."""

from collections.abc import Sequence

import msgspec

from chirrup.backends.database import Reader, Transaction
from chirrup.model.ranking import FeedName, ModelRecord, Nudge, Scroll, Stage, Weights
from chirrup.model.relations import Tie
from chirrup.store.table import Table

SCROLLS = Table("scrolls", Scroll)
MODELS = Table("models", ModelRecord)


async def weights(db: Reader, account_id: int) -> Weights:
    found = await db.column("SELECT weights FROM feed_weights WHERE account_id = $1", account_id)
    return msgspec.json.decode(found[0], type=Weights) if found else Weights()


async def save_weights(tx: Transaction, account_id: int, chosen: Weights) -> None:
    await tx.execute("DELETE FROM feed_weights WHERE account_id = $1", account_id)
    if chosen != Weights():
        sql = "INSERT INTO feed_weights (account_id, weights) VALUES ($1, $2)"
        await tx.execute(sql, account_id, msgspec.json.encode(chosen).decode())


async def nudges(db: Reader, account_id: int) -> dict[int, Nudge]:
    sql = "SELECT target_id, nudge FROM feed_nudges WHERE account_id = $1"
    return dict(await db.fetch(sql, account_id))


async def save_nudge(tx: Transaction, account_id: int, target_id: int, nudge: Nudge | None) -> None:
    """Those of accounts that are no longer followed go too, so the limit on follows bounds them."""
    await tx.execute(
        f"""DELETE FROM feed_nudges WHERE account_id = $1 AND (target_id = $2 OR NOT EXISTS (
            SELECT 1 FROM relations WHERE account_id = $1 AND kind = {Tie.FOLLOW}
            AND target_id = feed_nudges.target_id))""",
        account_id,
        target_id,
    )
    if nudge:
        sql = "INSERT INTO feed_nudges (account_id, target_id, nudge) VALUES ($1, $2, $3)"
        await tx.execute(sql, account_id, target_id, nudge)


async def add_scrolls(tx: Transaction, scrolls: Sequence[Scroll], kept: int) -> None:
    """Each of their readers is left with the newest few of each feed."""
    await tx.execute_many(
        f"""INSERT INTO scrolls ({SCROLLS.columns}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
        ON CONFLICT (account_id, began) DO UPDATE SET asked_after = $7, last_shown = $8""",
        map(msgspec.structs.astuple, scrolls),
    )
    await tx.execute_many(
        """DELETE FROM scrolls WHERE account_id = $1 AND feed = $2 AND began <= (
            SELECT began FROM scrolls WHERE account_id = $1 AND feed = $2
            ORDER BY began DESC LIMIT 1 OFFSET $3)""",
        sorted({(scroll.account_id, scroll.feed, kept) for scroll in scrolls}),
    )


async def scroll(db: Reader, account_id: int, began: int) -> Scroll | None:
    sql = f"{SCROLLS.select} WHERE account_id = $1 AND began = $2"
    return SCROLLS.read_one(await db.fetch(sql, account_id, began))


async def scrolls_of(db: Reader, account_id: int, feed: FeedName, app_id: int) -> list[Scroll]:
    sql = f"{SCROLLS.select} WHERE account_id = $1 AND feed = $2 AND app_id = $3"
    return SCROLLS.read(await db.fetch(sql, account_id, feed, app_id))


async def lock_models(tx: Transaction) -> None:
    await tx.lock_tables("models")


async def models(db: Reader) -> list[ModelRecord]:
    return MODELS.read(await db.fetch(f"{MODELS.select} ORDER BY number"))


async def add_model(tx: Transaction, record: ModelRecord, onnx: bytes) -> None:
    sql = f"INSERT INTO models ({MODELS.columns}, onnx) VALUES ($1, $2, $3, $4, $5, $6, $7)"
    await tx.execute(sql, *MODELS.row(record), onnx)


async def move_model(tx: Transaction, record: ModelRecord, stage: Stage, note: str = "") -> None:
    sql = "UPDATE models SET stage = $2, promoted = $3, note = $4 WHERE number = $1"
    await tx.execute(sql, record.number, stage, record.promoted, note)


async def onnx_of(db: Reader, number: int) -> bytes:
    [onnx] = await db.column("SELECT onnx FROM models WHERE number = $1", number)
    return bytes(onnx)
