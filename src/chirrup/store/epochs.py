"""The record of which Valkey shards may be believed."""

from collections.abc import Awaitable, Callable
from typing import Any


class EpochLedger:
    """Every cached read depends on it, so `column` must not wait for a pooled connection."""

    def __init__(self, column: Callable[..., Awaitable[list[Any]]], identity: str) -> None:
        self._column = column
        self._identity = identity

    async def read(self) -> str:
        sql = "SELECT epochs FROM cache_epochs WHERE identity = $1"
        return "".join(await self._column(sql, self._identity))

    async def swap(self, old: str, new: str) -> bool:
        sql = """INSERT INTO cache_epochs (identity, epochs) VALUES ($1, $3)
            ON CONFLICT (identity) DO UPDATE SET epochs = $3 WHERE cache_epochs.epochs = $2
            RETURNING 1"""
        return bool(await self._column(sql, self._identity, old, new))
