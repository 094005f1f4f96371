"""The record of which Valkey shards may be believed."""

from chirrup.backends.database import Database, Transaction


class EpochLedger:
    def __init__(self, db: Database, identity: str) -> None:
        self._db = db
        self._identity = identity

    async def read(self) -> str:
        sql = "SELECT epochs FROM cache_epochs WHERE identity = $1"
        return "".join(await self._db.column(sql, self._identity))

    async def swap(self, old: str, new: str) -> bool:
        async def work(tx: Transaction) -> int:
            return await tx.execute(
                """INSERT INTO cache_epochs (identity, epochs) VALUES ($1, $3)
                ON CONFLICT (identity) DO UPDATE SET epochs = $3 WHERE cache_epochs.epochs = $2""",
                self._identity,
                old,
                new,
            )

        swapped, _ = await self._db.write(0, work)
        return bool(swapped)
