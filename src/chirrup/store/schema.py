"""Brings the database to this version's format.

Each folder of `migrations/` is one version. A released one never changes.
"""

from importlib import resources

from chirrup.backends.database import Database, Transaction
from chirrup.model.errors import Invalid

_MIGRATION_LOCK = 0  # no account has this id
_VERSIONS = sorted(
    resources.files("chirrup.store").joinpath("migrations").iterdir(), key=lambda path: path.name
)
CURRENT_VERSION = len(_VERSIONS)


async def migrate(db: Database) -> None:
    # Look first, so that starting does not wait for another process's long write.
    stored = await stored_version(db)
    check_readable(stored)
    if stored < CURRENT_VERSION:
        await db.write(0, _apply_missing)


async def stored_version(db: Database) -> int:
    return await _version(db) if await db.has_table("schema_versions") else 0


def check_readable(stored: int) -> None:
    if stored > CURRENT_VERSION:
        raise Invalid(
            f"This data is in format {stored}, from a newer Chirrup; "
            f"this one reads up to format {CURRENT_VERSION}. Upgrade Chirrup."
        )


async def _version(db: Database | Transaction) -> int:
    [version] = await db.column("SELECT COALESCE(MAX(version), 0) FROM schema_versions")
    return int(version)


async def _apply_missing(tx: Transaction) -> None:
    await tx.lock(_MIGRATION_LOCK)
    await tx.run_script("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)")
    stored = await _version(tx)
    check_readable(stored)
    for version, folder in enumerate(_VERSIONS[stored:], stored + 1):
        for script in sorted(folder.iterdir(), key=lambda path: path.name):
            await tx.run_script(script.read_text(encoding="utf-8"))
        await tx.execute("INSERT INTO schema_versions (version) VALUES ($1)", version)
