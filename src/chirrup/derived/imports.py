"""Tidies up after a bulk import that was cut short."""

from chirrup.actions.importing.loading import announce_abandoned
from chirrup.core import Core
from chirrup.derived.registry import job


@job(every_seconds=10)
async def finish_abandoned_import(core: Core) -> None:
    await announce_abandoned(core)
