"""Blocks on signing up."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model import clock
from chirrup.model.moderation.sign_up_blocks import BlockKind, SignUpBlock
from chirrup.model.paging import Span
from chirrup.store.moderation.conditions import Conditions
from chirrup.store.table import Table

BLOCKS = Table("sign_up_blocks", SignUpBlock)


async def by_id(db: Reader, kind: BlockKind, id: int) -> SignUpBlock | None:
    return BLOCKS.read_one(await db.fetch(f"{BLOCKS.select} WHERE id = $1 AND kind = $2", id, kind))


async def in_force(db: Reader, values: Sequence[str]) -> list[SignUpBlock]:
    sql = f"""{BLOCKS.select} WHERE kind IN ({", ".join(map(str, BlockKind))}) AND value = ANY($1)
    AND (expires_at IS NULL OR expires_at > $2)"""
    return BLOCKS.read(await db.fetch(sql, values, clock.now()))


async def page(db: Reader, kind: BlockKind, span: Span) -> list[SignUpBlock]:
    where = Conditions(span)
    where.equal(kind=kind)
    return BLOCKS.read(await where.fetch(db, BLOCKS.select))


async def delete(tx: Transaction, id: int) -> None:
    await tx.execute("DELETE FROM sign_up_blocks WHERE id = $1", id)
