"""Opens the store that the settings name, in this version's format."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from chirrup.backends.database import Database
from chirrup.backends.sqlite.database import SqliteDatabase
from chirrup.model.settings import Settings
from chirrup.store.schema import migrate


@asynccontextmanager
async def opened_database(settings: Settings) -> AsyncIterator[Database]:
    db = SqliteDatabase(settings.data)
    try:
        await migrate(db)
        yield db
    finally:
        await db.close()
