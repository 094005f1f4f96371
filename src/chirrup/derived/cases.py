"""The upkeep of moderation."""

from chirrup.actions.moderation.moving import move_files
from chirrup.core import Core
from chirrup.derived.registry import job


@job(every_seconds=1)
async def move_withheld_files(core: Core) -> None:
    await move_files(core)
